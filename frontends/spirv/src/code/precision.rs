//! Operations at the precision that the module gives them.
//!
//! GLSL infers an operation's precision from its operands, where SPIR-V states it. So the operands are brought to the
//! stated precision first.

use lunargoo_gla::Callee;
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
    pub fn number(&self, ty: &Type, value: Literal) -> Operand<'c> {
        self.b.number(ty, value).into()
    }

    /// The value in every lane, if it is such a constant.
    pub fn known(&self, operand: &Operand) -> Option<f64> {
        Some(self.unit.shader.constant(operand.value, &operand.ty)?.uniform_value()?.float())
    }

    pub fn ceiling(&self) -> Option<Precision> {
        self.unit.shader.header.ceiling
    }

    pub fn stated(&self, instruction: &Instruction) -> Option<Precision> {
        self.unit.precision(instruction.id)
    }

    /// For an instruction that only moves or compares its operands, and so gives the same at their own precision
    /// as at any higher one.
    pub fn enough_for(&self, instruction: &Instruction, operands: &[Operand]) -> Option<Precision> {
        /// A larger table is not looked through at each use.
        const MAX_SCALARS: u64 = 64;
        let literal = |operand: &Operand| {
            (operand.ty.size() <= MAX_SCALARS).then(|| self.unit.shader.constant(operand.value, &operand.ty))?
        };
        let needed = |operand: &Operand| match literal(operand) {
            Some(constant) if fits_mediump(&constant) => None,
            _ if operand.value.is_constant() => Some(Precision::High),
            _ => operand.precision.or(Some(Precision::High)),
        };
        let numbers = operands.iter().filter(|operand| operand.ty.takes_precision());
        let has_constant = numbers.clone().any(|operand| operand.value.is_constant());
        match numbers.filter_map(needed).max() {
            Some(highest) if has_constant => self.stated(instruction).min(Some(highest.max(Precision::Medium))),
            Some(highest) => self.stated(instruction).min(Some(highest)),
            None => self.stated(instruction),
        }
    }

    /// Brings the operands that give `op` its precision to `precision`, and returns that of the result.
    pub fn level(&self, op: Op, operands: &mut [Operand<'c>], precision: Option<Precision>) -> Option<Precision> {
        let count = match op.info().precision {
            PrecisionRule::Fixed(fixed) => return precision.and(Some(fixed)),
            PrecisionRule::Operands(count) => operands.len().min(count as usize),
        };
        operands[..count].iter_mut().for_each(|operand| *operand = self.b.hold(operand.clone(), precision));
        precision
    }

    /// An operation on numbers that gives a value.
    pub fn compute(&self, op: Op, operands: &[Operand<'c>], ty: &Type, precision: Option<Precision>) -> Operand<'c> {
        let mut operands = operands.to_vec();
        let precision = self.level(op, &mut operands, precision);
        let source = self.spelled_in_source(op, &operands);
        let callee = source.map(|source| Callee { name: source.name.clone(), ..callee_for(op, ty, &operands) });
        self.b.compute(op, callee, &operands, ty.clone(), precision)
    }

    /// An operation on a handle, which is its first operand and gives it its precision.
    pub fn on_handle(&mut self, op: Op, operands: &[Operand], ty: &Type) -> Operand<'c> {
        let mut callee = callee_for(op, ty, operands);
        if let Some(original) = self.spelled_in_source(op, operands) {
            (callee.name, callee.result) = (original.name.clone(), original.result.clone());
        }
        let precision = self.level(op, &mut [], operands[0].precision).filter(|_| ty.takes_precision());
        // A sampler may be passed for a parameter of another precision.
        let value = self.b.at(self.b.call_op(&callee, &Operand::values(operands)), &callee.result, precision);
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
        let mut spellings = self.unit.spellings.iter().map(|callee| &**callee);
        spellings.find(|callee| callee.op == op && callee.inputs().next() == first)
    }
}

fn callee_for(op: Op, result: &Type, operands: &[Operand]) -> Callee {
    Callee::new(op, result.clone(), operands.iter().map(|operand| operand.ty.clone()))
}
