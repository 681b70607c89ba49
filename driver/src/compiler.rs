//! One call from source to result.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use lunargoo_backend_interface::{BackEnd, Code, Refusal, Wishes};
use lunargoo_gla::Shader;
use lunargoo_lang::{self as inner, Span};
use lunargoo_tree::Tree;

use crate::backend::{self, Written};
use crate::listing::Listing;
use crate::macro_setting::Setting;
use crate::open_macros::{Branches, Draft, Halt};
use crate::output::host_language;
use crate::pipeline::{Change, Program};
use crate::room::Work;
use crate::unit::Stages;
use crate::{
    Diagnostic, Emit, Error, Level, Options, Output, Source, Translation, deep_stack, entry_points, kept,
    own_back_ends, read, read_glsl, reflect,
};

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
            let compile_one = |options: &Options, part| Self::new(options.clone()).compile(&[part]);
            if let Some(whole) = entry_points::compile(sources, &self.options, compile_one) {
                return whole;
            }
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

    /// As [`Self::compile`], with `back_end` in the place of the forms that the options ask for.
    ///
    /// A target in the options still applies: with `vulkan`, for one, everything has a location or a binding.
    pub fn compile_with<B: BackEnd>(&self, sources: &[Source], back_end: &mut B) -> Result<Written<B::Output>, Error> {
        let (options, mut own_panic) = (self.with(|options| options.emit.clear()).options, None);
        let foreign = Foreign { wishes: back_end.wishes(), back_end, panic: &mut own_panic };
        let written = guarded(sources, |stages| {
            let (setting, back_ends) = (&mut Setting::default(), &mut [Box::new(foreign) as _]);
            let (program, written) =
                Program::compile(stages, &options, setting, &Work::new(), &mut |_| Ok(()), back_ends)?;
            let warnings = [setting.assumptions(), program.warnings()].concat();
            let precomputations = program.units.into_iter().filter_map(|unit| Some((unit.stage, unit.precomputation?)));
            let stages = stages.keys().copied().zip(written.into_iter().flatten()).collect();
            Ok(Written { stages, warnings, precomputations: precomputations.collect() })
        });
        own_panic.map_or(written, |cause| panic::resume_unwind(cause))
    }

    fn with(&self, change: impl FnOnce(&mut Options)) -> Self {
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

    fn wants_host_code(&self) -> bool {
        self.options.emit.iter().any(|&form| host_language(form).is_some())
    }

    fn translate(&self, stages: &Stages<'_>) -> Result<Translation, Error> {
        let lacks_if = own_back_ends::any_lacks_if(&self.options);
        let serves_host = self.options.precompute || self.wants_host_code();
        // What the application is told must fit the GLSL of another run, so it comes about in the same way.
        if serves_host && !lacks_if && !self.options.emit.contains(&Emit::Glsl) {
            let mut translation = self.with(|options| options.emit.push(Emit::Glsl)).translate(stages)?;
            translation.stages.iter_mut().for_each(|output| output.remove(Emit::Glsl));
            return Ok(translation);
        }
        let mut translation = self.translate_each_setting(stages)?;
        if self.options.precompute && self.options.emit.contains(&Emit::Spirv) && !self.wants_host_code() {
            translation.warnings.extend(self.doubt_host_code(stages, &translation));
        }
        for (output, sources) in translation.stages.iter_mut().zip(stages.values()) {
            let name = sources[0].name().rsplit(['/', '\\']).next().unwrap_or_default();
            for &form in &self.options.emit {
                output.host_code(form, name).into_iter().for_each(|text| output.add(form, text));
            }
        }
        Ok(translation)
    }

    /// Asking for SPIR-V can choose the target and decide macros, which a run for host code alone does not.
    fn doubt_host_code(&self, stages: &Stages<'_>, translation: &Translation) -> Option<Diagnostic> {
        let alone = self.with(|options| options.emit.clear()).translate(stages).ok()?;
        let mut pairs = alone.stages.iter().zip(&translation.stages);
        let (output, _) = pairs.find(|(one, other)| one.precomputation() != other.precomputation())?;
        let message =
            "host code from a run of its own would not fit this module; write it in this run, with --host FILE";
        Some(Diagnostic::new(inner::Diagnostic::warning(Span::default(), message), &stages[&output.stage()]))
    }

    /// In every setting, where the output is text that can have an `#if`.
    fn translate_each_setting(&self, stages: &Stages<'_>) -> Result<Translation, Error> {
        if !self.options.emit.contains(&Emit::Glsl) || own_back_ends::any_lacks_if(&self.options) {
            return self.translate_as_assumed(stages, &mut |_| Ok(()));
        }
        // The settings share their new uniforms, so that one function serves them all.
        let mut work = Work::new();
        let translate = &mut |setting: &mut Setting| {
            let draft = self.draft_with_limits(stages, setting, &work)?;
            work.extend(
                draft.outputs.iter().filter_map(|output| Some((output.stage(), output.precomputation.clone()?))),
            );
            Ok(draft)
        };
        let (target, is_linked) = (self.options.target, self.options.link);
        match (Branches { translate, target, is_linked, is_for_driver: self.is_for_driver(), runs: 0 }).explore() {
            Ok(mut draft) => {
                draft.outputs.iter_mut().for_each(|output| output.precomputation = work.remove(&output.stage()));
                Ok(draft.finish(Emit::Glsl, self.options.level == Level::Size))
            }
            Err(Halt::Refused(error)) => Err(error),
            Err(Halt::Unlink(step)) => {
                let mut translation = self.with(|options| options.link = false).translate_each_setting(stages)?;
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
        let mut draft = self.draft(stages, &mut setting, &Work::new(), transform)?;
        let kept = setting.steps.iter().find(|step| !step.asked.is_of_device);
        if let Some(step) = kept.filter(|_| own_back_ends::any_lacks_if(&self.options)) {
            let name = &step.asked.name;
            let message = match self.options.target.filter(|target| !target.is_glsl()) {
                Some(target) => format!("the target {target} keeps no `#if` for `{name}`; give it with -D or -U"),
                None => format!("SPIR-V has no `#if` to keep for `{name}`; give it with -D or -U"),
            };
            return Err(Error { diagnostics: vec![step.error(message)] });
        }
        draft.warnings.splice(..0, setting.assumptions());
        Ok(draft.finish(Emit::Glsl, self.options.level == Level::Size))
    }

    /// The `gl_Max*` constants stay names if that gives valid text: the target may lack one, or need its number.
    fn draft_with_limits(&self, stages: &Stages<'_>, setting: &mut Setting, work: &Work) -> Result<Draft, Error> {
        let given = setting.clone();
        setting.keeps_limits = self.is_for_driver() && !self.options.through_spirv;
        let draft = self.draft(stages, setting, work, &mut |_| Ok(()));
        let is_valid = |(output, listing): (&Output, &Listing)| {
            let source = Source::new("", output.stage(), listing.print(false));
            read::read(&[(output.stage(), vec![&source])].into(), &Options::default(), &mut Setting::default()).is_ok()
        };
        if !setting.names_limits || draft.as_ref().is_ok_and(|it| it.outputs.iter().zip(&it.listings).all(is_valid)) {
            return draft;
        }
        *setting = given;
        self.draft(stages, setting, work, &mut |_| Ok(()))
    }

    /// The whole pipeline, in one setting.
    fn draft(
        &self,
        stages: &Stages<'_>,
        setting: &mut Setting,
        work: &Work,
        change: Change<'_>,
    ) -> Result<Draft, Error> {
        let chosen =
            self.options.emit.iter().filter_map(|&form| Some((form, own_back_ends::for_form(form, &self.options)?)));
        let (forms, mut back_ends): (Vec<Emit>, Vec<_>) = chosen.unzip();
        let (mut program, written) = Program::compile(stages, &self.options, setting, work, change, &mut back_ends)?;
        let (mut written, mut listings) = (written.into_iter(), Vec::new());
        let outputs = program.each(|unit, tree| {
            let mut output = Output::new(unit.stage, std::mem::take(&mut unit.forms));
            output.blocks = self.wants_host_code().then(|| reflect::blocks(unit, tree)).transpose()?;
            output.precomputation = unit.precomputation.take();
            for (&form, code) in forms.iter().zip(written.next().unwrap_or_default()) {
                match code {
                    // It is not yet the whole text, since that of other settings may join it.
                    Code::Text(text) if unit.target.is_glsl() => {
                        listings.push(Listing::of_printed(&text, &unit.notes, &kept::declarations(unit, tree)?));
                    }
                    Code::Text(text) => output.add(form, unit.notes.as_line_comments() + &text),
                    Code::Words(words) => output.spirv = Some(words),
                }
            }
            Ok(output)
        })?;
        let remaps = program.trees.iter().flat_map(|tree| &tree.remaps);
        let packed = remaps.filter(|remap| matches!(remap, inner::Remap::PackedUniform { .. })).cloned().collect();
        Ok(Draft { outputs, listings, warnings: program.warnings(), packed })
    }
}

/// A back end of the user's. Its panic is no fault of ours, and is kept for the caller.
struct Foreign<'a, B> {
    back_end: &'a mut B,
    wishes: Wishes,
    panic: &'a mut Option<Box<dyn Any + Send>>,
}

impl<B: BackEnd> BackEnd for Foreign<'_, B> {
    type Output = B::Output;

    fn wishes(&self) -> Wishes {
        self.wishes.clone()
    }

    fn write(&mut self, shader: backend::Shader<'_>) -> Result<B::Output, Refusal> {
        // The views do not show these, so what it wrote would silently lack them.
        let header = &shader.tree().0.header;
        let hidden = if header.intrinsics.controls_floats() {
            Some("float controls")
        } else if !header.intrinsics.modes.is_empty() {
            Some("`spirv_execution_mode`")
        } else {
            header.modes.contains(&inner::Mode::MaximalReconvergence).then_some("maximal reconvergence")
        };
        if let Some(what) = hidden {
            return Err(Refusal::new(format!("only lunargoo's own back ends can keep {what}")).at_name("main"));
        }
        panic::catch_unwind(AssertUnwindSafe(|| self.back_end.write(shader))).unwrap_or_else(|cause| {
            *self.panic = Some(cause);
            panic::resume_unwind(Box::new(()))
        })
    }
}

/// What lunargoo's own tools can do with a compiler. The library does not offer it, since it shows the IR.
pub trait Internals {
    /// As [`Compiler::compile`], with a change to each stage's Top IR first. No `#if` is kept.
    fn compile_transformed(
        &self,
        sources: &[Source],
        transform: impl FnMut(&Shader) -> inner::Result<()>,
    ) -> Result<Translation, Error>;

    /// The Bottom IR of each stage, and the tree that was made of it.
    fn inspect(&self, sources: &[Source]) -> Result<Vec<(Shader, Tree)>, Error>;
}

impl Internals for Compiler {
    fn compile_transformed(
        &self,
        sources: &[Source],
        mut transform: impl FnMut(&Shader) -> inner::Result<()>,
    ) -> Result<Translation, Error> {
        guarded(sources, |stages| self.translate_as_assumed(stages, &mut transform))
    }

    fn inspect(&self, sources: &[Source]) -> Result<Vec<(Shader, Tree)>, Error> {
        guarded(sources, |stages| {
            let setting = &mut Setting::default();
            let (program, _) =
                Program::compile::<()>(stages, &self.options, setting, &Work::new(), &mut |_| Ok(()), &mut [])?;
            Ok(program.units.into_iter().map(|unit| unit.shader).zip(program.trees).collect())
        })
    }
}

/// Runs `work` on a deep stack, and reports a panic as a fault.
fn guarded<T>(sources: &[Source], work: impl FnOnce(&Stages<'_>) -> Result<T, Error>) -> Result<T, Error> {
    if sources.is_empty() {
        let error = inner::Diagnostic::error(Span::default(), "there is no source to compile");
        return Err(Error { diagnostics: vec![Diagnostic::new(error, &[&Source::new("", crate::Stage::Vertex, "")])] });
    }
    let mut stages = Stages::new();
    sources.iter().for_each(|source| stages.entry(source.stage).or_default().push(source));
    let fault = |message: &str| {
        let fault = inner::Diagnostic::fault(Span::default(), message);
        Err(Error { diagnostics: vec![Diagnostic::new(fault, &[&sources[0]])] })
    };
    match panic::catch_unwind(AssertUnwindSafe(|| deep_stack::run(|| work(&stages)))) {
        Ok(Ok(result)) => result,
        Ok(Err(cause)) => fault(&format!("cannot map a stack: {cause}")),
        Err(cause) => {
            let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
            fault(message.unwrap_or("a panic"))
        }
    }
}
