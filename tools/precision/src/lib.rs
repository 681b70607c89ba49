//! Checks of the promise that no operation runs at a lower precision than the source gave it, and
//! that none is raised without need.
//!
//! | Check | Compares | Catches |
//! | --- | --- | --- |
//! | [`printed`] | the output with Bottom IR | a missing temporary or qualifier |
//! | [`highp`] | the highp arithmetic of output and input | raising without need |
//! | [`accuracy`] | the results of output and input, on shaders from [`generate`] | lowering, anywhere |
//! | [`tolerance`] | the colours of input and output, rounded to 16 bits | `--tolerance` lowering too much |
//!
//! All of them read glslang's tree by their own statement of the ES rules, and share nothing with
//! the compiler's lowering or inference.
//!
//! This crate is internal to lunargoo, and has no stable API.

pub mod accuracy;
mod compile;
mod evaluate;
pub mod files;
pub mod generate;
pub mod highp;
mod number;
mod operations;
pub mod printed;
mod rules;
pub mod tolerance;
mod tree;

pub use compile::Compiled;
pub use tree::Tree;

#[derive(Debug, Default)]
pub struct Report {
    pub compared: usize,
    pub faults: Vec<String>,
}
