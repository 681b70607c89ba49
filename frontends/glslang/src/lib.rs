//! GLSL to Top IR. glslang parses and checks; a thin C++ bridge hands over its tree as the plain
//! types of [`ast`]; and all lowering is here.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod assumptions;
pub mod ast;
#[allow(unsafe_code)]
mod bridge;
mod guard;
mod includes;
mod limits;
mod lower;
mod messages;
mod source;

use std::rc::Rc;

use bridge::Task;
pub use includes::Files;
use includes::{Nesting, NoFiles};
pub use limits::Limits;
pub use lower::{lower, lower_for};
use lunargoo_core::diagnostic::Diagnostic;
use lunargoo_core::interface::Stage;
pub use source::{states_version, without_comments};

/// The compilation units of one shader.
pub struct Input<'a> {
    pub stage: Stage,
    pub units: &'a [&'a str],
    /// Directives that come before each unit, such as `#define`s.
    pub preamble: &'a str,
    /// For a unit with no `#version` line.
    pub default_version: u16,
}

/// What a shader is held to.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub limits: &'a Limits,
    pub is_vulkan: bool,
    /// Makes warnings of the errors that many drivers let pass.
    pub is_relaxed: bool,
}

pub struct Parsed {
    /// `None` if there was an error.
    pub program: Option<ast::Program>,
    pub diagnostics: Vec<Diagnostic>,
    /// Grows with how much of the text was read before an error.
    pub progress: usize,
}

/// As OpenGL's GLSL, with glslang's default limits and no files to include.
pub fn parse(input: &Input<'_>) -> Parsed {
    parse_with(input, &Rules { limits: &Limits::default(), is_vulkan: false, is_relaxed: false }, &mut NoFiles)
}

pub fn parse_with(input: &Input<'_>, rules: &Rules<'_>, files: &mut dyn Files) -> Parsed {
    match run(Task::Tree, input, rules, files) {
        Ok((reply, diagnostics)) => Parsed { program: reply.program, diagnostics, progress: reply.progress },
        Err(refusal) => Parsed { program: None, diagnostics: vec![refusal], progress: 0 },
    }
}

/// glslang's own SPIR-V, with names and lines, or why there is none.
///
/// glslang asserts that it can be made, so first check that the shader has nothing that SPIR-V lacks.
pub fn to_spirv(input: &Input<'_>, rules: &Rules<'_>, files: &mut dyn Files) -> Result<Vec<u32>, String> {
    let (reply, diagnostics) = run(Task::Spirv, input, rules, files).map_err(|refusal| refusal.message)?;
    match reply.spirv {
        Some(ast::Spirv { words, log }) if log.is_empty() => Ok(words),
        Some(ast::Spirv { log, .. }) => Err(log.trim_end().to_owned()),
        None => Err(diagnostics.last().map(|error| error.message.clone()).unwrap_or_default()),
    }
}

fn run(
    task: Task,
    input: &Input<'_>,
    rules: &Rules<'_>,
    files: &mut dyn Files,
) -> Result<(ast::Reply, Vec<Diagnostic>), Diagnostic> {
    let texts = includes::gather(input, rules, files)?;
    let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
    let prepared: Vec<Rc<str>> = source::prepare(&texts, input.stage);
    let all: Vec<&str> = prepared.iter().map(AsRef::as_ref).collect();
    let (units, headers) = all.split_at(input.units.len());
    let mut nesting = Nesting::new(files);
    let reply = bridge::run(task, &Input { units, ..*input }, rules, headers, &mut |line| {
        let (file, is_read) = nesting.enter(line)?;
        if is_read && texts.get(file).map_or(0, |text| text.len()) != nesting.files.text(file).len() {
            return Err(format!("cannot include `{}`: a continued comment hides a directive before it", line.name));
        }
        Ok((file, prepared.get(file).filter(|_| is_read).map_or_else(Rc::default, Rc::clone)))
    });
    let mut diagnostics = messages::collect(&reply, &texts);
    let assumed = |program| assumptions::find(&texts, input.preamble, rules.limits, program);
    diagnostics.extend(reply.program.iter().flat_map(assumed));
    Ok((reply, diagnostics))
}
