//! What LLVM's C API does not tell: dominators, loops, trip counts, ranges, precision and cost.

pub mod bits;
mod cfg;
pub mod cost;
pub mod counters;
pub mod fragile;
mod graph;
mod invariance;
pub mod lanes;
pub mod precision;
pub mod ranges;
mod safety;
mod term;
pub mod trips;

pub use cfg::Cfg;
pub use graph::{Graph, Loop};
pub use invariance::Invariance;
pub use safety::can_always_run;
pub use term::Term;
