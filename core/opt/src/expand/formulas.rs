//! Functions that every version of GLSL has, by the formulas that define them. Only back ends ask for these.

use std::f64::consts::{LN_2, LOG2_E, PI};

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::Op::{self, Add, Divide, Dot, Exp2, Floor, Less, Log2, Multiply, Negate, Sqrt, Subtract};
use lunargoo_lang::Type;

use super::Request;

/// The operands, each in as many lanes as the result has.
fn wide<'c, const N: usize>(r: &Request<'_, 'c>) -> [Typed<'c>; N] {
    std::array::from_fn(|index| Typed::new(r.b.splat(r.operands[index].value, r.result.lanes()), r.result.clone()))
}

fn scaled<'c>(r: &Request<'_, 'c>, x: &Typed<'c>, factor: f64) -> Typed<'c> {
    r.op(Multiply, &[x, &r.float(x, factor)])
}

fn parts<'c>(r: &Request<'_, 'c>, whole: &Typed<'c>) -> Vec<Typed<'c>> {
    (0..whole.ty.part_count().max(1)).map(|index| r.part(whole, index)).collect()
}

fn joined<'c>(r: &Request<'_, 'c>, op: Op, terms: impl IntoIterator<Item = Typed<'c>>) -> Typed<'c> {
    terms.into_iter().reduce(|all, term| r.op(op, &[&all, &term])).expect("there is a term")
}

fn dot_of<'c>(r: &Request<'_, 'c>, x: &Typed<'c>, y: &Typed<'c>) -> Typed<'c> {
    r.op_to(Dot, &x.ty.with_lanes(1), &[x, y])
}

pub fn radians<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(scaled(r, &r.operands[0], PI / 180.0).value)
}

pub fn degrees<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(scaled(r, &r.operands[0], 180.0 / PI).value)
}

pub fn tan<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    Some(r.op(Divide, &[&r.op(Op::Sin, &[x]), &r.op(Op::Cos, &[x])]).value)
}

pub fn pow<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [x, y] = wide(r);
    Some(r.op(Exp2, &[&r.op(Multiply, &[&y, &r.op(Log2, &[&x])])]).value)
}

pub fn exp<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(r.op(Exp2, &[&scaled(r, &r.operands[0], LOG2_E)]).value)
}

pub fn log<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(scaled(r, &r.op(Log2, &[&r.operands[0]]), LN_2).value)
}

pub fn inverse_sqrt<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    Some(r.op(Divide, &[&r.float(x, 1.0), &r.op(Sqrt, &[x])]).value)
}

pub fn ceil<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(r.op(Negate, &[&r.op(Floor, &[&r.op(Negate, &[&r.operands[0]])])]).value)
}

pub fn fract<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    Some(r.op(Subtract, &[x, &r.op(Floor, &[x])]).value)
}

pub fn modulo<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [x, y] = wide(r);
    Some(r.op(Subtract, &[&x, &r.op(Multiply, &[&y, &r.op(Floor, &[&r.op(Divide, &[&x, &y])])])]).value)
}

pub fn mix<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let ([x, y], share) = (wide(r), &r.operands[2]);
    let rest = r.op(Subtract, &[&r.float(share, 1.0), share]);
    Some(r.op(Add, &[&r.op(Multiply, &[&x, &rest]), &r.op(Multiply, &[&y, share])]).value)
}

pub fn step<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [edge, x] = wide(r);
    Some(r.choose((&x, Less, &edge), &r.float(&x, 0.0), &r.float(&x, 1.0)).value)
}

pub fn smoothstep<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [low, high, x] = wide(r);
    let share = r.op(Divide, &[&r.op(Subtract, &[&x, &low]), &r.op(Subtract, &[&high, &low])]);
    let t = r.op(Op::Clamp, &[&share, &r.float(&x, 0.0), &r.float(&x, 1.0)]);
    Some(
        r.op(Multiply, &[&r.op(Multiply, &[&t, &t]), &r.op(Subtract, &[&r.float(&x, 3.0), &scaled(r, &t, 2.0)])]).value,
    )
}

pub fn fwidth<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let sizes = [Op::DFdx, Op::DFdy].map(|derivative| r.op(Op::Abs, &[&r.op(derivative, &[&r.operands[0]])]));
    Some(joined(r, Add, sizes).value)
}

pub fn dot<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let pairs = parts(r, &r.operands[0]).into_iter().zip(parts(r, &r.operands[1]));
    Some(joined(r, Add, pairs.map(|(x, y)| r.op(Multiply, &[&x, &y]))).value)
}

pub fn length<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    Some(if x.ty.is_scalar() { r.op(Op::Abs, &[x]) } else { r.op(Sqrt, &[&dot_of(r, x, x)]) }.value)
}

pub fn distance<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(r.op_to(Op::Length, r.result, &[&r.op(Subtract, &[&r.operands[0], &r.operands[1]])]).value)
}

pub fn cross<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let turned = |index: usize, lanes: [u32; 3]| r.operands[index].with(r.b.swizzle(r.operands[index].value, &lanes));
    let product = |first: [u32; 3], second: [u32; 3]| r.op(Multiply, &[&turned(0, first), &turned(1, second)]);
    Some(r.op(Subtract, &[&product([1, 2, 0], [2, 0, 1]), &product([2, 0, 1], [1, 2, 0])]).value)
}

pub fn normalize<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    Some(r.op(Multiply, &[x, &r.op(Op::InverseSqrt, &[&dot_of(r, x, x)])]).value)
}

pub fn face_forward<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [normal, incident, reference] = wide(r);
    let facing = dot_of(r, &reference, &incident);
    Some(r.choose((&facing, Less, &r.float(&facing, 0.0)), &normal, &r.op(Negate, &[&normal])).value)
}

pub fn reflect<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [incident, normal] = wide(r);
    let twice = scaled(r, &dot_of(r, &normal, &incident), 2.0);
    Some(r.op(Subtract, &[&incident, &r.op(Multiply, &[&normal, &twice])]).value)
}

pub fn refract<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [incident, normal] = wide(r);
    let (cosine, ratio) = (dot_of(r, &normal, &incident), r.convert(&r.operands[2], r.result.scalar()?));
    let (one, square) = (r.float(&cosine, 1.0), |x: &Typed<'c>| r.op(Multiply, &[x, x]));
    let k = r.op(Subtract, &[&one, &r.op(Multiply, &[&square(&ratio), &r.op(Subtract, &[&one, &square(&cosine)])])]);
    let along = r.op(Add, &[&r.op(Multiply, &[&ratio, &cosine]), &r.op(Sqrt, &[&k])]);
    let bent = r.op(Subtract, &[&r.op(Multiply, &[&incident, &ratio]), &r.op(Multiply, &[&normal, &along])]);
    Some(r.choose((&k, Less, &r.float(&k, 0.0)), &r.float(&bent, 0.0), &bent).value)
}

pub fn matrix_product<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [left, right] = r.operands else { return None };
    let transformed = |vector: &Typed<'c>| {
        let pairs = parts(r, left).into_iter().zip(parts(r, vector));
        joined(r, Add, pairs.map(|(column, factor)| r.op(Multiply, &[&column, &factor]))).value
    };
    Some(match (&left.ty, &right.ty) {
        (Type::Matrix { .. }, Type::Matrix { .. }) => r.b.assemble(r.result, parts(r, right).iter().map(transformed)),
        (Type::Matrix { .. }, _) => transformed(right),
        _ => r.b.assemble(r.result, parts(r, right).iter().map(|column| dot_of(r, left, column).value)),
    })
}

pub fn matrix_comp_mult<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let pairs = parts(r, &r.operands[0]).into_iter().zip(parts(r, &r.operands[1]));
    Some(r.b.assemble(r.result, pairs.map(|(x, y)| r.op(Multiply, &[&x, &y]).value)))
}

pub fn any<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(joined(r, Op::Or, parts(r, &r.operands[0])).value)
}

pub fn all<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(joined(r, Op::And, parts(r, &r.operands[0])).value)
}
