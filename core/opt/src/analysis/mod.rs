//! What LLVM's C API does not tell: trip counts, ranges, precision and cost.

pub mod bits;
pub mod cost;
pub mod counters;
pub mod fragile;
pub mod lanes;
mod loop_invariance;
pub mod precision;
pub mod ranges;
pub mod rate;
mod safety;
mod term;
pub mod trips;

pub use loop_invariance::Invariance;
pub use safety::can_always_run;
pub use term::Term;
