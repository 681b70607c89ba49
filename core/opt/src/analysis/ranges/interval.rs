//! The range of one number, and arithmetic on ranges.

use lunargoo_gla::Ty;

/// Whether a value can be NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nan {
    Never,
    /// Only if an input is NaN or infinite, or something overflows.
    Inherited,
    /// Also from ordinary inputs, as `sqrt(x)` is. A shader may rely on `max` to get rid of it.
    Made,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
    pub nan: Nan,
    /// It can be infinite for ordinary inputs, as `1 / x` is.
    pub has_pole: bool,
    pub is_whole: bool,
}

impl Range {
    pub const ANY: Self =
        Self { low: f64::NEG_INFINITY, high: f64::INFINITY, nan: Nan::Inherited, has_pole: false, is_whole: false };

    pub const fn between(low: f64, high: f64) -> Self {
        Self { low, high, nan: Nan::Never, has_pole: false, is_whole: false }
    }

    pub fn exactly(value: f64) -> Self {
        if !value.is_finite() {
            return Self::ANY.doubtful();
        }
        Self { is_whole: value.fract() == 0.0, ..Self::between(value, value) }
    }

    pub(super) fn of_type(ty: Ty) -> Self {
        match ty.int_bits() {
            Some(1) => Self { is_whole: true, ..Self::between(0.0, 1.0) },
            Some(32) => Self { is_whole: true, ..Self::between(i32::MIN.into(), i32::MAX.into()) },
            Some(_) => Self { is_whole: true, ..Self::between(f64::NEG_INFINITY, f64::INFINITY) },
            None => Self::ANY,
        }
    }

    /// An integer may have wrapped, and a float has been rounded to as few as 8 bits.
    pub(super) fn fitted_to(self, ty: Ty) -> Self {
        if !ty.is_float() {
            let all = Self::of_type(ty);
            let fits = all.low <= self.low && self.high <= all.high;
            return if fits { Self { low: self.low.floor(), high: self.high.ceil(), ..all } } else { all };
        }
        let outwards = |bound: f64, direction: f64| match bound {
            _ if bound.is_nan() || bound.abs() > 16384.0 && bound * direction > 0.0 => direction * f64::INFINITY,
            _ if bound.abs() > 16384.0 => -direction * 16000.0,
            _ if (bound * 256.0).fract() == 0.0 && half::f16::from_f64_const(bound).to_f64() == bound => bound,
            // Rounding keeps the sign, though it may reach zero.
            _ if bound * direction < 0.0 => -direction * (bound.abs() * 0.998 - 0.004).max(0.0),
            _ => direction * (bound.abs() * 1.002 + 0.004),
        };
        Self { low: outwards(self.low, -1.0), high: outwards(self.high, 1.0), ..self }
    }

    pub(super) fn doubtful(self) -> Self {
        if self.nan == Nan::Never && self.is_whole { self } else { Self { nan: Nan::Made, has_pole: true, ..self } }
    }

    pub fn is_bounded(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    /// Neither NaN nor infinite, for ordinary inputs.
    pub fn is_ordinary(self) -> bool {
        self.nan < Nan::Made && !self.has_pole
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// Either of the two.
    pub fn or(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            nan: self.nan.max(other.nan),
            has_pole: self.has_pole || other.has_pole,
            is_whole: self.is_whole && other.is_whole,
        }
    }

    /// These bounds, for a result that is NaN only where an operand is NaN or infinite.
    pub(super) fn from(operands: &[Self], low: f64, high: f64) -> Self {
        let nan = |x: &Self| match x {
            _ if x.has_pole => Nan::Made,
            _ if x.is_bounded() => x.nan,
            _ => x.nan.max(Nan::Inherited),
        };
        let has_pole = operands.iter().any(|x| x.has_pole) && !(low.is_finite() && high.is_finite());
        Self { low, high, nan: operands.iter().map(nan).max().unwrap_or(Nan::Never), has_pole, is_whole: false }
    }

    pub(super) fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    pub(super) fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0.0), high: self.magnitude(), ..self }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        let is_whole = self.is_whole && other.is_whole;
        Self { is_whole, ..Self::from(&[self, other], self.low + other.low, self.high + other.high) }
    }

    pub(super) fn times(self, other: Self) -> Self {
        let product = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| product(a, b)));
        let extreme = |pick: fn(f64, f64) -> f64| corners.into_iter().flatten().reduce(pick).unwrap_or(0.0);
        let is_whole = self.is_whole && other.is_whole;
        Self { is_whole, ..Self::from(&[self, other], extreme(f64::min), extreme(f64::max)) }
    }

    /// Hardware gives the other operand for a NaN, though GLSL does not promise it.
    pub(super) fn max(self, other: Self) -> Self {
        let floor = |x: Self, other: Self| if x.nan == Nan::Made { other.low } else { x.low.max(other.low) };
        let (low, either) = (floor(self, other).min(floor(other, self)), self.or(other));
        let nan = if either.nan == Nan::Never { Nan::Never } else { self.nan.min(other.nan).max(Nan::Inherited) };
        Self { low, nan, has_pole: either.has_pole && !(low.is_finite() && either.high.is_finite()), ..either }
    }

    pub(super) fn min(self, other: Self) -> Self {
        self.negated().max(other.negated()).negated()
    }
}
