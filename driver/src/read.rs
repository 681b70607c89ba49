//! Chooses the front end for each stage.

use std::borrow::Cow;

use lunargoo_frontend_spirv::{self as spirv, Choice, Read};
use lunargoo_gla::Shader;
use lunargoo_lang::{self as inner, Span};

use crate::macro_setting::Setting;
use crate::source::Module;
use crate::unit::{self, Stages, Unit};
use crate::{Diagnostic, Emit, Error, Options, Source, Stage, choose_target, read_glsl, tessellation};

impl Source {
    /// A SPIR-V module, whose stage is that of its entry point. `entry` names one where there are several.
    ///
    /// The error says where the module is damaged, or lists its entry points.
    pub fn spirv(name: impl Into<String>, bytes: impl AsRef<[u8]>, entry: Option<&str>) -> Result<Self, Error> {
        let (bytes, unread) = (bytes.as_ref(), Self::new(name, Stage::Vertex, ""));
        match spirv::entry_point(bytes, Choice { name: entry, stage: None }) {
            Ok((entry, stage)) => {
                let module = Some(Module { bytes: bytes.into(), entry: Some(entry), is_whole: false });
                Ok(Self { stage: Stage::from_inner(stage), module, ..unread })
            }
            Err(error) => Err(Error { diagnostics: vec![Diagnostic::new(error, &[&unread])] }),
        }
    }
}

/// Top IR for each stage, in pipeline order.
pub fn read<'s>(stages: &Stages<'s>, options: &Options, setting: &mut Setting) -> Result<Vec<Unit<'s>>, Error> {
    let (modules, texts): (Stages<'s>, Stages<'s>) =
        stages.clone().into_iter().partition(|(_, sources)| sources.iter().any(|source| source.module.is_some()));
    let from_modules = modules.iter().map(|(&stage, sources)| Ok(vec![read_module(stage, sources, options)?]));
    let from_texts = (!texts.is_empty()).then(|| read_texts(&texts, options, setting));
    let mut units: Vec<Unit<'s>> =
        unit::gather(from_texts.into_iter().chain(from_modules))?.into_iter().flatten().collect();
    units.sort_by_key(|unit| unit.stage);
    tessellation::describe_for_glsl(&mut units, options)?;
    Ok(units)
}

fn read_texts<'s>(stages: &Stages<'s>, options: &Options, setting: &mut Setting) -> Result<Vec<Unit<'s>>, Error> {
    let mut units = read_glsl::read(stages, options, setting)?;
    if options.through_spirv {
        unit::each(&mut units, |unit| read_through_spirv(unit, options, setting).map(|shader| unit.shader = shader))?;
    }
    Ok(units)
}

/// The same shader, with the code of the module that glslang makes of it.
fn read_through_spirv(unit: &Unit<'_>, options: &Options, setting: &Setting) -> inner::Result<Shader> {
    spirv::check_expressible(&unit.shader)?;
    let words = read_glsl::to_spirv(unit, options, setting).map_err(|log| {
        inner::Diagnostic::error(Span::default(), format!("glslang cannot make SPIR-V of this shader: {}", log.trim()))
    })?;
    spirv::read_as(&words, &unit.shader)
}

fn read_module<'s>(stage: Stage, sources: &[&'s Source], options: &Options) -> Result<Unit<'s>, Error> {
    let (source, module) =
        sources.iter().find_map(|&source| Some((source, source.module.as_ref()?))).expect("the caller checked");
    let refuse = |message: &str| Error {
        diagnostics: vec![Diagnostic::new(inner::Diagnostic::error(Span::default(), message), &[source])],
    };
    if sources.len() > 1 {
        return Err(refuse("a SPIR-V module is a whole shader, so its stage can have no other file"));
    }
    if options.emit.contains(&Emit::Ast) {
        return Err(refuse("a SPIR-V module has no syntax tree"));
    }
    let name = module.entry.as_deref().or(options.entry.as_deref());
    // The stage of a whole module is no choice of the user's.
    let choice = Choice { name, stage: Some(stage.inner()).filter(|_| !module.is_whole || name.is_some()) };
    let output = |is_vulkan: bool| choose_target::named_target(options, is_vulkan);
    let Read { shader, files } = spirv::read(&module.bytes, choice, &output);
    let files: Vec<Source> = files.into_iter().map(|file| Source::new(file.name, stage, file.text)).collect();
    let (shader, source_module) = shader.map_err(|error| {
        let all: Vec<&Source> = [source].into_iter().chain(&files).collect();
        Error { diagnostics: vec![Diagnostic::new(error, &all)] }
    })?;
    let mut unit = Unit::new(stage, sources, shader, options);
    unit.target.source_module = Some(source_module);
    unit.sources.extend(files.into_iter().map(Cow::Owned));
    Ok(unit)
}
