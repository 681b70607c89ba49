//! Operations on one lane, in the host's own.

use lunargoo_lang::Op;
use lunargoo_precomputation::ScalarKind::{self, Bool, Float, Int, Uint};
use lunargoo_precomputation::{Node, Operation as O, Writer};

/// Whether the host is to do it by the formula that defines it. `mod` and `round` are left out: at a whole quotient or
/// at a half, GPUs go their own ways.
pub fn has_formula(op: Op) -> bool {
    use Op::*;
    matches!(op, Remainder | BitNot | MatrixProduct | Radians | Degrees | InverseSqrt | Abs | Sign | Ceil | Trunc)
        || matches!(op, Fract | Min | Max | Clamp | Mix | Step | SmoothStep | Fma | Length | Distance | Dot | Cross)
        || matches!(op, Normalize | FaceForward | Reflect | Refract | MatrixCompMult | OuterProduct | Transpose)
        || matches!(op, Determinant | Inverse | Any | All)
}

pub fn not(w: &mut Writer, x: Node) -> Node {
    let [no, yes] = [0, 1].map(|bit| w.constant(Bool, bit));
    w.apply(O::Select, &[x, no, yes])
}

/// `from` is the kind of the first operand, and `to` that of the result.
pub fn lane(w: &mut Writer, op: Op, (from, to): (ScalarKind, ScalarKind), x: &[Node]) -> Option<Node> {
    let is_above_zero = |w: &Writer, node: Node| w.known(node).is_some_and(|bits| bits as i32 > 0);
    let operation = match (op, from) {
        (Op::Select, _) => O::Select,
        (Op::Convert, _) => return convert(w, (from, to), x[0]),
        (Op::Not, _) => return Some(not(w, x[0])),
        (Op::And | Op::BitAnd, Bool) => return Some(w.apply(O::Select, &[x[0], x[1], x[0]])),
        (Op::Or | Op::BitOr, Bool) => return Some(w.apply(O::Select, &[x[0], x[0], x[1]])),
        (Op::Equal, Bool) => {
            let opposite = not(w, x[1]);
            return Some(w.apply(O::Select, &[x[0], x[1], opposite]));
        }
        (Op::NotEqual, _) => return lane(w, Op::Equal, (from, to), x).map(|equal| not(w, equal)),
        (_, Bool) => return None,
        (Op::Greater | Op::GreaterEqual, _) => return lane(w, op.mirrored()?, (from, to), &[x[1], x[0]]),
        (_, Float) => return Some(on_floats(w, of_floats(op, x.len())?, x)),
        (Op::LessEqual, _) => return lane(w, Op::Greater, (from, to), x).map(|greater| not(w, greater)),
        (Op::Negate, _) => {
            let zero = w.constant(Int, 0);
            return Some(w.apply(O::IntSubtract, &[zero, x[0]]));
        }
        (Op::Add, _) => O::IntAdd,
        (Op::Subtract, _) => O::IntSubtract,
        (Op::Multiply, _) => O::IntMultiply,
        (Op::Divide, Int) if is_above_zero(w, x[1]) => O::IntDivide,
        (Op::Divide, Uint) if is_above_zero(w, x[1]) => O::UintDivide,
        (Op::BitAnd, _) => O::BitAnd,
        (Op::BitOr, _) => O::BitOr,
        (Op::BitXor, _) => O::BitXor,
        (Op::ShiftLeft, _) => O::ShiftLeft,
        (Op::ShiftRight, Int) => O::IntShiftRight,
        (Op::ShiftRight, _) => O::UintShiftRight,
        (Op::Less, Int) => O::IntLess,
        (Op::Less, _) => O::UintLess,
        (Op::Equal, _) => O::IntEqual,
        _ => return None,
    };
    Some(w.apply(operation, x))
}

fn on_floats(w: &mut Writer, operation: O, x: &[Node]) -> Node {
    let normal = |w: &Writer, node: Node| w.known(node).map(f32::from_bits).filter(|value| value.is_normal());
    match operation {
        // A GPU reads a denormal as zero. Were the host to find `u != 0.0`, the GPU would go on to divide by zero.
        O::Less | O::LessEqual | O::Equal | O::Floor if x.iter().all(|&node| normal(w, node).is_none()) => {
            let flushed = Vec::from_iter(x.iter().map(|&node| w.apply(O::Flush, &[node])));
            w.apply(operation, &flushed)
        }
        // Drivers multiply by a constant's reciprocal, so this keeps their bits: a last bit shows in a large angle.
        O::Divide if normal(w, x[1]).is_some_and(|divisor| divisor.recip().is_normal()) => {
            let one = w.constant(Float, 1_f32.to_bits());
            let reciprocal = w.apply(O::Divide, &[one, x[1]]);
            w.apply(O::Multiply, &[x[0], reciprocal])
        }
        _ => w.apply(operation, x),
    }
}

fn of_floats(op: Op, operands: usize) -> Option<O> {
    Some(match op {
        Op::Add => O::Add,
        Op::Subtract => O::Subtract,
        Op::Multiply => O::Multiply,
        Op::Divide => O::Divide,
        Op::Negate => O::Negate,
        Op::Abs => O::Abs,
        Op::Floor => O::Floor,
        Op::Min => O::Min,
        Op::Max => O::Max,
        Op::Sqrt => O::Sqrt,
        Op::Sin => O::Sin,
        Op::Cos => O::Cos,
        Op::Tan => O::Tan,
        Op::Asin => O::Asin,
        Op::Acos => O::Acos,
        Op::Atan if operands == 1 => O::Atan,
        Op::Atan => O::Atan2,
        Op::Tanh => O::Tanh,
        Op::Exp => O::Exp,
        Op::Exp2 => O::Exp2,
        Op::Log => O::Log,
        Op::Log2 => O::Log2,
        Op::Pow => O::Pow,
        Op::Less => O::Less,
        Op::LessEqual => O::LessEqual,
        Op::Equal => O::Equal,
        _ => return None,
    })
}

fn convert(w: &mut Writer, (from, to): (ScalarKind, ScalarKind), x: Node) -> Option<Node> {
    Some(match (from, to) {
        (Int | Uint, Int | Uint) | (Float, Float) | (Bool, Bool) => x,
        (Bool, _) => {
            let [zero, one] = [0, if to == Float { 1_f32.to_bits() } else { 1 }].map(|bits| w.constant(to, bits));
            w.apply(O::Select, &[x, one, zero])
        }
        (_, Bool) => {
            let zero = w.constant(from, 0);
            lane(w, Op::NotEqual, (from, to), &[x, zero])?
        }
        (Int, _) => w.apply(O::IntToFloat, &[x]),
        (Uint, _) => w.apply(O::UintToFloat, &[x]),
        (_, Int) => w.apply(O::FloatToInt, &[x]),
        // Some GPUs wrap a negative float, and shaders rely on it.
        _ => return None,
    })
}
