//! Intervals of real numbers, and what 16 bits do to them.

use std::ops::{Add, Mul, Neg, Sub};

const LARGEST_HALF: f64 = 65504.0;
/// The least normal number of 16 bits. A GPU may flush what is smaller to zero.
pub const LEAST_HALF: f64 = 1.0 / 16384.0;
/// The bits of a double's fraction that 16 bits have no room for.
const LOST_BITS: u64 = (1 << 42) - 1;

/// Unlike those of `analysis::ranges`, its ends have no slack, so that a single number is an interval too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    pub const ZERO: Self = Self::at(0.0);
    pub const ONE: Self = Self::at(1.0);
    pub const UNIT: Self = Self { low: 0.0, high: 1.0 };

    pub const fn at(value: f64) -> Self {
        Self { low: value, high: value }
    }

    /// An end that is NaN is open. No end is infinite on the inner side, so a sum is never NaN.
    pub fn new(low: f64, high: f64) -> Self {
        let inwards = |end: f64| if end.is_nan() { f64::NEG_INFINITY } else { end.min(f32::MAX.into()) };
        Self { low: inwards(low), high: -inwards(-high) }
    }

    pub fn around_zero(radius: f64) -> Self {
        Self::new(-radius, radius)
    }

    pub fn only_value(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn magnitude(self) -> f64 {
        self.high.max(-self.low)
    }

    pub fn is_bounded(self) -> bool {
        self.magnitude().is_finite()
    }

    pub fn or(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn min(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    pub fn max(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    pub fn within(self, limits: Self) -> Self {
        self.max(Self::at(limits.low)).min(Self::at(limits.high))
    }

    pub fn abs(self) -> Self {
        self.max(-self).max(Self::ZERO)
    }

    pub fn squared(self) -> Self {
        self.abs().through(|x| x * x)
    }

    pub fn through(self, rising: impl Fn(f64) -> f64) -> Self {
        let low = rising(self.low);
        Self::new(low, if self.high == self.low { low } else { rising(self.high) })
    }

    /// Either zero may stand at an end, so the pole has both signs.
    pub fn reciprocal(self) -> Self {
        if self.low > 0.0 || self.high < 0.0 { Self::new(1.0 / self.high, 1.0 / self.low) } else { Self::ANY }
    }

    /// What is below zero counts as zero.
    pub fn power(self, exponent: Self) -> Self {
        let base = self.max(Self::ZERO);
        let at = |x: f64, y: f64| Self::at(libm::pow(x.abs(), y)).through(|x| x);
        match (base.only_value(), exponent.only_value()) {
            (Some(x), Some(y)) => at(x, y),
            _ => {
                let side = |x: f64| at(x, exponent.low).or(at(x, exponent.high));
                side(base.low).or(side(base.high))
            }
        }
    }

    /// Each end is rounded outwards to 16 bits, so it holds the result of any way to round.
    pub fn to_half(self) -> Self {
        let up = |x: f64| match x {
            _ if x > LARGEST_HALF => f64::INFINITY,
            _ if x > 0.0 => f64::from_bits((x.max(LEAST_HALF).to_bits() + LOST_BITS) & !LOST_BITS),
            _ if x > -LEAST_HALF => 0.0,
            _ => f64::from_bits(x.max(-LARGEST_HALF).to_bits() & !LOST_BITS),
        };
        Self { low: -up(-self.low), high: up(self.high) }
    }

    /// The most that one rounding to 16 bits, in either direction, or a flush to zero, can move a number in it.
    pub fn half_step(self) -> f64 {
        match self.magnitude() {
            size if size > LARGEST_HALF => f64::INFINITY,
            // A power of two is the top of the steps below it.
            size if size > LEAST_HALF => (f64::from_bits((size.to_bits() - 1) >> 52 << 52) / 1024.0).max(LEAST_HALF),
            _ => LEAST_HALF,
        }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    /// An open end stands for large numbers, so zero times it is zero.
    fn mul(self, other: Self) -> Self {
        let product = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let (a, b) = (product(self.low, other.low), product(self.low, other.high));
        let (c, d) = (product(self.high, other.low), product(self.high, other.high));
        Self::new(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;

    #[test]
    fn rounding_agrees_with_real_halves() {
        let halves = (0x0400..=0x7bff).map(|bits| f16::from_bits(bits).to_f64());
        for (below, above) in halves.clone().zip(halves.skip(1)) {
            let between = Interval::at(below + (above - below) / 3.0);
            assert_eq!(between.to_half(), Interval::new(below, above));
            assert_eq!((-between).to_half(), Interval::new(-above, -below));
            assert_eq!(Interval::at(above).to_half(), Interval::at(above));
            assert_eq!(Interval::at(above).half_step(), (above - below).max(LEAST_HALF));
        }
        assert_eq!(Interval::at(1e-6).to_half(), Interval::new(0.0, LEAST_HALF));
        assert_eq!(Interval::at(65505.0).to_half(), Interval::new(LARGEST_HALF, f64::INFINITY));
    }
}
