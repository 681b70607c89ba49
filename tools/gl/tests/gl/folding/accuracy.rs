//! How far a driver may be from the true value, by "Range and Precision" in the GLSL specification.
//!
//! GLSL gives no bound for the trigonometric functions, so those are Vulkan's.

use lunargoo_lang::{Constant, Literal, Op, Scalar};

/// Drivers may flush subnormal values, and need not be accurate near the ends of the range.
pub fn is_promised(op: Op, operands: &[Constant], folded: &Constant) -> bool {
    let (low, high) = if op.info().is_exact { (f32::MIN_POSITIVE.into(), f64::INFINITY) } else { (1e-30, 1e30) };
    let is_out_of_range = |value: &Literal| match value {
        Literal::Float(value) => value.abs() > high || (*value != 0.0 && value.abs() < low),
        _ => false,
    };
    !operands.iter().chain([folded]).flat_map(|constant| &constant.scalars).any(is_out_of_range)
}

/// Where llvmpipe 22 departs from the specification.
pub fn is_driver_fault(op: Op, operands: &[Constant]) -> bool {
    let is_double = operands[0].ty.scalar() == Some(Scalar::Double);
    operands[0].floats().into_iter().any(|x| match op {
        // It rounds a double by adding 2^52, which loses the last bit of a larger one.
        Op::Round | Op::RoundEven => is_double && x.abs() > 2f64.powi(52),
        // It adds to the exponent even of zero.
        Op::Ldexp => is_double && x == 0.0,
        // It subtracts the whole part, which gives NaN.
        Op::Modf => x.is_infinite(),
        _ => false,
    })
}

/// `at` is the place of the value in the result.
pub fn agrees(op: Op, operands: &[Constant], at: usize, scalar: Scalar, folded: Literal, computed: Literal) -> bool {
    match (folded, computed) {
        // GLSL need not keep the sign of a zero.
        (Literal::Float(a), Literal::Float(b)) => {
            a == b || (!op.info().is_exact && (a - b).abs() <= allowed_error(op, operands, at, scalar, a.abs()))
        }
        _ => folded == computed,
    }
}

fn allowed_error(op: Op, operands: &[Constant], at: usize, scalar: Scalar, result: f64) -> f64 {
    use Op::*;
    // Doubles need be no more accurate than floats. A half is a float's result, rounded once more.
    let ulp = f64::from(f32::EPSILON);
    let rounding = if scalar == Scalar::Half { (result / 1024.0).max(2f64.powi(-24)) } else { result * ulp / 2.0 };
    let x = |index: usize| operands[index].floats()[at.min(operands[index].scalars.len() - 1)];
    let largest = operands.iter().flat_map(Constant::floats).fold(1.0, |most: f64, value| most.max(value.abs()));
    let of_log = |x: f64, result: f64| if (0.5..=2.0).contains(&x) { 2f64.powi(-21) } else { 3.0 * ulp * result };
    let of_sine = 2f64.powi(-11);
    rounding
        + match op {
            Fract => ulp,
            Fma | Mod | Mix | Dot | Cross | MatrixProduct | FaceForward => 4.0 * ulp * largest.powi(2),
            Divide | Radians | Degrees | InverseSqrt => 2.5 * ulp * result,
            UnpackUnorm2x16 | UnpackSnorm2x16 | UnpackUnorm4x8 | UnpackSnorm4x8 => 2.5 * ulp * result,
            Sqrt | Length | Distance | Normalize => 8.0 * ulp * result,
            Inverse => {
                let determinant = lunargoo_lang::ops::fold::determinant(operands, &operands[0].ty).expect("it has one");
                8.0 * ulp * result * (1.0 + largest.powi(4) / determinant[0].float().abs())
            }
            Exp | Exp2 => (3.0 + 2.0 * x(0).abs()) * ulp * result,
            Log | Log2 => of_log(x(0), result),
            Pow if x(0) == 0.0 => 0.0,
            Pow => {
                let log = x(0).log2().abs();
                ((3.0 + 3.0 * log * x(1).abs()) * ulp + of_log(x(0), log) * x(1).abs()) * result
            }
            Sin | Cos => of_sine,
            Tan => of_sine * (1.0 + result) / x(0).cos().abs(),
            Asin | Acos | Atan => 4096.0 * ulp * result.max(1.0),
            // These inherit the errors of the formulas that define them.
            Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => 32.0 * ulp * result.max(1.0) * largest,
            SmoothStep | Refract => 32.0 * ulp,
            Reflect | Determinant => 8.0 * ulp * largest.powi(4),
            _ => panic!("{op:?} is not exact, and has no bound here"),
        }
}
