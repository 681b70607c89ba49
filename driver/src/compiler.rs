//! One call from source to result.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};

use lunargoo_backend_glsl as backend;
use lunargoo_core::diagnostic::{self as inner, Span};
use lunargoo_core::target::Target;
use lunargoo_core::{passes, retarget, structure};
use lunargoo_frontend_glslang::{self as frontend, Input, Parsed, ast};

use crate::{Diagnostic, Emit, Error, Options, Source, Stage, stats};

/// glslang and the structurizer recurse as deep as the shader nests. Untouched pages cost nothing.
const STACK_BYTES: usize = 1 << 29;

/// Translates shaders. It holds only its options, so any number of threads can share one.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    options: Options,
}

/// What became of a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    /// One for each stage that was given, in pipeline order.
    pub stages: Vec<Output>,
    /// For all stages.
    pub warnings: Vec<Diagnostic>,
}

/// What became of one stage.
#[derive(Clone, Debug)]
pub struct Output {
    stage: Stage,
    forms: Vec<(Emit, String)>,
}

impl Output {
    /// The stage that it is for.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// One of the forms that [`Options::emit`] asked for.
    pub fn text(&self, form: Emit) -> Option<&str> {
        self.forms.iter().find(|made| made.0 == form).map(|made| made.1.as_str())
    }
}

impl Compiler {
    /// A compiler with these options.
    pub fn new(options: Options) -> Self {
        Self { options }
    }

    /// Sources of one stage are the compilation units of one shader. Several stages make a program.
    ///
    /// With no `#version` line a program is ES 1.00 if all of it is valid as that, and else desktop 1.10.
    pub fn compile(&self, sources: &[Source]) -> Result<Translation, Error> {
        let mut stages: BTreeMap<Stage, Vec<&Source>> = BTreeMap::new();
        sources.iter().for_each(|source| stages.entry(source.stage).or_default().push(source));
        let work = AssertUnwindSafe(|| stacker::grow(STACK_BYTES, || self.compile_stages(&stages)));
        panic::catch_unwind(work).unwrap_or_else(|cause| {
            let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
            let fault = inner::Diagnostic::fault(Span::default(), message.unwrap_or("a panic"));
            Err(Error { diagnostics: vec![Diagnostic::new(fault, &[&sources[0]])] })
        })
    }

    fn compile_stages(&self, stages: &BTreeMap<Stage, Vec<&Source>>) -> Result<Translation, Error> {
        let (mut outputs, mut diagnostics, mut has_failed) = (Vec::new(), Vec::new(), false);
        for ((&stage, units), mut parsed) in stages.iter().zip(self.parse(stages)) {
            let result =
                parsed.program.map(|program| self.translate(&program, stage, &mut parsed.diagnostics)).transpose();
            let (output, error) = result.map_or_else(|error| (None, Some(error)), |output| (output, None));
            diagnostics.extend(
                parsed.diagnostics.into_iter().chain(error).map(|diagnostic| Diagnostic::new(diagnostic, units)),
            );
            has_failed |= output.is_none();
            outputs.extend(output);
        }
        if has_failed { Err(Error { diagnostics }) } else { Ok(Translation { stages: outputs, warnings: diagnostics }) }
    }

    fn parse(&self, stages: &BTreeMap<Stage, Vec<&Source>>) -> Vec<Parsed> {
        let parse_as = |default_version: u16| -> Vec<Parsed> {
            let parse = |(stage, units): (&Stage, &Vec<&Source>)| {
                let units: Vec<&str> = units.iter().map(|unit| unit.text()).collect();
                frontend::parse_within(
                    &Input { stage: stage.inner(), units: &units, preamble: self.options.preamble(), default_version },
                    &self.options.limits,
                )
            };
            stages.iter().map(parse).collect()
        };
        // How far it got: the first stage with an error, and the place of that.
        let progress = |parsed: &[Parsed]| {
            let failed = parsed.iter().enumerate().find(|(_, stage)| stage.program.is_none());
            failed
                .map(|(index, stage)| (index, stage.diagnostics.last().map(|error| (error.span.file, error.span.line))))
        };
        let as_es = parse_as(100);
        let Some(es_progress) = progress(&as_es) else { return as_es };
        let as_desktop = parse_as(110);
        // If it is valid as neither, the later error is more likely the one that its author would see.
        if progress(&as_desktop).is_none_or(|reached| reached > es_progress) { as_desktop } else { as_es }
    }

    fn translate(
        &self,
        program: &ast::Program,
        stage: Stage,
        warnings: &mut Vec<inner::Diagnostic>,
    ) -> inner::Result<Output> {
        let options = &self.options;
        let mut forms = Vec::new();
        let mut make =
            |form: Emit, text: &dyn Fn() -> String| forms.extend(options.emit.contains(&form).then(|| (form, text())));
        make(Emit::Ast, &|| serde_json::to_string_pretty(program).expect("the tree is plain data") + "\n");
        let lower = || frontend::lower_for(program, stage.inner(), options.target.map(|target| target.0.version));
        let shader = lower()?;
        make(Emit::Top, &|| shader.module.print());
        let target = options.target.map_or_else(|| shader.target(), |named| Target::named(&shader.header, named.0));
        passes::run(&shader, &target, &options.settings())?;
        make(Emit::Bottom, &|| shader.module.print());

        let mut structured = structure::structure(&shader, &target);
        if options.drop_unused {
            structured.drop_unused_interface();
        }
        if target.is_named() {
            warnings.extend(retarget::rewrite_interface(&mut structured, &shader, &target)?);
        }
        let print = if options.obfuscate { backend::print_obfuscated } else { backend::print };
        make(Emit::Glsl, &|| print(&structured, &target));
        if options.emit.contains(&Emit::Stats) {
            let unoptimised = lower()?;
            passes::run(
                &unoptimised,
                &unoptimised.target(),
                &passes::Settings { level: passes::Level::None, ..options.settings() },
            )?;
            forms.push((Emit::Stats, stats::report(&unoptimised, &shader)));
        }
        Ok(Output { stage, forms })
    }
}
