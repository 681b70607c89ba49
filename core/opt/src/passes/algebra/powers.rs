//! `pow` is a logarithm, a product and an exponential. Often less will do.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::Op;

use super::Rewriter;
use crate::analysis::Term;

/// Some GPUs issue `pow` as three instructions, so a longer chain of products would be no gain there.
const MAX_PRODUCTS: u32 = 3;

pub fn small_power<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [x, power] = term.unpack()?;
    if r.number(x) == Some(2.0) && r.has(&[Op::Exp2]) {
        return Some(r.apply(Op::Exp2, &[power]).value);
    }
    let power = r.number(power).filter(|power| power.fract() == 0.0 && (1.0..=64.0).contains(power))? as u32;
    let limit = if r.s.settings.level == super::Level::Size { 0 } else { MAX_PRODUCTS };
    let is_short = power.ilog2() + power.count_ones() - 1 <= limit;
    (is_short && (r.fast_math.is_fast() || is_natural(r, x))).then(|| raise(r, x, power).value)
}

fn raise<'c>(r: &Rewriter<'c>, x: &Typed<'c>, power: u32) -> Typed<'c> {
    match power {
        1 => x.clone(),
        _ if power % 2 == 1 => r.times(&raise(r, x, power - 1), x),
        _ => {
            let half = raise(r, x, power / 2);
            r.times(&half, &half)
        }
    }
}

pub fn root<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [x, power] = term.unpack()?;
    let unary = |op: Op| r.has(&[op]).then(|| r.apply(op, &[x]).value);
    match r.number(power).filter(|_| r.fast_math.is_fast() || is_natural(r, x))? {
        0.5 => unary(Op::Sqrt),
        -0.5 => unary(Op::InverseSqrt),
        -1.0 => Some(r.apply(Op::Divide, &[&r.literal(&term.ty, 1.0), x]).value),
        _ => None,
    }
}

/// `pow(pow(x, a), b)` is `pow(x, a * b)`, and so with `sqrt` and `exp` in either place.
pub fn power_of_power<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let exponent = |term: &Term<'c>| term.operands.get(1).cloned().unwrap_or_else(|| r.literal(&term.ty, 0.5));
    let inner = r.sole(&term.operands[0])?;
    let base = &inner.operands[0];
    match (term.op, inner.op) {
        (Op::Pow, Op::Pow | Op::Sqrt) | (Op::Sqrt, Op::Pow) if is_natural(r, base) => {
            Some(r.apply(Op::Pow, &[base, &r.times(&exponent(&inner), &exponent(term))]).value)
        }
        (_, Op::Exp | Op::Exp2) => Some(r.apply(inner.op, &[&r.times(base, &exponent(term))]).value),
        _ => None,
    }
}

/// What a driver makes of a negative base is undefined, yet shaders come to rely on it.
fn is_natural<'c>(r: &Rewriter<'c>, base: &Typed<'c>) -> bool {
    r.ranges().of(base.value).low >= 0.0
}

/// Hardware has only `exp2`, so a constant base or factor can join the factor that it needs anyway.
pub fn in_base_two<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let (x, factors) = match &term.operands[..] {
        _ if !r.has(&[Op::Exp2]) || r.s.settings.level == super::Level::Size => return None,
        [base, power] => (power.clone(), r.constant(base)?.floats().into_iter().map(libm::log2).collect::<Vec<_>>()),
        [power] => {
            let product = r.only(Op::Multiply, power)?;
            let factors = r.constant(&product.operands[1])?.floats().into_iter();
            (product.operands[0].clone(), factors.map(|factor| factor * std::f64::consts::LOG2_E).collect())
        }
        _ => return None,
    };
    Some(r.apply(Op::Exp2, &[&r.times(&x, &r.derive(&term.ty, factors)?)]).value)
}

/// `exp(a) * exp(b)` is `exp(a + b)`, and `pow(x, a) * pow(x, b)` is `pow(x, a + b)`.
pub fn product_of_powers<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let (left, right) = (r.sole(&term.operands[0])?, r.sole(&term.operands[1])?);
    match (left.op, &left.operands[..], &right.operands[..]) {
        _ if left.op != right.op || left.ty != right.ty => None,
        (Op::Exp | Op::Exp2, [a], [b]) => Some(r.apply(left.op, &[&r.apply(Op::Add, &[a, b])]).value),
        (Op::Pow, [x, a], [y, b]) if x.value == y.value && is_natural(r, x) => {
            Some(r.apply(Op::Pow, &[x, &r.apply(Op::Add, &[a, b])]).value)
        }
        _ => None,
    }
}
