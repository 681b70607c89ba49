//! Transformations of Top IR that keep a shader's meaning.
//!
//! This crate is internal to lunargoo, and has no stable API.
