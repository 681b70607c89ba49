//! Remainders of numbers that may be negative, for which GLSL leaves `%` undefined.

use lunargoo_lang::{Literal, Op, Precision, Scalar, Type};
use rspirv::spirv::Op as S;

use super::{Lowering, Operand};
use crate::binary::Instruction;
use crate::problem::Result;

impl<'c> Lowering<'c> {
    /// `OpSRem` and `OpFRem` have the sign of the dividend, and `OpSMod` that of the divisor.
    pub fn remainder(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let (declared, precision) = (self.unit.ty(i.ty)?, self.stated(i));
        let is_fit = |given: &Type| {
            let is_kind = if i.op == S::FRem { given.is_float() } else { given.is_integer() };
            is_kind && matches!(given, Type::Vector(..)) && given.with_sign(true) == declared.with_sign(true)
        };
        let [left, right] = i.words()?.map(|id| self.value_that(id, "the type of the result", is_fit));
        let (left, right) = (left?, right?);
        let divisor = self.unit.shader.constant(right.value, &right.ty.with_sign(true));
        let divisors = divisor.map(|known| known.scalars.iter().map(|lane| lane.int()).collect::<Vec<_>>());
        let are_all = |test: fn(i128) -> bool| divisors.as_ref().is_some_and(|all| all.iter().copied().all(test));
        let [a, b] = [left, right].map(|operand| self.b.hold(operand, precision).with_sign(true));
        let result = match i.op {
            S::SMod if self.unit.output_has_bit_operators && are_all(|b| b > 0 && b.count_ones() == 1) => {
                let mask = self.compute(Op::Subtract, &[b, self.number(&a.ty, Literal::Int(1))], &a.ty, precision);
                self.compute(Op::BitAnd, &[a.clone(), mask], &a.ty, precision)
            }
            S::SMod if are_all(|b| b > 0) => self.modulo_of_positive(&a, &b, precision),
            S::SMod => self.modulo(&a, &b, precision),
            _ => self.truncated_remainder(&a, &b, precision),
        };
        Ok(result.with_sign(declared.is_signed()))
    }

    fn truncated_remainder(&self, a: &Operand<'c>, b: &Operand<'c>, precision: Option<Precision>) -> Operand<'c> {
        let mut quotient = self.compute(Op::Divide, &[a.clone(), b.clone()], &a.ty, precision);
        if a.ty.is_float() {
            quotient = self.compute(Op::Trunc, &[quotient], &a.ty, precision);
        }
        let whole = self.compute(Op::Multiply, &[b.clone(), quotient], &a.ty, precision);
        self.compute(Op::Subtract, &[a.clone(), whole], &a.ty, precision)
    }

    fn against_zero(&self, op: Op, x: &Operand<'c>, precision: Option<Precision>) -> Operand<'c> {
        let sides = [x.clone(), self.number(&x.ty, Literal::Int(0))];
        self.compute(op, &sides, &x.ty.with_scalar(Scalar::Bool), precision)
    }

    /// A negative `a` is mirrored about -1/2, and so is the result. Where the optimiser finds that `a` is never
    /// negative, `a % b` is all that is left.
    fn modulo_of_positive(&self, a: &Operand<'c>, b: &Operand<'c>, precision: Option<Precision>) -> Operand<'c> {
        let compute = |op: Op, operands: &[Operand<'c>]| self.compute(op, operands, &a.ty, precision);
        let (is_negative, minus_one) =
            (self.against_zero(Op::Less, a, precision), self.number(&a.ty, Literal::Int(-1)));
        let mirrored = |sum: Operand<'c>, x: Operand<'c>| {
            compute(Op::Select, &[is_negative.clone(), compute(Op::Subtract, &[sum, x.clone()]), x])
        };
        let rest = compute(Op::Remainder, &[mirrored(minus_one.clone(), a.clone()), b.clone()]);
        mirrored(compute(Op::Add, &[b.clone(), minus_one]), rest)
    }

    fn modulo(&self, a: &Operand<'c>, b: &Operand<'c>, precision: Option<Precision>) -> Operand<'c> {
        let rest = self.truncated_remainder(a, b, precision);
        let moved = self.compute(Op::Add, &[rest.clone(), b.clone()], &a.ty, precision);
        let select = |operands: [Operand<'c>; 3]| self.compute(Op::Select, &operands, &a.ty, precision);
        let [below, above] = [Op::Greater, Op::Less]
            .map(|wrong| select([self.against_zero(wrong, &rest, precision), moved.clone(), rest.clone()]));
        select([self.against_zero(Op::Less, b, precision), below, above])
    }
}
