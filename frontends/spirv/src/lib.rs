//! SPIR-V to Top IR.
//!
//! This crate is internal to lunargoo, and has no stable API.
