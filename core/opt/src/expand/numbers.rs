//! Common functions and hyperbolics.

use lunargoo_gla::{Opcode, Typed, Value};
use lunargoo_lang::Op::{self, Abs, Exp, Floor, Less, Log, Negate, Sign, Sqrt};
use lunargoo_lang::{BuiltIn, Precision, Scalar, Storage, Type};

use super::Request;

pub fn min<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let (x, y) = (r.operand(0), r.operand(1));
    Some(r.choose((&y, Less, &x), &y, &x).value)
}

pub fn max<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let (x, y) = (r.operand(0), r.operand(1));
    Some(r.choose((&x, Less, &y), &y, &x).value)
}

pub fn clamp<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(r.op(Op::Min, &[&r.op(Op::Max, &[&r.operand(0), &r.operand(1)]), &r.operand(2)]).value)
}

pub fn abs<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = r.operand(0);
    Some(r.choose((&x, Less, &r.int(&x, 0)), &r.unary(Negate, &x), &x).value)
}

pub fn sign<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = r.operand(0);
    if x.ty.is_float() {
        let zero = r.float(&x, 0.0);
        let not_positive = r.choose((&x, Less, &zero), &r.float(&x, -1.0), &zero);
        return Some(r.choose((&zero, Less, &x), &r.float(&x, 1.0), &not_positive).value);
    }
    Some(r.convert(&r.unary(Sign, &r.convert(&x, Scalar::Float)), x.ty.scalar()?).value)
}

pub fn is_nan<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(r.b.compare(Op::NotEqual, &r.operands[0], &r.operands[0]))
}

/// Only zero and the infinities are their own halves.
pub fn is_infinite<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let size = r.unary(Abs, &r.operands[0]);
    let is_own_half = r.b.compare(Op::Equal, &r.mul(&size, &r.float(&size, 0.5)), &size);
    Some(r.b.binary(Opcode::And, is_own_half, r.b.compare(Op::Greater, &size, &r.float(&size, 1.0))))
}

pub fn truncated<'c>(r: &Request<'_, 'c>, x: &Typed<'c>) -> Typed<'c> {
    r.mul(&r.unary(Sign, x), &r.unary(Floor, &r.unary(Abs, x)))
}

pub fn modf<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let whole = truncated(r, &r.operands[0]);
    Some(r.b.assemble(r.result, [r.sub(&r.operands[0], &whole).value, whole.value]))
}

/// Serves `round` too. `floor(x + 0.5)` would round twice.
pub fn round_even<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    let (below, half) = (r.unary(Floor, x), r.float(x, 0.5));
    let fraction = r.sub(x, &below);
    let is_odd = r.op(Op::Mod, &[&below, &r.float(x, 2.0)]);
    let up = r.choose((&fraction, Op::Equal, &half), &is_odd, &r.op(Op::Step, &[&half, &fraction]));
    Some(r.add(&below, &up).value)
}

pub fn fma<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(r.add(&r.mul(&r.operands[0], &r.operands[1]), &r.operands[2]).value)
}

pub fn half_of_exponentials<'c>(r: &Request<'_, 'c>, x: &Typed<'c>, op: Op) -> Typed<'c> {
    r.mul(&r.op(op, &[&r.unary(Exp, x), &r.unary(Exp, &r.unary(Negate, x))]), &r.float(x, 0.5))
}

/// From `exp(-2|x|)`, which cannot overflow.
pub fn tanh<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    let (one, small) = (r.float(x, 1.0), r.unary(Exp, &r.mul(&r.unary(Abs, x), &r.float(x, -2.0))));
    Some(r.mul(&r.unary(Sign, x), &r.div(&r.sub(&one, &small), &r.add(&one, &small))).value)
}

/// `log(x + sqrt(x * x + offset))`
pub fn area<'c>(r: &Request<'_, 'c>, x: &Typed<'c>, offset: f64) -> Typed<'c> {
    r.unary(Log, &r.add(x, &r.unary(Sqrt, &r.add(&r.mul(x, x), &r.float(x, offset)))))
}

pub fn atanh<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let (x, one) = (&r.operands[0], r.float(&r.operands[0], 1.0));
    Some(r.mul(&r.unary(Log, &r.div(&r.add(&one, x), &r.sub(&one, x))), &r.float(x, 0.5)).value)
}

/// `==` of arrays, part by part.
pub fn same<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [a, b] = r.operands else { return None };
    let parts = (0..a.ty.part_count())
        .map(|index| r.b.build(Op::Same, &Type::BOOL, &[&r.b.part(a, index), &r.b.part(b, index)]));
    parts.reduce(|all, part| r.op(Op::And, &[&all, &part])).map(|all| all.value)
}

pub fn different<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    same(r).map(|same| r.b.not(same))
}

pub fn fixed_transform<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let precision = r.b.shader.header.ceiling.and(Some(Precision::High));
    let load = |built_in: BuiltIn, ty: Type, storage: Storage| {
        Typed::new(r.b.load(r.b.shader.built_in(built_in.name(), &ty, storage, precision), &[], &ty), ty)
    };
    let mat4 = Type::Matrix { scalar: Scalar::Float, columns: 4, rows: 4 };
    let matrix = load(BuiltIn::ModelViewProjectionMatrix, mat4, Storage::Uniform);
    Some(
        r.b.build(Op::MatrixProduct, r.result, &[&matrix, &load(BuiltIn::Vertex, r.result.clone(), Storage::In)]).value,
    )
}
