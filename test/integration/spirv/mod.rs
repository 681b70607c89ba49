//! SPIR-V, in and out.

mod contracts;
mod lavapipe;
pub mod pipelines;
mod reading;
mod writing;
