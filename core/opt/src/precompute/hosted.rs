//! Decides which values the host may compute.

use lunargoo_gla::{Cfg, Value};
use lunargoo_lang::{Op, Precision, Type};
use lunargoo_precomputation::Node;
use rustc_hash::FxHashSet;

use super::magnified::{Magnified, only_moves};
use super::steps::Steps;
use super::{choices, divisors};
use crate::analysis::Term;
use crate::analysis::precision::Precisions;
use crate::analysis::ranges::Ranges;

pub struct Hosted<'b, 's> {
    pub steps: Steps<'b, 's>,
    /// Whether any division was rewritten.
    pub has_split: bool,
    /// Those for which the host may get other last bits than the GPU.
    approximate: FxHashSet<Value<'s>>,
    exact: FxHashSet<Value<'s>>,
    exact_divisors: FxHashSet<Value<'s>>,
}

impl<'b, 's> Hosted<'b, 's> {
    pub fn find(steps: Steps<'b, 's>, magnified: &Magnified<'s>, splits_divisions: bool) -> Self {
        let shader = steps.b.shader;
        let divides = |&i: &Value| shader.is_exact(i) && shader.is_call_of(i, Op::Divide);
        let exact_divisors = shader.instructions().filter(divides).map(|division| division.operand(1)).collect();
        let mut hosted = Self {
            steps,
            has_split: false,
            approximate: FxHashSet::default(),
            exact: FxHashSet::default(),
            exact_divisors,
        };
        for function in shader.functions_in_call_order().into_iter().rev() {
            hosted.take_arguments(function);
            let cfg = Cfg::new(function);
            let (ranges, precisions) = (Ranges::new(shader, &cfg), Precisions::infer(shader, function));
            for i in cfg.instructions() {
                let term = Term::of(shader, i);
                // The GPU may hold it in 16 bits. Were the host to find `u < 1.0`, the GPU's `1.0 - u` could be zero.
                let is_narrow = i.ty().is_float() && precisions.of(i).is_some_and(|own| own < Precision::High);
                let is_approximate = term.as_ref().is_some_and(|term| hosted.may_round_otherwise(term, is_narrow));
                if (is_approximate && magnified.has(i)) || !i.operands().all(|x| hosted.may_read(magnified, i, x)) {
                    continue;
                }
                let lanes = match &term {
                    _ if i.is_phi() => choices::of_phi(&mut hosted.steps, &cfg, i),
                    Some(term) if !i.operands().all(|x| hosted.steps.knows(x)) => {
                        // The range of `lowp` holds no reciprocals, and `x / x >= 1.0` is meant to hold.
                        if splits_divisions && precisions.of(i) != Some(Precision::Low) && !magnified.is_compared(i) {
                            hosted.split(term);
                        }
                        None
                    }
                    Some(term) if !has_one_domain(term, &ranges) => None,
                    _ => hosted.steps.compute(i),
                };
                if let Some(lanes) = lanes {
                    hosted.note(i, lanes, is_approximate || is_narrow);
                }
            }
        }
        hosted
    }

    /// Those that all calls give alike.
    fn take_arguments(&mut self, function: Value<'s>) {
        for (index, argument) in (0..).zip(function.arguments()) {
            let given: Vec<Value> = function.users().map(|call| call.operand(index)).collect();
            let lanes: Vec<_> = given.iter().map(|&value| self.steps.lanes(value)).collect();
            if let Some(Some(first)) = lanes.first().filter(|&first| lanes.iter().all(|other| other == first)) {
                self.exact.extend(given.iter().any(|&value| self.is_exact(value)).then_some(argument));
                self.note(argument, first.clone(), given.iter().any(|value| self.approximate.contains(value)));
            }
        }
    }

    fn note(&mut self, value: Value<'s>, lanes: Vec<Node>, is_approximate: bool) {
        if is_approximate || value.operands().any(|operand| self.approximate.contains(&operand)) {
            self.approximate.insert(value);
        }
        let shader = self.steps.b.shader;
        if shader.is_exact(value) || (only_moves(shader, value) && value.operands().any(|x| self.is_exact(x))) {
            self.exact.insert(value);
        }
        self.steps.nodes.insert(value, lanes);
    }

    /// Whether it is, or has lanes of, arithmetic that a position, `precise` or `invariant` reaches.
    pub fn is_exact(&self, value: Value) -> bool {
        self.exact.contains(&value)
    }

    /// For an instruction.
    pub fn get(&self, value: Value<'s>) -> Option<&[Node]> {
        self.steps.nodes.get(&value).map(Vec::as_slice)
    }

    /// Whether `user` can do with the host's result for `operand`.
    pub fn may_read(&self, magnified: &Magnified, user: Value, operand: Value) -> bool {
        !self.approximate.contains(&operand) || !magnified.needs_own(user, operand)
    }

    /// A GPU may fuse a product with the sum that takes it.
    fn may_round_otherwise(&self, term: &Term, is_narrow: bool) -> bool {
        use Op::*;
        let shader = self.steps.b.shader;
        let may_add = |user: Value| matches!(shader.op(user), None | Some(At | Precise | Add | Subtract | Negate));
        match term.op {
            _ if !term.ty.is_float() => false,
            At | Precise => false,
            Add | Subtract | Multiply if is_narrow => true,
            // The other uses of an exact product differ from shader to shader.
            Multiply | MatrixCompMult | OuterProduct => term.is_exact || term.value.users().any(may_add),
            op => !op.info().is_exact,
        }
    }

    /// The division is left dead, so that no analysis holds an erased value.
    fn split(&mut self, term: &Term<'s>) {
        let Some(divisors) = divisors::of(term) else { return };
        // The GPU needs its own reciprocal for a position anyway, and the two quotients may be meant to cancel.
        if divisors.iter().any(|x| self.exact_divisors.contains(&x.value)) {
            return;
        }
        let lanes: Option<Vec<_>> = divisors.iter().map(|x| self.steps.lanes(x.value)).collect();
        if lanes.is_some_and(|lanes| lanes.concat().into_iter().any(|node| self.steps.writer.known(node).is_none())) {
            let (result, built) = self.steps.build_before(term.value, |b| divisors::split(b, term));
            for part in built {
                if let Some(lanes) = self.steps.compute(part) {
                    self.note(part, lanes, true);
                }
            }
            self.steps.b.name_after(result, term.value);
            term.value.replace_uses_with(result);
            (0..).zip(term.value.operands()).for_each(|(index, x)| term.value.set_operand(index, x.ty().poison()));
            self.has_split = true;
        }
    }
}

/// Whether the host and GPUs agree on all operands that it can have. Drivers multiply out `pow(x, 2.0)`, some clamp the
/// operand of `acos`, and each has its own `pow(0.0, 0.0)`, `atan(0.0, 0.0)` and `atan(-0.0, -1.0)`.
fn has_one_domain<'s>(term: &Term<'s>, ranges: &Ranges<'s>) -> bool {
    let lanes = 0..if let Type::Vector(_, lanes) = term.ty { lanes } else { 0 };
    let range = |index: usize, lane: u32| ranges.of_lane(term.operands[index].value, lane);
    let is_safe_power = |lane: u32| {
        let (base, exponent) = (range(0, lane), range(1, lane));
        let is_root = exponent.low == exponent.high && exponent.low.fract() != 0.0;
        base.low > 0.0 || (exponent.low > 0.0 && (base.low == 0.0 || is_root))
    };
    match term.op {
        Op::Pow => lanes.clone().all(is_safe_power),
        Op::Atan if term.operands.len() == 2 => {
            lanes.clone().all(|lane| !range(0, lane).contains(0.0) || range(1, lane).low > 0.0)
        }
        Op::Asin | Op::Acos => lanes.clone().all(|lane| range(0, lane).magnitude() <= 1.0),
        _ => true,
    }
}
