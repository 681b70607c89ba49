//! All that stands outside functions. Each thing is declared when it is first asked for, so that what only another
//! entry point uses is never looked at.

mod annotations;
mod blocks;
mod built_ins;
mod constants;
mod formulas;
mod interpolation;
mod made_up_names;
mod packing;
mod payloads;
mod types;
mod variables;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use lunargoo_gla::cached;
use lunargoo_gla::{Cache, Callee, Shader, Typed, Value};
use lunargoo_lang::{Op, Overload, Precision, Scalar, Signature, Since, Storage, Type};
use rspirv::spirv::Decoration;
pub use types::can_compare;
pub use variables::Root;

use crate::binary::Id;
use crate::dialect::Dialect;
use crate::entry::Entry;
use crate::module::{Module, Subject};
use crate::names::{Scope, Spelling};
use crate::problem::{Result, refuse};
use crate::uses::Uses;

/// How much code one module may grow by, through inlining and copies made part by part.
const MAX_GROWTH: usize = 1 << 17;

/// A block that is reached by reference: its type, its key, and its global once that is made.
type Referenced<'c> = (Id, Rc<str>, Option<Value<'c>>);

/// What the lowering of every function needs.
pub struct Unit<'a> {
    pub module: &'a Module<'a>,
    pub entry: &'a Entry<'a>,
    pub uses: &'a Uses<'a>,
    pub shader: &'a Shader,
    /// The GLSL shader that the module was made from, whose interface is kept.
    pub source: Option<&'a Shader>,
    /// The built-in functions that it calls by another name than their row's.
    pub spellings: Vec<Rc<Callee>>,
    pub spelling: Spelling,
    /// What the output needs of GLSL that cannot be seen in the IR.
    pub needs: RefCell<Vec<Since>>,
    pub functions: Cache<Id, (Value<'a>, Signature)>,
    pub output_has_bit_operators: bool,
    states_sets: bool,
    output_is_vulkan: bool,
    scope: RefCell<Scope>,
    types: Cache<Id, Type>,
    member_names: Cache<Id, Rc<[String]>>,
    fingerprints: Cache<Id, u32>,
    block_names: RefCell<Vec<(String, Storage)>>,
    constants: Cache<Id, Typed<'a>>,
    specialised: Cache<Id, Value<'a>>,
    roots: Cache<Id, Root<'a>>,
    /// The built-in variables, and those of [`Self::source`].
    named: Cache<(String, Storage), Value<'a>>,
    /// By the type that references lead to: the key of its block, and its variable once that is declared.
    referenced: RefCell<Vec<Referenced<'a>>>,
    /// By sets of bits for the scalar types and the numbers of lanes that they were made for.
    overloads: Cache<(Op, u32, u32), Rc<[Overload]>>,
    is_composite_specialised: Cache<Id, bool>,
    budget: Cell<usize>,
}

fn bit_of(scalar: Scalar) -> u32 {
    1 << scalar.with_sign(true) as u32
}

fn other_spellings(source: &Shader) -> Vec<Rc<Callee>> {
    let calls = source.instructions();
    calls.filter_map(|call| source.callee(call)).filter(|callee| &*callee.name != callee.op.info().name).collect()
}

impl<'a> Unit<'a> {
    pub fn new(
        module: &'a Module<'a>,
        entry: &'a Entry<'a>,
        uses: &'a Uses<'a>,
        shader: &'a Shader,
        dialect: &Dialect,
        source: Option<&'a Shader>,
    ) -> Self {
        let mut scope = Scope::default();
        dialect.functions.iter().for_each(|name| scope.reserve(name));
        let instructions: usize = uses.flows.values().map(|flow| flow.instructions().count()).sum();
        Self {
            module,
            entry,
            uses,
            shader,
            source,
            spellings: source.map(other_spellings).unwrap_or_default(),
            spelling: Spelling::new(&shader.header, source.is_some()),
            needs: RefCell::default(),
            functions: RefCell::default(),
            output_has_bit_operators: dialect.output_has_bit_operators,
            states_sets: dialect.states_sets,
            output_is_vulkan: dialect.output_is_vulkan,
            scope: RefCell::new(scope),
            types: RefCell::default(),
            member_names: RefCell::default(),
            fingerprints: RefCell::default(),
            block_names: RefCell::default(),
            constants: RefCell::default(),
            specialised: RefCell::default(),
            roots: RefCell::default(),
            named: RefCell::default(),
            referenced: RefCell::default(),
            overloads: RefCell::default(),
            is_composite_specialised: RefCell::default(),
            budget: Cell::new(4 * instructions + MAX_GROWTH),
        }
    }

    /// Counts work, so that a small module cannot ask for an endless amount.
    pub fn spend(&self, work: usize) -> Result<()> {
        let Some(left) = self.budget.get().checked_sub(work) else {
            refuse!("the shader grows by more than {MAX_GROWTH} operations as it is read")
        };
        self.budget.set(left);
        Ok(())
    }

    pub fn need(&self, extensions: &'static [&'static str]) {
        self.needs.borrow_mut().push(Since::extension(extensions));
    }

    pub fn overloads(&self, op: Op) -> Rc<[Overload]> {
        self.overloads_among(op, u32::MAX, u32::MAX)
    }

    /// At least those that are made of `types`, with either sign.
    fn overloads_for<'t>(&self, op: Op, types: impl Iterator<Item = &'t Type>) -> Rc<[Overload]> {
        let (scalars, lanes) = types.fold((0, 0), |(scalars, lanes), ty| match *ty {
            Type::Vector(scalar, count) => (scalars | bit_of(scalar), lanes | 1 << count),
            _ => (u32::MAX, u32::MAX),
        });
        self.overloads_among(op, scalars, lanes)
    }

    fn overloads_among(&self, op: Op, scalars: u32, lanes: u32) -> Rc<[Overload]> {
        let is_wanted = |scalar: Scalar, count: u32| scalars & bit_of(scalar) != 0 && lanes & 1 << count != 0;
        let make = || op.info().prototype.overloads_where(is_wanted).into();
        Rc::clone(self.overloads.borrow_mut().entry((op, scalars, lanes)).or_insert_with(make))
    }

    /// The precision that the module gives an instruction, a variable or a member.
    pub fn precision(&self, subject: impl Into<Subject>) -> Option<Precision> {
        let is_relaxed = self.module.has(subject, Decoration::RelaxedPrecision);
        self.shader.header.ceiling.min(Some(if is_relaxed { Precision::Medium } else { Precision::High }))
    }

    /// The same, if `ty` takes one.
    pub fn precision_for(&self, subject: impl Into<Subject>, ty: &Type) -> Option<Precision> {
        self.precision(subject).filter(|_| ty.takes_precision())
    }

    pub fn name(&self, subject: impl Into<Subject>) -> Option<String> {
        self.spelling.identifier(self.module.name(subject))
    }

    /// A name that nothing else outside functions has.
    fn global_name(&self, id: Id, otherwise: impl FnOnce() -> String) -> String {
        self.scope.borrow_mut().fresh(&self.name(id).unwrap_or_else(otherwise))
    }
}
