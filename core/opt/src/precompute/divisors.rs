//! Writes out the reciprocal that a division hides, so that the host can compute it. No GPU divides: each multiplies by
//! a reciprocal of its own, so only the last bit of that changes.

use lunargoo_gla::{Builder, Typed, Value};
use lunargoo_lang::{Literal, Op, Scalar, Type};

use crate::analysis::Term;

/// The operands of `term` that are divided by, if it is one that [`split`] knows.
pub fn of<'t, 's>(term: &'t Term<'s>) -> Option<&'t [Typed<'s>]> {
    match term.op {
        _ if term.is_exact || !matches!(term.ty, Type::Vector(Scalar::Float, _)) => None,
        Op::Divide => Some(&term.operands[1..]),
        Op::SmoothStep => Some(&term.operands[..2]),
        _ => None,
    }
}

/// The builder stands before the term.
pub fn split<'s>(b: &Builder<'s>, term: &Term<'s>) -> Value<'s> {
    let (ty, x) = (&term.ty, &term.operands);
    let number = |like: &Typed, value: f64| b.number(&like.ty, Literal::Float(value));
    let reciprocal = |of: &Typed<'s>| b.build(Op::Divide, &of.ty, &[&number(of, 1.0), of]);
    let product = |x: &Typed<'s>, y: &Typed<'s>| b.build(Op::Multiply, ty, &[x, y]);
    if term.op == Op::Divide {
        return product(&x[0], &reciprocal(&x[1])).value;
    }
    let width = b.build(Op::Subtract, &x[0].ty, &[&x[1], &x[0]]);
    let share = product(&b.build(Op::Subtract, ty, &[&x[2], &x[0]]), &reciprocal(&width));
    // Drivers fold the edges away.
    b.build(Op::SmoothStep, ty, &[&number(&x[0], 0.0), &number(&x[0], 1.0), &share]).value
}
