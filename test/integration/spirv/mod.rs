//! SPIR-V, in and out.

mod contracts;
pub mod drawing;
mod lavapipe;
pub mod pipelines;
mod reading;
mod writing;
