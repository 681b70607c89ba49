//! From sources to the code that a Vulkan driver runs.

use std::collections::BTreeSet;

use lunargoo_driver::{Compiler, Emit, Error, Internals, Level, Options, Source, Stage, Translation};
use lunargoo_lang::decorations::STAGES;
use lunargoo_lang::{Diagnostic, Span};
use rspirv::dr::{Instruction, Operand};

use crate::{Code, Settings, Unit, VulkanRequest};

pub struct VulkanSides {
    original: Vec<Code>,
    others: Vec<Vec<Code>>,
    /// Says so if the compiler refused one of its two forms.
    pub note: Option<String>,
}

impl VulkanSides {
    /// The other side is `against`, or if that is empty the translations of `sources` to SPIR-V and, unless only that is
    /// asked for, to GLSL. `None` if a side is not Vulkan's, or if the options need the harness for OpenGL.
    pub fn new(compiler: &Compiler, sources: &[Source], against: &[Source]) -> Option<Result<Self, Error>> {
        let (options, plain) = (compiler.options(), compiler.options().without_preludes());
        let is_for_opengl = options.target.is_some_and(|target| !target.to_string().starts_with("vulkan"));
        if options.precompute || options.tolerance.is_some() || (is_for_opengl && against.is_empty()) {
            return None;
        }
        if against.is_empty() {
            // What is valid for both APIs is read as OpenGL's, and its translation may then move what it declares.
            let stays = || compiler.inspect(sources).is_ok_and(|all| all.iter().all(|stage| stage.1.remaps.is_empty()));
            let is_for_both = || options.target.is_some() && is_vulkan(options, sources, true) && stays();
            return (is_vulkan(options, sources, false) || is_for_both()).then(|| Self::translated(options, sources));
        }
        let sides = [(options, sources), (&plain, against)];
        let is_one_api = sides.iter().any(|side| is_vulkan(side.0, side.1, false))
            && sides.iter().all(|side| is_vulkan(side.0, side.1, true));
        is_one_api
            .then(|| Ok(Self { original: given(options, sources), others: vec![given(&plain, against)], note: None }))
    }

    fn translated(options: &Options, sources: &[Source]) -> Result<Self, Error> {
        let form = |emit: Emit| {
            let mut options = options.clone();
            (options.vulkan, options.emit) = (options.vulkan || options.target.is_none(), vec![emit]);
            Compiler::new(options).compile(sources).map(|translation| written(&translation))
        };
        let (others, refused) = match (form(Emit::Spirv), options.emit.contains(&Emit::Glsl).then(|| form(Emit::Glsl)))
        {
            (Err(error), _) | (_, Some(Err(error))) if error.is_fault() => return Err(error),
            (Ok(module), Some(Err(_))) if !options.emit.contains(&Emit::Spirv) => (vec![module], Some("GLSL")),
            (Err(_), Some(Ok(text))) if !options.emit.contains(&Emit::Spirv) => (vec![text], Some("SPIR-V")),
            (module, text) => ([module].into_iter().chain(text).collect::<Result<_, _>>()?, None),
        };
        let note = refused.map(|form| format!("the compiler refuses to write it as {form}, so that form was not run"));
        Ok(Self { original: given(options, sources), others, note })
    }

    /// Those of the one module that is the original, each with its stage. It is empty unless there are several.
    pub fn entry_points(&self) -> Vec<(String, Stage)> {
        let [Code::Spirv { words, entry: None, .. }] = &self.original[..] else { return Vec::new() };
        let all = rspirv::dr::load_words(words).map(|module| module.entry_points).unwrap_or_default();
        let named = |entry: &Instruction| match &entry.operands[..] {
            [Operand::ExecutionModel(model), _, Operand::LiteralString(name), ..] => {
                Some((name.clone(), Stage::from_inner(STAGES.iter().find(|row| row.1 == *model)?.0)))
            }
            _ => None,
        };
        all.iter().filter(|_| all.len() > 1).filter_map(named).collect()
    }

    /// For one of [`Self::entry_points`].
    pub fn entry_request(&self, name: &str, stage: Stage, settings: &Settings) -> VulkanRequest {
        let mut request = self.request(&[self.original[0].stage()], settings);
        for code in request.original.iter_mut().chain(request.others.iter_mut().flatten()) {
            if let Code::Spirv { suffix, entry, .. } = code {
                (*suffix, *entry) = (stage.suffix().to_owned(), Some(name.to_owned()));
            }
        }
        request
    }

    /// For some of the stages, as one program.
    pub fn request(&self, stages: &[Stage], settings: &Settings) -> VulkanRequest {
        let own =
            |codes: &Vec<Code>| Vec::from_iter(codes.iter().filter(|code| stages.contains(&code.stage())).cloned());
        VulkanRequest {
            original: own(&self.original),
            others: self.others.iter().map(own).collect(),
            settings: settings.clone(),
        }
    }
}

/// Whether the front end reads it as Vulkan's. With `insists`, it need only be able to. A module that it cannot read may
/// still be one that a driver can.
fn is_vulkan(options: &Options, sources: &[Source], insists: bool) -> bool {
    let (mut options, mut found) = (options.clone(), None);
    (options.level, options.link, options.vulkan) = (Level::None, false, options.vulkan || insists);
    _ = Compiler::new(options).compile_transformed(sources, |shader| {
        found = Some(shader.header.is_vulkan);
        Err(Diagnostic::error(Span::default(), "nothing more is needed"))
    });
    found.unwrap_or_else(|| sources.iter().all(|source| Source::is_spirv(source.bytes())))
}

fn given(options: &Options, sources: &[Source]) -> Vec<Code> {
    let code = |stage: Stage| {
        let own = || sources.iter().filter(|source| source.stage() == stage);
        match own().find(|source| Source::is_spirv(source.bytes())) {
            Some(module) => Code::Spirv {
                suffix: stage.suffix().to_owned(),
                words: words_of(module.bytes()),
                entry: options.entry.clone(),
            },
            None => Code::Glsl(own().map(|source| Unit::prepared(source, options)).collect()),
        }
    };
    BTreeSet::from_iter(sources.iter().map(Source::stage)).into_iter().map(code).collect()
}

/// A module may be in either byte order.
fn words_of(bytes: &[u8]) -> Vec<u32> {
    let read =
        if bytes.starts_with(&spirv::MAGIC_NUMBER.to_le_bytes()) { u32::from_le_bytes } else { u32::from_be_bytes };
    bytes.as_chunks().0.iter().map(|&word| read(word)).collect()
}

fn written(translation: &Translation) -> Vec<Code> {
    let code = |output: &lunargoo_driver::Output| match output.spirv() {
        Some(words) => Code::Spirv { suffix: output.stage().suffix().to_owned(), words: words.to_vec(), entry: None },
        None => Code::Glsl(vec![Unit::new(output.stage(), output.glsl().unwrap_or_default())]),
    };
    translation.stages.iter().map(code).collect()
}
