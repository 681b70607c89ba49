//! GLSL to Top IR. glslang parses and checks; a thin C++ bridge hands over its tree as the plain
//! types of [`ast`]; and all lowering is here.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod assumptions;
pub mod ast;
#[allow(unsafe_code)]
mod bridge;
mod guard;
mod limits;
mod lower;
mod messages;
mod source;

use lunargoo_core::diagnostic::Diagnostic;
use lunargoo_core::interface::Stage;

pub use limits::Limits;
pub use lower::{lower, lower_for};
pub use source::without_comments;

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

/// With glslang's default limits.
pub fn parse(input: &Input<'_>) -> Parsed {
    parse_within(input, &Limits::default())
}

pub fn parse_within(input: &Input<'_>, limits: &Limits) -> Parsed {
    if let Err(refusal) = (0..).zip(input.units).try_for_each(|(file, unit)| guard::check(file, unit, input.preamble)) {
        return Parsed { program: None, diagnostics: vec![refusal] };
    }
    let prepared: Vec<_> = input.units.iter().map(|unit| source::prepare(unit, input.stage)).collect();
    let units: Vec<&str> = prepared.iter().map(AsRef::as_ref).collect();
    let reply = bridge::parse(&Input { units: &units, ..*input }, limits.text());
    let mut diagnostics = messages::collect(&reply, input.units);
    diagnostics.extend(reply.program.iter().flat_map(|program| assumptions::find(input, limits, program)));
    Parsed { program: reply.program, diagnostics }
}
