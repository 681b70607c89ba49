//! Writes the tree as SPIR-V, for Vulkan or OpenGL 4.6. `docs/spirv.md` describes the result.
//!
//! Variables that need no address become SSA values. Instructions are written freely, then `module`
//! drops those that nothing needs, and declares what the rest use.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod annotations;
mod atomics;
mod constructors;
mod control;
mod cooperative;
mod decorations;
mod expressions;
mod functions;
mod globals;
mod images;
mod instructions;
mod integer_dots;
mod intrinsics;
mod join;
mod lines;
mod lower;
mod memory_model;
mod modes;
mod module;
mod operations;
mod phis;
mod places;
mod rays;
mod relayout;
mod types;
mod version;

pub use join::join;
use lunargoo_backend_interface::{BackEnd, Code, Refusal, Shader};
use lunargoo_lang::{BuiltIn, Diagnostic, Result, SourceModule, Span, Target, VulkanVersion};
use lunargoo_transform::Transform;
use lunargoo_tree::Tree;
use rspirv::spirv::{Capability, Word};

/// The back end.
pub struct Spirv {
    pub keeps_names: bool,
}

impl BackEnd for Spirv {
    type Output = Code;

    fn lowering(&self) -> Option<Vec<Transform>> {
        Some(lower::transforms())
    }

    fn write(&mut self, shader: Shader<'_>) -> std::result::Result<Code, Refusal> {
        let (tree, target) = shader.tree();
        write(tree, target, self.keeps_names).map(Code::Words).map_err(Refusal)
    }
}

fn write(tree: &Tree, target: &Target, keeps_names: bool) -> Result<Vec<u32>> {
    let source = target.source_module.as_ref();
    let minor_version = version::choose(tree, target);
    let mut writer = Writer {
        tree,
        source,
        is_vulkan: target.is_vulkan(),
        minor_version,
        vulkan_version: target.vulkan_version,
        lines: Default::default(),
        module: module::Module::new(keeps_names),
        types: Default::default(),
        globals: vec![None; tree.globals.len()],
        interface: Vec::new(),
        built_in_members: decorations::built_in_members(tree),
        instances: Vec::new(),
        relayouts: Vec::new(),
        body: Default::default(),
        error: None,
    };
    writer.require_stage();
    if writer.has_vulkan_memory_model() {
        writer.module.require(Capability::VulkanMemoryModel);
    }
    writer.describe_sources();
    writer.declare_interface();
    let main = writer.write_functions();
    writer.entry_point(main);
    writer.annotate();
    writer.error.map_or_else(
        || {
            writer
                .module
                .assemble(minor_version, |declared| version::check(target.vulkan_version, minor_version, declared))
        },
        Err,
    )
}

struct Writer<'p> {
    tree: &'p Tree,
    source: Option<&'p SourceModule>,
    is_vulkan: bool,
    /// Of SPIR-V 1.x.
    minor_version: u8,
    vulkan_version: Option<VulkanVersion>,
    lines: lines::Lines,
    module: module::Module,
    types: types::Types,
    /// Those that have been declared.
    globals: Vec<Option<places::Home>>,
    /// The inputs and outputs, and from SPIR-V 1.4 on all other global variables.
    interface: Vec<Word>,
    /// Those that a block of built-ins is written with.
    built_in_members: Vec<BuiltIn>,
    instances: Vec<functions::Instance>,
    relayouts: Vec<relayout::Relayout>,
    /// Of the function that is being written.
    body: functions::Body<'p>,
    /// The first thing that SPIR-V could not say. Writing goes on, with undefined values.
    error: Option<Diagnostic>,
}

impl Writer<'_> {
    /// Whether buffers have the class `StorageBuffer`, or else `Uniform`.
    fn has_storage_buffers(&self) -> bool {
        let has_extension = |source: &SourceModule| source.has_storage_buffers && source.minor_version < 3;
        self.minor_version >= 3 || (self.is_vulkan && self.source.is_some_and(has_extension))
    }

    /// Whether a Vulkan module with this capability was the source.
    fn source_has(&self, capability: Capability) -> bool {
        self.is_vulkan && self.source.is_some_and(|source| source.capabilities.contains(&capability))
    }

    /// `token` is the word of the source at which the error points.
    fn refuse(&mut self, token: &str, message: String) {
        self.error.get_or_insert_with(|| Diagnostic::error(Span::default(), message).at_token(token));
    }

    fn refuse_word(&mut self, word: &str) {
        self.refuse(word, format!("SPIR-V has no form for `{word}`"));
    }
}
