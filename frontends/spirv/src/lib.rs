//! SPIR-V to Top IR.
//!
//! | Step | Does |
//! | --- | --- |
//! | `binary`, `module` | splits the words into instructions, and indexes them |
//! | `entry`, `flow`, `uses` | finds an entry point, the code that it reaches, and what that does with each variable |
//! | `dialect` | chooses the API, the version of GLSL and its extensions |
//! | `declare` | types, constants and variables |
//! | `code` | functions |
//!
//! No validator runs first, so every operand is checked before anything is built from it.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod binary;
mod code;
mod declare;
mod decorations;
mod dialect;
mod entry;
mod expressible;
mod float_controls;
mod flow;
mod module;
mod names;
mod problem;
mod uses;

pub use binary::is_module;
use declare::Unit;
use dialect::Dialect;
use entry::Entry;
pub use expressible::check_expressible;
use lunargoo_gla::Shader;
use lunargoo_lang::decorations::PAYLOADS;
use lunargoo_lang::{Annotation, Api, Mode, NamedTarget, Precision, Result, SourceModule, Stage};
use module::Module;
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, MemoryModel, Op, StorageClass};
use uses::Uses;

/// Which entry point is meant. With neither field, the module must have just one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choice<'a> {
    pub name: Option<&'a str>,
    pub stage: Option<Stage>,
}

/// A source file that the module's debug information names.
#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    /// Empty unless the module holds it.
    pub text: String,
}

pub struct Read {
    pub shader: Result<(Shader, SourceModule)>,
    /// What spans refer to. The module itself is file 0, so the first of these is file 1.
    pub files: Vec<File>,
}

/// The name and the stage of the chosen entry point.
pub fn entry_point(bytes: &[u8], choice: Choice) -> Result<(String, Stage)> {
    let words = binary::words(bytes)?;
    let module = Module::parse(&words, |_, _| 0).map_err(problem::Problem::without_line)?;
    let entry = Entry::choose(&module, choice).map_err(problem::Problem::without_line)?;
    Ok((entry.name, entry.stage))
}

/// The name and the stage of each entry point. There is at least one.
pub fn entry_points(bytes: &[u8]) -> Result<Vec<(String, Stage)>> {
    let words = binary::words(bytes)?;
    Module::parse(&words, |_, _| 0)
        .and_then(|module| entry::all(&module))
        .map_err(|problem| problem.without_line().into())
}

/// The language that is to be written, given whether the module is for Vulkan. `None` stands for the module's own.
pub type Output<'a> = &'a dyn Fn(bool) -> Option<NamedTarget>;

pub fn read(bytes: &[u8], choice: Choice, output: Output) -> Read {
    let mut files = Vec::new();
    let shader = binary::words(bytes).and_then(|words| {
        let module = Module::parse(&words, |place, _| place as u32 + 1).map_err(problem::Problem::without_line)?;
        files.extend(module.files.iter().map(|(_, file)| file.clone()));
        let entry = Entry::choose(&module, choice)?;
        let (shader, annotations) = lower(&module, &entry, output)?;
        Ok((shader, describe(&module, &entry, words[1], annotations)?))
    });
    Read { shader: shader.map_err(Into::into), files }
}

/// `version` is the word of the module's header.
fn describe(
    module: &Module,
    entry: &Entry,
    version: u32,
    annotations: Vec<Annotation>,
) -> problem::Result<SourceModule> {
    let first_words = |op: Op| module.all(op).filter_map(|found| found.word(0).ok());
    // Those are `Aliased` whenever there are several.
    let is_shared =
        |variable: &binary::Instruction| variable.operands.first() == Some(&(StorageClass::Workgroup as u32));
    let blocks = module.functions.values().flat_map(|function| &function.blocks);
    Ok(SourceModule {
        entry_point: entry.name.clone(),
        minor_version: (version >> 8) as u8,
        has_storage_buffers: first_words(Op::TypePointer).any(|class| class == StorageClass::StorageBuffer as u32),
        capabilities: first_words(Op::Capability).filter_map(Capability::from_u32).collect(),
        terminates: blocks.filter_map(|block| block.instructions.last()).any(|end| end.op == Op::TerminateInvocation),
        has_aliases: module
            .all(Op::Variable)
            .any(|variable| !is_shared(variable) && module.has(variable.id, Decoration::Aliased)),
        for_other_stage: entry.layouts_for_other_stage()?,
        has_size_ids: entry.has(ExecutionMode::LocalSizeId)
            && !module.values_of(Decoration::BuiltIn).any(|own| own == BuiltIn::WorkgroupSize as u32),
        locates_payloads: module.all(Op::Variable).any(|variable| {
            let is_payload = PAYLOADS.iter().any(|row| variable.word(0).ok() == Some(row.1 as u32));
            is_payload && module.has(variable.id, Decoration::Location)
        }),
        annotations,
    })
}

/// What a shader needs of GLSL is known only once it is lowered, and its header is written first. So if the first
/// guess does not serve, it is lowered again.
fn lower(module: &Module, entry: &Entry, output: Output) -> problem::Result<(Shader, Vec<Annotation>)> {
    let mut dialect = Dialect::guess(module, entry)?;
    let output = output(dialect.header.is_vulkan);
    dialect.output_is_vulkan &= output.is_none_or(|named| named.api == Api::Vulkan);
    let has_vulkan_model =
        module.all(Op::MemoryModel).any(|model| model.word(1).ok() == Some(MemoryModel::Vulkan as u32));
    dialect.header.modes.extend((has_vulkan_model && dialect.output_is_vulkan).then_some(Mode::VulkanMemoryModel));
    dialect.output_has_bit_operators =
        output.is_none_or(|named| named.version.has(lunargoo_lang::Op::BitAnd.info().since));
    let uses = Uses::find(module, entry.function)?;
    let lower_in = |dialect: &Dialect| -> problem::Result<_> {
        let mut header = dialect.header.clone();
        let keeps_precision = output.map_or(header.has_precision(), |named| named.keeps_precision(true));
        header.ceiling = keeps_precision.then_some(Precision::High);
        let shader = Shader::new(header);
        let unit = Unit::new(module, entry, &uses, &shader, dialect, None);
        code::lower(&unit)?;
        let (needs, annotations) = (unit.needs.take(), unit.annotations()?);
        Ok((shader, needs, annotations))
    };
    let (mut shader, needs, mut annotations) = lower_in(&dialect)?;
    if dialect.revise(&shader, needs) {
        (shader, _, annotations) = lower_in(&dialect)?;
    }
    shader.record_static_use();
    Ok((shader, annotations))
}

/// Reads the module that glslang made of the GLSL shader `source`. All code comes from the module. The header and the
/// interface are those of `source`, since SPIR-V has no place for `lowp`, the `shared` layout or an old version.
/// Each file that the module names is named by its index.
pub fn read_as(words: &[u32], source: &Shader) -> Result<Shader> {
    let module = Module::parse(words, |_, name| name.parse().unwrap_or(0))?;
    let entry = Entry::choose(&module, Choice::default())?;
    let uses = Uses::find(&module, entry.function)?;
    let (shader, dialect) = (Shader::new(source.header.clone()), Dialect::of(source.header.clone()));
    code::lower(&Unit::new(&module, &entry, &uses, &shader, &dialect, Some(source)))?;
    shader.record_static_use();
    Ok(shader)
}
