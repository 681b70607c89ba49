//! The intrinsics that instcombine recognises in plain arithmetic, turned back into it.

use lunargoo_gla::IntPredicate::{EQ, NE, SGT, SLT, UGT, ULT};
use lunargoo_gla::Opcode::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, UDiv, URem, Xor};
use lunargoo_gla::{Builder, FloatPredicate, Opcode, Typed, Value};
use lunargoo_lang::Op;

use super::Session;
use super::reversals::{self, doublings, lower_halves};
use crate::expand::Request;

pub(super) fn expand<'c>(s: &Session<'c>, call: Value<'c>) -> Option<Value<'c>> {
    let function = call.called()?.name();
    // Without the types that end it, such as `.i32.v2i32`.
    let words =
        function.strip_prefix("llvm.")?.split('.').take_while(|word| !word.ends_with(|c: char| c.is_ascii_digit()));
    let name = &*words.collect::<Vec<_>>().join(".");
    let (b, x) = (&s.b, call.operands().collect::<Vec<_>>());
    let bits = x.first()?.ty().int_bits().unwrap_or(0);
    let int = |value: i128| x[0].ty().int(value);
    let is_negative = |value: Value| b.int_compare(SLT, value, int(0));
    let is_zero = |value: Value| value == value.ty().zero() || value.is_undefined();
    let pair =
        |value: Value<'c>, overflowed: Value<'c>| b.insert(b.insert(call.ty().poison(), 0, value), 1, overflowed);
    Some(match name {
        "smin" | "umin" => row(s, Op::Min, name == "smin", &x)
            .unwrap_or_else(|| b.select(b.int_compare(if name == "smin" { SLT } else { ULT }, x[0], x[1]), x[0], x[1])),
        "smax" | "umax" => row(s, Op::Max, name == "smax", &x)
            .unwrap_or_else(|| b.select(b.int_compare(if name == "smax" { SGT } else { UGT }, x[0], x[1]), x[0], x[1])),
        "abs" => row(s, Op::Abs, true, &x[..1])
            .unwrap_or_else(|| b.select(is_negative(x[0]), b.binary(Sub, int(0), x[0]), x[0])),
        "fabs" => row(s, Op::Abs, true, &x)?,
        "minnum" | "minimum" => row(s, Op::Min, true, &x)?,
        "maxnum" | "maximum" => row(s, Op::Max, true, &x)?,
        // instcombine makes it of a finite number times zero, and never sees the bits of a float.
        "copysign" if x[0].is_constant() && (0..call.ty().lanes()).all(|lane| is_zero(b.extract(x[0], lane))) => {
            b.binary(Opcode::FMul, x[1], call.ty().zero())
        }
        "is.fpclass" => float_class(b, x[0], x[1].as_int()?)?,
        "fshl" | "fshr" => funnel_shift(b, name == "fshl", &x, bits),
        "ctpop" => population(b, x[0], bits),
        "cttz" => population(b, b.binary(And, b.binary(Sub, x[0], int(1)), b.not(x[0])), bits),
        "ctlz" => {
            let smear = |all: Value<'c>, step: u32| b.binary(Or, all, b.binary(LShr, all, int(step.into())));
            population(b, b.not(doublings(1, bits).fold(x[0], smear)), bits)
        }
        "bitreverse" => reversals::reverse(s, x[0], 1),
        "bswap" => reversals::reverse(s, x[0], 8),
        "scmp" | "ucmp" => {
            let (less, greater) = if name == "scmp" { (SLT, SGT) } else { (ULT, UGT) };
            let or_more = b.select(b.int_compare(greater, x[0], x[1]), call.ty().int(1), call.ty().zero());
            b.select(b.int_compare(less, x[0], x[1]), call.ty().int(-1), or_more)
        }
        "umul.with.overflow" => {
            let product = b.binary(Mul, x[0], x[1]);
            let is_factor = b.int_compare(NE, x[0], int(0));
            let quotient = b.binary(UDiv, product, b.select(is_factor, x[0], int(1)));
            pair(product, b.binary(And, is_factor, b.int_compare(NE, quotient, x[1])))
        }
        _ => {
            let (operation, form) = name.split_once('.')?;
            let result = b.binary(if operation.ends_with("add") { Add } else { Sub }, x[0], *x.get(1)?);
            let differs = |a: Value, c: Value| b.binary(Xor, a, c);
            let far_side = || differs(b.binary(AShr, x[0], int((bits - 1).into())), int((1 << (bits - 1)) - 1));
            let (overflowed, limit) = match operation {
                "uadd" => (b.int_compare(ULT, result, x[0]), int(-1)),
                "usub" => (b.int_compare(ULT, x[0], x[1]), int(0)),
                "sadd" => (is_negative(b.binary(And, differs(result, x[0]), differs(result, x[1]))), far_side()),
                "ssub" => (is_negative(b.binary(And, differs(result, x[0]), differs(x[0], x[1]))), far_side()),
                _ => return None,
            };
            if form == "sat" { b.select(overflowed, limit, result) } else { pair(result, overflowed) }
        }
    })
}

/// instcombine makes `ctpop(x) < 2` and its kin of the tests for a power of two.
pub(super) fn test_for_one_bit<'c>(s: &Session<'c>, test: Value) -> Option<Value<'c>> {
    let count = test.is(Opcode::ICmp).then(|| test.operand(0))?;
    let x = count.called()?.name().starts_with("llvm.ctpop").then(|| count.operand(0))?;
    let (b, zero) = (&s.b, x.ty().zero());
    let less_one = b.binary(Sub, x, x.ty().int(1));
    let compare_rest = |predicate| b.int_compare(predicate, b.binary(And, x, less_one), zero);
    let is_one_bit = || b.int_compare(UGT, b.binary(Xor, x, less_one), less_one);
    Some(match (test.int_predicate(), test.operand(1).as_int()?) {
        (ULT, 2) => compare_rest(EQ),
        (UGT, 1) => compare_rest(NE),
        (EQ, 1) => is_one_bit(),
        (NE, 1) => b.not(is_one_bit()),
        _ => return None,
    })
}

/// instcombine reads the low bits of a lane through a vector of narrower lanes, which GLSL lacks.
pub(super) fn read_part_of_lane<'c>(s: &Session<'c>, extract: Value) -> Option<Value<'c>> {
    let cast = extract.is(Opcode::ExtractElement).then(|| extract.operand(0))?;
    let whole = cast.is(Opcode::BitCast).then(|| cast.operand(0))?;
    let (wide, narrow) = (whole.ty().int_bits()?, extract.ty().int_bits()?);
    let first_bit = extract.operand(1).as_int().filter(|_| narrow < wide && wide % narrow == 0)? as u32 * narrow;
    let lane = if whole.ty().is_vector() { s.b.extract(whole, first_bit / wide) } else { whole };
    let shift = first_bit % wide;
    let moved = if shift == 0 { lane } else { s.b.binary(LShr, lane, lane.ty().int(shift.into())) };
    Some(s.b.cast(Opcode::Trunc, moved, extract.ty()))
}

/// A row of the table whose operands and result have one type, if the target has it for that type.
fn row<'c>(s: &Session<'c>, op: Op, signed: bool, operands: &[Value<'c>]) -> Option<Value<'c>> {
    let ty = s.shader.glsl_type(operands[0].ty())?.with_sign(signed);
    let typed: Vec<Typed> = operands.iter().map(|&value| Typed::new(value, ty.clone())).collect();
    let has_type = ty.is_float() || (s.target.full_integers && s.target.has_integer_arithmetic(ty.scalar()?.bits()));
    if has_type && s.target.has_op(op) {
        Some(s.b.op(op, &ty, &typed))
    } else {
        Request { b: &s.b, result: &ty, operands: &typed }.expand(op)
    }
}

fn funnel_shift<'c>(b: &Builder<'c>, is_left: bool, x: &[Value], bits: u32) -> Value<'c> {
    let int = |value: u32| x[0].ty().int(value.into());
    let count =
        if bits.is_power_of_two() { b.binary(And, x[2], int(bits - 1)) } else { b.binary(URem, x[2], int(bits)) };
    // The other half moves in two steps, since a shift by the full width is undefined.
    let the_rest = |opcode: Opcode, value: Value| match count.as_int() {
        Some(count @ 1..) => b.binary(opcode, value, int(bits - count as u32)),
        _ => b.binary(opcode, b.binary(opcode, value, int(1)), b.binary(Sub, int(bits - 1), count)),
    };
    match is_left {
        true => b.binary(Or, b.binary(Shl, x[0], count), the_rest(LShr, x[1])),
        false => b.binary(Or, the_rest(Shl, x[0]), b.binary(LShr, x[1], count)),
    }
}

/// Adds neighbouring bits, then pairs, and so on. `bitCount` would make its users lowp.
fn population<'c>(b: &Builder<'c>, value: Value<'c>, bits: u32) -> Value<'c> {
    doublings(1, bits).fold(value, |sums, step| {
        let mask = value.ty().int(lower_halves(step, bits));
        let upper = b.binary(LShr, sums, value.ty().int(step.into()));
        b.binary(Add, b.binary(And, sums, mask), b.binary(And, upper, mask))
    })
}

/// The mask has two bits for NaN, and then one for each class from minus infinity up to plus infinity.
fn float_class<'c>(b: &Builder<'c>, value: Value, mask: u64) -> Option<Value<'c>> {
    use FloatPredicate::{OEQ, OGE, OGT, OLE, OLT, UNO};
    let smallest = match b.shader.glsl_type(value.ty())?.scalar()?.bits() {
        16 => half::f16::MIN_POSITIVE.to_f64(),
        32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    };
    let test = |predicate: FloatPredicate, bound: f64| b.float_compare(predicate, value, value.ty().float(bound));
    let between = |low: Value, high: Value| b.binary(And, low, high);
    let class = |bit: u32| match bit {
        0 | 1 => test(UNO, 0.0),
        2 => test(OEQ, f64::NEG_INFINITY),
        3 => between(test(OGT, f64::NEG_INFINITY), test(OLE, -smallest)),
        4 => between(test(OGT, -smallest), test(OLT, 0.0)),
        5 | 6 => test(OEQ, 0.0),
        7 => between(test(OGT, 0.0), test(OLT, smallest)),
        8 => between(test(OGE, smallest), test(OLT, f64::INFINITY)),
        _ => test(OEQ, f64::INFINITY),
    };
    // Comparisons made this mask, and cannot have told the two zeros or the two kinds of NaN apart.
    (0..10)
        .filter(|bit| mask >> bit & 1 == 1 && ![1, 6].contains(bit))
        .map(class)
        .reduce(|any, class| b.binary(Or, any, class))
}
