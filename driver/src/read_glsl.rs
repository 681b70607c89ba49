//! GLSL sources to Top IR.

use std::borrow::Cow;
use std::collections::HashMap;

use lunargoo_core::target::{Api, ONLY_IN_VULKAN};
use lunargoo_frontend_glslang::{self as frontend, Input, Parsed, Rules, ast};

use crate::unit::{self, Stages, Unit};
use crate::{Diagnostic, Emit, Error, Options, Source, Stage};

pub fn read<'s>(stages: &Stages<'s>, options: &Options) -> Result<Vec<Unit<'s>>, Error> {
    let mut files: Vec<Files<'s, '_>> =
        stages.iter().map(|(&stage, units)| Files::new(stage, units, options)).collect();
    let parsed = parse(&mut files, options);
    unit::gather(files.into_iter().zip(parsed).map(|(files, parsed)| lower(files, parsed, options)))
}

/// glslang's own SPIR-V for a unit that [`read`] gave, or why there is none.
pub fn to_spirv(unit: &Unit<'_>, options: &Options) -> Result<Vec<u32>, String> {
    let given = |source| if let &Cow::Borrowed(source) = source { Some(source) } else { None };
    let units: Vec<&Source> = unit.sources.iter().map_while(given).collect();
    let mut files = Files::new(unit.stage, &units, options);
    files.all.clone_from(&unit.sources);
    let header = &unit.shader.header;
    let default_version = if header.version.is_es() { 100 } else { 110 };
    files.with_input(Dialect { default_version, is_vulkan: header.is_vulkan }, frontend::to_spirv)
}

#[derive(Clone, Copy)]
struct Dialect {
    /// For a unit with no `#version` line.
    default_version: u16,
    is_vulkan: bool,
}

/// The sources of one stage.
struct Files<'s, 'o> {
    stage: Stage,
    units: Vec<&'s Source>,
    /// The units, and then what they include.
    all: Vec<Cow<'s, Source>>,
    /// The includer is asked each question once.
    answers: HashMap<(String, usize, bool), Result<usize, String>>,
    options: &'o Options,
}

impl<'s, 'o> Files<'s, 'o> {
    fn new(stage: Stage, units: &[&'s Source], options: &'o Options) -> Self {
        let all = units.iter().map(|&unit| Cow::Borrowed(unit)).collect();
        Self { stage, units: units.to_vec(), all, answers: HashMap::new(), options }
    }

    fn with_input<T>(
        &mut self,
        dialect: Dialect,
        work: fn(&Input<'_>, &Rules<'_>, &mut dyn frontend::Files) -> T,
    ) -> T {
        let (options, Dialect { default_version, is_vulkan }) = (self.options, dialect);
        let units: Vec<&str> = self.units.iter().map(|&unit| unit.text()).collect();
        let of_target = if targets_vulkan(options) { "#define VULKAN 100\n" } else { "" };
        let preamble = &[of_target, options.preamble()].concat();
        let input = Input { stage: self.stage.inner(), units: &units, preamble, default_version };
        work(&input, &Rules { limits: &options.limits, is_vulkan, is_relaxed: options.relaxed_errors }, self)
    }
}

impl frontend::Files for Files<'_, '_> {
    fn find(&mut self, name: &str, from: usize, is_system: bool) -> Result<usize, String> {
        let answer = self.answers.entry((name.to_owned(), from, is_system)).or_insert_with(|| {
            let found = self.options.includer.find(name, &self.all[from].name, is_system, self.stage)?;
            Ok(self.all.iter().position(|known| known.name == found.name).unwrap_or_else(|| {
                self.all.push(Cow::Owned(found));
                self.all.len() - 1
            }))
        });
        answer.clone()
    }

    fn name(&self, file: usize) -> &str {
        &self.all[file].name
    }

    fn text(&self, file: usize) -> &str {
        self.all[file].text()
    }
}

fn lower<'s>(files: Files<'s, '_>, parsed: Parsed, options: &Options) -> Result<Unit<'s>, Error> {
    let (Files { stage, all: sources, units, .. }, Parsed { program, mut diagnostics, .. }) = (files, parsed);
    if let Some(program) = program {
        let target = crate::apis::named_target(options, program.is_vulkan);
        let checked = if options.through_spirv { frontend::check_converted_calls(&program) } else { Ok(()) };
        match checked.and_then(|()| frontend::lower_for(&program, stage.inner(), target)) {
            Ok(shader) => {
                let tree = || serde_json::to_string_pretty(&program).expect("the tree is plain data") + "\n";
                let forms = Vec::from_iter(options.emit.contains(&Emit::Ast).then(|| (Emit::Ast, tree())));
                return Ok(Unit { sources, warnings: diagnostics, forms, ..Unit::new(stage, &units, shader, options) });
            }
            Err(error) => diagnostics.push(error),
        }
    }
    let sources: Vec<&Source> = sources.iter().map(AsRef::as_ref).collect();
    Err(Error {
        diagnostics: diagnostics.into_iter().map(|diagnostic| Diagnostic::new(diagnostic, &sources)).collect(),
    })
}

/// In the first dialect that all the stages are valid in.
fn parse(stages: &mut [Files<'_, '_>], options: &Options) -> Vec<Parsed> {
    let is_stated = |unit: &&Source| frontend::states_version(unit.text());
    let all_state_version = stages.iter().flat_map(|stage| &stage.units).all(is_stated);
    let mut parse_as = |default_version: u16, is_vulkan: bool| -> Vec<Parsed> {
        let dialect = Dialect { default_version, is_vulkan };
        stages.iter_mut().map(|stage| stage.with_input(dialect, frontend::parse_with)).collect()
    };
    if crate::apis::prefers_vulkan(options) && all_state_version && !options.vulkan {
        let for_vulkan = parse_as(110, true);
        if progress(&for_vulkan).is_none() {
            return for_vulkan;
        }
    }
    let first = parse_as(100, options.vulkan);
    let is_valid = progress(&first).is_none();
    let is_for_vulkan = |program: &ast::Program| {
        is_meant_for_vulkan(program)
            || (all_state_version && program.written.has_found_vulkan && targets_vulkan(options))
    };
    if options.vulkan || (is_valid && !first.iter().flat_map(|stage| &stage.program).any(is_for_vulkan)) {
        return first;
    }
    let second = parse_as(110, all_state_version);
    match (progress(&first), progress(&second)) {
        (_, None) => second,
        // If it is valid as neither, the later error is more likely the one that its author would see.
        (Some(earlier), Some(later)) if later > earlier => second,
        _ => first,
    }
}

fn targets_vulkan(options: &Options) -> bool {
    options.target.is_some_and(|target| target.0.api == Api::Vulkan)
}

/// How far parsing got: the first stage with an error, and how much of it had been read. `None` if there is no error.
fn progress(parsed: &[Parsed]) -> Option<(usize, usize, u32)> {
    let (index, stage) = parsed.iter().enumerate().find(|(_, stage)| stage.program.is_none())?;
    Some((index, stage.progress, stage.diagnostics.last().map_or(0, |error| error.span.line)))
}

/// glslang lets OpenGL's shaders have these, but no OpenGL driver does.
fn is_meant_for_vulkan(program: &ast::Program) -> bool {
    program.symbols.iter().flat_map(|symbol| &symbol.qualifiers.layout).any(|entry| entry.name == "set")
        || program.extensions.iter().any(|extension| ONLY_IN_VULKAN.contains(&extension.name.as_str()))
}
