//! GLSL sources to Top IR.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use lunargoo_frontend_glslang::setting::Answer;
use lunargoo_frontend_glslang::{self as frontend, Host, Input, Parsed, Rules, ast};
use lunargoo_lang::{self as inner, Api, LayoutName, ONLY_IN_VULKAN, Span};

use crate::listing::{Listing, Notes};
use crate::macro_setting::{Setting, Step};
use crate::open_macros::Draft;
use crate::reading::Reading;
use crate::unit::{self, Stages, Unit};
use crate::{Diagnostic, Emit, Error, Options, Output, Source, Stage};

pub fn read<'s>(stages: &Stages<'s>, options: &Options, setting: &mut Setting) -> Result<Vec<Unit<'s>>, Error> {
    unit::gather(parse_in(stages, options, setting).into_iter().map(|(files, parsed)| lower(files, parsed, options)))
}

/// The text is parsed too, but only to learn its dialect.
pub fn preprocess(stages: &Stages<'_>, options: &Options, setting: &mut Setting) -> Result<Draft, Error> {
    if let Some(module) = stages.values().flatten().find(|source| source.module.is_some()) {
        let error = inner::Diagnostic::error(Span::default(), "a SPIR-V module has no text to preprocess");
        return Err(Error { diagnostics: vec![Diagnostic::new(error, &[module])] });
    }
    let mut warnings = Vec::new();
    let listings = unit::gather(parse_in(stages, options, setting).into_iter().map(|(files, parsed)| {
        let Parsed { findings, diagnostics, .. } = parsed;
        let Some(lines) = findings.lines else { return Err(files.refuse(diagnostics)) };
        warnings.extend(diagnostics.into_iter().take(findings.warnings).map(|warning| files.place(warning)));
        Ok(Listing::of_preprocessed(&lines, &wanted(findings.comments, options)))
    }))?;
    let outputs = stages.keys().map(|&stage| Output::new(stage, Vec::new())).collect();
    Ok(Draft { listings, outputs, warnings, packed: Vec::new() })
}

/// Adds to `setting` what the stages asked.
fn parse_in<'s, 'o>(stages: &Stages<'s>, options: &'o Options, setting: &mut Setting) -> Vec<(Files<'s, 'o>, Parsed)> {
    let mut files: Vec<_> = stages.iter().map(|(&stage, units)| Files::new(stage, units, options)).collect();
    let mut parsed = parse(&mut files, options, setting);
    for (files, Parsed { findings, .. }) in files.iter().zip(&mut parsed) {
        for asked in findings.asked.drain(..) {
            let place = files.place(inner::Diagnostic::warning(asked.span, "").at_token(&asked.name));
            setting.steps.push(Step { asked, stage: files.stage, place });
        }
        setting.stops.extend(findings.stop.take().map(|text| (files.stage, text)));
        setting.names_limits |= findings.names_limits;
    }
    files.into_iter().zip(parsed).collect()
}

fn wanted(mut comments: Vec<String>, options: &Options) -> Vec<String> {
    comments.retain(|comment| options.comments.iter().any(|pattern| pattern.is_match(comment)));
    // Each file of a library may have the same licence.
    comments.dedup();
    comments
}

/// glslang's own SPIR-V for a unit that [`read`] gave, or why there is none.
pub fn to_spirv(unit: &Unit<'_>, options: &Options, setting: &Setting) -> Result<Vec<u32>, String> {
    let given = |source| if let &Cow::Borrowed(source) = source { Some(source) } else { None };
    let units: Vec<&Source> = unit.sources.iter().map_while(given).collect();
    let mut files = Files::new(unit.stage, &units, options);
    files.all.clone_from(&unit.sources);
    let header = &unit.shader.header;
    let default_version = if header.version.is_es() { 100 } else { 110 };
    let dialect = Dialect { default_version, is_vulkan: header.is_vulkan, keeps_limits: false };
    files.with_input(dialect, setting.answers(), frontend::to_spirv)
}

/// What the witness of `options` would be shown for `reading`, in a compilation of `sources`. Nothing is parsed.
pub fn transcribe(sources: &[Source], options: &Options, reading: &Reading) -> Vec<u8> {
    let (stage, &Reading { default_version, is_vulkan, .. }) = (reading.stage(), reading);
    let units: Vec<&Source> = sources.iter().filter(|source| source.stage == stage).collect();
    let dialect = Dialect { default_version, is_vulkan, keeps_limits: false };
    completed(Files::new(stage, &units, options).with_input(dialect, reading.answers(), frontend::transcribe), options)
}

fn completed(mut transcript: Vec<u8>, options: &Options) -> Vec<u8> {
    transcript.push(options.lacks_highp().into());
    transcript
}

#[derive(Clone, Copy)]
struct Dialect {
    /// For a unit with no `#version` line.
    default_version: u16,
    is_vulkan: bool,
    keeps_limits: bool,
}

/// The sources of one stage.
struct Files<'s, 'o> {
    stage: Stage,
    units: Vec<&'s Source>,
    /// The units, the preludes, and then what they include.
    all: Vec<Cow<'s, Source>>,
    /// The includer is asked each question once.
    answers: HashMap<(String, usize, bool), Result<usize, String>>,
    options: &'o Options,
}

impl<'s, 'o> Files<'s, 'o> {
    fn new(stage: Stage, units: &[&'s Source], options: &'o Options) -> Self {
        let preludes = options.preludes().iter().cloned().map(Cow::Owned);
        let all = units.iter().map(|&unit| Cow::Borrowed(unit)).chain(preludes).collect();
        Self { stage, units: units.to_vec(), all, answers: HashMap::new(), options }
    }

    fn with_input<T>(
        &mut self,
        dialect: Dialect,
        answers: Vec<Answer>,
        work: fn(&Input<'_>, &Rules<'_>, &mut dyn frontend::Files) -> T,
    ) -> T {
        let (options, Dialect { default_version, is_vulkan, keeps_limits }) = (self.options, dialect);
        let units: Vec<&str> = self.units.iter().map(|&unit| unit.text()).collect();
        let of_target = if targets_vulkan(options) { "#define VULKAN 100\n" } else { "" };
        let preamble = &[of_target, options.preamble()].concat();
        let input = Input { stage: self.stage.inner(), units: &units, preamble, default_version };
        let witness = options.witness.0.as_ref().map(|witness| {
            let reading = Reading::new(self.stage, default_version, is_vulkan, &answers);
            move |transcript| witness(&reading, completed(transcript, options))
        });
        let host = &Host {
            preludes: units.len()..units.len() + options.preludes().len(),
            kept_macros: &options.keep_macros,
            answers,
            keeps_limits,
            kept_names: &options.keep,
            target: options.target.map(|target| target.0.version),
            wants_comments: !options.comments.is_empty(),
            wants_lines: options.emit == [Emit::Preprocessed],
            witness: witness.as_ref().map(|witness| witness as _),
        };
        work(&input, &Rules { limits: &options.limits, is_vulkan, is_relaxed: options.relaxed_errors, host }, self)
    }

    fn place(&self, diagnostic: inner::Diagnostic) -> Diagnostic {
        Diagnostic::new(diagnostic, &self.all.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }

    fn refuse(&self, diagnostics: Vec<inner::Diagnostic>) -> Error {
        Error { diagnostics: diagnostics.into_iter().map(|diagnostic| self.place(diagnostic)).collect() }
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
    let (stage, Parsed { program, mut diagnostics, findings, .. }) = (files.stage, parsed);
    if let Some(program) = program {
        let target = crate::choose_target::named_target(options, program.is_vulkan);
        let checked = if options.through_spirv { frontend::check_calls_for_spirv(&program) } else { Ok(()) };
        let constant = |name: &String| Some(frontend::global_constant(&program, name)?.map(|it| (name.clone(), it)));
        let constants =
            checked.and_then(|()| BTreeSet::from_iter(&options.keep).into_iter().filter_map(constant).collect());
        let lower = || frontend::lower_for(&program, stage.inner(), target, options.tolerance.is_some());
        match constants.and_then(|constants| Ok((constants, lower()?))) {
            Ok((constants, shader)) => {
                let tree = || serde_json::to_string_pretty(&program).expect("the tree is plain data") + "\n";
                let forms = Vec::from_iter(options.emit.contains(&Emit::Ast).then(|| (Emit::Ast, tree())));
                let notes = Notes { comments: wanted(findings.comments, options), pragmas: findings.pragmas };
                let unit = Unit::new(stage, &files.units, shader, options);
                return Ok(Unit { sources: files.all, warnings: diagnostics, forms, notes, constants, ..unit });
            }
            Err(error) => diagnostics.push(error),
        }
    }
    Err(files.refuse(diagnostics))
}

/// In the first dialect that all the stages are valid in.
fn parse(stages: &mut [Files<'_, '_>], options: &Options, setting: &Setting) -> Vec<Parsed> {
    let is_stated = |unit: &Source| frontend::states_version(unit.text());
    let all_state_version = options.preludes().iter().any(is_stated)
        || stages.iter().flat_map(|stage| &stage.units).all(|unit| is_stated(unit));
    let is_vulkan = options.vulkan || stages.iter().any(|files| files.stage.inner().is_only_in_vulkan());
    let mut parse_as = |default_version: u16, is_vulkan: bool| -> Vec<Parsed> {
        let dialect = Dialect { default_version, is_vulkan, keeps_limits: setting.keeps_limits };
        let mut answers = setting.answers();
        let parse_one = |stage: &mut Files<'_, '_>| {
            let parsed = stage.with_input(dialect, answers.clone(), frontend::parse_with);
            answers.extend(parsed.findings.asked.iter().map(|asked| asked.answer.clone()));
            parsed
        };
        stages.iter_mut().map(parse_one).collect()
    };
    if crate::choose_target::prefers_vulkan(options) && all_state_version && !is_vulkan {
        let for_vulkan = parse_as(110, true);
        if progress(&for_vulkan).is_none() {
            return for_vulkan;
        }
    }
    let first = parse_as(100, is_vulkan);
    let is_valid = progress(&first).is_none();
    let is_for_vulkan = |program: &ast::Program| {
        is_meant_for_vulkan(program)
            || (all_state_version && program.written.has_found_vulkan && targets_vulkan(options))
    };
    if is_vulkan || (is_valid && !first.iter().flat_map(|stage| &stage.program).any(is_for_vulkan)) {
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

pub fn targets_vulkan(options: &Options) -> bool {
    options.target.is_some_and(|target| target.0.api == Api::Vulkan)
}

/// How far parsing got: the first stage with an error, and how much of it had been read. `None` if there is no error.
fn progress(parsed: &[Parsed]) -> Option<(usize, usize, u32)> {
    let (index, stage) = parsed.iter().enumerate().find(|(_, stage)| stage.program.is_none())?;
    Some((index, stage.progress, stage.diagnostics.last().map_or(0, |error| error.span.line)))
}

/// glslang lets OpenGL's shaders have these, but no OpenGL driver does.
fn is_meant_for_vulkan(program: &ast::Program) -> bool {
    program.symbols.iter().flat_map(|symbol| &symbol.qualifiers.layout).any(|entry| entry.name == LayoutName::Set)
        || program.extensions.iter().any(|extension| ONLY_IN_VULKAN.contains(&extension.name.as_str()))
}
