//! Value numbering for single lanes. LLVM's sees nothing alike in `uv + vec2(d, -d)` and `uv + vec2(d, d)`.

use lunargoo_gla::{Opcode, Value, trace_lane};
use lunargoo_lang::{Effects, Op, Precision};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::counters;
use crate::passes::rewriter::Rewriter;

/// An operation on one lane, with where each of its operands comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LaneWork<'c>(Op, Precision, [Option<(Value<'c>, u32)>; 3]);

impl<'c> LaneWork<'c> {
    /// For each lane of the instruction at hand, if that is float arithmetic which may be shared.
    pub fn of(r: &Rewriter, instruction: Value<'c>) -> Option<Vec<Self>> {
        let shader = r.s.shader;
        let op = shader.op(instruction).filter(|_| instruction.ty().is_float())?;
        let (info, scalar) = (op.info(), instruction.ty().lane());
        let is_plain = info.per_lane && info.effects == Effects::Pure && info.cost > 0;
        let takes_floats = instruction.operand_count() <= 3 && instruction.operands().all(|x| x.ty().lane() == scalar);
        if !is_plain || !takes_floats || shader.is_exact(instruction) {
            return None;
        }
        let work = |lane: u32| {
            let mut inputs = [None; 3];
            for (input, operand) in inputs.iter_mut().zip(instruction.operands()) {
                *input = trace_lane(operand, if operand.ty().is_vector() { lane } else { 0 });
            }
            // instcombine moves a sign between a sum and its term, unless other lanes have none.
            let negated = inputs[1].and_then(|(right, lane)| match right.as_float() {
                Some(right) => (op == Op::Subtract).then(|| (scalar.float(-right), 0)),
                None => right.is(Opcode::FNeg).then(|| trace_lane(right.operand(0), lane))?,
            });
            match (op, negated) {
                (Op::Subtract, Some(_)) => Self(Op::Add, r.precision(), [inputs[0], negated, None]),
                (Op::Add, Some(_)) => Self(Op::Subtract, r.precision(), [inputs[0], negated, None]),
                _ => Self(op, r.precision(), inputs),
            }
        };
        Some((0..instruction.ty().lanes()).map(work).collect())
    }
}

struct Place<'c> {
    /// The instruction as it was before narrowing, whose position is known.
    written: Value<'c>,
    value: Value<'c>,
    lane: u32,
}

/// The latest place in which each piece of work was done.
pub struct Done<'c> {
    places: FxHashMap<LaneWork<'c>, Place<'c>>,
    /// A loop's step or an index would no longer look like one, as a lane of something else.
    of_counters: FxHashSet<Value<'c>>,
}

impl<'c> Done<'c> {
    pub fn new(r: &Rewriter<'c>) -> Self {
        Self { places: FxHashMap::default(), of_counters: counters::derived(r.s.shader, &r.cfg) }
    }

    pub fn add(&mut self, work: LaneWork<'c>, written: Value<'c>, value: Value<'c>, lane: u32) {
        self.places.insert(work, Place { written, value, lane });
    }

    pub fn find(&self, r: &Rewriter, work: &LaneWork<'c>, user: Value) -> Option<(Value<'c>, u32)> {
        let &LaneWork(op, precision, [a, b, c]) = work;
        let commuted =
            || self.places.get(&LaneWork(op, precision, [b, a, c])).filter(|_| op == Op::Add || op == Op::Multiply);
        let place = self.places.get(work).or_else(commuted);
        let place = place.filter(|place| place.value.is_used() && !self.of_counters.contains(&user))?;
        r.dominates(place.written, user).then_some((place.value, place.lane))
    }
}
