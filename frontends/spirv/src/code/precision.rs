//! Operations at the precision that the module gives them.
//!
//! GLSL infers an operation's precision from its operands, where SPIR-V states it. So the operands are brought to the
//! stated precision first.

use lunargoo_gla::{Callee, Typed, Value};
use lunargoo_lang::{Constant, Literal, Op, Precision, PrecisionRule, Scalar, Type};

use super::{Lowering, Operand};
use crate::binary::Instruction;

/// Whether mediump is sure to hold it exactly.
fn fits_mediump(constant: &Constant) -> bool {
    constant.scalars.iter().all(|&scalar| match scalar {
        Literal::Float(value) => {
            scalar.to(Scalar::Half) == scalar && (value == 0.0 || (2e-4..16384.0).contains(&value.abs()))
        }
        _ => scalar.int().abs() < 1 << 15,
    })
}

impl<'c> Lowering<'c> {
    pub(super) fn number(&self, ty: &Type, value: Literal) -> Operand<'c> {
        let constant = Constant::splat(ty.clone(), value);
        Operand::constant(Typed::new(self.unit.shader.llvm_constant(&constant), constant.ty))
    }

    /// The value in every lane, if it is such a constant.
    pub(super) fn known(&self, operand: &Operand) -> Option<f64> {
        Some(self.unit.shader.constant(operand.value, &operand.ty)?.uniform_value()?.float())
    }

    pub(super) fn at(&self, operand: Operand<'c>, precision: Option<Precision>) -> Operand<'c> {
        let value = match operand.precision {
            _ if precision.is_none() || operand.precision == precision => return operand,
            Some(_) => self.b.at(operand.value, &operand.ty, precision),
            None => self.b.cast_down(operand.value, &operand.ty, precision),
        };
        Operand { value, precision: precision.filter(|_| operand.ty.takes_precision()), ..operand }
    }

    pub(super) fn stated(&self, instruction: &Instruction) -> Option<Precision> {
        self.unit.precision(instruction.id)
    }

    /// For an instruction that only moves or compares its operands, and so gives the same at their own precision
    /// as at any higher one.
    pub(super) fn enough_for(&self, instruction: &Instruction, operands: &[Operand]) -> Option<Precision> {
        let needed = |operand: &Operand| match self.unit.shader.constant(operand.value, &operand.ty) {
            Some(constant) if fits_mediump(&constant) => None,
            Some(_) => Some(Precision::High),
            None => operand.precision.or(Some(Precision::High)),
        };
        let numbers = operands.iter().filter(|operand| operand.ty.takes_precision());
        let has_constant = numbers.clone().any(|operand| operand.value.is_constant());
        match numbers.filter_map(needed).max() {
            Some(highest) if has_constant => self.stated(instruction).min(Some(highest.max(Precision::Medium))),
            Some(highest) => self.stated(instruction).min(Some(highest)),
            None => self.stated(instruction),
        }
    }

    /// The same bits, read as signed or as unsigned.
    pub(super) fn with_sign(&self, operand: Operand<'c>, signed: bool) -> Operand<'c> {
        Operand { ty: operand.ty.with_sign(signed), ..operand }
    }

    /// Brings the operands that give `op` its precision to `precision`, and returns that of the result.
    pub(super) fn level(
        &self,
        op: Op,
        operands: &mut [Operand<'c>],
        precision: Option<Precision>,
    ) -> Option<Precision> {
        let count = match op.info().precision {
            PrecisionRule::Fixed(fixed) => return precision.and(Some(fixed)),
            PrecisionRule::Operands(count) => operands.len().min(count as usize),
        };
        operands[..count].iter_mut().for_each(|operand| *operand = self.at(operand.clone(), precision));
        precision
    }

    /// An operation on numbers that gives a value.
    pub(super) fn compute(
        &self,
        op: Op,
        operands: &[Operand<'c>],
        ty: &Type,
        precision: Option<Precision>,
    ) -> Operand<'c> {
        let mut operands = operands.to_vec();
        let precision = self.level(op, &mut operands, precision);
        let typed: Vec<Typed> = operands.iter().map(Operand::typed).collect();
        // Below highp an integer need not have 32 bits, which LLVM's rewrites rely on.
        let is_narrow_integer = typed.first().is_some_and(|first| first.ty.is_integer() && first.ty.takes_precision())
            && precision.is_some_and(|p| p < Precision::High)
            && !matches!(op, Op::Select | Op::Convert);
        // Nor does the range of lowp hold the reciprocals that it makes of divisors.
        let is_hidden = is_narrow_integer || (op == Op::Divide && precision == Some(Precision::Low));
        let value = match self.spelled_in_source(op, &operands) {
            Some(callee) => self
                .b
                .call_op(&Callee { name: callee.name.clone(), ..callee_for(op, ty, &operands) }, &values(&operands)),
            None if is_hidden => self.b.opaque_op(op, ty, &typed),
            None => self.b.op(op, ty, &typed),
        };
        let has_own_precision = op != Op::Select
            && operands.iter().any(|operand| operand.precision.is_some() && !operand.value.is_constant());
        let value = if has_own_precision { value } else { self.b.cast_down(value, ty, precision) };
        Operand { value, precision: precision.filter(|_| ty.takes_precision()), ty: ty.clone() }
    }

    /// An operation on a handle, which is its first operand and gives it its precision.
    pub(super) fn on_handle(&mut self, op: Op, operands: &[Operand], ty: &Type) -> Operand<'c> {
        let mut callee = callee_for(op, ty, operands);
        if let Some(original) = self.spelled_in_source(op, operands) {
            (callee.name, callee.result) = (original.name.clone(), original.result.clone());
        }
        let precision = self.level(op, &mut [], operands[0].precision).filter(|_| ty.takes_precision());
        // A sampler may be passed for a parameter of another precision.
        let value = self.b.at(self.b.call_op(&callee, &values(operands)), &callee.result, precision);
        let whole = Operand { value, ty: callee.result, precision };
        if whole.ty.lanes() == ty.lanes() {
            return whole;
        }
        let first = self.lanes(&whole, &[0]);
        self.whole_lookups.insert(first.value, whole);
        first
    }

    /// An old version of GLSL or an extension may have another name for `op`, such as `texture2D`.
    fn spelled_in_source(&self, op: Op, operands: &[Operand]) -> Option<&Callee> {
        let first = operands.first().map(|operand| &operand.ty);
        self.unit
            .spellings
            .iter()
            .map(|callee| &**callee)
            .find(|callee| callee.op == op && callee.inputs().next() == first)
    }
}

fn callee_for(op: Op, result: &Type, operands: &[Operand]) -> Callee {
    Callee::new(op, result.clone(), operands.iter().map(|operand| operand.ty.clone()))
}

pub(super) fn values<'c>(operands: &[Operand<'c>]) -> Vec<Value<'c>> {
    operands.iter().map(|operand| operand.value).collect()
}
