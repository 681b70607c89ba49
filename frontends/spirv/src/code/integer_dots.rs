//! Dot products of integers.

use lunargoo_lang::ops::spirv::INTEGER_DOTS;
use lunargoo_lang::{Op, Scalar, Type};

use super::{Lowering, Operand};
use crate::binary::Instruction;
use crate::problem::{Result, ensure};

impl<'c> Lowering<'c> {
    pub fn integer_dot(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let &(_, adds, signs) = INTEGER_DOTS.iter().find(|row| row.0 == i.op).expect("the caller checked");
        let left = self.value_that(i.word(0)?, "an integer", |ty| matches!(ty, Type::Vector(..)) && ty.is_integer())?;
        let right =
            self.value_that(i.word(1)?, "a factor like the first", |ty| ty.with_sign(true) == left.ty.with_sign(true))?;
        let (factor, declared) = (left.ty.with_sign(true), self.unit.ty(i.ty)?);
        let is_packed = factor.is_scalar();
        ensure!(!is_packed || factor == Type::INT, "a `{}` does not hold four bytes", left.ty);
        let sum = Type::Vector(if factor.scalar() == Some(Scalar::Int64) { Scalar::Int64 } else { Scalar::Int }, 1);
        ensure!(declared.with_sign(true) == sum, "GLSL has no dot product of `{}` that gives a `{declared}`", left.ty);
        // The sign says how an integer widens, so that comes first.
        let mut operands = Vec::from_iter(
            [left, right]
                .into_iter()
                .zip(signs)
                .map(|(side, signed)| self.b.hold(side, self.ceiling()).with_sign(signed)),
        );
        if adds {
            operands.push(self.value_of(i.word(2)?, &declared)?.with_sign(signs[0]));
        }
        let op = match (is_packed, adds) {
            (false, false) => Op::IntegerDot,
            (false, true) => Op::IntegerDotAdd,
            (true, false) => Op::PackedDot,
            (true, true) => Op::PackedDotAdd,
        };
        Ok(self.compute(op, &operands, &sum.with_sign(signs[0]), self.ceiling()).with_sign(declared.is_signed()))
    }
}
