//! Fewer divisions.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::Op;

use super::Rewriter;
use crate::analysis::Term;

/// `x / c` is `x * (1 / c)`, as it is on every GPU.
pub fn constant_divisor<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [x, divisor] = term.unpack()?;
    let lanes = r.constant(divisor).filter(|_| !divisor.ty.is_matrix())?.floats();
    let reciprocal =
        r.derive(&divisor.ty, lanes.iter().map(|lane| if lane.is_finite() { 1.0 / lane } else { f64::NAN }))?;
    // `/3.` is shorter than `*.33333334`.
    (r.s.settings.level != super::Level::Size).then(|| r.b.build(Op::Multiply, &term.ty, &[x, &reciprocal]).value)
}

/// `x / sqrt(y)` is `x * inversesqrt(y)`, and `x / exp(y)` is `x * exp(-y)`.
pub fn reciprocal_function<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [x, divisor] = term.unpack()?;
    let inner = r.sole(divisor)?;
    let negated = |y: &Typed<'c>| r.apply(Op::Negate, &[y]);
    let reciprocal = match (inner.op, &inner.operands[..]) {
        (Op::Sqrt, [y]) if r.has(&[Op::InverseSqrt]) => r.apply(Op::InverseSqrt, &[y]),
        (Op::InverseSqrt, [y]) if r.has(&[Op::Sqrt]) => r.apply(Op::Sqrt, &[y]),
        _ if !r.is_wide(&term.ty) => return None,
        (Op::Exp | Op::Exp2, [y]) => r.apply(inner.op, &[&negated(y)]),
        _ => return None,
    };
    Some(r.b.build(Op::Multiply, &term.ty, &[x, &reciprocal]).value)
}

/// Several quotients by one divisor take its reciprocal once.
pub fn shared_reciprocal<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [x, divisor] = term.unpack()?;
    if divisor.ty.is_matrix() || r.number(x) == Some(1.0) {
        return None;
    }
    let divisor = r.unspread(divisor);
    let divides_again = |other: Term<'c>| {
        let is_near = other.value.block() == term.value.block() || r.are_ordered(other.value, term.value);
        other.op == Op::Divide
            && other.value != term.value
            && other.operands[1].value == divisor.value
            && is_near
            && r.fast_math.may_round(other.value)
    };
    let is_wider = divisor.ty.size() < term.ty.size();
    (is_wider || r.users(&divisor).any(divides_again)).then(|| {
        let reciprocal = r.apply(Op::Divide, &[&r.literal(&divisor.ty, 1.0), &divisor]);
        r.b.build(Op::Multiply, &term.ty, &[x, &reciprocal]).value
    })
}

/// `a % b` is `a - a / b * b` where the quotient is needed too, and `mod` likewise with `floor`.
pub fn remainder_from_quotient<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [a, b] = term.unpack()?;
    let is_float = term.ty.is_float();
    // A driver divides by a constant with a product, and shares that by itself.
    if !is_float && (b.value.is_constant() || !has_one_remainder(r, term)) {
        return None;
    }
    let has_same_divisor = |other: &Typed<'c>| {
        other.value == b.value || r.repeated_lane(other).is_some_and(|lane| Some(lane) == r.repeated_lane(b))
    };
    let is_quotient = |other: &Term<'c>| {
        other.op == Op::Divide
            && other.ty == term.ty
            && other.operands[0].value == a.value
            && has_same_divisor(&other.operands[1])
    };
    let mut quotients = r.users(a).filter(is_quotient).flat_map(|quotient| match is_float {
        true => r.users(&quotient.typed()).filter(|user| user.op == Op::Floor).collect(),
        false => vec![quotient],
    });
    quotients.find(|found| r.are_ordered(found.value, term.value))?;
    // Value numbering merges this quotient and the other.
    let quotient = integer_or_native(r, Op::Divide, term, [a, b]);
    let quotient = if is_float { r.apply(Op::Floor, &[&quotient]) } else { quotient };
    let multiple = integer_or_native(r, Op::Multiply, term, [&quotient, b]);
    Some(integer_or_native(r, Op::Subtract, term, [a, &multiple]).value)
}

/// Where a side is negative, some drivers round the quotient in `%` down, and others towards zero as `/` does.
fn has_one_remainder<'c>(r: &Rewriter<'c>, remainder: &Term<'c>) -> bool {
    !remainder.ty.is_signed() || remainder.operands.iter().all(|x| r.ranges().of(x.value).low >= 0.0)
}

/// Below highp, integer arithmetic is hidden from LLVM.
fn integer_or_native<'c>(r: &Rewriter<'c>, op: Op, like: &Term<'c>, operands: [&Typed<'c>; 2]) -> Typed<'c> {
    match like.ty.is_integer() && !r.is_wide(&like.ty) {
        true => like.typed().with(r.b.opaque_op(op, &like.ty, &operands.map(Typed::clone))),
        false => r.b.build(op, &like.ty, &operands),
    }
}

/// `(a - a % b) / b` is `a / b`.
pub fn quotient_of_multiple<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [multiple, b] = term.unpack()?;
    let difference = r.as_op(Op::Subtract, multiple).filter(|_| term.ty.is_integer() && multiple.ty == term.ty)?;
    let remainder = r.as_op(Op::Remainder, &difference.operands[1]);
    let remainder = remainder.filter(|remainder| remainder.ty == term.ty && has_one_remainder(r, remainder))?;
    let a = &remainder.operands[0];
    (a.value == difference.operands[0].value && remainder.operands[1].value == b.value)
        .then(|| r.b.build(Op::Divide, &term.ty, &[a, b]).value)
}
