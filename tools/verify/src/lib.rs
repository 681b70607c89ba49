//! Runs two shaders on this machine's driver, and compares what they compute.
//!
//! This crate is internal to lunargoo, and has no stable API.
