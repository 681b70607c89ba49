//! Common functions and hyperbolics.

use lunargoo_gla::{Opcode, Typed, Value};
use lunargoo_lang::Op::{self, Abs, Add, Divide, Exp, Floor, Less, Log, Multiply, Negate, Sign, Sqrt, Subtract};
use lunargoo_lang::{BuiltIn, Precision, Qualifiers, Scalar, Storage, Type, Variable};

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
    Some(r.choose((&x, Less, &r.int(&x, 0)), &r.op(Negate, &[&x]), &x).value)
}

pub fn sign<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = r.operand(0);
    if x.ty.is_float() {
        let zero = r.float(&x, 0.0);
        let not_positive = r.choose((&x, Less, &zero), &r.float(&x, -1.0), &zero);
        return Some(r.choose((&zero, Less, &x), &r.float(&x, 1.0), &not_positive).value);
    }
    Some(r.convert(&r.op(Sign, &[&r.convert(&x, Scalar::Float)]), x.ty.scalar()?).value)
}

pub fn remainder<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [x, y] = [0, 1].map(|index| Typed::new(r.b.splat(r.operands[index].value, r.result.lanes()), r.result.clone()));
    Some(r.op(Subtract, &[&x, &r.op(Multiply, &[&r.op(Divide, &[&x, &y]), &y])]).value)
}

pub fn is_nan<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(r.b.compare(Op::NotEqual, &r.operands[0], &r.operands[0]))
}

/// Only zero and the infinities are their own halves.
pub fn is_infinite<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let size = r.op(Abs, &[&r.operands[0]]);
    let is_own_half = r.b.compare(Op::Equal, &r.op(Multiply, &[&size, &r.float(&size, 0.5)]), &size);
    Some(r.b.binary(Opcode::And, is_own_half, r.b.compare(Op::Greater, &size, &r.float(&size, 1.0))))
}

fn truncated<'c>(r: &Request<'_, 'c>) -> Typed<'c> {
    let x = &r.operands[0];
    r.op(Multiply, &[&r.op(Sign, &[x]), &r.op(Floor, &[&r.op(Abs, &[x])])])
}

pub fn trunc<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(truncated(r).value)
}

pub fn modf<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let whole = truncated(r);
    Some(r.b.assemble(r.result, [r.op(Subtract, &[&r.operands[0], &whole]).value, whole.value]))
}

/// Serves `round` too. `floor(x + 0.5)` would round twice.
pub fn round_even<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    let (below, half) = (r.op(Floor, &[x]), r.float(x, 0.5));
    let fraction = r.op(Subtract, &[x, &below]);
    let is_odd = r.op(Op::Mod, &[&below, &r.float(x, 2.0)]);
    let up = r.choose((&fraction, Op::Equal, &half), &is_odd, &r.op(Op::Step, &[&half, &fraction]));
    Some(r.op(Add, &[&below, &up]).value)
}

pub fn fma<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(r.op(Add, &[&r.op(Multiply, &[&r.operands[0], &r.operands[1]]), &r.operands[2]]).value)
}

fn half_of_exponentials<'c>(r: &Request<'_, 'c>, op: Op) -> Option<Value<'c>> {
    let x = &r.operands[0];
    Some(r.op(Multiply, &[&r.op(op, &[&r.op(Exp, &[x]), &r.op(Exp, &[&r.op(Negate, &[x])])]), &r.float(x, 0.5)]).value)
}

pub fn sinh<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    half_of_exponentials(r, Subtract)
}

pub fn cosh<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    half_of_exponentials(r, Add)
}

/// From `exp(-2|x|)`, which cannot overflow.
pub fn tanh<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    let (one, small) = (r.float(x, 1.0), r.op(Exp, &[&r.op(Multiply, &[&r.op(Abs, &[x]), &r.float(x, -2.0)])]));
    Some(
        r.op(
            Multiply,
            &[&r.op(Sign, &[x]), &r.op(Divide, &[&r.op(Subtract, &[&one, &small]), &r.op(Add, &[&one, &small])])],
        )
        .value,
    )
}

/// `log(x + sqrt(x * x + offset))`
fn area<'c>(r: &Request<'_, 'c>, x: &Typed<'c>, offset: f64) -> Typed<'c> {
    r.op(Log, &[&r.op(Add, &[x, &r.op(Sqrt, &[&r.op(Add, &[&r.op(Multiply, &[x, x]), &r.float(x, offset)])])])])
}

pub fn asinh<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    Some(r.op(Multiply, &[&r.op(Sign, &[x]), &area(r, &r.op(Abs, &[x]), 1.0)]).value)
}

pub fn acosh<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(area(r, &r.operands[0], -1.0).value)
}

pub fn atanh<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let (x, one) = (&r.operands[0], r.float(&r.operands[0], 1.0));
    Some(
        r.op(
            Multiply,
            &[&r.op(Log, &[&r.op(Divide, &[&r.op(Add, &[&one, x]), &r.op(Subtract, &[&one, x])])]), &r.float(x, 0.5)],
        )
        .value,
    )
}

/// `==` of arrays, part by part.
pub fn same<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [a, b] = r.operands else { return None };
    let parts =
        (0..a.ty.part_count()).map(|index| r.op_to(Op::Same, &Type::BOOL, &[&r.part(a, index), &r.part(b, index)]));
    parts.reduce(|all, part| r.op(Op::And, &[&all, &part])).map(|all| all.value)
}

pub fn different<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    same(r).map(|same| r.b.not(same))
}

pub fn fixed_transform<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let shader = r.b.shader;
    let load = |name: &str, ty: Type, storage: Storage| {
        let known = shader.globals().into_iter().find(|(_, variable)| variable.name == name).map(|(root, _)| root);
        let qualifiers = Qualifiers::of_precision(shader.header.ceiling.and(Some(Precision::High)));
        let root =
            known.unwrap_or_else(|| shader.add_global(&Variable::new(name, ty.clone(), storage, qualifiers), None));
        Typed::new(r.b.load(root, &[], &ty), ty)
    };
    let matrix = load(
        BuiltIn::ModelViewProjectionMatrix.name(),
        Type::Matrix { scalar: Scalar::Float, columns: 4, rows: 4 },
        Storage::Uniform,
    );
    Some(
        r.op_to(Op::MatrixProduct, r.result, &[&matrix, &load(BuiltIn::Vertex.name(), r.result.clone(), Storage::In)])
            .value,
    )
}
