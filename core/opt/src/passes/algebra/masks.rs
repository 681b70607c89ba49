//! Floats that can only be 0 or 1, with which shaders choose where they fear a branch.
//!
//! ```text
//! mix(a, b, step(e, x) * (1.0 - float(c)))          x >= e && !c ? b : a
//! ```

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::{Op, Scalar};

use super::Rewriter;
use crate::analysis::Term;

const MAX_DEPTH: u32 = 8;

/// When a float is 1.
enum Mask<'c> {
    Holds(Value<'c>),
    Step { edge: Typed<'c>, x: Typed<'c> },
    Not(Box<Mask<'c>>),
    Joined(Op, Box<[Mask<'c>; 2]>),
}

impl<'c> Mask<'c> {
    /// Only of what `user` alone needs, since the float would otherwise be computed too.
    fn of(r: &Rewriter<'c>, value: Value<'c>, user: Value, depth: u32) -> Option<Self> {
        let term = r.term(value).filter(|_| depth < MAX_DEPTH)?;
        let inner = |x: &Typed<'c>| Self::of(r, x.value, user, depth + 1).filter(|_| x.ty == term.ty);
        let is_own = value.has_one_use() && r.is_in_same_loop(value, user);
        let joined = |op: Op, a: &Typed<'c>, b: &Typed<'c>| Some(Self::Joined(op, Box::new([inner(a)?, inner(b)?])));
        match (term.op, &term.operands[..]) {
            (Op::Convert, [condition]) if condition.ty.is_bool() => Some(Self::Holds(condition.value)),
            (Op::Select, [condition, a, b]) => match (r.number(a)?, r.number(b)?) {
                (1.0, 0.0) => Some(Self::Holds(condition.value)),
                (0.0, 1.0) => Some(Self::Not(Box::new(Self::Holds(condition.value)))),
                _ => None,
            },
            (Op::At, [x, ..]) => inner(x).filter(|mask| is_own || matches!(mask, Self::Holds(_))),
            _ if !is_own => None,
            (Op::Step, [edge, x]) => Some(Self::Step { edge: edge.clone(), x: x.clone() }),
            // GLSL has no `&&` for vectors.
            _ if !term.ty.is_scalar() => None,
            (Op::Subtract, [one, x]) if r.number(one) == Some(1.0) => Some(Self::Not(Box::new(inner(x)?))),
            (Op::Multiply | Op::Min, [a, b]) => joined(Op::And, a, b),
            (Op::Max, [a, b]) => joined(Op::Or, a, b),
            _ => None,
        }
    }

    fn build(&self, r: &Rewriter<'c>) -> Value<'c> {
        match self {
            Self::Holds(condition) => *condition,
            // As drivers have it, so that NaN goes the same way.
            Self::Step { edge, x } => r.b.build(Op::GreaterEqual, &x.ty.with_scalar(Scalar::Bool), &[x, edge]).value,
            Self::Not(inner) => r.b.not(inner.build(r)),
            Self::Joined(op, sides) => {
                let [a, b] = [&sides[0], &sides[1]].map(|side| Typed::new(side.build(r), lunargoo_lang::Type::BOOL));
                r.apply(*op, &[&a, &b]).value
            }
        }
    }
}

/// A `mix` by a mask only chooses, though a driver that computes `a + (b - a) * t` loses a small `b` beside a large `a`.
pub fn mix_as_choice<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [a, b, share] = term.unpack()?;
    let share = r.unspread(share).value;
    if share.ty().is_vector() && !r.s.target.has_lane_select(term.ty.scalar()?) {
        return None;
    }
    let condition = Mask::of(r, share, term.value, 0)?.build(r);
    Some(r.cast_down(r.b.select(condition, b.value, a.value), &term.ty))
}
