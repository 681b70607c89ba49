//! Bit fields, counts, carries and packing; and shifts and masks by constants where there are none.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::Op::{
    self, Add, BitAnd, BitNot, BitOr, BitXor, Divide, Equal, Less, Multiply, Negate, ShiftLeft, ShiftRight, Subtract,
};
use lunargoo_lang::Scalar;

use super::Request;

impl<'c> Request<'_, 'c> {
    /// Expands an operator on the operand `variable`, if the other is constant: lane by lane if its lanes differ.
    fn with_constant_lanes(
        &self,
        variable: usize,
        expand: impl Fn(&Typed<'c>, i128) -> Option<Typed<'c>>,
    ) -> Option<Value<'c>> {
        let (x, other) = (&self.operands[variable], &self.operands[1 - variable]);
        let constant = self.b.shader.constant(other.value, &other.ty)?;
        let x = Typed::new(self.b.splat(x.value, self.result.lanes()), self.result.clone());
        if let Some(number) = constant.uniform_value() {
            return Some(expand(&x, number.int())?.value);
        }
        let lanes = (0..)
            .zip(constant.scalars.iter())
            .map(|(lane, number)| Some(expand(&self.b.part(&x, lane), number.int())?.value));
        Some(self.b.assemble(self.result, lanes.collect::<Option<Vec<_>>>()?))
    }

    fn by(&self, op: Op, value: &Typed<'c>, constant: i128) -> Typed<'c> {
        self.op(op, &[value, &self.int(value, constant)])
    }

    fn unsigned(&self, index: usize) -> Option<Typed<'c>> {
        let operand = self.operand(index);
        (operand.ty.scalar()?.bits() == 32).then(|| Typed::new(operand.value, operand.ty.with_sign(false)))
    }

    /// Division that rounds down, as a shift does. Only positive numbers are divided.
    fn floor_divide(&self, x: &Typed<'c>, divisor: i128) -> Typed<'c> {
        let inverted = |value: &Typed<'c>| self.sub(&self.int(x, -1), value);
        self.choose(
            (x, Less, &self.int(x, 0)),
            &inverted(&self.by(Divide, &inverted(x), divisor)),
            &self.by(Divide, x, divisor),
        )
    }
}

pub fn shift_left<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    r.with_constant_lanes(0, |x, count| (0..31).contains(&count).then(|| r.by(Multiply, x, 1 << count)))
}

pub fn shift_right<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    r.with_constant_lanes(0, |x, count| (0..31).contains(&count).then(|| r.floor_divide(x, 1 << count)))
}

/// `x & mask`, as a sum over the runs of ones in the mask. The last run of a negative mask has no end.
fn masked<'c>(r: &Request<'_, 'c>, x: &Typed<'c>, mut mask: i128) -> Option<Typed<'c>> {
    let rounded_down = |step: i128| if step == 1 { x.clone() } else { r.by(Multiply, &r.floor_divide(x, step), step) };
    let mut runs = Vec::new();
    while mask != 0 {
        let lowest = mask & -mask;
        let end = (mask + lowest) & -(mask + lowest);
        if lowest.max(end) >= 1 << 31 {
            return None;
        }
        let start = rounded_down(lowest);
        runs.push(if end == 0 { start } else { r.sub(&start, &rounded_down(end)) });
        mask &= mask + lowest;
    }
    Some(runs.into_iter().reduce(|sum, run| r.add(&sum, &run)).unwrap_or_else(|| r.int(x, 0)))
}

fn with_mask<'c>(r: &Request<'_, 'c>, expand: impl Fn(&Typed<'c>, i128) -> Option<Typed<'c>>) -> Option<Value<'c>> {
    r.with_constant_lanes(0, &expand).or_else(|| r.with_constant_lanes(1, &expand))
}

pub fn bit_and<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    with_mask(r, |x, mask| masked(r, x, mask))
}

pub fn bit_or<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    with_mask(r, |x, mask| Some(r.by(Add, &r.sub(x, &masked(r, x, mask)?), mask)))
}

pub fn bit_xor<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    with_mask(r, |x, mask| {
        let shared = masked(r, x, mask)?;
        Some(r.add(&r.sub(x, &shared), &r.sub(&r.int(x, mask), &shared)))
    })
}

pub fn bitfield_extract<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let (x, offset, count) = (r.operand(0), r.operand(1), r.operand(2));
    let spare = r.sub(&r.int(&count, x.ty.scalar()?.bits().into()), &count);
    let field = r.op(ShiftRight, &[&r.op(ShiftLeft, &[&x, &r.sub(&spare, &offset)]), &spare]);
    Some(r.choose((&count, Equal, &r.int(&count, 0)), &r.int(&x, 0), &field).value)
}

pub fn bitfield_insert<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let (base, field, offset, count) = (r.unsigned(0)?, r.unsigned(1)?, r.operand(2), r.operand(3));
    let ones = r.op(ShiftRight, &[&r.int(&base, -1), &r.sub(&r.int(&count, 32), &count)]);
    let mask = r.choose((&count, Equal, &r.int(&count, 0)), &r.int(&base, 0), &r.op(ShiftLeft, &[&ones, &offset]));
    Some(
        r.op(BitXor, &[&base, &r.op(BitAnd, &[&r.op(BitXor, &[&base, &r.op(ShiftLeft, &[&field, &offset])]), &mask])])
            .value,
    )
}

/// Each step with the mask of the lower halves of its groups.
const HALVES: [(i128, i128); 5] =
    [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0F0F_0F0F), (8, 0x00FF_00FF), (16, 0xFFFF)];

pub fn bitfield_reverse<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let swap = |x: Typed<'c>, (step, mask): (i128, i128)| {
        r.op(
            BitOr,
            &[&r.by(ShiftLeft, &r.by(BitAnd, &x, mask), step), &r.by(BitAnd, &r.by(ShiftRight, &x, step), mask)],
        )
    };
    Some(HALVES.into_iter().fold(r.unsigned(0)?, swap).value)
}

fn count<'c>(r: &Request<'_, 'c>, bits: Typed<'c>) -> Typed<'c> {
    HALVES
        .into_iter()
        .fold(bits, |x, (step, mask)| r.add(&r.by(BitAnd, &x, mask), &r.by(BitAnd, &r.by(ShiftRight, &x, step), mask)))
}

pub fn bit_count<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(count(r, r.unsigned(0)?).value)
}

fn highest_bit<'c>(r: &Request<'_, 'c>, bits: Typed<'c>) -> Value<'c> {
    let smeared = HALVES.into_iter().fold(bits, |x, (step, _)| r.op(BitOr, &[&x, &r.by(ShiftRight, &x, step)]));
    r.by(Subtract, &count(r, smeared), 1).value
}

pub fn find_lsb<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = r.unsigned(0)?;
    Some(highest_bit(r, r.op(BitAnd, &[&x, &r.unary(Negate, &x)])))
}

pub fn find_msb<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let (x, bits) = (r.operand(0), r.unsigned(0)?);
    Some(highest_bit(
        r,
        if x.ty.is_signed() { r.choose((&x, Less, &r.int(&x, 0)), &r.unary(BitNot, &bits), &bits) } else { bits },
    ))
}

fn one_if_less<'c>(r: &Request<'_, 'c>, a: &Typed<'c>, b: &Typed<'c>) -> Typed<'c> {
    r.convert(&Typed::new(r.b.compare(Less, a, b), a.ty.with_scalar(Scalar::Bool)), Scalar::Uint)
}

pub fn add_carry<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let sum = r.add(&r.operands[0], &r.operands[1]);
    Some(r.b.assemble(r.result, [sum.value, one_if_less(r, &sum, &r.operands[0]).value]))
}

pub fn subtract_borrow<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let [x, y] = r.operands else { return None };
    Some(r.b.assemble(r.result, [r.sub(x, y).value, one_if_less(r, x, y).value]))
}

/// By halves of 16 bits.
pub fn multiply_extended<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let (x, y) = (r.unsigned(0)?, r.unsigned(1)?);
    let (low, high) = (|v: &Typed<'c>| r.by(BitAnd, v, 0xFFFF), |v: &Typed<'c>| r.by(ShiftRight, v, 16));
    let plus_product = |sum: &Typed<'c>, a: &Typed<'c>, b: &Typed<'c>| r.add(sum, &r.mul(a, b));
    let first = plus_product(&high(&r.mul(&low(&x), &low(&y))), &high(&x), &low(&y));
    let second = plus_product(&low(&first), &low(&x), &high(&y));
    let mut upper = plus_product(&r.add(&high(&first), &high(&second)), &high(&x), &high(&y));
    for (signed, other) in r.operands.iter().zip([&y, &x]).filter(|(operand, _)| operand.ty.is_signed()) {
        upper = r.sub(&upper, &r.op(BitAnd, &[other, &other.with(r.by(ShiftRight, signed, 31).value)]));
    }
    Some(r.b.assemble(r.result, [upper.value, r.mul(&x, &y).value]))
}

fn join_fields<'c>(r: &Request<'_, 'c>, fields: &Typed<'c>) -> Value<'c> {
    let width = i128::from(32 / fields.ty.lanes());
    let fields = r.by(BitAnd, &Typed::new(fields.value, fields.ty.with_sign(false)), (1 << width) - 1);
    let join = |all: Typed<'c>, lane: u32| {
        r.op(BitOr, &[&all, &r.by(ShiftLeft, &r.b.part(&fields, lane), i128::from(lane) * width)])
    };
    (1..fields.ty.lanes()).fold(r.b.part(&fields, 0), join).value
}

fn split_fields<'c>(r: &Request<'_, 'c>, is_signed: bool) -> Typed<'c> {
    let (ty, width) = (r.result.with_scalar(Scalar::Int.with_sign(is_signed)), 32 / r.result.lanes());
    let to_top = r.b.assemble(&ty, (1..=ty.lanes()).map(|end| r.b.index(32 - end * width)));
    let word = Typed::new(r.b.splat(r.operands[0].value, ty.lanes()), ty);
    r.by(ShiftRight, &r.op(ShiftLeft, &[&word, &word.with(to_top)]), (32 - width).into())
}

fn largest_field(lanes: u32, is_signed: bool) -> f64 {
    f64::from((1 << (32 / lanes - u32::from(is_signed))) - 1)
}

pub fn pack_normalised<'c>(r: &Request<'_, 'c>, is_signed: bool) -> Option<Value<'c>> {
    let x = &r.operands[0];
    let clamped = r.op(Op::Clamp, &[x, &r.float(x, if is_signed { -1.0 } else { 0.0 }), &r.float(x, 1.0)]);
    let scaled = r.mul(&clamped, &r.float(x, largest_field(x.ty.lanes(), is_signed)));
    Some(join_fields(r, &r.convert(&r.unary(Op::RoundEven, &scaled), Scalar::Int)))
}

pub fn unpack_normalised<'c>(r: &Request<'_, 'c>, is_signed: bool) -> Option<Value<'c>> {
    let fields = r.convert(&split_fields(r, is_signed), Scalar::Float);
    let scaled = r.div(&fields, &r.float(&fields, largest_field(fields.ty.lanes(), is_signed)));
    Some(if is_signed { r.op(Op::Max, &[&scaled, &r.float(&scaled, -1.0)]) } else { scaled }.value)
}

/// The exponent of a half is biased by this much less than a float's, and starts 13 bits lower.
const REBIAS: i128 = 112 << 23;
const SMALLEST_HALF: f64 = 1.0 / (1 << 24) as f64;

pub fn pack_half<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    let bits = r.b.build(Op::FloatBitsToUint, &x.ty.with_scalar(Scalar::Uint), &[x]);
    let size = r.by(BitAnd, &bits, 0x7FFF_FFFF);
    // Adding just under a half, and the lowest bit that is kept, rounds to even.
    let rounded = r.add(&r.by(Add, &size, 0xFFF - REBIAS), &r.by(BitAnd, &r.by(ShiftRight, &size, 13), 1));
    let normal = r.by(Op::Min, &r.by(ShiftRight, &rounded, 13), 0x7C00);
    let tiny = r
        .convert(&r.unary(Op::RoundEven, &r.mul(&r.unary(Op::Abs, x), &r.float(x, 1.0 / SMALLEST_HALF))), Scalar::Uint);
    let number = r.choose((&size, Less, &r.int(&size, REBIAS + (1 << 23))), &tiny, &normal);
    let magnitude = r.choose((&r.int(&size, 0x7F80_0000), Less, &size), &r.int(&size, 0x7E00), &number);
    Some(join_fields(r, &r.op(BitOr, &[&magnitude, &r.by(BitAnd, &r.by(ShiftRight, &bits, 16), 0x8000)])))
}

pub fn unpack_half<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let halves = split_fields(r, false);
    let size = r.by(BitAnd, &halves, 0x7FFF);
    let rebias = r.choose((&size, Less, &r.int(&size, 0x7C00)), &r.int(&size, REBIAS), &r.int(&size, 2 * REBIAS));
    let normal = r.b.build(Op::UintBitsToFloat, r.result, &[&r.add(&r.by(ShiftLeft, &size, 13), &rebias)]);
    let tiny = r.mul(&r.convert(&size, Scalar::Float), &r.float(&normal, SMALLEST_HALF));
    let magnitude = r.choose((&size, Less, &r.int(&size, 0x400)), &tiny, &normal);
    Some(r.choose((&halves, Less, &r.int(&size, 0x8000)), &magnitude, &r.unary(Negate, &magnitude)).value)
}

/// In two steps, since 2 to the power of 128 is no float.
pub fn ldexp<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let (x, given) = (&r.operands[0], &r.operands[1]);
    if x.ty.scalar()? != Scalar::Float {
        return None;
    }
    let exponent = r.by(Op::Max, given, -252);
    let half = r.by(ShiftRight, &exponent, 1);
    let power =
        |exponent: &Typed<'c>| r.b.build(Op::IntBitsToFloat, &x.ty, &[&r.by(ShiftLeft, &r.by(Add, exponent, 127), 23)]);
    Some(r.mul(&r.mul(x, &power(&half)), &power(&r.sub(&exponent, &half))).value)
}

/// A subnormal number counts as zero, as it may anywhere in GLSL.
pub fn frexp<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let x = &r.operands[0];
    if x.ty.scalar()? != Scalar::Float {
        return None;
    }
    let bits = r.b.build(Op::FloatBitsToInt, &x.ty.with_scalar(Scalar::Int), &[x]);
    let (biased, zero) = (r.by(BitAnd, &r.by(ShiftRight, &bits, 23), 0xFF), r.int(&bits, 0));
    let unless_zero = |value: &Typed<'c>| r.choose((&biased, Equal, &zero), &zero, value);
    let significand = unless_zero(&r.by(BitOr, &r.by(BitAnd, &bits, !(0xFF << 23)), 126 << 23));
    let parts = [r.b.build(Op::IntBitsToFloat, &x.ty, &[&significand]), unless_zero(&r.by(Subtract, &biased, 126))];
    Some(r.b.assemble(r.result, parts.map(|part| part.value)))
}
