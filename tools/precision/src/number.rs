//! A scalar on the least precise device that the ES 3.00 specification allows.
//!
//! | | Floats | Integers |
//! | --- | --- | --- |
//! | lowp | steps of 2^-8, up to 2 | 9 bits |
//! | mediump | 11 significant bits, up to 2^14 | 16 bits |
//! | highp | 24 significant bits | 32 bits, which wrap |
//!
//! Such a device may round or keep more bits at each step. So beside the result of rounding every
//! time, a number has bounds on the results of all those choices, the exact result among them.

use lunargoo_lang::Precision;

use crate::tree::Class;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub rounded: f64,
    pub low: f64,
    pub high: f64,
    /// It has been rounded to this, so that copying it there again loses nothing.
    held: Option<Precision>,
}

/// The distance between neighbouring floats near `x`, as a bound that grows smoothly with `x`.
fn spacing(x: f64, precision: Precision) -> f64 {
    match precision {
        Precision::Low => 1.0 / 256.0,
        Precision::Medium => x.abs().max(1.0 / 16384.0) / 1024.0,
        Precision::High => x.abs().max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Rounding {
    /// How many times the error of rounding to the nearest the bounds allow.
    pub slack: f64,
    /// Whether mediump rounds towards zero, and flushes what is below 2^-14.
    pub truncates: bool,
}

impl Rounding {
    pub fn to_nearest(slack: f64) -> Self {
        Self { slack, truncates: false }
    }
}

fn round(x: f64, precision: Precision, truncates: bool) -> f64 {
    let step = spacing(x, precision).log2().floor().exp2();
    match truncates && precision == Precision::Medium {
        true if x.abs() < 1.0 / 16384.0 => 0.0,
        true => (x / step).trunc() * step,
        false => (x / step).round_ties_even() * step,
    }
}

impl Number {
    /// What overflow, or an operation with no defined result, gives.
    pub const UNKNOWN: Self = Self { rounded: 0.0, low: f64::NEG_INFINITY, high: f64::INFINITY, held: None };

    pub fn exactly(value: f64) -> Self {
        if value.is_finite() { Self { rounded: value, low: value, high: value, held: None } } else { Self::UNKNOWN }
    }

    pub fn is_bounded(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    /// Its value, if every device agrees on it.
    pub fn certain(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, other: Self) -> bool {
        [other.low, other.rounded, other.high].iter().all(|x| (self.low..=self.high).contains(x))
    }

    /// `f` must be monotonic in each operand while the others stay fixed. Nothing is rounded.
    pub fn apply<const N: usize>(operands: [Self; N], f: impl Fn([f64; N]) -> f64) -> Self {
        let corner = |bits: usize| f(std::array::from_fn(|i| [operands[i].low, operands[i].high][bits >> i & 1]));
        let corners: Vec<f64> = (0..1 << N).map(corner).collect();
        if !operands.iter().all(|operand| operand.is_bounded()) || !corners.iter().all(|x| x.is_finite()) {
            return Self::UNKNOWN;
        }
        Self {
            rounded: f(operands.map(|operand| operand.rounded)),
            low: corners.iter().copied().fold(f64::INFINITY, f64::min),
            high: corners.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            held: None,
        }
    }

    pub fn negated(self) -> Self {
        Self { rounded: -self.rounded, low: -self.high, high: -self.low, ..self }
    }

    pub fn abs(self) -> Self {
        let ends = Self::apply([self], |[x]| x.abs());
        if ends.is_bounded() && self.may_be_zero() { Self { low: 0.0, ..ends } } else { ends }
    }

    pub fn sin(self) -> Self {
        let ends = Self::apply([self], |[x]| x.sin());
        let may_turn = self.high - self.low > 1.0 || self.low.cos() * self.high.cos() <= 0.0;
        if ends.is_bounded() && may_turn { Self { low: -1.0, high: 1.0, ..ends } } else { ends }
    }

    pub fn may_be_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    /// Held at `precision`.
    pub fn at(self, class: Class, precision: Precision, rounding: Rounding) -> Self {
        match class {
            Class::Float => self.float_at(precision, rounding),
            Class::Int | Class::Uint => self.integer_at(class == Class::Int, precision),
            Class::Bool | Class::Other => self,
        }
    }

    fn float_at(self, precision: Precision, Rounding { slack, truncates }: Rounding) -> Self {
        let limit = [2.0, 16384.0, f32::MAX.into()][precision as usize];
        if self.held.is_some_and(|held| held <= precision) {
            return self;
        }
        if self.low < -limit || self.high > limit {
            return Self::UNKNOWN;
        }
        if self.certain().is_some_and(|x| round(x, precision, truncates) == x) {
            return self;
        }
        let error = |x: f64| spacing(x, precision) / 2.0 * slack;
        let (low, high) = (self.low - error(self.low), self.high + error(self.high));
        Self { rounded: round(self.rounded, precision, truncates), low, high, held: Some(precision) }
    }

    fn integer_at(self, is_signed: bool, precision: Precision) -> Self {
        let Some(value) = self.certain().map(|value| value as i64) else { return Self::UNKNOWN };
        let bits = [9, 16, 32][precision as usize];
        let least = if is_signed { -(1 << (bits - 1)) } else { 0 };
        let wrapped = (value - least).rem_euclid(1 << bits) + least;
        // Below highp, the width at which it wraps is up to the device.
        if wrapped == value || precision == Precision::High { Self::exactly(wrapped as f64) } else { Self::UNKNOWN }
    }
}
