//! Constant folding. The `libm` crate stands in for the host's, so that every host gives the same bits.
//!
//! Where GLSL leaves a result undefined, nothing is folded: the driver gives what it gave before.

use crate::Literal::{self, Bool, Float, Int};
use crate::{Constant, Scalar, Type};

#[derive(Clone, Copy)]
pub enum Fold {
    /// One lane from that lane of each operand, all floats. NaN stands for undefined.
    Real(fn(&[f64]) -> f64),
    /// One lane from that lane of each operand. It is also told the first operand's scalar type.
    Lane(fn(&[Literal], Scalar) -> Option<Literal>),
    /// The same for two results.
    Pair(fn(&[Literal], Scalar) -> Option<TwoResults>),
    /// All scalars of the result. It is also told the result's type.
    Whole(fn(&[Constant], &Type) -> Option<Vec<Literal>>),
}

type TwoResults = (Literal, Literal);

impl Fold {
    pub fn apply(self, result: &Type, operands: &[Constant]) -> Option<Constant> {
        let scalar = operands.first()?.ty.scalar().unwrap_or(Scalar::Float);
        let count = operands.iter().map(|operand| operand.scalars.len()).max()?;
        let lanes = (0..count).map(|lane| -> Vec<Literal> {
            operands.iter().map(|operand| operand.scalars[lane.min(operand.scalars.len() - 1)]).collect()
        });
        let scalars: Vec<Literal> = match self {
            Self::Real(fold) => {
                lanes.map(|lane| Float(fold(&lane.iter().map(|x| x.float()).collect::<Vec<_>>()))).collect()
            }
            Self::Lane(fold) => lanes.map(|lane| fold(&lane, scalar)).collect::<Option<_>>()?,
            Self::Pair(fold) => {
                let (first, second): (Vec<_>, Vec<_>) = lanes.map(|lane| fold(&lane, scalar)).collect::<Option<_>>()?;
                [first, second].concat()
            }
            Self::Whole(fold) => fold(operands, result)?,
        };
        let is_defined = scalars.iter().all(|scalar| !matches!(scalar, Float(value) if value.is_nan()));
        is_defined.then(|| Constant::new(result.clone(), scalars))
    }
}

fn arithmetic(x: &[Literal], real: fn(f64, f64) -> f64, integer: fn(i128, i128) -> Option<i128>) -> Option<Literal> {
    match (x[0], x[1]) {
        (Float(a), Float(b)) => Some(Float(real(a, b))),
        (a, b) => integer(a.int(), b.int()).map(Int),
    }
}

pub fn add(x: &[Literal], _: Scalar) -> Option<Literal> {
    arithmetic(x, |a, b| a + b, i128::checked_add)
}

pub fn subtract(x: &[Literal], _: Scalar) -> Option<Literal> {
    arithmetic(x, |a, b| a - b, i128::checked_sub)
}

pub fn multiply(x: &[Literal], _: Scalar) -> Option<Literal> {
    arithmetic(x, |a, b| a * b, |a, b| Some(a.wrapping_mul(b)))
}

pub fn divide(x: &[Literal], _: Scalar) -> Option<Literal> {
    arithmetic(x, |a, b| a / b, i128::checked_div)
}

pub fn remainder(x: &[Literal], _: Scalar) -> Option<Literal> {
    (x[0].int() >= 0 && x[1].int() > 0).then(|| Int(x[0].int() % x[1].int()))
}

pub fn negate(x: &[Literal], _: Scalar) -> Option<Literal> {
    Some(if let Float(value) = x[0] { Float(-value) } else { Int(-x[0].int()) })
}

pub fn shift(x: &[Literal], scalar: Scalar, shift: fn(i128, u32) -> i128) -> Option<Literal> {
    let count = u32::try_from(x[1].int()).ok().filter(|&count| count < scalar.bits())?;
    Some(Int(shift(x[0].int(), count)))
}

pub fn order(x: &[Literal]) -> Option<std::cmp::Ordering> {
    match (x[0], x[1]) {
        (Float(a), Float(b)) => a.partial_cmp(&b),
        (a, b) => Some(a.int().cmp(&b.int())),
    }
}

pub fn same(x: &[Constant]) -> bool {
    x[0].scalars.iter().zip(&x[1].scalars).all(|(&a, &b)| order(&[a, b]).is_some_and(|order| order.is_eq()))
}

pub fn min(x: &[Literal], _: Scalar) -> Option<Literal> {
    x.iter().try_fold(x[0], |least, &next| Some(if order(&[next, least])?.is_lt() { next } else { least }))
}

pub fn max(x: &[Literal], _: Scalar) -> Option<Literal> {
    x.iter().try_fold(x[0], |most, &next| Some(if order(&[most, next])?.is_lt() { next } else { most }))
}

pub fn clamp(x: &[Literal], scalar: Scalar) -> Option<Literal> {
    order(&x[1..]).filter(|order| order.is_le())?;
    min(&[max(&x[..2], scalar)?, x[2]], scalar)
}

pub fn median(x: &[Literal], scalar: Scalar) -> Option<Literal> {
    max(&[min(&x[..2], scalar)?, min(&[max(&x[..2], scalar)?, x[2]], scalar)?], scalar)
}

pub fn abs(x: &[Literal], _: Scalar) -> Option<Literal> {
    Some(if let Float(value) = x[0] { Float(value.abs()) } else { Int(x[0].int().abs()) })
}

pub fn sign(x: &[Literal], _: Scalar) -> Option<Literal> {
    order(&[Float(x[0].float()), Float(0.0)]).map(|order| Int(order as i128))
}

/// The direction in which a half goes is the driver's choice.
pub fn round(x: &[f64]) -> f64 {
    if (x[0] - libm::floor(x[0])) == 0.5 { f64::NAN } else { libm::round(x[0]) }
}

pub fn pow(x: &[f64]) -> f64 {
    if x[0] < 0.0 || (x[0] == 0.0 && x[1] <= 0.0) { f64::NAN } else { libm::pow(x[0], x[1]) }
}

pub fn of_positive(x: &[f64], function: fn(f64) -> f64) -> f64 {
    if x[0] > 0.0 { function(x[0]) } else { f64::NAN }
}

pub fn atan(x: &[f64]) -> f64 {
    match *x {
        [0.0, 0.0] => f64::NAN,
        [y, x] => libm::atan2(y, x),
        _ => libm::atan(x[0]),
    }
}

/// In the operands' own width, since a quotient that rounds to a whole number changes the result much.
pub fn modulo(x: &[Literal], scalar: Scalar) -> Option<Literal> {
    let (a, b) = (x[0].float(), x[1].float());
    let whole = libm::floor(Float(a / b).to(scalar).float());
    Some(Float(a - Float(b * whole).to(scalar).float()))
}

pub fn smoothstep(x: &[f64]) -> f64 {
    let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
    if x[0] < x[1] { t * t * (3.0 - 2.0 * t) } else { f64::NAN }
}

pub fn frexp(x: &[Literal], _: Scalar) -> Option<(Literal, Literal)> {
    let (fraction, exponent) = libm::frexp(x[0].float());
    x[0].float().is_finite().then_some((Float(fraction), Int(exponent.into())))
}

pub fn ldexp(x: &[Literal], scalar: Scalar) -> Option<Literal> {
    let result = Float(libm::ldexp(x[0].float(), x[1].int() as i32)).to(scalar);
    result.float().is_finite().then_some(result)
}

pub fn convert(x: &[Constant], result: &Type) -> Option<Vec<Literal>> {
    let (from, to) = (x[0].ty.scalar()?, result.scalar()?);
    let fits = |value: &Literal| {
        value.float().is_finite() && value.to(to).int() == value.int() && (to.is_signed() || value.float() >= 0.0)
    };
    (!from.is_float() || !to.is_integer() || x[0].scalars.iter().all(fits)).then(|| x[0].scalars.clone())
}

fn to_bits(value: Literal, scalar: Scalar) -> u128 {
    match scalar {
        Scalar::Half => half::f16::from_f64_const(value.float()).to_bits().into(),
        Scalar::Float => (value.float() as f32).to_bits().into(),
        Scalar::Double => value.float().to_bits().into(),
        _ => value.to(scalar.with_sign(false)).int() as u128,
    }
}

/// A float that a driver might flush or change is not made.
fn from_bits(bits: u128, scalar: Scalar) -> Option<Literal> {
    let (value, is_subnormal) = match scalar {
        Scalar::Half => (half::f16::from_bits(bits as u16).to_f64(), false),
        Scalar::Float => (f32::from_bits(bits as u32).into(), f32::from_bits(bits as u32).is_subnormal()),
        Scalar::Double => (f64::from_bits(bits as u64), f64::from_bits(bits as u64).is_subnormal()),
        _ => return Some(Int(bits as i128).to(scalar)),
    };
    (!is_subnormal).then_some(Float(value))
}

/// The same bits as another type, first lane lowest.
pub fn reinterpret(x: &[Constant], result: &Type) -> Option<Vec<Literal>> {
    let (from, to) = (x[0].ty.scalar()?, result.scalar()?);
    if from.bits() == to.bits() {
        return x[0].scalars.iter().map(|&lane| from_bits(to_bits(lane, from), to)).collect();
    }
    let all = x[0].scalars.iter().rev().fold(0, |high, &lane| high << from.bits() | to_bits(lane, from));
    (0..result.lanes()).map(|lane| from_bits(all >> (lane * to.bits()), to)).collect()
}

/// `field` is the type of each packed lane, which says its width and whether it has a sign.
pub fn pack_normalised(x: &[Constant], field: Scalar) -> Option<Vec<Literal>> {
    let (low, scale) = normalised_range(field);
    let lanes =
        x[0].floats().into_iter().map(|lane| Float(libm::rint(f64::from(lane.clamp(low, 1.0) as f32 * scale as f32))));
    reinterpret(&[Constant::new(x[0].ty.with_scalar(field), lanes)], &Type::UINT)
}

pub fn unpack_normalised(x: &[Constant], field: Scalar) -> Option<Vec<Literal>> {
    let (low, scale) = normalised_range(field);
    let lanes = reinterpret(x, &Type::Vector(field, 32 / field.bits()))?;
    Some(lanes.iter().map(|lane| Float((lane.float() / scale).max(low))).collect())
}

fn normalised_range(field: Scalar) -> (f64, f64) {
    let sign = u32::from(field.is_signed());
    (-f64::from(sign), f64::from((1 << (field.bits() - sign)) - 1))
}

/// Only of values that 16 bits hold exactly, since drivers round the others differently.
pub fn pack_half(x: &[Constant], result: &Type) -> Option<Vec<Literal>> {
    let halves = Constant::new(x[0].ty.with_scalar(Scalar::Half), x[0].scalars.iter().copied());
    reinterpret(std::slice::from_ref(&halves), result).filter(|_| halves.scalars == x[0].scalars)
}

fn bit_field(offset: Literal, count: Literal, scalar: Scalar) -> Option<(u32, u32)> {
    let (offset, count) = (u32::try_from(offset.int()).ok()?, u32::try_from(count.int()).ok()?);
    (offset.checked_add(count)? <= scalar.bits()).then_some((offset, count))
}

pub fn bitfield_extract(x: &[Literal], scalar: Scalar) -> Option<Literal> {
    let (offset, count) = bit_field(x[1], x[2], scalar)?;
    let field = (x[0].int() >> offset) & ((1 << count) - 1);
    let is_negative = scalar.is_signed() && count > 0 && field >> (count - 1) == 1;
    Some(Int(if is_negative { field - (1 << count) } else { field }))
}

pub fn bitfield_insert(x: &[Literal], scalar: Scalar) -> Option<Literal> {
    let (offset, count) = bit_field(x[2], x[3], scalar)?;
    let mask = ((1 << count) - 1) << offset;
    Some(Int(x[0].int() & !mask | (x[1].int() << offset) & mask))
}

/// `count` is given the bits of the value at the top of a `u128`, and then its width.
pub fn count_bits(x: &[Literal], scalar: Scalar, count: fn(u128, u32) -> i128) -> Option<Literal> {
    Some(Int(count(to_bits(x[0], scalar) << (128 - scalar.bits()), scalar.bits())))
}

pub fn find_msb(x: &[Literal], _: Scalar) -> Option<Literal> {
    let value = x[0].int();
    Some(Int(127 - i128::from((if value < 0 { !value } else { value }).leading_zeros())))
}

pub fn saturate(value: i128, scalar: Scalar) -> Option<Literal> {
    let magnitude = 1 << (scalar.bits() - u32::from(scalar.is_signed()));
    Some(Int(value.clamp(if scalar.is_signed() { -magnitude } else { 0 }, magnitude - 1)))
}

pub fn multiply_extended(x: &[Literal], _: Scalar) -> Option<(Literal, Literal)> {
    let product = x[0].int() * x[1].int();
    Some((Int(product >> 32), Int(product)))
}

pub fn reals(values: impl IntoIterator<Item = f64>) -> Option<Vec<Literal>> {
    Some(values.into_iter().map(Float).collect())
}

pub fn truth(value: bool) -> Option<Vec<Literal>> {
    Some(vec![Bool(value)])
}

pub fn dot(a: &Constant, b: &Constant) -> f64 {
    a.floats().iter().zip(b.floats()).map(|(a, b)| a * b).sum()
}

pub fn distance(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    reals([libm::sqrt(x[0].floats().iter().zip(x[1].floats()).map(|(a, b)| (a - b) * (a - b)).sum())])
}

pub fn normalize(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    let length = libm::sqrt(dot(&x[0], &x[0]));
    reals(x[0].floats().iter().map(|lane| lane / length))
}

pub fn cross(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    let (a, b) = (x[0].floats(), x[1].floats());
    reals((0..3).map(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - b[(i + 1) % 3] * a[(i + 2) % 3]))
}

pub fn face_forward(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    let side = if dot(&x[2], &x[1]) < 0.0 { 1.0 } else { -1.0 };
    reals(x[0].floats().iter().map(|lane| lane * side))
}

pub fn reflect(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    let along = 2.0 * dot(&x[1], &x[0]);
    reals(x[0].floats().iter().zip(x[1].floats()).map(|(incident, normal)| incident - along * normal))
}

pub fn refract(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    let (cosine, eta) = (dot(&x[1], &x[0]), x[2].scalars[0].float());
    let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
    let bend = |(incident, normal): (&f64, f64)| {
        if k < 0.0 { 0.0 } else { eta * incident - (eta * cosine + libm::sqrt(k)) * normal }
    };
    reals(x[0].floats().iter().zip(x[1].floats()).map(bend))
}

fn columns(matrix: &Constant) -> Vec<Vec<f64>> {
    (0..matrix.ty.part_count()).map(|column| matrix.part(column).floats()).collect()
}

/// A vector is a row on the left, and a column on the right.
pub fn matrix_product(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    let left =
        if x[0].ty.is_matrix() { columns(&x[0]) } else { x[0].floats().into_iter().map(|lane| vec![lane]).collect() };
    let right = if x[1].ty.is_matrix() { columns(&x[1]) } else { vec![x[1].floats()] };
    let entry = |column: &[f64], row: usize| left.iter().zip(column).map(|(a, b)| a[row] * b).sum();
    reals(right.iter().flat_map(|column| (0..left[0].len()).map(move |row| entry(column, row))))
}

pub fn outer_product(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    reals(x[1].floats().into_iter().flat_map(|b| x[0].floats().into_iter().map(move |a| a * b)))
}

pub fn transpose(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    let matrix = &columns(&x[0]);
    reals((0..matrix[0].len()).flat_map(|row| matrix.iter().map(move |column| column[row])))
}

fn cofactor(matrix: &[Vec<f64>], column: usize, row: usize) -> f64 {
    let mut minor = matrix.to_vec();
    minor.remove(column);
    minor.iter_mut().for_each(|column| _ = column.remove(row));
    let sign = if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 };
    sign * determinant_of(&minor)
}

fn determinant_of(matrix: &[Vec<f64>]) -> f64 {
    if matrix.is_empty() { 1.0 } else { (0..matrix.len()).map(|row| matrix[0][row] * cofactor(matrix, 0, row)).sum() }
}

pub fn determinant(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    reals([determinant_of(&columns(&x[0]))])
}

pub fn inverse(x: &[Constant], _: &Type) -> Option<Vec<Literal>> {
    let matrix = &columns(&x[0]);
    let (size, determinant) = (matrix.len(), determinant_of(matrix));
    let entries = (0..size).flat_map(|column| (0..size).map(move |row| cofactor(matrix, row, column) / determinant));
    reals(entries).filter(|_| determinant != 0.0)
}
