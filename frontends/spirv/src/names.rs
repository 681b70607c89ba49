//! A module's names may be missing, repeated, or no identifiers. These are ones that GLSL takes.

use lunargoo_lang::{Header, NamedTarget, Op, Target};
use rustc_hash::FxHashMap;

/// GLSL allows 1024, and suffixes are added.
const MAX_LENGTH: usize = 256;

/// The words that [`Target::reserves`] leaves out, since no GLSL source can have used them, and those of extensions.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "const", "uniform", "in", "out", "inout", "void", "bool", "true", "false", "break", "continue", "do", "for",
    "while", "if", "else", "discard", "return", "struct", "main", "demote", "nonuniformEXT", "terminateInvocation",
    "row_major", "atomic_uint", "defined", "devicecoherent", "queuefamilycoherent", "workgroupcoherent",
    "subgroupcoherent", "shadercallcoherent", "nonprivate", "VULKAN",
];

/// Makes identifiers of names.
pub struct Spelling {
    /// `None` where the names came from GLSL, and the output is in that same language.
    language: Option<Target>,
}

impl Spelling {
    pub fn new(header: &Header, names_are_glsl: bool) -> Self {
        let latest = if header.is_vulkan { NamedTarget::VULKAN } else { NamedTarget::OPENGL_SPIRV };
        Self { language: (!names_are_glsl).then(|| Target::named(header, latest)) }
    }

    /// `None` if nothing of the name is left.
    pub fn identifier(&self, name: Option<&str>) -> Option<String> {
        // glslang writes a function's parameters after its name.
        let name = name?.split('(').next()?;
        let Some(language) = &self.language else { return (!name.is_empty()).then(|| name.to_owned()) };
        let mut spelled = String::with_capacity(name.len().min(MAX_LENGTH));
        for character in name.chars().take(MAX_LENGTH).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }) {
            // Two underscores in a row are reserved.
            if character != '_' || !spelled.ends_with('_') {
                spelled.push(character);
            }
        }
        if spelled.starts_with(|c: char| c.is_ascii_digit()) || spelled.starts_with("gl_") || spelled.starts_with("GL_")
        {
            spelled.insert(0, '_');
        }
        if is_keyword(&spelled, language) {
            spelled.push('_');
        }
        spelled.contains(|c| c != '_').then_some(spelled)
    }

    /// A function of the shader's own would overload or hide a built-in one of its name.
    pub fn function(&self, name: Option<&str>) -> String {
        let name = self.identifier(name).unwrap_or_else(|| "function".into());
        if self.language.is_some() && Op::named(&name) != Op::Unknown { name + "_" } else { name }
    }
}

fn is_keyword(name: &str, language: &Target) -> bool {
    let is_sized_type = ["int", "uint", "float"].iter().any(|kind| {
        name.strip_prefix(kind).and_then(|rest| rest.strip_suffix("_t")).is_some_and(|bits| bits.parse::<u8>().is_ok())
    }) || name.strip_prefix(['i', 'u', 'f']).is_some_and(|rest| {
        ["8", "16", "32", "64"]
            .iter()
            .filter_map(|bits| rest.strip_prefix(bits))
            .any(|shape| language.reserves(shape, false))
    });
    is_sized_type || KEYWORDS.contains(&name) || language.reserves(name, false)
}

/// Names that must differ from each other, each with the last suffix that was tried on it.
#[derive(Default)]
pub struct Scope(FxHashMap<String, u32>);

impl Scope {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn reserve(&mut self, name: &str) {
        self.0.entry(name.to_owned()).or_default();
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.has(&name) {
            let suffix = self.0.entry(wanted.to_owned()).or_default();
            *suffix += 1;
            name = format!("{}_{suffix}", wanted.trim_end_matches('_'));
        }
        self.reserve(&name);
        name
    }
}
