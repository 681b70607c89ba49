//! GLSL to Top IR. glslang parses and checks; a thin C++ bridge hands over its tree as the plain
//! types of [`ast`]; and all lowering is here.
//!
//! This crate is internal to lunargoo, and has no stable API.

pub mod ast;
#[allow(unsafe_code)]
mod bridge;
mod lower;
mod messages;
mod source;

use lunargoo_core::diagnostic::Diagnostic;
use lunargoo_core::interface::Stage;

pub use lower::lower;

/// The compilation units of one shader.
pub struct Input<'a> {
    pub stage: Stage,
    pub units: &'a [&'a str],
    /// Directives that come before each unit, such as `#define`s.
    pub preamble: &'a str,
    /// For a unit with no `#version` line.
    pub default_version: u16,
}

pub struct Parsed {
    /// `None` if there was an error.
    pub program: Option<ast::Program>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn parse(input: &Input<'_>) -> Parsed {
    let prepared: Vec<_> = input.units.iter().map(|unit| source::prepare(unit, input.stage)).collect();
    let units: Vec<&str> = prepared.iter().map(AsRef::as_ref).collect();
    let reply = bridge::parse(&Input { units: &units, ..*input });
    let diagnostics = messages::collect(&reply, input.units);
    Parsed { program: reply.program, diagnostics }
}
