//! The scalar steps that all arithmetic is made of: their values, their slopes, and their errors at 16 bits.

use std::f64::consts::LN_2;

use super::interval::{Interval, LEAST_HALF};

/// Vulkan allows this much error to a sine or a logarithm of 16 bits.
const LOOSE_ERROR: f64 = 1.0 / 128.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Any number in the interval.
    Input(Interval),
    Constant(f64),
    /// Its operand, which is rounded if this runs at 16 bits and that does not.
    Convert,
    /// Its operand, which is known to stay in the interval, though intervals would not show it.
    Within(Interval),
    Negate,
    Abs,
    Add,
    Multiply,
    /// A product with a power of two, which keeps every bit.
    Scale(f64),
    Square,
    Min,
    Max,
    Mix,
    /// The first operand if the third is below a half, and else the second.
    Choose,
    Reciprocal,
    Sqrt,
    InverseSqrt,
    Exp2,
    Log2,
    Sin,
    Pow,
}

/// Those that a step lacks may be anything.
pub type Operands = [Interval; 3];

impl Step {
    pub fn operand_count(self) -> usize {
        use Step::*;
        match self {
            Input(_) | Constant(_) => 0,
            Add | Multiply | Min | Max | Pow => 2,
            Mix | Choose => 3,
            _ => 1,
        }
    }

    /// Whether it is no instruction of a GPU's.
    pub fn only_passes_on(self) -> bool {
        matches!(self, Self::Convert | Self::Within(_) | Self::Negate)
    }

    pub fn rounds(self) -> bool {
        use Step::*;
        !matches!(self, Input(_) | Constant(_) | Within(_) | Negate | Abs | Min | Max | Choose)
    }

    /// With no rounding. Where GLSL defines none, it is the value at the edge of the domain.
    pub fn value(self, &[a, b, c]: &Operands) -> Interval {
        use Step::*;
        match self {
            Input(range) => range,
            Constant(value) => Interval::new(value, value),
            Convert => a,
            Within(limits) => a.within(limits),
            Negate => -a,
            Abs => a.abs(),
            Add => a + b,
            Multiply => a * b,
            Scale(factor) => a * Interval::at(factor),
            Square => a.squared(),
            Min => a.min(b),
            Max => a.max(b),
            Mix if !c.is_bounded() => Interval::ANY,
            Mix => {
                let at = |share: f64| a * Interval::at(1.0 - share) + b * Interval::at(share);
                at(c.low).or(at(c.high))
            }
            Choose if c.high < 0.5 => a,
            Choose if c.low >= 0.5 => b,
            Choose => a.or(b),
            Reciprocal => a.reciprocal(),
            Sqrt => a.max(Interval::ZERO).through(libm::sqrt),
            InverseSqrt => -a.max(Interval::ZERO).through(|x| -1.0 / libm::sqrt(x.abs())),
            Exp2 => a.through(libm::exp2),
            Log2 => a.max(Interval::ZERO).through(libm::log2),
            Sin => wave(a, libm::sin),
            // Drivers make products of a small whole power, so a negative base may give a number.
            Pow if a.low < 0.0 => Interval::around_zero(a.abs().power(b).high),
            Pow => a.power(b),
        }
    }

    /// How much of a change in each operand can reach `result`. It is unbounded at the edge of the domain.
    pub fn slopes(self, &[a, b, c]: &Operands, result: Interval) -> Operands {
        use Step::*;
        const ZERO: Interval = Interval::ZERO;
        const ONE: Interval = Interval::ONE;
        let only = |slope: Interval| [slope, ZERO, ZERO];
        let either = |is_first: bool, is_second: bool| match (is_first, is_second) {
            (true, _) => [ONE, ZERO, ZERO],
            (_, true) => [ZERO, ONE, ZERO],
            _ => [Interval::UNIT, Interval::UNIT, ZERO],
        };
        match self {
            Input(_) | Constant(_) | Convert | Within(_) => only(ONE),
            Negate => only(-ONE),
            Abs if a.low >= 0.0 => only(ONE),
            Abs if a.high <= 0.0 => only(-ONE),
            Abs => only(ONE.or(-ONE)),
            Add => [ONE, ONE, ZERO],
            Multiply => [b, a, ZERO],
            Scale(factor) => only(Interval::at(factor)),
            Square => only(a + a),
            Min => either(a.high <= b.low, b.high <= a.low),
            Max => either(a.low >= b.high, b.low >= a.high),
            Mix => [ONE - c, c, b - a],
            Choose => either(c.high < 0.5, c.low >= 0.5),
            Reciprocal if !result.is_bounded() => only(Interval::ANY),
            Reciprocal => only(-result.squared()),
            Sqrt => only(result.reciprocal() * Interval::at(0.5)),
            InverseSqrt => only(result * result.squared() * Interval::at(-0.5)),
            Exp2 => only(result * Interval::at(LN_2)),
            Log2 => only(a.max(ZERO).reciprocal() * Interval::at(1.0 / LN_2)),
            Sin => only(wave(a, libm::cos)),
            Pow if a.low < 0.0 => [Interval::ANY; 3],
            Pow => [b * a.power(b - ONE), result * a.through(libm::log), ZERO],
        }
    }

    /// How far it can miss `exact` at 16 bits, in the worst of the ways that drivers compute it.
    pub fn error(self, &[a, b, c]: &Operands, exact: Interval) -> f64 {
        use Step::*;
        let step = exact.half_step();
        match self {
            Scale(factor) if step.is_finite() => LEAST_HALF * f64::from(factor.abs() < 1.0),
            Mix => {
                let by_difference = (b - a).half_step() * c.magnitude() + ((b - a) * c).half_step();
                let first_share = ((Interval::ONE - c).half_step() * a.magnitude()).max((a * c).half_step());
                let by_shares = first_share + (a * (Interval::ONE - c)).half_step() + (b * c).half_step();
                if (b - a).half_step().is_finite() { step + by_difference.max(by_shares) } else { f64::INFINITY }
            }
            Reciprocal | InverseSqrt => 2.0 * step,
            Sqrt => 3.0 * step,
            Exp2 | Log2 | Sin | Pow => LOOSE_ERROR * exact.magnitude().max(1.0),
            _ => step,
        }
    }

    /// What holds `exact` and every result at 16 bits.
    pub fn rounded(self, x: &Operands, exact: Interval) -> Interval {
        use Step::*;
        let missed = || exact + Interval::around_zero(self.error(x, exact));
        let [a, b, c] = x;
        let hull = match self {
            Mix if a.low >= 0.0 && b.low >= 0.0 && c.low >= 0.0 && c.high <= 1.0 => missed().max(Interval::ZERO),
            Mix | Log2 | Sin => missed(),
            Reciprocal | InverseSqrt | Sqrt | Exp2 | Pow => exact * Interval::new(1.0 - LOOSE_ERROR, 1.0 + LOOSE_ERROR),
            _ => exact,
        };
        hull.to_half()
    }
}

/// A function that stays within 1 of zero, as does its slope.
fn wave(x: Interval, function: fn(f64) -> f64) -> Interval {
    let (middle, radius) = (function((x.low + x.high) / 2.0), (x.high - x.low) / 2.0);
    Interval::new(middle - radius, middle + radius).within(Interval::around_zero(1.0))
}

#[cfg(test)]
mod tests {
    use super::Step::*;
    use super::*;

    /// The mean value theorem, on which every bound rests.
    #[test]
    fn values_and_slopes_hold_for_any_two_points() {
        let arithmetic = [Negate, Abs, Add, Multiply, Scale(-0.5), Square, Min, Max, Mix, Reciprocal];
        let mut random = fastrand::Rng::with_seed(1);
        for step in arithmetic.into_iter().chain([Sqrt, InverseSqrt, Exp2, Log2, Sin, Pow]) {
            let least = if matches!(step, Sqrt | InverseSqrt | Log2 | Pow) { 0.0 } else { -2.0 };
            for _ in 0..2000 {
                let starts: [f64; 3] = std::array::from_fn(|_| least + 4.0 * random.f64());
                let x = starts.map(|start| Interval::new(start, start + random.f64().powi(3)));
                let [p, q] = [(); 2].map(|()| x.map(|x| Interval::at(x.low + (x.high - x.low) * random.f64())));
                let holds = |all: Interval, one: Interval| all.low - 1e-9 <= one.low && one.high <= all.high + 1e-9;
                assert!(holds(step.value(&x), step.value(&p)), "{step:?} of {p:?} in {x:?}");
                let slopes = step.slopes(&x, step.value(&x));
                let change = (0..3).fold(Interval::ZERO, |sum, i| sum + slopes[i] * (p[i] - q[i]));
                assert!(holds(change, step.value(&p) - step.value(&q)), "{step:?} from {q:?} to {p:?} in {x:?}");
            }
        }
    }
}
