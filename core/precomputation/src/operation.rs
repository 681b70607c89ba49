//! The operations on scalars, and what each gives.

use strum::EnumIter;

use crate::ScalarKind;

/// An integer is 32 bits with no sign of its own, and wraps. Those that care say how they read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    Floor,
    /// A denormal becomes a zero of its sign, as a GPU reads it.
    Flush,
    /// As on a GPU, these two pass over an operand that is NaN.
    Min,
    Max,
    /// These are computed in 64 bits and then rounded, so that hosts agree whatever their libraries.
    Sqrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Tanh,
    Exp,
    Exp2,
    Log,
    Log2,
    Pow,
    Less,
    LessEqual,
    Equal,
    IntAdd,
    IntSubtract,
    IntMultiply,
    /// The divisor of these two is a constant above zero.
    IntDivide,
    UintDivide,
    BitAnd,
    BitOr,
    BitXor,
    /// As on a GPU, a shift looks at the low five bits of its count.
    ShiftLeft,
    IntShiftRight,
    UintShiftRight,
    IntLess,
    UintLess,
    IntEqual,
    IntToFloat,
    UintToFloat,
    /// It saturates, and NaN gives 0.
    FloatToInt,
    Select,
}

impl Operation {
    /// `None` for a choice, which gives what it is given.
    pub(crate) fn result(self) -> Option<ScalarKind> {
        use Operation::*;
        match self {
            Select => None,
            Less | LessEqual | Equal | IntLess | UintLess | IntEqual => Some(ScalarKind::Bool),
            IntAdd | IntSubtract | IntMultiply | IntDivide | UintDivide | BitAnd | BitOr | BitXor | ShiftLeft
            | IntShiftRight | UintShiftRight | FloatToInt => Some(ScalarKind::Int),
            _ => Some(ScalarKind::Float),
        }
    }

    /// Operands and result are bits. A bool is 0 or 1.
    pub(crate) fn apply(self, operands: impl IntoIterator<Item = u32>) -> u32 {
        use Operation::*;
        let mut operands = operands.into_iter();
        let [a, b, c] = std::array::from_fn(|_| operands.next().unwrap_or(0));
        let (x, y) = (f32::from_bits(a), f32::from_bits(b));
        let real = |function: fn(f64) -> f64| (function(x.into()) as f32).to_bits();
        match self {
            Add => (x + y).to_bits(),
            Subtract => (x - y).to_bits(),
            Multiply => (x * y).to_bits(),
            Divide => (x / y).to_bits(),
            Negate => (-x).to_bits(),
            Abs => x.abs().to_bits(),
            Floor => real(libm::floor),
            Flush => [a, a & 1 << 31][usize::from(x.is_subnormal())],
            Min => [a, b][usize::from(y < x || x.is_nan())],
            Max => [a, b][usize::from(x < y || x.is_nan())],
            Sqrt => real(libm::sqrt),
            Sin => real(libm::sin),
            Cos => real(libm::cos),
            Tan => real(libm::tan),
            Asin => real(libm::asin),
            Acos => real(libm::acos),
            Atan => real(libm::atan),
            Atan2 => (libm::atan2(x.into(), y.into()) as f32).to_bits(),
            Tanh => real(libm::tanh),
            Exp => real(libm::exp),
            Exp2 => real(libm::exp2),
            Log => real(libm::log),
            Log2 => real(libm::log2),
            Pow => (libm::pow(x.into(), y.into()) as f32).to_bits(),
            Less => (x < y).into(),
            LessEqual => (x <= y).into(),
            Equal => (x == y).into(),
            IntAdd => a.wrapping_add(b),
            IntSubtract => a.wrapping_sub(b),
            IntMultiply => a.wrapping_mul(b),
            IntDivide => (a as i32 / b as i32) as u32,
            UintDivide => a / b,
            BitAnd => a & b,
            BitOr => a | b,
            BitXor => a ^ b,
            ShiftLeft => a.wrapping_shl(b),
            IntShiftRight => (a as i32).wrapping_shr(b) as u32,
            UintShiftRight => a.wrapping_shr(b),
            IntLess => ((a as i32) < b as i32).into(),
            UintLess => (a < b).into(),
            IntEqual => (a == b).into(),
            IntToFloat => (a as i32 as f32).to_bits(),
            UintToFloat => (a as f32).to_bits(),
            FloatToInt => x as i32 as u32,
            Select => [c, b][a as usize],
        }
    }
}
