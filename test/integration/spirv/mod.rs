//! SPIR-V, in and out.

mod contracts;
mod lavapipe;
mod reading;
mod writing;
