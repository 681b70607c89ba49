//! The work that `--precompute` takes out of a shader, as a list of steps on scalars.
//!
//! It has no branch, no loop and no index, and every operation has a result for all operands, so it cannot fail. The
//! middle end writes it, the library evaluates it, and `backends/host` prints it.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod evaluate;
mod operation;
mod program;
mod uniform;

pub use evaluate::{InputError, Values};
pub use operation::Operation;
pub use program::{Node, Precomputation, Step, Writer};
pub use uniform::{ScalarKind, Uniform};
