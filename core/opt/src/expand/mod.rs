//! Operations in terms of simpler ones, for targets and back ends that lack them. Each gives what the
//! specification defines, or `None` where these operands have no such form.

mod bits;
mod formulas;
mod matrices;
mod numbers;

use std::f64::consts::{LN_2, LOG2_E, PI};

use bits::*;
use formulas::*;
use lunargoo_gla::{Builder, Typed, Value};
use lunargoo_lang::{Literal, Op, Scalar, Type};
use matrices::*;
use numbers::*;

enum Expansion {
    Unary(for<'c> fn(&Request<'_, 'c>, &Typed<'c>) -> Typed<'c>),
    /// It is given both operands in as many lanes as the result has.
    Binary(for<'c> fn(&Request<'_, 'c>, &Typed<'c>, &Typed<'c>) -> Typed<'c>),
    General(for<'c> fn(&Request<'_, 'c>) -> Option<Value<'c>>),
}

/// For the rows of the table that say `expands`.
fn expansion(op: Op) -> Option<Expansion> {
    use Expansion::*;
    use Op::*;
    Some(match op {
        Remainder => Binary(|r, x, y| r.sub(x, &r.mul(&r.div(x, y), y))),
        ShiftLeft => General(shift_left),
        ShiftRight => General(shift_right),
        BitAnd => General(bit_and),
        BitOr => General(bit_or),
        BitXor => General(bit_xor),
        BitNot => Unary(|r, x| r.sub(&r.int(x, -1), x)),
        Same => General(same),
        Different => General(different),
        MatrixProduct => General(matrix_product),
        Radians => Unary(|r, x| scaled(r, x, PI / 180.0)),
        Degrees => Unary(|r, x| scaled(r, x, 180.0 / PI)),
        Tan => Unary(|r, x| r.div(&r.unary(Sin, x), &r.unary(Cos, x))),
        Sinh => Unary(|r, x| half_of_exponentials(r, x, Subtract)),
        Cosh => Unary(|r, x| half_of_exponentials(r, x, Add)),
        Tanh => General(tanh),
        Asinh => Unary(|r, x| r.mul(&r.unary(Sign, x), &area(r, &r.unary(Abs, x), 1.0))),
        Acosh => Unary(|r, x| area(r, x, -1.0)),
        Atanh => General(atanh),
        Pow => Binary(|r, x, y| r.unary(Exp2, &r.mul(y, &r.unary(Log2, x)))),
        Exp => Unary(|r, x| r.unary(Exp2, &scaled(r, x, LOG2_E))),
        Log => Unary(|r, x| scaled(r, &r.unary(Log2, x), LN_2)),
        InverseSqrt => Unary(|r, x| r.div(&r.float(x, 1.0), &r.unary(Sqrt, x))),
        Abs => General(abs),
        Sign => General(sign),
        Ceil => Unary(|r, x| r.unary(Negate, &r.unary(Floor, &r.unary(Negate, x)))),
        Trunc => Unary(truncated),
        Round | RoundEven => General(round_even),
        Fract => Unary(|r, x| r.sub(x, &r.unary(Floor, x))),
        Mod => Binary(|r, x, y| r.sub(x, &r.mul(y, &r.unary(Floor, &r.div(x, y))))),
        Modf => General(modf),
        Min => General(min),
        Max => General(max),
        Clamp => General(clamp),
        Mix => General(mix),
        Step => Binary(|r, edge, x| r.choose((x, Less, edge), &r.float(x, 0.0), &r.float(x, 1.0))),
        SmoothStep => General(smoothstep),
        IsNan => General(is_nan),
        IsInf => General(is_infinite),
        Fma => General(fma),
        Frexp => General(frexp),
        Ldexp => General(ldexp),
        PackUnorm2x16 | PackUnorm4x8 => General(|r| pack_normalised(r, false)),
        UnpackUnorm2x16 | UnpackUnorm4x8 => General(|r| unpack_normalised(r, false)),
        PackSnorm2x16 | PackSnorm4x8 => General(|r| pack_normalised(r, true)),
        UnpackSnorm2x16 | UnpackSnorm4x8 => General(|r| unpack_normalised(r, true)),
        PackHalf2x16 => General(pack_half),
        UnpackHalf2x16 => General(unpack_half),
        Length => Unary(|r, x| if x.ty.is_scalar() { r.unary(Abs, x) } else { r.unary(Sqrt, &dot_of(r, x, x)) }),
        Distance => General(distance),
        Dot => General(dot),
        Cross => General(cross),
        Normalize => Unary(|r, x| r.mul(x, &r.unary(InverseSqrt, &dot_of(r, x, x)))),
        FaceForward => General(face_forward),
        Reflect => General(reflect),
        Refract => General(refract),
        FixedTransform => General(fixed_transform),
        MatrixCompMult => General(matrix_comp_mult),
        OuterProduct => General(outer_product),
        Transpose => General(transpose),
        Determinant => General(determinant),
        Inverse => General(inverse),
        Any => Unary(|r, x| joined(r, Or, parts(r, x))),
        All => Unary(|r, x| joined(r, And, parts(r, x))),
        AddCarry => General(add_carry),
        SubtractBorrow => General(subtract_borrow),
        UnsignedMultiplyExtended | SignedMultiplyExtended => General(multiply_extended),
        BitfieldExtract => General(bitfield_extract),
        BitfieldInsert => General(bitfield_insert),
        BitfieldReverse => General(bitfield_reverse),
        BitCount => General(bit_count),
        FindLSB => General(find_lsb),
        FindMSB => General(find_msb),
        Fwidth => General(fwidth),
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
    pub fn expand(&self, op: Op) -> Option<Value<'c>> {
        match expansion(op)? {
            Expansion::Unary(formula) => Some(formula(self, &self.operands[0]).value),
            Expansion::Binary(formula) => {
                let [x, y] = wide(self);
                Some(formula(self, &x, &y).value)
            }
            Expansion::General(expand) => expand(self),
        }
    }

    /// An operand, in as many lanes as the first has.
    fn operand(&self, index: usize) -> Typed<'c> {
        let given = &self.operands[index];
        let lanes = self.operands[0].ty.lanes().max(given.ty.lanes());
        Typed::new(self.b.splat(given.value, lanes), given.ty.with_lanes(lanes))
    }

    fn float(&self, like: &Typed<'c>, value: f64) -> Typed<'c> {
        self.b.number(&like.ty, Literal::Float(value))
    }

    fn int(&self, like: &Typed<'c>, value: i128) -> Typed<'c> {
        self.b.number(&like.ty, Literal::Int(value))
    }

    /// An operation whose result has the type of its first operand.
    fn op(&self, op: Op, operands: &[&Typed<'c>]) -> Typed<'c> {
        self.b.build(op, &operands[0].ty, operands)
    }

    fn unary(&self, op: Op, x: &Typed<'c>) -> Typed<'c> {
        self.op(op, &[x])
    }

    fn add(&self, x: &Typed<'c>, y: &Typed<'c>) -> Typed<'c> {
        self.op(Op::Add, &[x, y])
    }

    fn sub(&self, x: &Typed<'c>, y: &Typed<'c>) -> Typed<'c> {
        self.op(Op::Subtract, &[x, y])
    }

    fn mul(&self, x: &Typed<'c>, y: &Typed<'c>) -> Typed<'c> {
        self.op(Op::Multiply, &[x, y])
    }

    fn div(&self, x: &Typed<'c>, y: &Typed<'c>) -> Typed<'c> {
        self.op(Op::Divide, &[x, y])
    }

    fn convert(&self, value: &Typed<'c>, to: Scalar) -> Typed<'c> {
        self.b.build(Op::Convert, &value.ty.with_scalar(to), &[value])
    }

    /// `left op right ? if_true : if_false`, lane by lane.
    fn choose(&self, (left, op, right): (&Typed, Op, &Typed), if_true: &Typed<'c>, if_false: &Typed) -> Typed<'c> {
        if_true.with(self.b.select(self.b.compare(op, left, right), if_true.value, if_false.value))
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
