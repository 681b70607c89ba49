//! Operations that do nothing, or less than they seem to.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::Op;

use super::Rewriter;
use crate::analysis::Term;
use crate::analysis::ranges::Nan;

/// `abs(abs(x))`, `floor(floor(x))`, `clamp(clamp(x, a, b), a, b)`.
pub fn repeated_function<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let inner = r.as_op(term.op, &term.operands[0]).filter(|inner| inner.ty == term.ty)?;
    inner.operands[1..].iter().zip(&term.operands[1..]).all(|(a, b)| a.value == b.value).then_some(inner.value)
}

/// `transpose(transpose(m))`, `uintBitsToFloat(floatBitsToUint(x))`.
pub fn undone<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let inner = r.term(term.operands[0].value)?;
    let is_inverse = match term.op {
        Op::Transpose => inner.op == Op::Transpose,
        Op::IntBitsToFloat | Op::UintBitsToFloat => matches!(inner.op, Op::FloatBitsToInt | Op::FloatBitsToUint),
        _ => matches!(inner.op, Op::IntBitsToFloat | Op::UintBitsToFloat),
    };
    let precision = r.s.shader.header.ceiling.and(Some(r.precision()));
    is_inverse.then(|| r.b.at(inner.operands[0].value, &inner.operands[0].ty, precision))
}

/// `x + 0`, `x * 0`, `0 - x`, and for matrices `x * 1`.
pub fn neutral_operand<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    term.both_orders().into_iter().zip([false, true]).find_map(|((x, constant), is_first)| {
        match (term.op, r.number(constant)?) {
            (Op::Multiply | Op::Dot | Op::MatrixProduct, 0.0) => Some(r.literal(&term.ty, 0.0).value),
            _ if x.ty != term.ty => None,
            (Op::Subtract, 0.0) if is_first => Some(r.apply(Op::Negate, &[x]).value),
            (Op::Add | Op::Subtract, 0.0) | (Op::Multiply, 1.0) => Some(x.value),
            _ => None,
        }
    })
}

/// `abs(x) * abs(x)`, which is left of `pow(abs(x), 2.0)`.
pub fn square_of_size<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let size = r.as_op(Op::Abs, &term.operands[0]).filter(|size| size.value == term.operands[1].value)?;
    Some(r.times(&size.operands[0], &size.operands[0]).value)
}

/// `b - a` is `-(a - b)` where that is at hand, since negation is free.
pub fn mirrored_difference<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [b, a] = term.unpack()?;
    let is_mirror = |other: &Term| {
        other.op == Op::Subtract && other.operands[0].value == a.value && other.operands[1].value == b.value
    };
    let mirror = r.users(a).filter(is_mirror).find(|other| r.dominates(other.value, term.value))?;
    Some(r.apply(Op::Negate, &[&mirror.typed()]).value)
}

pub fn mix_at_an_end<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [x, y, share] = term.unpack()?;
    match r.number(share) {
        Some(0.0) => Some(x.value),
        Some(1.0) => Some(y.value),
        _ if x.value == y.value && r.is_mild_share(share.value) => Some(x.value),
        _ => (r.number(x)? == 0.0).then(|| r.b.build(Op::Multiply, &term.ty, &[y, share]).value),
    }
}

/// `mix(a, b, 1.0 - t)` is `mix(b, a, t)`.
pub fn mix_backwards<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [a, b, share] = term.unpack()?;
    let rest = r.only(Op::Subtract, &r.unspread(share)).filter(|rest| r.number(&rest.operands[0]) == Some(1.0))?;
    Some(r.b.build(Op::Mix, &term.ty, &[b, a, &rest.operands[1]]).value)
}

/// `mix(v, vec3(s), t)` is `v * (1.0 - t) + s * t`, as GLSL defines it, which is one multiply-add a lane.
pub fn mix_with_scalar<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [a, b, share] = term.unpack()?;
    let is_scalar = [a, b].map(|end| r.repeated_lane(end).is_some());
    let share = r.scalar(Some(share).filter(|_| is_scalar[0] != is_scalar[1] && term.ty.lanes() > 2)?)?;
    let rest = r.apply(Op::Subtract, &[&r.literal(&share.ty, 1.0), &share]);
    let [(v, of_v), (s, of_s)] = if is_scalar[1] { [(a, &rest), (b, &share)] } else { [(b, &share), (a, &rest)] };
    let scaled = r.times(v, of_v);
    let offset = match r.number(s) {
        Some(0.0) => return Some(scaled.value),
        Some(1.0) => of_s.clone(),
        _ => r.times(&r.scalar(s)?, of_s),
    };
    Some(r.apply(Op::Add, &[&scaled, &offset]).value)
}

/// `mix(a, b, t)` for constants `a` and `b` is one multiply-add.
pub fn mix_of_constants<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [a, b, share] = term.unpack()?;
    let ends = r.constant(a)?.floats().into_iter().zip(r.constant(b)?.floats());
    // Where the difference rounds much, the far end would be missed.
    let span = ends.map(|(a, b)| Some(b - a).filter(|_| b == 0.0 || a.abs() <= b.abs() * 64.0));
    let span = r.derive(&term.ty, span.collect::<Option<Vec<_>>>()?)?;
    Some(r.apply(Op::Add, &[&r.times(share, &span), a]).value)
}

pub fn mod_one<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    (r.number(&term.operands[1])? == 1.0 && r.has(&[Op::Fract])).then(|| r.apply(Op::Fract, &[&term.operands[0]]).value)
}

/// `x - floor(x)` is `fract(x)`. A GPU's `fract` may stop one bit short of the 1 that the difference can round to.
pub fn less_its_floor<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [x, whole] = term.unpack()?;
    let is_it = r.only(Op::Floor, whole)?.operands[0].value == x.value;
    (is_it && r.has(&[Op::Fract])).then(|| r.apply(Op::Fract, &[x]).value)
}

/// `cos(acos(x))` is `x`, and `sin(acos(x))` is `sqrt(1 - x * x)`.
pub fn of_inverse_angle<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let inner = r.term(term.operands[0].value)?;
    let [x] = inner.unpack()?;
    match (term.op, inner.op) {
        (Op::Cos, Op::Acos) | (Op::Sin, Op::Asin) | (Op::Tan, Op::Atan) => Some(x.value),
        (Op::Sin, Op::Acos) | (Op::Cos, Op::Asin)
            if r.has(&[Op::Sqrt]) && r.is_wide(&term.ty) && inner.value.has_one_use() =>
        {
            let rest = r.apply(Op::Subtract, &[&r.literal(&term.ty, 1.0), &r.times(x, x)]);
            Some(r.apply(Op::Sqrt, &[&rest]).value)
        }
        _ => None,
    }
}

/// The lesser and the greater side of a choice's condition, for when it holds.
fn compared_sides<'c>(r: &Rewriter<'c>, choice: &Term<'c>) -> Option<(Typed<'c>, Typed<'c>)> {
    let test = r.sole(&choice.operands[0])?;
    let (less, more) = match test.op {
        Op::Less | Op::LessEqual => test.both_orders()[0],
        Op::Greater | Op::GreaterEqual => test.both_orders()[1],
        _ => return None,
    };
    Some((less.clone(), more.clone()))
}

/// `x < 0.0 ? -x : x` is `abs(x)`.
pub fn choice_as_size<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [_, if_true, if_false] = term.unpack()?;
    let (less, more) = compared_sides(r, term).filter(|_| r.has(&[Op::Abs]))?;
    let forms = [(&less, &more, if_false, if_true), (&more, &less, if_true, if_false)];
    let (x, ..) = forms.into_iter().find(|(x, zero, plain, negated)| {
        let is_negation = r.as_op(Op::Negate, negated).is_some_and(|inner| inner.operands[0].value == x.value);
        plain.value == x.value && r.number(zero) == Some(0.0) && is_negation
    })?;
    Some(r.apply(Op::Abs, &[x]).value)
}

/// `a < b ? a : b` is `min(a, b)`.
pub fn choice_as_bound<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [_, if_true, if_false] = term.unpack()?;
    let (less, more) = compared_sides(r, term)?;
    let op = match (if_true.value, if_false.value) {
        sides if sides == (less.value, more.value) => Op::Min,
        sides if sides == (more.value, less.value) => Op::Max,
        _ => return None,
    };
    // The comparison may be there to deal with a NaN that the shader makes.
    let has_no_nan = [less, more].iter().all(|x| r.ranges().of(x.value).nan < Nan::Made);
    (has_no_nan && r.has(&[op])).then(|| r.apply(op, &[if_true, if_false]).value)
}

/// `smoothstep(e, e + w, x)` is `smoothstep(0.0, w, x - e)`, whose division is by a constant.
pub fn smoothstep_of_fixed_width<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [start, end, x] = term.unpack()?;
    let sum = r.only(Op::Add, end).filter(|sum| sum.operands[0].value == start.value && start.ty == x.ty)?;
    let width = Some(&sum.operands[1]).filter(|width| width.value.is_constant())?;
    Some(r.apply(Op::SmoothStep, &[&r.literal(&x.ty, 0.0), width, &r.apply(Op::Subtract, &[x, start])]).value)
}
