//! Float arithmetic in one order of evaluation: read from the IR, priced, and written back.

use lunargoo_gla::{Opcode, Typed, Value};
use lunargoo_lang::{Constant, Literal, Op, Precision, Scalar, Type};

use crate::analysis::Term;
use crate::analysis::fragile::Need;
use crate::passes::rewriter::Rewriter;

/// Keeps the search for common factors short.
const MAX_OPERATIONS: usize = 40;

/// Shaders keep divisors from zero with numbers such as 1e-7. A product of many of those would underflow.
const MAX_JOINED_DIVISORS: usize = 3;

/// A value that is not looked into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leaf<'c> {
    pub value: Value<'c>,
    /// Where one lane of it serves as a scalar.
    pub lane: Option<u32>,
    /// 0 if it is the same for a whole draw, and else one more than the loops that change it.
    pub level: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tree<'c> {
    Leaf(Leaf<'c>),
    /// One number if all lanes are equal.
    Constant(Vec<f64>),
    Negate(Box<Tree<'c>>),
    /// Equal sides are computed once.
    Multiply(Box<[Tree<'c>; 2]>),
    Divide(Box<[Tree<'c>; 2]>),
    Add(Box<[Tree<'c>; 2]>),
}

pub fn compact(mut lanes: Vec<f64>) -> Vec<f64> {
    if lanes.iter().all(|&lane| lane == lanes[0]) {
        lanes.truncate(1);
    }
    lanes
}

impl<'c> Tree<'c> {
    /// A constant comes second, as LLVM would have it.
    pub fn times(self, other: Self) -> Self {
        Self::Multiply(Box::new(if matches!(self, Self::Constant(_)) { [other, self] } else { [self, other] }))
    }

    pub fn over(self, other: Self) -> Self {
        Self::Divide(Box::new([self, other]))
    }

    pub fn plus(self, other: Self) -> Self {
        Self::Add(Box::new([self, other]))
    }

    pub fn negated(self) -> Self {
        Self::Negate(Box::new(self))
    }

    fn operands(&self) -> &[Self] {
        match self {
            Self::Leaf(_) | Self::Constant(_) => &[],
            Self::Negate(inner) => std::slice::from_ref(inner),
            Self::Multiply(sides) if sides[0] == sides[1] => &sides[..1],
            Self::Multiply(sides) | Self::Divide(sides) | Self::Add(sides) => &sides[..],
        }
    }

    pub fn lanes(&self) -> u32 {
        match self {
            Self::Leaf(leaf) => leaf.lane.map_or(leaf.value.ty().lanes(), |_| 1),
            Self::Constant(lanes) => lanes.len() as u32,
            _ => self.operands().iter().map(Self::lanes).max().unwrap_or(1),
        }
    }

    pub fn level(&self) -> u32 {
        match self {
            Self::Leaf(leaf) => leaf.level,
            _ => self.operands().iter().map(Self::level).max().unwrap_or(0),
        }
    }

    pub fn leaves(&self) -> usize {
        match self {
            Self::Leaf(_) | Self::Add(_) => 1,
            Self::Multiply(sides) => sides.iter().map(Self::leaves).sum(),
            _ => self.operands().iter().map(Self::leaves).sum(),
        }
    }

    pub fn any_constant(&self, test: &dyn Fn(f64) -> bool) -> bool {
        match self {
            Self::Constant(lanes) => lanes.iter().any(|&lane| test(lane)),
            _ => self.operands().iter().any(|operand| operand.any_constant(test)),
        }
    }

    /// Whether it ends in a product that an addition can take over.
    pub fn can_fuse(&self) -> bool {
        match self {
            Self::Negate(inner) => inner.can_fuse(),
            Self::Multiply(_) => true,
            _ => false,
        }
    }

    /// Scalar instructions, with a loop taken for four trips.
    pub fn cost(&self) -> u64 {
        self.cost_with(false)
    }

    /// With a preamble, what is the same for a whole draw is free.
    pub fn cost_with(&self, has_preamble: bool) -> u64 {
        let level = |tree: &Self| tree.level().max(u32::from(!has_preamble));
        let Some(loops) = level(self).checked_sub(1) else { return 0 };
        let fuses = |side: &Self| side.can_fuse() && side.lanes() == self.lanes() && level(side) == level(self);
        let each_lane = match self {
            Self::Leaf(_) | Self::Constant(_) | Self::Negate(_) => 0,
            Self::Add(sides) if sides.iter().any(fuses) => 0,
            Self::Multiply(_) | Self::Add(_) => 1,
            Self::Divide(sides) => {
                4 * u64::from(level(&sides[1]) > 0)
                    + u64::from(!matches!(&sides[0], Self::Constant(lanes) if matches!(lanes[..], [1.0 | -1.0])))
            }
        };
        let own = (each_lane * u64::from(self.lanes())) << (2 * loops.min(8));
        own + self.operands().iter().map(|operand| operand.cost_with(has_preamble)).sum::<u64>()
    }

    /// `ty` gives the type of a lane.
    pub fn build(&self, r: &Rewriter<'c>, ty: &Type) -> Typed<'c> {
        let own = ty.with_lanes(self.lanes());
        let op = match self {
            Self::Leaf(leaf) => {
                return Typed::new(leaf.lane.map_or(leaf.value, |lane| r.b.extract(leaf.value, lane)), own);
            }
            Self::Constant(lanes) => {
                return r.b.constant(Constant::new(own, lanes.iter().copied().map(Literal::Float)));
            }
            Self::Negate(_) => Op::Negate,
            Self::Multiply(_) => Op::Multiply,
            Self::Divide(_) => Op::Divide,
            Self::Add(_) => Op::Add,
        };
        let operands: Vec<Typed> = self.operands().iter().map(|operand| operand.build(r, ty)).collect();
        let last = operands.last().filter(|_| op != Op::Negate);
        r.b.build(op, &own, &Vec::from_iter([&operands[0]].into_iter().chain(last)))
    }
}

/// What may be reassociated. Each allows all that the one before it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// Products in which nothing magnifies what an underflow loses.
    TolerantProducts,
    Quotients,
    Sums,
}

/// Reads the operations that only one root uses.
pub struct Reader<'r> {
    r: &'r Rewriter<'r>,
    root: Value<'r>,
    freedom: Freedom,
    pub opened: Vec<Value<'r>>,
    /// How many values the divisions that were opened divide by.
    divisors: usize,
}

impl<'r> Reader<'r> {
    pub fn new(r: &'r Rewriter<'r>, root: Value<'r>, freedom: Freedom) -> Self {
        Self { r, root, freedom, opened: Vec::new(), divisors: 0 }
    }

    pub fn read_root(&mut self) -> Option<(Tree<'r>, Type)> {
        let term = self.r.s.shader.op(self.root).filter(|&op| self.opens(op)).and_then(|_| self.r.term(self.root))?;
        Some((self.open(&term)?, term.ty))
    }

    fn may_move(&self, value: Value) -> bool {
        let need = self.r.fast_math.need(value);
        match self.freedom {
            Freedom::TolerantProducts if value == self.root => need == Need::Tolerant,
            // Only the product's own factors enlarge it.
            Freedom::TolerantProducts => need <= Need::Magnified,
            _ => need < Need::Stepped,
        }
    }

    fn opens(&self, op: Op) -> bool {
        match op {
            Op::Multiply | Op::Negate | Op::Radians | Op::Degrees => true,
            Op::Divide => self.freedom >= Freedom::Quotients,
            Op::Add | Op::Subtract => self.freedom == Freedom::Sums,
            _ => false,
        }
    }

    fn open(&mut self, term: &Term<'r>) -> Option<Tree<'r>> {
        // Doubles must divide exactly, and lowp cannot hold a reciprocal.
        let is_invertible = term.ty.scalar() == Some(Scalar::Float) && self.r.precision() > Precision::Low;
        let is_opened =
            self.opens(term.op) && (is_invertible || !matches!(term.op, Op::Radians | Op::Degrees | Op::Divide));
        let has_room = self.opened.len() < MAX_OPERATIONS;
        if !is_opened || !has_room || !matches!(term.ty, Type::Vector(..)) || !self.may_move(term.value) {
            return None;
        }
        self.opened.push(term.value);
        if term.op == Op::Divide {
            return self.open_division(term);
        }
        let first = self.read(&term.operands[0]);
        let mut second = || self.read(&term.operands[1]);
        Some(match term.op {
            Op::Negate => first.negated(),
            Op::Radians => first.times(Tree::Constant(vec![1_f64.to_radians()])),
            Op::Degrees => first.times(Tree::Constant(vec![1_f64.to_degrees()])),
            Op::Multiply => first.times(second()),

            Op::Add => first.plus(second()),
            _ => first.plus(second().negated()),
        })
    }

    fn open_division(&mut self, term: &Term<'r>) -> Option<Tree<'r>> {
        let (opened, divisors) = (self.opened.len() - 1, self.divisors);
        let divisor = self.read(&term.operands[1]);
        self.divisors += divisor.leaves();
        if divisors > 0 && self.divisors > MAX_JOINED_DIVISORS.max(divisors) {
            self.opened.truncate(opened);
            self.divisors = divisors;
            return None;
        }
        Some(self.read(&term.operands[0]).over(divisor))
    }

    /// For a value with one user, which is being rewritten.
    pub fn read(&mut self, value: &Typed<'r>) -> Tree<'r> {
        let r = self.r;
        let lanes = r.constant(value).map(|constant| constant.floats());
        let lanes = r.number(value).map(|number| vec![number]).or(lanes);
        if let Some(lanes) = lanes.filter(|lanes| lanes.iter().all(|lane| lane.is_finite())) {
            return Tree::Constant(compact(lanes));
        }
        let (source, lane) = match r.repeated_lane(value) {
            Some((source, lane)) => (source, source.ty().is_vector().then_some(lane)),
            None => (value.value, None),
        };
        let term = (lane.is_none() && is_sole_route(value.value, source)).then(|| r.term(source)).flatten();
        let opened = term.filter(|_| r.is_in_same_loop(source, self.root)).and_then(|term| self.open(&term));
        let level = || if r.is_per_draw(source) { 0 } else { 1 + r.invariance().level(source) };
        opened.unwrap_or_else(|| Tree::Leaf(Leaf { value: source, lane, level: level() }))
    }
}

/// Whether `source` has no use but through `value`, which is it or spreads it.
fn is_sole_route(mut value: Value, source: Value) -> bool {
    while value.is_instruction() && value.has_one_use() {
        value = match value.opcode() {
            _ if value == source => return true,
            Some(Opcode::ShuffleVector) => value.operand(0),
            Some(Opcode::InsertElement) => value.operand(1),
            _ => return false,
        };
    }
    false
}
