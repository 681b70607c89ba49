//! One call from source to result.

use std::panic::{self, AssertUnwindSafe};

use lunargoo_core::diagnostic::{self as inner, Span};
use lunargoo_core::ir::Shader;
use lunargoo_core::structure::Program;
use lunargoo_core::{link, passes, shorten, structure, uniforms};

use crate::branches::{Branches, Draft, Halt};
use crate::listing::Listing;
use crate::setting::Setting;
use crate::unit::{self, Stages, Unit};
use crate::{
    Diagnostic, Emit, Error, Level, Options, Output, Source, Translation, apis, kept, read, read_glsl, reflect, stats,
    write,
};

/// glslang and the structurizer recurse as deep as the shader nests. Untouched pages cost nothing.
const STACK_BYTES: usize = 1 << 29;

type Change<'a> = &'a mut dyn FnMut(&Shader) -> inner::Result<()>;

/// Translates shaders. It holds only its options, so any number of threads can share one.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    options: Options,
}

impl Compiler {
    /// A compiler with these options.
    pub fn new(options: Options) -> Self {
        Self { options }
    }

    /// The options that it was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Sources of one stage are the compilation units of one shader. Several stages make a program.
    ///
    /// With no `#version` line a program is ES 1.00 if all of it is valid as that, and else desktop 1.10.
    pub fn compile(&self, sources: &[Source]) -> Result<Translation, Error> {
        guarded(sources, |stages| {
            let (only_preprocessed, others): (Vec<Emit>, _) =
                self.options.emit.iter().partition(|&&form| form == Emit::Preprocessed);
            if only_preprocessed.is_empty() {
                return self.translate(stages);
            }
            let preprocessed = self.with(|options| options.emit = vec![Emit::Preprocessed]).preprocess(stages)?;
            if others.is_empty() {
                return Ok(preprocessed);
            }
            let mut translation = self.with(|options| options.emit = others).translate(stages)?;
            for (output, other) in translation.stages.iter_mut().zip(&preprocessed.stages) {
                output.add(Emit::Preprocessed, other.text(Emit::Preprocessed).unwrap_or_default().to_owned());
            }
            Ok(translation)
        })
    }

    pub(crate) fn with(&self, change: impl FnOnce(&mut Options)) -> Self {
        let mut options = self.options.clone();
        change(&mut options);
        Self { options }
    }

    fn preprocess(&self, stages: &Stages<'_>) -> Result<Translation, Error> {
        let translate = &mut |setting: &mut Setting| read_glsl::preprocess(stages, &self.options, setting);
        match (Branches { translate, target: None, is_linked: false, is_for_driver: self.is_for_driver(), runs: 0 })
            .explore()
        {
            Ok(draft) => Ok(draft.finish(Emit::Preprocessed, false)),
            Err(Halt::Refused(error)) => Err(error),
            Err(Halt::Unlink(_)) => unreachable!("nothing is linked"),
        }
    }

    /// Vulkan GLSL is compiled before any device is known.
    fn is_for_driver(&self) -> bool {
        !read_glsl::targets_vulkan(&self.options)
    }

    /// In every setting, where the output is text that can have an `#if`.
    fn translate(&self, stages: &Stages<'_>) -> Result<Translation, Error> {
        if !self.options.emit.contains(&Emit::Glsl) || self.options.emit.contains(&Emit::Spirv) {
            return self.translate_as_assumed(stages, &mut |_| Ok(()));
        }
        let translate = &mut |setting: &mut Setting| self.draft_with_limits(stages, setting);
        let (target, is_linked) = (self.options.target, self.options.link);
        match (Branches { translate, target, is_linked, is_for_driver: self.is_for_driver(), runs: 0 }).explore() {
            Ok(draft) => Ok(draft.finish(Emit::Glsl, self.options.level == Level::Size)),
            Err(Halt::Refused(error)) => Err(error),
            Err(Halt::Unlink(step)) => {
                let mut translation = self.with(|options| options.link = false).translate(stages)?;
                translation.warnings.push(step.warning(format!(
                    "the stages are not linked, since one may not see `{}` as another does; give it with -D or -U",
                    step.asked.name
                )));
                Ok(translation)
            }
        }
    }

    fn translate_as_assumed(&self, stages: &Stages<'_>, transform: Change<'_>) -> Result<Translation, Error> {
        let mut setting = Setting::default();
        let mut draft = self.draft(stages, &mut setting, transform)?;
        let kept = setting.steps.iter().find(|step| !step.asked.is_of_device);
        if let Some(step) = kept.filter(|_| self.options.emit.contains(&Emit::Spirv)) {
            let message = format!("SPIR-V has no `#if` to keep for `{}`; give it with -D or -U", step.asked.name);
            return Err(Error { diagnostics: vec![step.error(message)] });
        }
        draft.warnings.splice(..0, setting.assumptions());
        Ok(draft.finish(Emit::Glsl, self.options.level == Level::Size))
    }

    /// The `gl_Max*` constants stay names if that gives valid text: the target may lack one, or need its number.
    fn draft_with_limits(&self, stages: &Stages<'_>, setting: &mut Setting) -> Result<Draft, Error> {
        let given = setting.clone();
        setting.keeps_limits = self.is_for_driver() && !self.options.through_spirv;
        let draft = self.draft(stages, setting, &mut |_| Ok(()));
        let is_valid = |(output, listing): (&Output, &Listing)| {
            let source = Source::new("", output.stage(), listing.print(false));
            read::read(&[(output.stage(), vec![&source])].into(), &Options::default(), &mut Setting::default()).is_ok()
        };
        if !setting.names_limits || draft.as_ref().is_ok_and(|it| it.outputs.iter().zip(&it.listings).all(is_valid)) {
            return draft;
        }
        *setting = given;
        self.draft(stages, setting, &mut |_| Ok(()))
    }

    /// The whole pipeline, in one setting.
    fn draft(&self, stages: &Stages<'_>, setting: &mut Setting, transform: Change<'_>) -> Result<Draft, Error> {
        let mut units = read::read(stages, &self.options, setting)?;
        unit::each(&mut units, |unit| transform(&unit.shader))?;
        let mut programs = self.middle(&mut units, &write::settings(&self.options))?;
        self.add_stats(stages, setting, &mut units)?;
        apis::adapt_interfaces(&mut units, &mut programs, &self.options)?;
        let is_for_short_text = self.options.level == Level::Size && !self.options.emit.contains(&Emit::Spirv);
        programs
            .iter_mut()
            .filter(|_| is_for_short_text)
            .for_each(|program| shorten::run(program, self.options.obfuscate));
        let mut programs = programs.iter();
        let written = unit::each(&mut units, |unit| {
            let program = programs.next().expect("each unit has one");
            if self.options.emit.contains(&Emit::Reflect) {
                unit.forms.push((Emit::Reflect, reflect::report(unit, program)?));
            }
            write::write(unit, program, &self.options)
        })?;
        let (outputs, listings): (_, Vec<_>) = written.into_iter().unzip();
        let warnings = units.iter().flat_map(Unit::placed_warnings).collect();
        Ok(Draft { outputs, listings: listings.into_iter().flatten().collect(), warnings })
    }

    /// From Top IR to the structured form.
    pub(crate) fn middle(&self, units: &mut [Unit<'_>], settings: &passes::Settings) -> Result<Vec<Program>, Error> {
        let keep = |unit: &mut Unit<'_>, form: Emit| {
            unit.forms.extend(self.options.emit.contains(&form).then(|| (form, unit.shader.module.print())));
        };
        units.iter_mut().for_each(|unit| keep(unit, Emit::Top));
        self.fix_constants(units)?;
        let mut remaps = unit::each(units, apis::prepare)?.into_iter();
        let unoptimised = passes::Settings { level: passes::Level::None, ..settings.clone() };
        let settings_of = |units: &[Unit<'_>]| {
            if units.iter().any(|unit| unit.shader.header.keeps_its_functions()) { &unoptimised } else { settings }
        };
        if self.options.link {
            let settings = settings_of(units);
            let stages: Vec<_> = units.iter().map(|unit| (&unit.shader, &unit.target)).collect();
            link::run(&stages, settings, &kept::outputs(units, &self.options))
                .map_err(|(index, error)| units[index].refuse(error))?;
        } else {
            unit::each(units, |unit| passes::run(&unit.shader, &unit.target, settings_of(std::slice::from_ref(unit))))?;
        }
        unit::each(units, |unit| {
            keep(unit, Emit::Bottom);
            let mut program = structure::structure(&unit.shader, &unit.target);
            program.remaps = remaps.next().expect("each unit has them");
            program.reserved_names = kept::reserved_names(unit, &self.options);
            if self.options.drop_unused {
                program.drop_unused_interface();
            }
            Ok(program)
        })
    }

    /// A name that no stage has is only a warning, since one set of options may serve many shaders.
    fn fix_constants(&self, units: &mut [Unit<'_>]) -> Result<(), Error> {
        for (name, value) in &self.options.constants {
            let is_found = unit::each(units, |unit| uniforms::fix(&unit.shader, name, value))?.contains(&true);
            if let Some(first) = units.first_mut().filter(|_| !is_found) {
                let message = format!("there is no uniform or specialisation constant `{name}` to set");
                first.warnings.push(inner::Diagnostic::warning(Span::default(), message));
            }
        }
        Ok(())
    }

    fn add_stats(&self, stages: &Stages<'_>, setting: &Setting, units: &mut [Unit<'_>]) -> Result<(), Error> {
        if self.options.emit.contains(&Emit::Stats) {
            let mut unoptimised = read::read(stages, &self.options, &mut setting.clone())?;
            let settings = passes::Settings { level: passes::Level::None, ..self.options.settings() };
            unit::each(&mut unoptimised, |unit| passes::run(&unit.shader, &unit.shader.target(), &settings))?;
            for (unit, before) in units.iter_mut().zip(&unoptimised) {
                unit.forms.push((Emit::Stats, stats::report(&before.shader, &unit.shader)));
            }
        }
        Ok(())
    }
}

/// What lunargoo's own tools can do with a compiler. The library does not offer it, since it shows the IR.
pub trait Transform {
    /// As [`Compiler::compile`], with a change to each stage's Top IR first. No `#if` is kept.
    fn compile_transformed(
        &self,
        sources: &[Source],
        transform: impl FnMut(&Shader) -> inner::Result<()>,
    ) -> Result<Translation, Error>;
}

impl Transform for Compiler {
    fn compile_transformed(
        &self,
        sources: &[Source],
        mut transform: impl FnMut(&Shader) -> inner::Result<()>,
    ) -> Result<Translation, Error> {
        guarded(sources, |stages| self.translate_as_assumed(stages, &mut transform))
    }
}

/// Runs `work` on a deep stack, and reports a panic as a fault.
pub(crate) fn guarded<T>(sources: &[Source], work: impl FnOnce(&Stages<'_>) -> Result<T, Error>) -> Result<T, Error> {
    if sources.is_empty() {
        let error = inner::Diagnostic::error(Span::default(), "there is no source to compile");
        return Err(Error { diagnostics: vec![Diagnostic::new(error, &[&Source::new("", crate::Stage::Vertex, "")])] });
    }
    let mut stages = Stages::new();
    sources.iter().for_each(|source| stages.entry(source.stage).or_default().push(source));
    panic::catch_unwind(AssertUnwindSafe(|| stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, || work(&stages))))
        .unwrap_or_else(|cause| {
            let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
            let fault = inner::Diagnostic::fault(Span::default(), message.unwrap_or("a panic"));
            Err(Error { diagnostics: vec![Diagnostic::new(fault, &[&sources[0]])] })
        })
}
