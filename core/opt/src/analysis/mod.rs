//! What LLVM's C API does not tell: trip counts, ranges, precision and cost.

pub mod bits;
pub mod cost;
pub mod counters;
pub mod fragile;
mod invariance;
pub mod lanes;
pub mod precision;
pub mod ranges;
mod safety;
mod term;
pub mod trips;

pub use invariance::Invariance;
pub use safety::can_always_run;
pub use term::Term;
