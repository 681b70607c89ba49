//! glslang's checked and linked tree, as plain types.
//!
//! `bridge/` writes these in postcard's format, which has no names: the order of fields and of
//! variants here is the protocol. Implicit conversions are spelled out, and constant expressions
//! are already folded.

use lunargoo_lang::intrinsics::{Argument, Intrinsics};
use lunargoo_lang::{Constant, Extension, Layout, Precision, Span, Subroutine};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Deserialize)]
pub struct Reply {
    pub messages: Vec<Message>,
    /// What glslang says with no place of its own, such as errors of linking.
    pub log: String,
    /// Grows with how much was read before the first error.
    pub progress: usize,
    pub program: Option<Program>,
    pub spirv: Option<Spirv>,
}

#[derive(Debug, Deserialize)]
pub struct Spirv {
    pub words: Vec<u32>,
    /// What glslang could not say in SPIR-V.
    pub log: String,
}

#[derive(Debug, Deserialize)]
pub struct Message {
    pub is_error: bool,
    pub span: Span,
    pub token: String,
    /// Whether the bridge wrote it, to be shown as it stands.
    pub is_ours: bool,
    pub text: String,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Program {
    pub version: u16,
    pub profile: String,
    pub is_vulkan: bool,
    pub states_version: bool,
    pub invariant_all: bool,
    pub modes: Vec<String>,
    #[serde(skip)]
    pub written: Written,
    /// Every `#extension` line, in order.
    pub extensions: Vec<Extension>,
    pub layouts: Vec<StageLayout>,
    /// With no functions.
    pub intrinsics: Intrinsics,
    /// The directives of `GL_EXT_spirv_intrinsics` that it leaves out.
    pub unsupported: Vec<String>,
    /// Functions, and the initialisers of globals.
    pub root: Vec<Node>,
    /// The globals come first, in the order of their declarations.
    pub symbols: Vec<Symbol>,
    /// Expressions on specialisation constants, which symbols and types refer to.
    pub formulas: Vec<Node>,
    pub referents: Vec<Referent>,
    pub types: Vec<Type>,
    pub structs: Vec<Struct>,
    pub instructions: Vec<Instruction>,
    /// The values of long constants, each once.
    pub tables: Vec<Vec<Literal>>,
}

/// What `spirv_instruction` says of a function.
#[derive(Debug, Deserialize, Serialize)]
pub struct Instruction {
    pub set: String,
    pub opcode: u32,
    pub arguments: Vec<Argument>,
}

/// What glslang forgets, as it was read from the tokens.
#[derive(Debug, Default)]
pub struct Written {
    /// By the name of a global: `smooth`, `inout`, `noncoherent`, `bindless_sampler` or `bindless_image`.
    pub qualifiers: FxHashMap<String, Vec<&'static str>>,
    /// Those that the output repeats.
    pub pragmas: Vec<String>,
    pub subroutines: Vec<Subroutine>,
    /// Of the first.
    pub subroutine_span: Span,
    /// Whether it tested the macro `VULKAN`, and that was defined.
    pub has_found_vulkan: bool,
}

impl Written {
    pub fn has(&self, variable: &str, qualifier: &str) -> bool {
        self.qualifiers.get(variable).is_some_and(|all| all.contains(&qualifier))
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StageLayout {
    /// `in`, `out`, or the built-in variable that it was written on.
    pub on: String,
    pub layout: Vec<Layout>,
}

/// The block that a buffer reference leads to.
#[derive(Debug, Deserialize, Serialize)]
pub struct Referent {
    pub ty: usize,
    pub qualifiers: Qualifiers,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Symbol {
    pub name: String,
    pub ty: usize,
    pub qualifiers: Qualifiers,
    /// Of a constant, or of a uniform's initialiser.
    pub value: Vec<Literal>,
    /// Of a constant that is derived from specialisation constants.
    pub formula: Option<usize>,
    pub is_redeclared: bool,
    pub span: Span,
}

/// With what glslang fills in: members inherit from their blocks, and blocks from the defaults.
#[derive(Debug, Deserialize, Serialize)]
pub struct Qualifiers {
    pub storage: String,
    pub keywords: Vec<String>,
    pub layout: Vec<Layout>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Type {
    pub base: Base,
    pub rows: u32,
    /// 0 for anything but a matrix.
    pub columns: u32,
    /// Outermost first, with 0 for no size.
    pub dimensions: Vec<u32>,
    /// For each dimension, its formula if it is specialised.
    pub lengths: Vec<Option<usize>>,
    /// From 0 for none to 3 for highp.
    precision: u8,
    pub is_non_uniform: bool,
}

impl Type {
    pub fn precision(&self) -> Option<Precision> {
        Precision::ALL.get(usize::from(self.precision).checked_sub(1)?).copied()
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Base {
    Void,
    Scalar(String),
    Opaque(String),
    Struct(usize),
    Unsupported(String),
    /// By its referent.
    Reference(usize),
    /// A literal, with its text.
    String(Vec<u8>),
    Cooperative(Cooperative),
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Cooperative {
    pub scalar: String,
    /// The scope, the rows and the columns, each with its formula if it is specialised.
    pub extents: [(u32, Option<usize>); 3],
    pub usage: u32,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Struct {
    pub name: String,
    pub is_block: bool,
    pub members: Vec<Member>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Member {
    pub name: String,
    /// Void if a redeclaration of its block left it out.
    pub ty: usize,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Literal {
    Float(f64),
    Integer(i64),
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Node {
    pub span: Span,
    pub ty: usize,
    pub kind: Kind,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct BranchAttributes {
    pub flatten: bool,
    pub branch: bool,
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Kind {
    Symbol(usize),
    Constant(Vec<Literal>),
    /// By its symbol, with one operand or two.
    Operator(String, Vec<Node>),
    Assign {
        operator: Option<String>,
        target: Box<Node>,
        value: Box<Node>,
    },
    Step {
        target: Box<Node>,
        is_increment: bool,
        is_postfix: bool,
    },
    Index(Box<Node>, Box<Node>),
    Member(Box<Node>, u32),
    Swizzle(Box<Node>, Vec<u32>),
    Construct(Vec<Node>),
    Comma(Vec<Node>),
    Length(Box<Node>),
    BuiltIn {
        name: String,
        arguments: Vec<Node>,
        is_output: Vec<bool>,
    },
    /// By its mangled name.
    Call(String, Vec<Node>),
    /// `if`, or `?:`.
    Selection {
        condition: Box<Node>,
        then: Option<Box<Node>>,
        otherwise: Option<Box<Node>>,
        attributes: BranchAttributes,
    },
    Loop {
        test: Option<Box<Node>>,
        body: Option<Box<Node>>,
        step: Option<Box<Node>>,
        tests_first: bool,
        /// Its attributes.
        unroll: bool,
        dont_unroll: bool,
    },
    Switch(Box<Node>, Vec<Node>, BranchAttributes),
    /// With no value it is `default`.
    Case(Option<Box<Node>>),
    Jump(Jump, Option<Box<Node>>),
    Sequence(Vec<Node>),
    Function(Function),
    /// Of a local that has no initialiser, by its symbol.
    Declare(usize),
    Unsupported,
    /// By its instruction.
    Intrinsic(usize, Vec<Node>),
    /// A long constant, by its place in [`Program::tables`].
    Table(usize),
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Jump {
    Break,
    Continue,
    Return,
    Discard,
    Demote,
    Terminate,
    IgnoreIntersection,
    TerminateRay,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Function {
    /// Mangled: `name(f1;vf3;`.
    pub name: String,
    pub is_precise: bool,
    pub parameters: Vec<usize>,
    pub body: Option<Box<Node>>,
}

impl Node {
    /// Calls `visit` on each of the nodes just below it, in order.
    pub fn for_each_child<'n>(&'n self, mut visit: impl FnMut(&'n Self)) {
        let (first, rest): ([Option<&Self>; 3], &[Self]) = match &self.kind {
            Kind::Symbol(_) | Kind::Constant(_) | Kind::Table(_) | Kind::Declare(_) | Kind::Unsupported => return,
            Kind::Operator(_, all)
            | Kind::Construct(all)
            | Kind::Comma(all)
            | Kind::Call(_, all)
            | Kind::Intrinsic(_, all)
            | Kind::Sequence(all)
            | Kind::BuiltIn { arguments: all, .. } => return all.iter().for_each(visit),
            Kind::Assign { target: first, value: second, .. } | Kind::Index(first, second) => {
                ([Some(first), Some(second), None], &[])
            }
            Kind::Step { target: only, .. } | Kind::Member(only, _) | Kind::Swizzle(only, _) | Kind::Length(only) => {
                return visit(only);
            }
            Kind::Selection { condition, then, otherwise, .. } => {
                ([Some(condition), then.as_deref(), otherwise.as_deref()], &[])
            }
            Kind::Loop { test, body, step, .. } => ([test.as_deref(), body.as_deref(), step.as_deref()], &[]),
            Kind::Switch(selector, body, _) => ([Some(selector), None, None], body),
            Kind::Case(only) | Kind::Jump(_, only) | Kind::Function(Function { body: only, .. }) => {
                ([only.as_deref(), None, None], &[])
            }
        };
        first.iter().flatten().for_each(|child| visit(child));
        rest.iter().for_each(visit);
    }

    pub fn children(&self) -> Vec<&Self> {
        let mut children = Vec::new();
        self.for_each_child(|child| children.push(child));
        children
    }

    /// Calls `visit` on it and on everything in it.
    pub fn walk<'n>(&'n self, visit: &mut impl FnMut(&'n Self)) {
        visit(self);
        self.for_each_child(|child| child.walk(visit));
    }

    /// The variable that it is a part of, and whether any index on the way is found at run time.
    pub fn root_symbol(&self) -> Option<(usize, bool)> {
        match &self.kind {
            Kind::Symbol(symbol) => Some((*symbol, false)),
            Kind::Member(whole, _) | Kind::Swizzle(whole, _) => whole.root_symbol(),
            Kind::Index(whole, index) => {
                whole.root_symbol().map(|(symbol, varies)| (symbol, varies || !matches!(index.kind, Kind::Constant(_))))
            }
            _ => None,
        }
    }
}

/// `columns` is 0 for anything but a matrix.
pub fn numeric(scalar: &str, columns: u32, rows: u32) -> Option<lunargoo_lang::Type> {
    use lunargoo_lang::Type::{Matrix, Vector};
    scalar.parse().ok().map(|scalar| if columns > 0 { Matrix { scalar, columns, rows } } else { Vector(scalar, rows) })
}

pub fn constant(ty: lunargoo_lang::Type, values: &[Literal]) -> Constant {
    let literal = |value: &Literal| match *value {
        Literal::Float(value) => lunargoo_lang::Literal::Float(value),
        Literal::Integer(value) => lunargoo_lang::Literal::Int(value.into()),
    };
    Constant::new(ty, values.iter().map(literal))
}
