//! The interface of a shader, as JSON.

use lunargoo_core::diagnostic::{Diagnostic, Result, Span};
use lunargoo_core::structure::Program;

use crate::unit::Unit;

pub fn report(_unit: &Unit<'_>, _program: &Program) -> Result<String> {
    Err(Diagnostic::error(Span::default(), "reflection cannot be written yet"))
}
