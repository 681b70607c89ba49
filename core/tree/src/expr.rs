//! Expressions.

use std::rc::Rc;

use lunargoo_lang::{Constant, Literal, Op, Precision, Span, Type, Variable};

/// Where something came from in the source. All are equal, so that it does not tell like expressions apart.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position(pub Span);

impl PartialEq for Position {
    fn eq(&self, _: &Self) -> bool {
        true
    }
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
    pub fn add_to(self, locals: &mut Vec<Self>) -> Expr {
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
    pub position: Position,
}

impl Expr {
    pub fn new(kind: Kind, ty: Type, precision: Option<Precision>, operands: Vec<Self>) -> Self {
        Self { kind, ty, precision, operands, position: Position::default() }
    }

    pub fn constant(constant: Constant) -> Self {
        let ty = constant.ty.clone();
        Self::new(Kind::Constant(constant), ty, None, Vec::new())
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

    /// Which one part of its first operand it is, if that is known at compile time.
    pub fn known_index(&self) -> Option<u32> {
        match &self.kind {
            Kind::Member(index) => Some(*index),
            Kind::Swizzle(lanes) if lanes.len() == 1 => Some(lanes[0]),
            Kind::Index => self.operands[1].as_index(),
            _ => None,
        }
    }

    pub fn element(&self, index: Self) -> Self {
        Self::new(Kind::Index, self.ty.part(0), self.precision, vec![self.clone(), index])
    }

    /// An element of an array, or a member of a struct.
    pub fn part(&self, index: u32) -> Self {
        match (&self.kind, &self.ty) {
            (Kind::Constant(constant), _) => Self::constant(constant.part(index)),
            (Kind::Construct, _) => self.operands[index as usize].clone(),
            (_, Type::Struct(_)) => {
                let precision = self.ty.part_precision(index, None);
                Self::new(Kind::Member(index), self.ty.part(index), precision, vec![self.clone()])
            }
            _ => self.element(Self::index(index)),
        }
    }

    pub fn global(index: usize, variable: &Variable) -> Self {
        Self::new(Kind::Global(index), variable.ty.clone(), variable.qualifiers.precision, Vec::new())
    }

    pub fn local(index: usize, local: &Local) -> Self {
        Self::new(Kind::Local(index), local.ty.clone(), local.precision, Vec::new())
    }

    pub fn logical(op: Op, operands: Vec<Self>) -> Self {
        Self::new(Kind::op(op), Type::BOOL, None, operands)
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
