//! The range of each operation's result, from those of its operands.

use lunargoo_lang::{Constant, Effects, Literal, Op, Scalar, Type};

use super::{Nan, Range};
use crate::analysis::Term;

/// How far drivers may miss the true value of a function.
const SLACK: f64 = 1.01;
const INFINITY: f64 = f64::INFINITY;

/// What the ranges of an operation's operands say of its result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bearing {
    Nothing,
    /// Whether it can be NaN or have a pole.
    Doubts,
    Bounds,
}

pub(super) fn bearing(op: Op) -> Bearing {
    use Op::*;
    match op {
        MatrixProduct => Bearing::Nothing,
        _ if matches!(op.info().effects, Effects::Fetch | Effects::Derivative) => Bearing::Nothing,
        Sin | Cos | Atan | Fract | Step | SmoothStep | InverseSqrt | Length | Distance | Normalize | Cross
        | Reflect => Bearing::Doubts,
        _ => Bearing::Bounds,
    }
}

pub(super) fn apply(term: &Term, x: &[Range]) -> Range {
    let is_square = matches!(&term.operands[..], [a, b] if a.value == b.value);
    match term.op {
        Op::At | Op::Precise => x[0],
        Op::Select => x[1].or(x[2]),
        Op::Convert => converted(&term.operands[0].ty, &term.ty, x[0]),
        Op::Add => x[0].plus(x[1]),
        Op::Subtract => x[0].plus(x[1].negated()),
        Op::Negate => x[0].negated(),
        Op::Multiply if is_square => x[0].abs().times(x[0].abs()),
        Op::Multiply => x[0].times(x[1]),
        _ if term.ty.is_integer() => of_integer(term, x),
        Op::Dot => {
            let lane = if is_square { x[0].abs().times(x[0].abs()) } else { x[0].times(x[1]) };
            lane.times(Range::exactly(term.operands[0].ty.lanes().into()))
        }
        _ => common(term.op, x).unwrap_or_else(|| of_float(term.op, x)),
    }
}

fn converted(from: &Type, to: &Type, x: Range) -> Range {
    let is_unsigned = from.is_integer() && !from.is_signed();
    match (from.is_float(), to.is_float()) {
        _ if to.is_bool() => Range::ANY,
        (true, false) if x.nan == Nan::Never && (to.is_signed() || x.low >= 0.0) => {
            Range::between(x.low.trunc(), x.high.trunc())
        }
        (true, false) => Range::ANY,
        (false, true) if is_unsigned && x.low < 0.0 => Range { low: 0.0, high: INFINITY, ..x },
        _ => x,
    }
}

/// For floats and signed integers alike.
fn common(op: Op, x: &[Range]) -> Option<Range> {
    Some(match op {
        Op::Abs => x[0].abs(),
        Op::Min => x[0].min(x[1]),
        Op::Max => x[0].max(x[1]),
        Op::Clamp => x[0].max(x[1]).min(x[2]),
        Op::Sign => {
            let (low, high) = (if x[0].low < 0.0 { -1.0 } else { 0.0 }, if x[0].high > 0.0 { 1.0 } else { 0.0 });
            Range { is_whole: true, ..Range::from(x, low, high) }
        }
        _ => return None,
    })
}

fn of_integer(term: &Term, x: &[Range]) -> Range {
    let is_natural = |index: usize| x[index].low >= 0.0;
    let from_zero = |high: f64| Range::between(0.0, high);
    let count = |index: usize| Some(x[index].low).filter(|&low| low == x[index].high && (0.0..32.0).contains(&low));
    let found = match term.op {
        Op::BitAnd => x.iter().filter(|x| x.low >= 0.0).map(|x| x.high).reduce(f64::min).map(from_zero),
        Op::ShiftRight if is_natural(0) => count(1).map(|count| from_zero(x[0].high / count.exp2())),
        Op::ShiftRight if !term.ty.is_signed() => count(1).map(|count| from_zero((32.0 - count).exp2() - 1.0)),
        Op::Divide if is_natural(0) && x[1].low >= 1.0 => Some(from_zero(x[0].high / x[1].low)),
        Op::Remainder if (is_natural(0) || !term.ty.is_signed()) && x[1].low >= 1.0 => Some(from_zero(x[1].high - 1.0)),
        Op::BitfieldExtract if !term.ty.is_signed() => count(2).map(|bits| from_zero(bits.exp2() - 1.0)),
        Op::BitCount => Some(from_zero(64.0)),
        Op::FindLSB | Op::FindMSB => Some(Range::between(-1.0, 63.0)),
        _ if term.ty.is_signed() || (0..x.len()).all(is_natural) => common(term.op, x),
        _ => None,
    };
    found.unwrap_or(Range::ANY)
}

fn of_float(op: Op, x: &[Range]) -> Range {
    let within = |low: f64, high: f64| Range::from(x, low, high);
    let needing = |holds: bool, range: Range| if holds { range } else { Range { nan: Nan::Made, ..range } };
    let with_pole = |has_pole: bool, range: Range| Range { has_pole: has_pole || range.has_pole, ..range };
    match op {
        Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::RoundEven => {
            Range { is_whole: true, ..within(x[0].low.floor(), x[0].high.ceil()) }
        }
        Op::Radians | Op::Degrees | Op::Tanh | Op::Sinh | Op::Asinh => rising(op, x[0]),
        Op::Exp | Op::Exp2 => Range { low: 0.0, ..rising(op, x[0]) },
        Op::Sqrt => needing(x[0].low >= 0.0, rising(op, Range { low: x[0].low.max(0.0), ..x[0] })),
        Op::InverseSqrt => needing(x[0].low >= 0.0, with_pole(x[0].low <= 0.0, within(0.0, INFINITY))),
        // Drivers make products of a small whole power, so a negative base gives a number.
        Op::Pow if x[0].low < 0.0 => Range::ANY.doubtful(),
        Op::Pow => {
            let range = needing(x[0].low > 0.0 || (x[0].low == 0.0 && x[1].low > 0.0), within(0.0, INFINITY));
            let is_fraction = x[0].high <= 1.0 && x[1].low > 0.0;
            if is_fraction {
                Range { high: SLACK, ..range }
            } else {
                with_pole(x[1].low < 0.0 && x[0].low <= 0.0, range)
            }
        }
        Op::Divide if !x[1].contains(0.0) => {
            x[0].times(Range::from(&x[1..], 1.0 / x[1].high, 1.0 / x[1].low)).times(Range::between(1.0 / SLACK, SLACK))
        }
        // A divisor of -0 would turn the sign.
        Op::Divide => Range::ANY.doubtful(),
        Op::Sin | Op::Cos => within(-SLACK, SLACK),
        Op::Atan => needing(x.len() == 1, within(-3.2, 3.2)),
        Op::Fract => within(0.0, 1.0),
        Op::Step => Range { is_whole: true, ..Range::between(0.0, 1.0) },
        Op::SmoothStep => needing(x[0].high < x[1].low, within(0.0, SLACK)),
        Op::Mix if x[2].low >= 0.0 && x[2].high <= 1.0 => {
            let ends = x[0].or(x[1]);
            let slack = (ends.high - ends.low) * (SLACK - 1.0);
            let low = if ends.low >= 0.0 { (ends.low - slack).max(0.0) } else { ends.low - slack };
            within(low, ends.high + slack)
        }
        Op::Length | Op::Distance => within(0.0, INFINITY),
        // The square of a tiny vector is 0.
        Op::Normalize => needing(false, with_pole(true, within(-SLACK, SLACK))),
        Op::UnpackUnorm2x16 | Op::UnpackUnorm4x8 => Range::between(0.0, 1.0),
        Op::UnpackSnorm2x16 | Op::UnpackSnorm4x8 => Range::between(-1.0, 1.0),
        Op::Mix | Op::Fma | Op::Cross | Op::Reflect => within(-INFINITY, INFINITY),
        _ if matches!(op.info().effects, Effects::Fetch | Effects::Derivative) && !op.info().per_lane => Range::ANY,
        _ => Range::ANY.doubtful(),
    }
}

/// A function that never falls and keeps the sign, by the table's folding at both ends.
fn rising(op: Op, x: Range) -> Range {
    let double = Type::Vector(Scalar::Double, 1);
    let at = |bound: f64, direction: f64| {
        let operand = Constant::splat(double.clone(), Literal::Float(bound));
        let value = op.info().fold.and_then(|fold| fold.apply(&double, &[operand]));
        let value = value.map_or(direction * INFINITY, |value| value.scalars[0].float());
        if value * direction > 0.0 { value * SLACK } else { value / SLACK }
    };
    Range::from(&[x], at(x.low, -1.0), at(x.high, 1.0))
}
