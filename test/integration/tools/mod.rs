//! The commands that test a compiler.

mod mutate;
mod verify;
mod verify_faults;
mod verify_modern;
mod verify_precompute;
mod verify_tolerance;
mod verify_vulkan;
