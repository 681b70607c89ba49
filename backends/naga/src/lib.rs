//! Writes the tree as WGSL, HLSL or Metal. `docs/other-languages.md` describes the result.
//!
//! The tree becomes a `naga::Module`, which naga validates and prints. Whatever a language lacks is refused on the way
//! to the module, in the terms of the source.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod atomics;
mod body;
mod constants;
mod constructors;
mod functions;
mod globals;
mod images;
mod layouts;
mod lookups;
mod lower;
mod operations;
mod places;
mod precise;
mod print;
mod slots;
mod statements;
mod subgroups;
mod two_rows;
mod types;
mod values;
mod varyings;

use lunargoo_backend_interface::{BackEnd, Code, Facts, Refusal, Shader, Wishes};
use lunargoo_lang::{Diagnostic, Language, Result, Span, Stage, Target};
use lunargoo_transform::Transform;
use lunargoo_tree::Tree;
use naga::Handle;
use rustc_hash::FxHashMap;

/// The back end.
pub struct Naga {
    pub language: Language,
    pub keeps_names: bool,
}

impl BackEnd for Naga {
    type Output = Code;

    fn wishes(&self) -> Wishes {
        lower::wishes(self.language)
    }

    fn lowering(&self) -> Option<Vec<Transform>> {
        Some(lower::transforms())
    }

    fn facts(&self, tree: &Tree, _: &Target) -> Facts {
        slots::facts(tree, self.language)
    }

    fn write(&mut self, shader: Shader<'_>) -> std::result::Result<Code, Refusal> {
        let mut writer = Writer {
            tree: shader.tree().0,
            language: self.language,
            keeps_names: self.keeps_names,
            module: naga::Module::default(),
            structs: FxHashMap::default(),
            globals: Vec::new(),
            functions: Vec::new(),
            body: body::Body::default(),
            outputs: None,
            site: Site::default(),
            spans: Vec::new(),
            uses_subgroups: false,
        };
        writer.write().map(Code::Text).map_err(Refusal)
    }
}

struct Writer<'t> {
    tree: &'t Tree,
    language: Language,
    keeps_names: bool,
    module: naga::Module,
    /// Those that are values, by their keys.
    structs: FxHashMap<String, layouts::Stored>,
    /// `None` for one that is not used, or has no home yet.
    globals: Vec<Option<values::Home>>,
    functions: Vec<Handle<naga::Function>>,
    /// Of the function that is being written.
    body: body::Body,
    /// Once the entry point has begun, which comes last.
    outputs: Option<varyings::Outputs>,
    site: Site,
    /// What the spans in the module stand for, by their starts.
    spans: Vec<Site>,
    uses_subgroups: bool,
}

/// The part of the source that is being written. A declaration has no line, and is found by its name.
#[derive(Clone, Default, PartialEq)]
struct Site {
    span: Span,
    name: String,
}

impl Site {
    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(self.span, message).at_token(&self.name)
    }
}

impl Writer<'_> {
    fn write(&mut self) -> Result<String> {
        let slots = slots::of_resources(self.tree, self.language);
        slots::check(self.tree, self.language, &slots)?;
        self.declare_globals()?;
        self.write_functions()?;
        self.print(&slots)
    }

    fn stage(&self) -> Stage {
        self.tree.header.stage
    }

    fn is_at(&mut self, name: &str) {
        self.site = Site { span: Span::default(), name: name.to_owned() };
    }

    /// The language has no such thing.
    fn lacks<T>(&self, what: &str) -> Result<T> {
        Err(self.site.error(format!("{} has no {what}", self.language.title())))
    }

    /// The language may have it, but we cannot write it.
    fn cannot_write<T>(&self, what: &str) -> Result<T> {
        Err(self.site.error(format!("{what} cannot be translated for the target {}", self.language.word())))
    }

    /// For what the application cannot see.
    fn own_name(&self, name: &str) -> Option<String> {
        Some(name.to_owned()).filter(|name| self.keeps_names && !name.is_empty())
    }
}
