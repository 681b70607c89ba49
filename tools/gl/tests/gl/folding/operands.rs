//! Random operands, rich in the values where folding goes wrong.

use fastrand::Rng;
use lunargoo_lang::{Constant, Literal, Op, Overload, Scalar};

const FLOAT_EDGES: [f64; 20] = [
    0.0,
    0.499_999_97,
    0.5,
    1.0,
    1.5,
    2.5,
    255.0,
    2048.0,
    65504.0,
    8_388_607.5,
    16_777_216.0,
    2_147_483_520.0,
    2_147_483_648.0,
    4_294_967_040.0,
    4_294_967_296.0,
    4_503_599_627_370_497.0,
    9.223_372_036_854_776e18,
    f32::MIN_POSITIVE as f64,
    f32::MAX as f64,
    f64::INFINITY,
];

pub fn choose(op: Op, overload: &Overload, rng: &mut Rng) -> Vec<Constant> {
    let mut operands: Vec<Constant> = Vec::new();
    for (index, ty) in overload.inputs.iter().enumerate() {
        let lanes: Vec<Literal> = (0..ty.size()).map(|_| lane(op, index, super::scalar(ty), rng)).collect();
        // Comparisons need equal operands now and then.
        let twin = operands.last().filter(|last| last.ty == *ty && rng.u8(..8) == 0).cloned();
        operands.push(twin.unwrap_or_else(|| Constant::new(ty.clone(), lanes)));
    }
    operands
}

fn lane(op: Op, index: usize, scalar: Scalar, rng: &mut Rng) -> Literal {
    use Op::*;
    let bits = i128::from(scalar.bits());
    match (op, index) {
        _ if scalar == Scalar::Bool => Literal::Bool(rng.bool()),
        (ShiftLeft | ShiftRight, 1) if rng.u8(..4) == 0 => Literal::Int((8 << rng.u8(..4)) - rng.i128(0..=1)),
        (ShiftLeft | ShiftRight, 1) => Literal::Int(rng.i128(-1..=8) << rng.u8(..4)),
        (BitfieldExtract, 1..) | (BitfieldInsert, 2..) => {
            Literal::Int(if rng.u8(..3) == 0 { rng.i128(0..=1) * 32 } else { rng.i128(-1..=32) })
        }
        (Ldexp, 1) => Literal::Int(rng.i128(-40..=40)),
        (Remainder, _) if rng.u8(..4) > 0 => Literal::Int(integer(bits - 1, rng) & ((1 << (bits - 1)) - 1)),
        _ if scalar.is_integer() => Literal::Int(integer(bits, rng)),
        (IsNan | IsInf, _) if rng.u8(..4) == 0 => Literal::Float(f64::NAN),
        (Asin | Acos | Atanh, _) => Literal::Float(on_grid(1, rng)),
        (Acosh, _) => Literal::Float(on_grid(8, rng).abs()),
        (Sin | Cos | Tan, _) => Literal::Float(on_grid(3, rng)),
        (PackUnorm2x16 | PackSnorm2x16 | PackUnorm4x8 | PackSnorm4x8, _) => Literal::Float(rng.f64() * 2.5 - 1.25),
        (Refract, _) => Literal::Float(on_grid(1, rng)),
        (Log | Log2 | Sqrt | InverseSqrt, _) if rng.u8(..8) > 0 => Literal::Float(float(rng).abs()),
        (Divide | Log | Log2 | Sqrt | InverseSqrt | Radians | Degrees | Fract, _) => Literal::Float(float(rng)),
        _ if op.info().is_exact => Literal::Float(float(rng)),
        _ => Literal::Float(on_grid(4, rng)),
    }
}

fn integer(bits: i128, rng: &mut Rng) -> i128 {
    match rng.u8(..4) {
        0 => rng.i128(-3..=9),
        1 => (1 << (bits - rng.i128(0..=1))) + rng.i128(-1..=1),
        2 => (1 << rng.i128(0..bits)) + rng.i128(-1..=1),
        _ => rng.u64(..).into(),
    }
}

fn float(rng: &mut Rng) -> f64 {
    let magnitude = match rng.u8(..4) {
        0 => FLOAT_EDGES[rng.usize(..FLOAT_EDGES.len())],
        1 => on_grid(4, rng),
        _ => rng.f64() * 2f64.powi(rng.i32(-10..14)),
    };
    if rng.bool() { magnitude } else { -magnitude }
}

/// Sums of their products are exact, so that no driver lands on the other side of a step.
fn on_grid(limit: i32, rng: &mut Rng) -> f64 {
    let steps = if rng.u8(..4) == 0 { 1 } else { 32 };
    f64::from(rng.i32(-limit * steps..=limit * steps)) / f64::from(steps)
}
