//! SPIR-V, in and out.

mod compute;
mod contracts;
pub mod drawing;
mod entry_points;
mod hints;
mod lavapipe;
mod lines;
mod meaning;
mod memory_model;
mod modern;
mod nameless;
pub mod pipelines;
mod reading;
mod writing;
