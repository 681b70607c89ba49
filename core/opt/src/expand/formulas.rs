//! Functions that every version of GLSL has, by the formulas that define them. Only back ends ask for these.
//! The shortest stand in the table itself.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::Op::{self, Add, Dot, Less, Negate, Sqrt};
use lunargoo_lang::Type;

use super::Request;

/// The operands, each in as many lanes as the result has.
pub fn wide<'c, const N: usize>(r: &Request<'_, 'c>) -> [Typed<'c>; N] {
    std::array::from_fn(|index| Typed::new(r.b.splat(r.operands[index].value, r.result.lanes()), r.result.clone()))
}

pub fn scaled<'c>(r: &Request<'_, 'c>, x: &Typed<'c>, factor: f64) -> Typed<'c> {
    r.mul(x, &r.float(x, factor))
}

pub fn parts<'c>(r: &Request<'_, 'c>, whole: &Typed<'c>) -> Vec<Typed<'c>> {
    (0..whole.ty.part_count().max(1)).map(|index| r.b.part(whole, index)).collect()
}

pub fn joined<'c>(r: &Request<'_, 'c>, op: Op, terms: impl IntoIterator<Item = Typed<'c>>) -> Typed<'c> {
    terms.into_iter().reduce(|all, term| r.op(op, &[&all, &term])).expect("there is a term")
}

pub fn dot_of<'c>(r: &Request<'_, 'c>, x: &Typed<'c>, y: &Typed<'c>) -> Typed<'c> {
    r.b.build(Dot, &x.ty.with_lanes(1), &[x, y])
}

pub fn mix<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let ([x, y], share) = (wide(r), &r.operands[2]);
    let rest = r.sub(&r.float(share, 1.0), share);
    Some(r.add(&r.mul(&x, &rest), &r.mul(&y, share)).value)
}

pub fn smoothstep<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [low, high, x] = wide(r);
    let share = r.div(&r.sub(&x, &low), &r.sub(&high, &low));
    let t = r.op(Op::Clamp, &[&share, &r.float(&x, 0.0), &r.float(&x, 1.0)]);
    Some(r.mul(&r.mul(&t, &t), &r.sub(&r.float(&x, 3.0), &scaled(r, &t, 2.0))).value)
}

pub fn fwidth<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let sizes = [Op::DFdx, Op::DFdy].map(|derivative| r.unary(Op::Abs, &r.unary(derivative, &r.operands[0])));
    Some(joined(r, Add, sizes).value)
}

pub fn dot<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let pairs = parts(r, &r.operands[0]).into_iter().zip(parts(r, &r.operands[1]));
    Some(joined(r, Add, pairs.map(|(x, y)| r.mul(&x, &y))).value)
}

pub fn distance<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(r.b.build(Op::Length, r.result, &[&r.sub(&r.operands[0], &r.operands[1])]).value)
}

pub fn cross<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let turned = |index: usize, lanes: [u32; 3]| r.operands[index].with(r.b.swizzle(r.operands[index].value, &lanes));
    let product = |first: [u32; 3], second: [u32; 3]| r.mul(&turned(0, first), &turned(1, second));
    Some(r.sub(&product([1, 2, 0], [2, 0, 1]), &product([2, 0, 1], [1, 2, 0])).value)
}

pub fn face_forward<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [normal, incident, reference] = wide(r);
    let facing = dot_of(r, &reference, &incident);
    Some(r.choose((&facing, Less, &r.float(&facing, 0.0)), &normal, &r.unary(Negate, &normal)).value)
}

pub fn reflect<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [incident, normal] = wide(r);
    let twice = scaled(r, &dot_of(r, &normal, &incident), 2.0);
    Some(r.sub(&incident, &r.mul(&normal, &twice)).value)
}

pub fn refract<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [incident, normal] = wide(r);
    let (cosine, ratio) = (dot_of(r, &normal, &incident), r.convert(&r.operands[2], r.result.scalar()?));
    let (one, square) = (r.float(&cosine, 1.0), |x: &Typed<'c>| r.mul(x, x));
    let k = r.sub(&one, &r.mul(&square(&ratio), &r.sub(&one, &square(&cosine))));
    let along = r.add(&r.mul(&ratio, &cosine), &r.unary(Sqrt, &k));
    let bent = r.sub(&r.mul(&incident, &ratio), &r.mul(&normal, &along));
    Some(r.choose((&k, Less, &r.float(&k, 0.0)), &r.float(&bent, 0.0), &bent).value)
}

pub fn matrix_product<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [left, right] = r.operands else { return None };
    let transformed = |vector: &Typed<'c>| {
        let pairs = parts(r, left).into_iter().zip(parts(r, vector));
        joined(r, Add, pairs.map(|(column, factor)| r.mul(&column, &factor))).value
    };
    Some(match (&left.ty, &right.ty) {
        (Type::Matrix { .. }, Type::Matrix { .. }) => r.b.assemble(r.result, parts(r, right).iter().map(transformed)),
        (Type::Matrix { .. }, _) => transformed(right),
        _ => r.b.assemble(r.result, parts(r, right).iter().map(|column| dot_of(r, left, column).value)),
    })
}

pub fn matrix_comp_mult<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let pairs = parts(r, &r.operands[0]).into_iter().zip(parts(r, &r.operands[1]));
    Some(r.b.assemble(r.result, pairs.map(|(x, y)| r.mul(&x, &y).value)))
}
