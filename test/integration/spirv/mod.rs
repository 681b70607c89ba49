//! SPIR-V, in and out.

mod contracts;
pub mod drawing;
mod hints;
mod lavapipe;
mod meaning;
mod modern;
mod nameless;
pub mod pipelines;
mod reading;
mod writing;
