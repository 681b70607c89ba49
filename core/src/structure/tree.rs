//! The structured form.
//!
//! Only the root of an expression can have an effect, so operands may be evaluated in any order.
//! Operands have exactly the types that their operation takes, except that a constructor converts.
//! `break` and `continue` refer to the innermost construct, as in GLSL.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::constant::{Constant, Literal};
use crate::interface::{Header, Signature, Storage, Variable};
use crate::ops::Op;
use crate::types::{Precision, Struct, Type};

pub struct Program {
    pub header: Header,
    /// Each comes after those that it contains. Some may be unused.
    pub structs: Vec<Rc<Struct>>,
    pub globals: Vec<Global>,
    /// Each comes after those that it calls, so `main` is last.
    pub functions: Vec<Function>,
    /// Names of the interface, of structs and of members that are to be printed otherwise.
    pub renames: BTreeMap<String, String>,
    /// What was chosen to fit the interface to another API.
    pub remaps: Vec<crate::retarget::Remap>,
    /// Names that the printer must give to nothing, since the text around its own has them.
    pub reserved_names: Vec<String>,
}

impl Program {
    pub fn global(&self, index: usize) -> Expr {
        Expr::global(index, &self.globals[index].variable)
    }

    pub fn add_global(&mut self, variable: Variable) -> Expr {
        self.globals.push(Global { variable, initializer: None });
        self.global(self.globals.len() - 1)
    }

    /// An unused variable of the shader's own is not printed. Redeclared built-ins stay.
    pub fn drop_unused_interface(&mut self) {
        let used = self.used_globals();
        for (Global { variable, .. }, is_used) in self.globals.iter_mut().zip(used) {
            // Types may name the last two.
            if !is_used
                && !variable.is_built_in()
                && !variable.is_referenced()
                && variable.storage != Storage::Specialised
            {
                variable.storage = Storage::Private;
            }
        }
        self.drop_unused_constants(|global| !global.variable.is_built_in());
    }

    /// Whether any code names each.
    pub fn used_globals(&self) -> Vec<bool> {
        let mut used = vec![false; self.globals.len()];
        self.walk_expressions(&mut |expr| {
            if let Kind::Global(index) = expr.kind {
                used[index] = true;
            }
        });
        used
    }

    /// Calls `rewrite` on every expression of every function, operands first.
    pub fn rewrite_expressions(&mut self, rewrite: &mut impl FnMut(&mut Expr)) {
        fn visit(expr: &mut Expr, rewrite: &mut impl FnMut(&mut Expr)) {
            expr.operands.iter_mut().for_each(|operand| visit(operand, rewrite));
            rewrite(expr);
        }
        for statement in self.functions.iter_mut().flat_map(|function| &mut function.body) {
            statement.rewrite_roots(&mut |root| visit(root, rewrite));
        }
    }
    /// Calls `visit` on every expression of every function.
    pub fn walk_expressions<'p>(&'p self, visit: &mut impl FnMut(&'p Expr)) {
        self.functions
            .iter()
            .flat_map(|function| &function.body)
            .for_each(|statement| statement.walk_expressions(visit));
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    pub variable: Variable,
    pub initializer: Option<Constant>,
}

pub struct Function {
    pub signature: Signature,
    /// The parameters come first. Some of the others may be unused, and then are not declared.
    pub locals: Vec<Local>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// From the source, if it had one. It need not be unique.
    pub name: Option<String>,
    /// Of what it holds, so that a small edit renames few variables.
    pub hash: u64,
    pub ty: Type,
    pub precision: Option<Precision>,
    pub is_precise: bool,
    /// Its value may outlast a trip of any loop, so it is declared outside them all.
    pub is_memory: bool,
}

impl Local {
    pub fn new(name: Option<String>, ty: Type, precision: Option<Precision>) -> Self {
        Self { name, hash: 0, ty, precision, is_precise: false, is_memory: false }
    }

    /// Adds it to `locals`, and gives the expression that names it.
    pub(super) fn add_to(self, locals: &mut Vec<Self>) -> Expr {
        let expr = Expr::local(locals.len(), &self);
        locals.push(self);
        expr
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Constant(Constant),
    Global(usize),
    Local(usize),
    Member(u32),
    /// Of an array, a matrix or a vector. The second operand is the index.
    Index,
    Swizzle(Vec<u32>),
    /// Also converts.
    Construct,
    /// With its spelling. Operands that come out are variables.
    Op(Op, Rc<str>),
    Call(usize),
}

impl Kind {
    pub fn op(op: Op) -> Self {
        Self::Op(op, op.info().name.into())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: Kind,
    pub ty: Type,
    /// For a comparison, the precision that it runs at.
    pub precision: Option<Precision>,
    pub operands: Vec<Expr>,
}

impl Expr {
    pub fn constant(constant: Constant) -> Self {
        Self { ty: constant.ty.clone(), kind: Kind::Constant(constant), precision: None, operands: Vec::new() }
    }

    pub fn truth(value: bool) -> Self {
        Self::constant(Constant::splat(Type::BOOL, Literal::Bool(value)))
    }

    pub fn index(value: u32) -> Self {
        Self::constant(Constant::splat(Type::INT, Literal::Int(value.into())))
    }

    pub fn as_index(&self) -> Option<u32> {
        if let Kind::Constant(constant) = &self.kind { Some(constant.scalars[0].int() as u32) } else { None }
    }

    pub fn element(&self, index: Self) -> Self {
        Self { kind: Kind::Index, ty: self.ty.part(0), precision: self.precision, operands: vec![self.clone(), index] }
    }

    /// An element of an array, or a member of a struct.
    pub fn part(&self, index: u32) -> Self {
        match (&self.kind, &self.ty) {
            (Kind::Constant(constant), _) => Self::constant(constant.part(index)),
            (Kind::Construct, _) => self.operands[index as usize].clone(),
            (_, Type::Struct(_)) => {
                let precision = self.ty.part_precision(index, None);
                Self { kind: Kind::Member(index), ty: self.ty.part(index), precision, operands: vec![self.clone()] }
            }
            _ => self.element(Self::index(index)),
        }
    }

    pub fn global(index: usize, variable: &Variable) -> Self {
        Self {
            kind: Kind::Global(index),
            ty: variable.ty.clone(),
            precision: variable.qualifiers.precision,
            operands: Vec::new(),
        }
    }

    pub fn local(index: usize, local: &Local) -> Self {
        Self { kind: Kind::Local(index), ty: local.ty.clone(), precision: local.precision, operands: Vec::new() }
    }

    pub fn logical(op: Op, operands: Vec<Self>) -> Self {
        Self { kind: Kind::op(op), ty: Type::BOOL, precision: None, operands }
    }

    /// `first && second` or `first || second`, grouped from the left, which needs no brackets.
    pub fn chain(op: Op, first: Self, mut second: Self) -> Self {
        if second.op() != Some(op) {
            return Self::logical(op, vec![first, second]);
        }
        let last = second.operands.remove(1);
        Self::logical(op, vec![Self::chain(op, first, second.operands.remove(0)), last])
    }

    pub fn op(&self) -> Option<Op> {
        if let Kind::Op(op, _) = self.kind { Some(op) } else { None }
    }

    /// The opposite condition, with as few `!` as it can have.
    pub fn negated(mut self) -> Self {
        match (self.op(), self.opposite_comparison()) {
            (Some(Op::Not), _) => self.operands.remove(0),
            (_, Some(opposite)) => Self { kind: Kind::op(opposite), ..self },
            (Some(op @ (Op::And | Op::Or)), _) if self.price_of_negating() < 1 => {
                let dual = if op == Op::And { Op::Or } else { Op::And };
                let sides = self.operands.into_iter().map(Self::negated);
                sides.reduce(|a, b| Self::chain(dual, a, b)).expect("it has operands")
            }
            _ => Self { ty: self.ty.clone(), ..Self::logical(Op::Not, vec![self]) },
        }
    }

    /// An order of floats has none, for the sake of NaN.
    fn opposite_comparison(&self) -> Option<Op> {
        let is_order = |op: Op| matches!(op, Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual);
        self.op().filter(|&op| !(is_order(op) && self.operands[0].ty.is_float()))?.negated()
    }

    /// How many more `!` its opposite has.
    fn price_of_negating(&self) -> i32 {
        match self.op() {
            Some(Op::Not) => -1,
            Some(Op::And | Op::Or) => self.operands.iter().map(Self::price_of_negating).sum::<i32>().min(1),
            _ => i32::from(self.opposite_comparison().is_none()),
        }
    }

    /// Calls `visit` on it and on everything in it.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Self)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.walk(visit));
    }

    pub fn mentions(&self, variable: &Kind) -> bool {
        self.kind == *variable || self.operands.iter().any(|operand| operand.mentions(variable))
    }

    /// The variable that it is a part of, or else itself.
    pub fn root(&self) -> &Self {
        if matches!(self.kind, Kind::Member(_) | Kind::Index | Kind::Swizzle(_)) {
            self.operands[0].root()
        } else {
            self
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Declare(usize, Option<Expr>),
    Assign(Expr, Expr),
    /// A call for its effect, or `discard` and its kin.
    Evaluate(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Loop(Loop),
    Switch(Expr, Vec<Case>),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loop {
    /// One declaration or assignment, or none.
    pub start: Vec<Stmt>,
    pub test: Option<Expr>,
    /// Assignments that run after the body and after each `continue`.
    pub step: Vec<Stmt>,
    pub body: Vec<Stmt>,
    /// As in `do ... while`. Such a loop has a test, and no start or step.
    pub tests_last: bool,
}

/// It falls through to the next unless it ends in a jump.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub values: Vec<Constant>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
}

impl Stmt {
    /// The expressions that belong to it, not to a statement within it.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Assign(target, value) => vec![target, value],
            Self::Evaluate(value) | Self::If(value, ..) | Self::Switch(value, _) => vec![value],
            Self::Declare(_, value) | Self::Return(value) | Self::Loop(Loop { test: value, .. }) => {
                value.iter().collect()
            }
            Self::Break | Self::Continue => Vec::new(),
        }
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Assign(target, value) => vec![target, value],
            Self::Evaluate(value) | Self::If(value, ..) | Self::Switch(value, _) => vec![value],
            Self::Declare(_, value) | Self::Return(value) | Self::Loop(Loop { test: value, .. }) => {
                value.iter_mut().collect()
            }
            Self::Break | Self::Continue => Vec::new(),
        }
    }

    /// Calls `rewrite` on each whole expression in it, at any depth.
    pub fn rewrite_roots(&mut self, rewrite: &mut impl FnMut(&mut Expr)) {
        self.expressions_mut().into_iter().for_each(&mut *rewrite);
        self.lists_mut().into_iter().flatten().for_each(|statement| statement.rewrite_roots(rewrite));
    }

    pub fn lists(&self) -> Vec<&Vec<Self>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Loop(Loop { start, step, body, .. }) => vec![start, body, step],
            Self::Switch(_, cases) => cases.iter().map(|case| &case.body).collect(),
            _ => Vec::new(),
        }
    }

    pub fn lists_mut(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Loop(Loop { start, step, body, .. }) => vec![start, body, step],
            Self::Switch(_, cases) => cases.iter_mut().map(|case| &mut case.body).collect(),
            _ => Vec::new(),
        }
    }

    /// Calls `visit` on it and on every statement in it.
    pub fn walk<'s>(&'s self, visit: &mut impl FnMut(&'s Self)) {
        visit(self);
        self.lists().into_iter().flatten().for_each(|statement| statement.walk(visit));
    }

    /// Calls `visit` on every expression in it, at any depth.
    pub fn walk_expressions<'s>(&'s self, visit: &mut impl FnMut(&'s Expr)) {
        self.walk(&mut |statement| statement.expressions().into_iter().for_each(|expr| expr.walk(visit)));
    }
}

/// Whether control never comes out at the end of `list`.
pub fn ends_in_jump(list: &[Stmt]) -> bool {
    match list.last() {
        Some(Stmt::Break | Stmt::Continue | Stmt::Return(_)) => true,
        Some(Stmt::Evaluate(expr)) => matches!(expr.op(), Some(Op::Discard | Op::Terminate)),
        Some(Stmt::If(_, then, otherwise)) => ends_in_jump(then) && ends_in_jump(otherwise),
        _ => false,
    }
}
