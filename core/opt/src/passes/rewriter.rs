//! What the passes that rewrite arithmetic share: the analyses, and ways to match and build terms.
//!
//! Nothing is erased until [`Rewriter::finish`], since the analyses know values by their handles.

use std::cell::{Cell, OnceCell, RefCell};

use lunargoo_gla::{Builder, Cfg, Opcode, Typed, Value, float_in_lane, trace_lane, trace_moves};
use lunargoo_lang::{Constant, Effects, Literal, Op, Precision, Scalar, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fast_math::FastMath;
use super::{Optimisation, Session};
use crate::analysis::precision::Precisions;
use crate::analysis::ranges::Ranges;
use crate::analysis::rate::{Rate, Rates};
use crate::analysis::{Invariance, Term};

pub(super) struct Rewriter<'s> {
    pub s: &'s Session<'s>,
    pub b: &'s Builder<'s>,
    pub cfg: Cfg<'s>,
    /// As they were at the start, each after its operands.
    pub instructions: Vec<Value<'s>>,
    pub fast_math: FastMath<'s>,
    precisions: Precisions,
    /// That of the instruction at hand.
    precision: Cell<Precision>,
    ranges: OnceCell<Ranges<'s>>,
    invariance: OnceCell<Invariance<'s>>,
    rates: OnceCell<Rates>,
    positions: OnceCell<FxHashMap<Value<'s>, usize>>,
    buried: RefCell<FxHashSet<Value<'s>>>,
}

impl<'s> Rewriter<'s> {
    pub fn new(s: &'s Session, function: Value<'s>) -> Self {
        let cfg = Cfg::new(function);
        Self {
            s,
            b: &s.b,
            instructions: cfg.instructions(),
            precisions: Precisions::infer(s.shader, function),
            precision: Cell::new(Precision::High),
            cfg,
            ranges: OnceCell::new(),
            fast_math: FastMath::new(s, function),
            invariance: OnceCell::new(),
            rates: OnceCell::new(),
            positions: OnceCell::new(),
            buried: RefCell::default(),
        }
    }

    /// Makes `instruction` the one at hand, and builds before it.
    pub fn visit(&self, instruction: Value) {
        let precision = self.precisions.of(instruction).or(self.s.shader.header.ceiling);
        self.precision.set(precision.unwrap_or(Precision::High));
        self.b.move_before(instruction);
    }

    /// Offers each operation that is not exact to `rule`, and replaces it by what that gives.
    pub fn rewrite_terms(&self, mut rule: impl FnMut(&Term<'s>) -> Option<Value<'s>>) {
        for &instruction in self.instructions.iter().filter(|i| i.is_used()) {
            let Some(term) = &self.term(instruction) else { continue };
            self.visit(term.value);
            if let Some(new) = rule(term) {
                self.replace(term.value, new);
            }
        }
    }

    /// What only `old` used is let go at once, so that later rules count uses rightly.
    pub fn replace(&self, old: Value<'s>, new: Value) {
        let name = old.name();
        old.set_name("");
        if new.is_instruction() && !new.has_name() && !self.s.shader.is_call_of(new, Op::Load) {
            new.set_name(&name);
        }
        old.replace_uses_with(new);
        let mut pending = vec![old];
        while let Some(dead) = pending.pop() {
            if self.buried.borrow_mut().insert(dead) {
                for (index, operand) in (0..).zip(dead.operands()).filter(|(_, operand)| operand.is_instruction()) {
                    dead.set_operand(index, operand.ty().poison());
                    pending.extend((!operand.is_used() && self.only_computes(operand)).then_some(operand));
                }
            }
        }
    }

    fn only_computes(&self, instruction: Value) -> bool {
        match self.s.shader.callee(instruction) {
            Some(callee) => callee.op.info().effects == Effects::Pure && !callee.takes_place(),
            None => !matches!(instruction.opcode(), Some(Opcode::Call | Opcode::Phi | Opcode::Load)),
        }
    }

    /// Whether anything was replaced. The analyses are of no use afterwards.
    pub fn finish(&self) -> bool {
        let buried = self.buried.take();
        buried.iter().for_each(|dead| dead.erase());
        !buried.is_empty()
    }

    pub fn precision(&self) -> Precision {
        self.precision.get()
    }

    /// Whether the instruction at hand is taken never to overflow.
    pub fn is_wide(&self, ty: &Type) -> bool {
        self.precision() == Precision::High && ty.scalar() != Some(Scalar::Half)
    }

    /// Below highp a new order of evaluation soon overflows, so naming the rewrite is not enough there.
    pub fn may_reassociate(&self, value: &Typed, name: Optimisation) -> bool {
        self.fast_math.may_reassociate(value.value, name) && (self.is_wide(&value.ty) || self.fast_math.is_fast())
    }

    pub fn ranges(&self) -> &Ranges<'s> {
        self.ranges.get_or_init(|| Ranges::new(self.s.shader, &self.cfg))
    }

    /// Whether `mix(x, x, share)` may be taken for `x`. A large share makes two large terms that cancel.
    pub fn is_mild_share(&self, share: Value<'s>) -> bool {
        self.fast_math.is_fast() || self.ranges().of(share).magnitude() <= 2.0
    }

    /// False for an instruction that is new.
    pub fn dominates(&self, earlier: Value, later: Value) -> bool {
        let positions = self.positions.get_or_init(|| self.instructions.iter().copied().zip(0..).collect());
        let place = |value: Value| Some((*positions.get(&value)?, self.cfg.node_of(value)?));
        place(earlier).zip(place(later)).is_some_and(|(above, below)| {
            above.0 < below.0 && self.cfg.dominates(above.1, below.1) && self.cfg.is_in_loops_of(below.1, above.1)
        })
    }

    /// Whether one dominates the other, so that value numbering could make them one.
    pub fn are_ordered(&self, a: Value, b: Value) -> bool {
        self.dominates(a, b) || self.dominates(b, a)
    }

    /// Whether work can move from `value` to `user` without running more often.
    pub fn is_in_same_loop(&self, value: Value, user: Value) -> bool {
        let loop_of = |value: Value| self.cfg.node_of(value).map(|node| self.cfg.loop_of[node]);
        loop_of(value) == loop_of(user)
    }

    pub fn invariance(&self) -> &Invariance<'s> {
        self.invariance.get_or_init(|| Invariance::new(self.s.shader, &self.cfg))
    }

    /// False for an instruction that is new.
    pub fn is_per_draw(&self, value: Value) -> bool {
        self.rates.get_or_init(|| Rates::find(self.s.shader, &self.cfg)).of(value) <= Rate::Draw
    }

    /// Whether `value` can leave a loop in which `user` must stay. If we do not move it, a driver does.
    pub fn changes_less_often(&self, value: Value, user: Value) -> bool {
        self.invariance().level(value) < self.invariance().level(user)
    }

    /// Whether the target has all of these functions.
    pub fn has(&self, ops: &[Op]) -> bool {
        ops.iter().all(|&op| self.s.target.has_op(op))
    }

    pub fn term(&self, value: Value<'s>) -> Option<Term<'s>> {
        Term::of(self.s.shader, value).filter(|term| !term.is_exact)
    }

    pub fn as_op(&self, op: Op, value: &Typed<'s>) -> Option<Term<'s>> {
        (self.s.shader.op(value.value) == Some(op)).then(|| self.term(value.value))?
    }

    /// `value` as a term that nothing else uses, so that rewriting it leaves no copy behind.
    pub fn sole(&self, value: &Typed<'s>) -> Option<Term<'s>> {
        let mut users = value.value.is_instruction().then(|| value.value.users())?;
        let user = users.next()?;
        (users.all(|other| other == user) && self.is_in_same_loop(value.value, user)).then(|| self.term(value.value))?
    }

    pub fn only(&self, op: Op, value: &Typed<'s>) -> Option<Term<'s>> {
        (self.s.shader.op(value.value) == Some(op)).then(|| self.sole(value))?
    }

    /// The terms that use `value`, if it is no constant.
    pub fn users(&self, value: &Typed<'s>) -> impl Iterator<Item = Term<'s>> {
        const MAX_LOOKED_AT: usize = 32;
        let users = (!value.value.is_constant()).then(|| value.value.users().take(MAX_LOOKED_AT));
        users.into_iter().flatten().filter(|user| user.is_used()).filter_map(|user| self.term(user))
    }

    pub fn constant(&self, value: &Typed) -> Option<Constant> {
        self.s.shader.constant(value.value, &value.ty)
    }

    pub fn lane_constant(&self, value: Value, lane: u32) -> Option<f64> {
        float_in_lane(value, lane)
    }

    /// The float constant in every lane that is defined.
    pub fn number(&self, value: &Typed) -> Option<f64> {
        if value.ty.is_matrix() {
            return Some(self.constant(value)?.uniform_value()?.float());
        }
        let read = |lane: u32| {
            let (source, lane) = trace_moves(value.value, lane)?;
            let number = source.float_in(lane);
            (number.is_some() || trace_lane(source, lane).is_some()).then_some(number)
        };
        let mut lanes = (0..value.ty.lanes()).filter_map(read);
        let first = lanes.next()??;
        lanes.all(|lane| lane == Some(first)).then_some(first)
    }

    /// The value and the lane of it that is in every lane of `value`.
    pub fn repeated_lane(&self, value: &Typed<'s>) -> Option<(Value<'s>, u32)> {
        let first = trace_lane(value.value, 0).filter(|_| matches!(value.ty, Type::Vector(..)))?;
        (1..value.ty.lanes()).all(|lane| trace_lane(value.value, lane) == Some(first)).then_some(first)
    }

    /// The scalar that `value` is a splat of, or else itself. Nothing is built.
    pub fn unspread(&self, value: &Typed<'s>) -> Typed<'s> {
        let scalar = self.repeated_lane(value).filter(|(source, _)| !source.ty().is_vector());
        scalar.map_or(value.clone(), |(source, _)| Typed::new(source, value.ty.with_lanes(1)))
    }

    /// The scalar that is in every lane.
    pub fn scalar(&self, value: &Typed<'s>) -> Option<Typed<'s>> {
        let (source, lane) = self.repeated_lane(value)?;
        Some(Typed::new(self.b.extract(source, lane), value.ty.with_lanes(1)))
    }

    /// An operation whose result has the type of its widest operand.
    pub fn apply(&self, op: Op, operands: &[&Typed<'s>]) -> Typed<'s> {
        let widest = operands.iter().max_by_key(|operand| operand.ty.size()).expect("it has operands");
        self.b.build(op, &widest.ty, operands)
    }

    pub fn times(&self, left: &Typed<'s>, right: &Typed<'s>) -> Typed<'s> {
        self.apply(Op::Multiply, &[left, right])
    }

    pub fn dot(&self, left: &Typed<'s>, right: &Typed<'s>) -> Typed<'s> {
        let op = if left.ty.is_scalar() { Op::Multiply } else { Op::Dot };
        self.b.build(op, &left.ty.with_lanes(1), &[left, right])
    }

    pub fn swizzle(&self, value: &Typed<'s>, lanes: &[u32]) -> Typed<'s> {
        Typed::new(self.b.swizzle(value.value, lanes), value.ty.with_lanes(lanes.len() as u32))
    }

    /// `value` in all the lanes of `ty`.
    pub fn spread(&self, value: &Typed<'s>, ty: &Type) -> Value<'s> {
        self.b.splat(value.value, ty.lanes())
    }

    pub fn literal(&self, ty: &Type, value: f64) -> Typed<'s> {
        self.b.number(ty, Literal::Float(value))
    }

    /// Whether a constant that is made from others is neither too large nor too small for the precision.
    pub fn can_hold(&self, ty: &Type, value: f64) -> bool {
        let range = match self.precision() {
            _ if self.is_wide(ty) => 1e-18..=1e18,
            Precision::Low => 1.0 / 256.0..=2.0,
            _ => 1.0 / 16384.0..=16384.0,
        };
        value == 0.0 || range.contains(&value.abs())
    }

    pub fn derive(&self, ty: &Type, lanes: impl IntoIterator<Item = f64>) -> Option<Typed<'s>> {
        let lanes = lanes.into_iter().map(|lane| self.can_hold(ty, lane).then_some(Literal::Float(lane)));
        Some(self.b.constant(Constant::new(ty.clone(), lanes.collect::<Option<Vec<_>>>()?)))
    }

    /// Keeps a choice between constants at the precision at hand.
    pub fn cast_down(&self, value: Value<'s>, ty: &Type) -> Value<'s> {
        self.b.cast_down(value, ty, self.s.shader.header.ceiling.and(Some(self.precision())))
    }
}
