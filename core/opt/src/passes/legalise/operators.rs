//! Instructions and predicates that are no row of the table, or that the target has only for scalars.

use lunargoo_gla::{Builder, FloatPredicate as F, IntPredicate as I, Native, Opcode, Typed, Value};
use lunargoo_lang::Op;

use super::Session;

pub(super) fn rewrite<'c>(s: &Session<'c>, instruction: Value<'c>) -> Option<Value<'c>> {
    use Opcode::*;
    let (b, ty) = (&s.b, instruction.ty());
    let x = |index: u32| instruction.operand(index);
    let is_row = Native::of(instruction).is_some();
    Some(match instruction.opcode()? {
        Freeze if x(0).is_undefined() => ty.zero(),
        Freeze => x(0),
        Trunc if ty.is_bool() => b.int_compare(I::NE, b.binary(And, x(0), x(0).ty().int(1)), x(0).ty().zero()),
        // LLVM likes to turn a comparison round, which for floats leaves a `!` behind.
        Select if negation(x(0)).is_some() && !ty.is_bool() => b.select(negation(x(0))?, x(2), x(1)),
        Xor if ty.is_bool() && !x(1).is_constant() && (negation(x(0)).is_some() || negation(x(1)).is_some()) => {
            let side = u32::from(negation(x(0)).is_none());
            b.int_compare(I::EQ, negation(x(side))?, x(1 - side))
        }
        SExt if x(0).ty().is_bool() && !ty.is_vector() => b.select(x(0), ty.int(-1), ty.zero()),
        SExt if x(0).ty().is_bool() => b.binary(Sub, ty.zero(), convert(s, instruction, true)?),
        ZExt if negation(x(0)).is_some() && !ty.is_vector() => b.select(negation(x(0))?, ty.zero(), ty.int(1)),
        ZExt => convert(s, instruction, x(0).ty().is_bool())?,
        SExt | Trunc => convert(s, instruction, true)?,
        FCmp if !is_row => compare_floats(s, instruction.float_predicate(), x(0), x(1)),
        ICmp if !is_row => compare_bools(b, instruction.int_predicate(), x(0), x(1)),
        Add | Sub if ty.is_bool() => b.binary(Xor, x(0), x(1)),
        Mul if ty.is_bool() => b.binary(And, x(0), x(1)),
        opcode @ (And | Or) if !is_row => lane_by_lane(b, instruction, |x| b.binary(opcode, x[0], x[1])),
        Select if x(0).ty().is_vector() && !s.target.has_lane_select(s.shader.glsl_type(ty)?.scalar()?) => {
            lane_by_lane(b, instruction, |x| b.select(x[0], x[1], x[2]))
        }
        Shl if !s.target.full_integers && x(1).is_constant() => b.binary(Mul, x(0), b.binary(Shl, ty.int(1), x(1))),
        _ => return None,
    })
}

fn negation(value: Value<'_>) -> Option<Value<'_>> {
    Native::of(value).filter(|native| native.op == Op::Not).map(|native| native.operands[0])
}

fn convert<'c>(s: &Session<'c>, cast: Value, signed: bool) -> Option<Value<'c>> {
    let [from, to] = [cast.operand(0), cast].map(|value| Some(s.shader.glsl_type(value.ty())?.with_sign(signed)));
    Some(s.b.opaque_op(Op::Convert, &to?, &[Typed::new(cast.operand(0), from?)]))
}

fn lane_by_lane<'c>(b: &Builder<'c>, instruction: Value<'c>, build: impl Fn(&[Value<'c>]) -> Value<'c>) -> Value<'c> {
    (0..instruction.ty().lanes()).fold(instruction.ty().poison(), |whole, lane| {
        b.insert(whole, lane, build(&Vec::from_iter(instruction.operands().map(|x| b.extract(x, lane)))))
    })
}

/// GLSL's comparisons are false for NaN, but for `!=`.
fn compare_floats<'c>(s: &Session<'c>, predicate: F, left: Value<'c>, right: Value) -> Value<'c> {
    let b = &s.b;
    let test = |predicate: F| b.float_compare(predicate, left, right);
    let is_nan = |value: Value| b.float_compare(F::UNE, value, value);
    let bools = left.ty().with_int_bits(1);
    match predicate {
        F::ULT => b.not(test(F::OGE)),
        F::ULE => b.not(test(F::OGT)),
        F::UGT => b.not(test(F::OLE)),
        F::UGE => b.not(test(F::OLT)),
        F::UEQ => b.not(test(F::ONE)),
        F::ORD => b.not(test(F::UNO)),
        F::ONE => b.binary(Opcode::Or, test(F::OLT), test(F::OGT)),
        F::UNO if right.is_constant() => is_nan(left),
        F::UNO => b.binary(Opcode::Or, is_nan(left), is_nan(right)),
        F::PredicateTrue => bools.int(1),
        _ => bools.zero(),
    }
}

/// Read as signed, `true` is -1.
fn compare_bools<'c>(b: &Builder<'c>, predicate: I, left: Value, right: Value) -> Value<'c> {
    match predicate {
        I::ULT | I::SGT => b.binary(Opcode::And, b.not(left), right),
        I::UGT | I::SLT => b.binary(Opcode::And, left, b.not(right)),
        I::ULE | I::SGE => b.binary(Opcode::Or, b.not(left), right),
        _ => b.binary(Opcode::Or, left, b.not(right)),
    }
}
