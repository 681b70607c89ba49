//! What both front ends do alike, which is mostly to keep each value at the precision that the source gives it.

use lunargoo_lang::{Op, Precision, Type};

use super::{Builder, Callee, Typed};
use crate::llvm::Value;

/// A value, and the precision that it is held at.
#[derive(Clone, Debug)]
pub struct Operand<'c> {
    pub value: Value<'c>,
    pub ty: Type,
    pub precision: Option<Precision>,
}

impl<'c> From<Typed<'c>> for Operand<'c> {
    fn from(Typed { value, ty }: Typed<'c>) -> Self {
        Self { value, ty, precision: None }
    }
}

impl<'c> Operand<'c> {
    /// With no precision if the type takes none.
    pub fn new(value: Value<'c>, ty: Type, precision: Option<Precision>) -> Self {
        Self { value, precision: precision.filter(|_| ty.takes_precision()), ty }
    }

    pub fn typed(&self) -> Typed<'c> {
        Typed::new(self.value, self.ty.clone())
    }

    /// The same bits, read as signed or as unsigned.
    pub fn with_sign(self, signed: bool) -> Self {
        Self { ty: self.ty.with_sign(signed), ..self }
    }

    pub fn values(operands: &[Self]) -> Vec<Value<'c>> {
        operands.iter().map(|operand| operand.value).collect()
    }
}

impl<'c> Builder<'c> {
    /// Casts `operand`, unless it is at that precision already.
    pub fn hold(&self, operand: Operand<'c>, precision: Option<Precision>) -> Operand<'c> {
        let value = match operand.precision {
            _ if precision.is_none() || operand.precision == precision => return operand,
            Some(_) => self.at(operand.value, &operand.ty, precision),
            None => self.cast_down(operand.value, &operand.ty, precision),
        };
        Operand::new(value, operand.ty, precision)
    }

    /// For operands that are held at `precision`. With a callee it is a call of that.
    pub fn compute(
        &self,
        op: Op,
        callee: Option<Callee>,
        x: &[Operand<'c>],
        ty: Type,
        precision: Option<Precision>,
    ) -> Operand<'c> {
        let typed: Vec<Typed> = x.iter().map(Operand::typed).collect();
        // Below highp an integer need not have 32 bits, which LLVM's rewrites rely on.
        let is_narrow_integer = x.first().is_some_and(|first| first.ty.is_integer() && first.ty.takes_precision())
            && precision.is_some_and(|p| p < Precision::High)
            && !matches!(op, Op::Select | Op::Convert);
        // Nor does the range of lowp hold the reciprocals that it makes of divisors.
        let is_hidden = is_narrow_integer || (op == Op::Divide && precision == Some(Precision::Low));
        let value = match callee {
            Some(callee) => self.call_op(&callee, &Operand::values(x)),
            None if is_hidden => self.opaque_op(op, &ty, &typed),
            None => self.op(op, &ty, &typed),
        };
        let has_own_precision = op != Op::Select && x.iter().any(|x| x.precision.is_some() && !x.value.is_constant());
        Operand::new(if has_own_precision { value } else { self.cast_down(value, &ty, precision) }, ty, precision)
    }

    /// What a call gave back, which is a tuple if it has `out` parameters.
    pub fn results(
        &self,
        call: Value<'c>,
        outputs: Vec<(Type, Option<Precision>)>,
        is_tuple: bool,
    ) -> impl Iterator<Item = Operand<'c>> {
        let part = move |index: u32| if is_tuple { self.extract(call, index) } else { call };
        (0..).zip(outputs).map(move |(index, (ty, precision))| Operand { value: part(index), ty, precision })
    }

    /// Returns the result and the `out` parameters, of which `ty` is the type.
    pub fn return_all(&self, ty: &Type, values: Vec<Value<'c>>) {
        self.ret(if let Type::Tuple(_) = ty { Some(self.assemble(ty, values)) } else { values.first().copied() });
    }
}
