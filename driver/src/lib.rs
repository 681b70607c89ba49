//! The pipeline from source to result. The `lunargoo` crate re-exports what users may rely on.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod compiler;
mod diagnostic;
mod options;
mod source;
mod stats;

pub use compiler::{Compiler, Output, Translation};
pub use diagnostic::{Diagnostic, Error, Severity};
pub use options::{Emit, FloatMode, Level, OptionError, Options, Target};
pub use source::{Source, Stage};
