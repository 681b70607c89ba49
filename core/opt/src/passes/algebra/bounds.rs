//! Operations whose answer the range of their operands decides.
//!
//! A shader may use `max` to get rid of a NaN, as in `max(x * x, 0.0)`. That stays. Under `fast` it stays only for
//! a NaN that the shader makes itself, as in `max(sqrt(x), 0.0)`.

use lunargoo_gla::{Opcode, Typed, Value};
use lunargoo_lang::{Op, Precision, Scalar, Type};

use super::Rewriter;
use crate::analysis::Term;
use crate::analysis::ranges::{Nan, Range};

/// Whether `holds` in every lane. Unsigned integers count only where they are the same when read as signed.
fn always<'c>(r: &Rewriter<'c>, operands: &[&Typed<'c>], holds: impl Fn(&[Range]) -> bool) -> bool {
    let lanes = operands.iter().map(|operand| operand.ty.lanes()).max().unwrap_or(1);
    let is_known = |ty: &Type| matches!(ty, Type::Vector(scalar, _) if scalar.is_float() || scalar.bits() == 32);
    operands.iter().all(|operand| is_known(&operand.ty))
        && (0..lanes).all(|lane| {
            let ranges: Vec<Range> = operands.iter().map(|x| r.ranges().of_lane(x.value, lane)).collect();
            let is_signed = operands[0].ty.is_float() || operands[0].ty.is_signed();
            (is_signed || ranges.iter().all(|range| range.low >= 0.0)) && holds(&ranges)
        })
}

fn is_number(r: &Rewriter, range: Range) -> bool {
    range.nan <= if r.fast_math.is_fast() { Nan::Inherited } else { Nan::Never }
}

pub fn already_whole<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let x = &term.operands[0];
    always(r, &[x], |x| x[0].is_whole).then_some(x.value)
}

/// `abs` and `sign` of what is not negative.
pub fn known_sign<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let x = &term.operands[0];
    match term.op {
        Op::Abs => always(r, &[x], |x| x[0].low >= 0.0).then_some(x.value),
        _ => always(r, &[x], |x| x[0].low > 0.0 && is_number(r, x[0])).then(|| r.literal(&term.ty, 1.0).value),
    }
}

pub fn needless_bound<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let is_below = |a: &Typed<'c>, b: &Typed<'c>| {
        always(r, &[a, b], |x| x[0].high <= x[1].low && is_number(r, x[0]) && is_number(r, x[1]))
    };
    if let [x, low, high] = &term.operands[..] {
        // Clamping to 0 and 1 is free on most hardware, where `min` alone is not.
        let saturates = r.number(low) == Some(0.0) && r.number(high) == Some(1.0);
        let half = |op: Op, bound: &Typed<'c>| {
            (!saturates && r.has(&[op])).then(|| r.b.build(op, &term.ty, &[x, bound]).value)
        };
        return match (is_below(low, x), is_below(x, high)) {
            (true, true) => Some(x.value),
            (true, false) => half(Op::Min, high),
            (false, true) => half(Op::Max, low),
            (false, false) => None,
        };
    }
    let (less, more) = term.both_orders().into_iter().find(|(a, b)| is_below(a, b))?;
    Some(r.spread(if term.op == Op::Min { less } else { more }, &term.ty))
}

pub fn known_answer<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let operands: Vec<&Typed> = term.operands.iter().collect();
    let is_self_test = matches!(operands[..], [a, b] if a.value == b.value);
    let answer = |x: &[Range]| {
        // No NaN is assumed away here, since this is how a shader looks for one.
        let is_number = x.iter().all(|x| x.nan == Nan::Never);
        let less = |a: Range, b: Range| {
            if a.low >= b.high { Some(false) } else { (is_number && a.high < b.low).then_some(true) }
        };
        let at_most = |a: Range, b: Range| {
            if a.low > b.high { Some(false) } else { (is_number && a.high <= b.low).then_some(true) }
        };
        let equal = || {
            if is_self_test {
                is_number.then_some(true)
            } else {
                (x[0].high < x[1].low || x[1].high < x[0].low).then_some(false)
            }
        };
        match term.op {
            // Its bounds hold only away from the pole, which the shader may be looking for.
            _ if x.iter().any(|x| x.has_pole && x.is_bounded()) => None,
            Op::IsNan => is_number.then_some(false),
            Op::IsInf => (is_number && x[0].is_bounded()).then_some(false),
            Op::Less => less(x[0], x[1]),
            Op::Greater => less(x[1], x[0]),
            Op::LessEqual => at_most(x[0], x[1]),
            Op::GreaterEqual => at_most(x[1], x[0]),
            Op::Step => at_most(x[0], x[1]).filter(|_| is_number),
            Op::Equal => equal(),
            _ => equal().map(|is_equal| !is_equal),
        }
    };
    let known = [false, true].into_iter().find(|&known| always(r, &operands, |x| answer(x) == Some(known)))?;
    Some(r.literal(&term.ty, f64::from(u8::from(known))).value)
}

/// Dividing by a power of two is a shift, and its remainder a mask, once the sign cannot interfere.
pub fn natural_division<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [x, divisor] = term.unpack()?;
    let is_word = term.ty.scalar() == Some(Scalar::Int) && x.ty == term.ty && r.precision() == Precision::High;
    let divisor = r.constant(divisor).filter(|_| is_word)?.uniform_value()?.int();
    let is_shift = divisor > 1 && divisor.count_ones() == 1 && r.s.target.full_integers;
    let (opcode, right) = match term.op {
        Op::Divide => (Opcode::AShr, divisor.trailing_zeros().into()),
        _ => (Opcode::And, divisor - 1),
    };
    (is_shift && always(r, &[x], |x| x[0].low >= 0.0)).then(|| r.b.binary(opcode, x.value, x.value.ty().int(right)))
}
