//! GLSL to Top IR. We preprocess; glslang parses and checks the tokens; a thin C++ bridge hands over its tree as
//! the plain types of [`ast`]; and all lowering is here.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod assumptions;
pub mod ast;
#[allow(unsafe_code)]
mod bridge;
mod constant_calls;
mod converted_call;
mod dialect;
mod guard;
mod host;
mod limits;
mod lower;
mod mend;
mod messages;
mod open_limits;
mod preprocess;
pub mod setting;
mod subroutines;
mod tokens;
mod transcript;
mod version;

use bridge::Task;
pub use bridge::survive_glslang_faults;
pub use converted_call::check_calls_for_spirv;
use dialect::Dialect;
pub use host::{Findings, Host, global_constant};
pub use limits::Limits;
pub use lower::{lower, lower_for};
use lunargoo_lang::{Diagnostic, Stage};
use preprocess::NoFiles;
pub use preprocess::{Files, first_mention, states_version};
use tokens::Unit;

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
    pub host: &'a Host<'a>,
}

pub struct Parsed {
    /// `None` if there was an error.
    pub program: Option<ast::Program>,
    pub diagnostics: Vec<Diagnostic>,
    /// Grows with how much of the text was read before an error.
    pub progress: usize,
    pub findings: Findings,
}

/// As OpenGL's GLSL, with glslang's default limits and no files to include.
pub fn parse(input: &Input<'_>) -> Parsed {
    let rules = Rules { limits: &Limits::default(), is_vulkan: false, is_relaxed: false, host: &Host::default() };
    parse_with(input, &rules, &mut NoFiles)
}

pub fn parse_with(input: &Input<'_>, rules: &Rules<'_>, files: &mut dyn Files) -> Parsed {
    let mut findings = Findings::default();
    let (reply, diagnostics) = run(Task::Tree, input, rules, files, &mut findings);
    Parsed { program: reply.program, diagnostics, progress: reply.progress, findings }
}

/// glslang's own SPIR-V, with names and lines, or why there is none.
///
/// glslang asserts that it can be made, so first check that the shader has nothing that SPIR-V lacks.
pub fn to_spirv(input: &Input<'_>, rules: &Rules<'_>, files: &mut dyn Files) -> Result<Vec<u32>, String> {
    let (reply, diagnostics) = run(Task::Spirv, input, rules, files, &mut Findings::default());
    match reply.spirv {
        Some(ast::Spirv { words, log }) if log.is_empty() => Ok(mend::undisguise_spirv(&words)),
        Some(ast::Spirv { log, .. }) => Err(log.trim_end().to_owned()),
        None => Err(diagnostics.last().map(|error| error.message.clone()).unwrap_or_default()),
    }
}

/// What [`Host::witness`] would be shown. Nothing is parsed.
pub fn transcribe(input: &Input<'_>, rules: &Rules<'_>, files: &mut dyn Files) -> Vec<u8> {
    let (mut warnings, mut findings) = (Vec::new(), Findings::default());
    let units = preprocess::run(input, rules, files, &mut warnings, &mut findings);
    transcript::write(&units, &warnings, &findings, files)
}

fn run(
    task: Task,
    input: &Input<'_>,
    rules: &Rules<'_>,
    files: &mut dyn Files,
    findings: &mut Findings,
) -> (ast::Reply, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let units = preprocess::run(input, rules, files, &mut diagnostics, findings);
    if let Some(witness) = rules.host.witness {
        witness(transcript::write(&units, &diagnostics, findings, files));
    }
    let attempt = |units: &[Unit], is_second_try: bool| {
        let dialect = |unit| Dialect::of(unit, input.stage, rules.is_vulkan, is_second_try);
        let (dialects, mut written) = (units.iter().map(dialect).collect::<Result<_, _>>()?, ast::Written::default());
        let spelled = mend::spell_all(units, dialects, input.stage, &mut written);
        let parse = |open: &[&str]| bridge::run(task, &spelled, input.stage, rules, &open.join(" "));
        let (reply, open) = open_limits::parse_with_most(units, rules, parse);
        Ok((reply, written, open))
    };
    let mut subroutines = Default::default();
    let parsed = units.and_then(|mut units| {
        subroutines = subroutines::rewrite(&mut units)?;
        units.iter().try_for_each(guard::check)?;
        let is_taken = |(reply, ..): &(ast::Reply, _, _)| reply.program.is_some() || reply.spirv.is_some();
        let first = attempt(&units, false)?;
        let tries_again = !is_taken(&first) && units.iter().any(Dialect::deserves_second_try);
        let second = tries_again.then(|| attempt(&units, true).ok()).flatten().filter(is_taken);
        Ok((units, second.unwrap_or(first)))
    });
    let (units, (mut reply, written, open)) = match parsed {
        Ok(parsed) => parsed,
        Err(refusal) => {
            diagnostics.push(refusal);
            return (ast::Reply::default(), diagnostics);
        }
    };
    findings.names_limits = !open.is_empty();
    diagnostics.extend(messages::collect(&reply, &units));
    if let Some(program) = &mut reply.program {
        program.written = written;
        (program.written.subroutines, program.written.subroutine_span) = subroutines;
        diagnostics.extend(assumptions::find(&units, rules.limits, &open));
    }
    (reply, diagnostics)
}
