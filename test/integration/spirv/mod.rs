//! SPIR-V, in and out.

mod contracts;
pub mod drawing;
mod lavapipe;
mod meaning;
mod nameless;
pub mod pipelines;
mod reading;
mod writing;
