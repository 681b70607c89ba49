//! Operations in terms of simpler ones, for targets and back ends that lack them. Each gives what the
//! specification defines, or `None` where these operands have no such form.

mod bits;
mod formulas;
mod matrices;
mod numbers;

use bits::*;
use formulas::*;
use lunargoo_gla::{Builder, Typed, Value};
use lunargoo_lang::{Constant, Literal, Op, Scalar, Type};
use matrices::*;
use numbers::*;

type Expansion = for<'c> fn(&Request<'_, 'c>) -> Option<Value<'c>>;

/// For the rows of the table that say `expands`.
pub fn expansion(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::Remainder => remainder,
        Op::ShiftLeft => shift_left,
        Op::ShiftRight => shift_right,
        Op::BitAnd => bit_and,
        Op::BitOr => bit_or,
        Op::BitXor => bit_xor,
        Op::BitNot => bit_not,
        Op::Same => same,
        Op::Different => different,
        Op::MatrixProduct => matrix_product,
        Op::Radians => radians,
        Op::Degrees => degrees,
        Op::Tan => tan,
        Op::Sinh => sinh,
        Op::Cosh => cosh,
        Op::Tanh => tanh,
        Op::Asinh => asinh,
        Op::Acosh => acosh,
        Op::Atanh => atanh,
        Op::Pow => pow,
        Op::Exp => exp,
        Op::Log => log,
        Op::InverseSqrt => inverse_sqrt,
        Op::Abs => abs,
        Op::Sign => sign,
        Op::Ceil => ceil,
        Op::Trunc => trunc,
        Op::Round | Op::RoundEven => round_even,
        Op::Fract => fract,
        Op::Mod => modulo,
        Op::Modf => modf,
        Op::Min => min,
        Op::Max => max,
        Op::Clamp => clamp,
        Op::Mix => mix,
        Op::Step => step,
        Op::SmoothStep => smoothstep,
        Op::IsNan => is_nan,
        Op::IsInf => is_infinite,
        Op::Fma => fma,
        Op::Frexp => frexp,
        Op::Ldexp => ldexp,
        Op::PackUnorm2x16 | Op::PackUnorm4x8 => |r| pack_normalised(r, false),
        Op::UnpackUnorm2x16 | Op::UnpackUnorm4x8 => |r| unpack_normalised(r, false),
        Op::PackSnorm2x16 | Op::PackSnorm4x8 => |r| pack_normalised(r, true),
        Op::UnpackSnorm2x16 | Op::UnpackSnorm4x8 => |r| unpack_normalised(r, true),
        Op::PackHalf2x16 => pack_half,
        Op::UnpackHalf2x16 => unpack_half,
        Op::Length => length,
        Op::Distance => distance,
        Op::Dot => dot,
        Op::Cross => cross,
        Op::Normalize => normalize,
        Op::FaceForward => face_forward,
        Op::Reflect => reflect,
        Op::Refract => refract,
        Op::FixedTransform => fixed_transform,
        Op::MatrixCompMult => matrix_comp_mult,
        Op::OuterProduct => outer_product,
        Op::Transpose => transpose,
        Op::Determinant => determinant,
        Op::Inverse => inverse,
        Op::Any => any,
        Op::All => all,
        Op::AddCarry => add_carry,
        Op::SubtractBorrow => subtract_borrow,
        Op::UnsignedMultiplyExtended | Op::SignedMultiplyExtended => multiply_extended,
        Op::BitfieldExtract => bitfield_extract,
        Op::BitfieldInsert => bitfield_insert,
        Op::BitfieldReverse => bitfield_reverse,
        Op::BitCount => bit_count,
        Op::FindLSB => find_lsb,
        Op::FindMSB => find_msb,
        Op::Fwidth => fwidth,
        _ => return None,
    })
}

/// One call to expand. The builder stands just before it.
pub struct Request<'r, 'c> {
    pub b: &'r Builder<'c>,
    pub result: &'r Type,
    pub operands: &'r [Typed<'c>],
}

impl<'c> Request<'_, 'c> {
    /// An operand, in as many lanes as the first has.
    fn operand(&self, index: usize) -> Typed<'c> {
        let (given, lanes) = (&self.operands[index], self.operands[0].ty.lanes());
        Typed::new(
            self.b.splat(given.value, lanes.max(given.ty.lanes())),
            given.ty.with_lanes(lanes.max(given.ty.lanes())),
        )
    }

    fn constant(&self, like: &Typed<'c>, value: Literal) -> Typed<'c> {
        like.with(self.b.shader.llvm_constant(&Constant::splat(like.ty.clone(), value)))
    }

    fn float(&self, like: &Typed<'c>, value: f64) -> Typed<'c> {
        self.constant(like, Literal::Float(value))
    }

    fn int(&self, like: &Typed<'c>, value: i128) -> Typed<'c> {
        self.constant(like, Literal::Int(value))
    }

    /// An operation whose result has the type of its first operand.
    fn op(&self, op: Op, operands: &[&Typed<'c>]) -> Typed<'c> {
        self.op_to(op, &operands[0].ty, operands)
    }

    fn op_to(&self, op: Op, result: &Type, operands: &[&Typed<'c>]) -> Typed<'c> {
        Typed::new(self.b.op(op, result, &operands.iter().copied().cloned().collect::<Vec<_>>()), result.clone())
    }

    fn convert(&self, value: &Typed<'c>, to: Scalar) -> Typed<'c> {
        self.op_to(Op::Convert, &value.ty.with_scalar(to), &[value])
    }

    /// `left op right ? if_true : if_false`, lane by lane.
    fn choose(&self, (left, op, right): (&Typed, Op, &Typed), if_true: &Typed<'c>, if_false: &Typed) -> Typed<'c> {
        if_true.with(self.b.select(self.b.compare(op, left, right), if_true.value, if_false.value))
    }

    fn part(&self, whole: &Typed<'c>, index: u32) -> Typed<'c> {
        Typed::new(self.b.extract(whole.value, index), whole.ty.part(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_knows_which_rows_expand() {
        for &op in Op::ALL {
            assert_eq!(expansion(op).is_some(), op.info().expands, "{op:?}");
        }
    }
}
