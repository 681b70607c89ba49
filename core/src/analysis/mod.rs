//! What LLVM's C API does not tell: dominators, loops, trip counts, precision and cost.

mod cfg;
pub mod cost;
mod graph;
pub mod precision;
pub mod trips;

pub use cfg::Cfg;
pub use graph::{Graph, Loop};
