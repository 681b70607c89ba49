//! Operators and built-in functions, on operands that already have their precision. Nothing is rounded.

use crate::number::Number;
use crate::tree::Class;

/// A scalar serves every lane.
fn per_lane<const N: usize>(operands: &[Vec<Number>], f: impl Fn([Number; N]) -> Number) -> Vec<Number> {
    let lanes = operands.iter().map(Vec::len).max().unwrap_or(0);
    (0..lanes).map(|lane| f(std::array::from_fn(|i| operands[i][lane % operands[i].len()]))).collect()
}

fn monotonic<const N: usize>(operands: &[Vec<Number>], f: impl Fn([f64; N]) -> f64) -> Vec<Number> {
    per_lane(operands, |lane| Number::apply(lane, &f))
}

fn difference([a, b]: [Number; 2]) -> Number {
    Number::apply([a, b], |[a, b]| a - b)
}

pub fn truth(value: bool) -> Number {
    Number::exactly(value.into())
}

pub fn not(value: Number) -> Number {
    difference([truth(true), value])
}

pub fn all(values: impl IntoIterator<Item = Number>) -> Number {
    let values: Vec<_> = values.into_iter().map(Number::certain).collect();
    match (values.contains(&Some(0.0)), values.contains(&None)) {
        (false, true) => Number::UNKNOWN,
        (has_false, _) => truth(!has_false),
    }
}

pub fn equal(pair: [Number; 2]) -> Number {
    let apart = difference(pair);
    if apart.may_be_zero() && apart.certain().is_none() { Number::UNKNOWN } else { truth(apart.may_be_zero()) }
}

fn dot(a: impl IntoIterator<Item = Number>, b: impl IntoIterator<Item = Number>) -> Number {
    let add_product = |sum, (a, b)| Number::apply([sum, a, b], |[sum, a, b]| sum + a * b);
    a.into_iter().zip(b).fold(Number::exactly(0.0), add_product)
}

/// Both are stored by columns. `inner` is the number of columns on the left.
pub fn matrix_product(left: &[Number], right: &[Number], inner: usize) -> Vec<Number> {
    let rows = left.len() / inner;
    let entry = |row: usize, column: &[Number]| dot(left[row..].iter().step_by(rows).copied(), column.iter().copied());
    right.chunks(inner).flat_map(|column| (0..rows).map(move |row| entry(row, column))).collect()
}

fn integer(symbol: &str, a: i64, b: i64) -> Option<i64> {
    let shift = u32::try_from(b).ok().filter(|&count| count < 32);
    let result = match symbol {
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => (a >= 0 && b > 0).then(|| a % b)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << shift?,
        _ => a >> shift?,
    };
    // This keeps the low 32 bits, and an overflow, within what a double holds.
    Some(if result.unsigned_abs() >> 40 == 0 { result } else { result & 0xFFFF_FFFF | 1 << 40 })
}

/// `name` is a function's, or an operator's symbol. `class` is that of the first operand.
pub fn compute(name: &str, class: Class, x: &[Vec<Number>]) -> Option<Vec<Number>> {
    Some(match name {
        "-" if x.len() == 1 => per_lane(x, |[a]| a.negated()),
        "+" => monotonic(x, |[a, b]| a + b),
        "-" => per_lane(x, difference),
        "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>" if class != Class::Float => per_lane(x, |[a, b]| {
            let result = a.certain().zip(b.certain()).and_then(|(a, b)| integer(name, a as i64, b as i64));
            result.map_or(Number::UNKNOWN, |result| Number::exactly(result as f64))
        }),
        "~" => monotonic(x, |[a]| if class == Class::Uint { f64::from(u32::MAX) - a } else { -1.0 - a }),
        "*" => monotonic(x, |[a, b]| a * b),
        "/" => {
            per_lane(x, |[a, b]| if b.may_be_zero() { Number::UNKNOWN } else { Number::apply([a, b], |[a, b]| a / b) })
        }
        "<" | "lessThan" => monotonic(x, |[a, b]| f64::from(a < b)),
        "<=" | "lessThanEqual" | "step" => monotonic(x, |[a, b]| f64::from(a <= b)),
        ">" | "greaterThan" => monotonic(x, |[a, b]| f64::from(a > b)),
        ">=" | "greaterThanEqual" => monotonic(x, |[a, b]| f64::from(a >= b)),
        "equal" => per_lane(x, equal),
        "notEqual" => per_lane(x, |pair| not(equal(pair))),
        "==" => vec![all(per_lane(x, equal))],
        "!=" | "^^" => vec![not(all(per_lane(x, equal)))],
        "!" | "not" => per_lane(x, |[a]| not(a)),
        "all" => vec![all(x[0].iter().copied())],
        "any" => vec![not(all(x[0].iter().copied().map(not)))],
        "isnan" => monotonic(x, |[_]| 0.0),
        "abs" => per_lane(x, |[a]| a.abs()),
        "sin" => per_lane(x, |[a]| a.sin()),
        "sign" => monotonic(x, |[a]| if a == 0.0 { 0.0 } else { a.signum() }),
        "floor" => monotonic(x, |[a]| a.floor()),
        "fract" => per_lane(x, |[a]| difference([a, Number::apply([a], |[a]| a.floor())])),
        "sqrt" => monotonic(x, |[a]| a.sqrt()),
        "inversesqrt" => monotonic(x, |[a]| 1.0 / a.sqrt()),
        "exp2" => monotonic(x, |[a]| a.exp2()),
        "pow" => monotonic(x, |[a, b]| a.powf(b)),
        "normalize" => compute("/", class, &[x[0].clone(), compute("length", class, x)?])?,
        "min" => monotonic(x, |[a, b]| a.min(b)),
        "max" => monotonic(x, |[a, b]| a.max(b)),
        "clamp" => monotonic(x, |[a, low, high]| a.max(low).min(high)),
        "mix" => monotonic(x, |[a, b, share]| a + (b - a) * share),
        "dot" => vec![dot(x[0].iter().copied(), x[1].iter().copied())],
        "length" => {
            let sizes = || x[0].iter().map(|lane| lane.abs());
            vec![Number::apply([dot(sizes(), sizes())], |[square]| square.sqrt())]
        }
        // A texture is a slope, which starts at the sampler's value.
        "texture" | "texture2D" => {
            let texel =
                |tilt: f64| Number::apply([x[0][0], x[1][0], x[1][1]], |[base, s, t]| base + s * tilt - t * 0.3);
            [0.1, 0.2, -0.3, 0.4].map(texel).into()
        }
        _ => return None,
    })
}
