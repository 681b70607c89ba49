//! Writes the structured form as SPIR-V.
//!
//! This crate is internal to lunargoo, and has no stable API.

use lunargoo_core::diagnostic::{Diagnostic, Result, Span};
use lunargoo_core::structure::Program;
use lunargoo_core::target::Target;

pub fn write(_program: &Program, _target: &Target, _keeps_names: bool) -> Result<Vec<u32>> {
    Err(Diagnostic::error(Span::default(), "SPIR-V cannot be written yet"))
}
