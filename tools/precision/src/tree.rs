//! glslang's tree of one shader, and what its types say.

use lunargoo_frontend_glslang::ast::{Base, Function, Kind, Member, Node, Program};
use lunargoo_frontend_glslang::{self as frontend, Input};
use lunargoo_lang::{Precision, Stage};

pub struct Tree {
    pub text: String,
    pub program: Program,
    pub stage: Stage,
    /// Whether a constant may stand for a `const` variable, and so have a precision of its own.
    pub(crate) names_constants: bool,
    default_float: Precision,
    default_int: Precision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Class {
    Float,
    Int,
    Uint,
    Bool,
    /// Structs, samplers, `void`, and numbers of a fixed width.
    Other,
}

impl Class {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Float | Self::Int | Self::Uint)
    }
}

impl Tree {
    /// With no `#version` line, the text is ES 1.00.
    pub fn parse(text: &str, stage: Stage) -> Result<Self, String> {
        let parsed = frontend::parse(&Input { stage, units: &[text], preamble: "", default_version: 100 });
        let messages = || parsed.diagnostics.iter().map(|found| format!("{found}\n")).collect::<String>();
        let program = parsed.program.ok_or_else(messages)?;
        // The tree does not keep `precision` statements.
        let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let given = if stage == Stage::Fragment { Precision::Medium } else { Precision::High };
        let default = |name: &str| {
            let mut statements = words.windows(3).filter(|words| words[0] == "precision" && words[2] == name);
            statements.find_map(|words| words[1].parse().ok()).unwrap_or(given)
        };
        let names_constants = words.contains(&"const");
        Ok(Self {
            text: text.to_owned(),
            program,
            stage,
            names_constants,
            default_float: default("float"),
            default_int: default("int"),
        })
    }

    pub(crate) fn with_only_literals(self) -> Self {
        Self { names_constants: false, ..self }
    }

    pub fn is_es(&self) -> bool {
        self.program.profile == "es"
    }

    pub(crate) fn default_precision(&self, class: Class) -> Precision {
        if class == Class::Float { self.default_float } else { self.default_int }
    }

    /// In the order of their definitions.
    pub(crate) fn functions(&self) -> impl Iterator<Item = (&Node, &Function)> {
        self.program.root.iter().filter_map(|node| match &node.kind {
            Kind::Function(function) => Some((node, function)),
            _ => None,
        })
    }

    pub(crate) fn function(&self, mangled_name: &str) -> (&Node, &Function) {
        self.functions().find(|(_, function)| function.name == mangled_name).expect("glslang linked it")
    }

    /// What runs before `main`.
    pub(crate) fn initialisers(&self) -> impl Iterator<Item = &Node> {
        self.program.root.iter().filter(|node| !matches!(node.kind, Kind::Function(_)))
    }

    pub(crate) fn class(&self, ty: usize) -> Class {
        let Base::Scalar(name) = &self.program.types[ty].base else { return Class::Other };
        name.parse().unwrap_or(Class::Other)
    }

    pub(crate) fn is_matrix(&self, ty: usize) -> bool {
        self.program.types[ty].columns > 0
    }

    /// Empty unless it is a struct, or an array of them.
    pub(crate) fn members(&self, ty: usize) -> &[Member] {
        match self.program.types[ty].base {
            Base::Struct(index) => &self.program.structs[index].members,
            _ => &[],
        }
    }

    /// In scalars.
    pub(crate) fn size(&self, ty: usize) -> usize {
        let found = &self.program.types[ty];
        let element = match found.base {
            Base::Void => 0,
            Base::Struct(_) => self.members(ty).iter().map(|member| self.size(member.ty)).sum(),
            _ => (found.rows.max(1) * found.columns.max(1)) as usize,
        };
        found.dimensions.iter().fold(element, |size, &length| size * length as usize)
    }

    pub(crate) fn declared(&self, ty: usize) -> Option<Precision> {
        self.program.types[ty].precision()
    }
}
