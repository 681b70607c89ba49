//! Cooperative matrices.
//!
//! One is a named struct around a scalar, which only a constant fills: with the value of every element. Its arithmetic
//! has rows of its own, which no rewrite matches and which stay in their control flow. An element is reached by the
//! last index of a path, or by `gla.index`, and never by `extractvalue`.

use lunargoo_lang::{Constant, Op, Type};

use super::{Builder, Callee, Operand, Passing, Typed};
use crate::llvm::Value;

impl<'c> Builder<'c> {
    /// The matrix `ty`, from one scalar of its own type or from a matrix of its shape.
    pub fn make_cooperative(&self, ty: &Type, from: &Typed<'c>) -> Value<'c> {
        match self.shader.constant(from.value, &from.ty) {
            _ if from.ty == *ty => from.value,
            Some(known) if from.ty.is_scalar() => self.constant(Constant::new(ty.clone(), known.scalars)).value,
            _ => self.opaque_op(Op::CooperativeConvert, ty, std::slice::from_ref(from)),
        }
    }

    /// How many elements of such a matrix each invocation has.
    pub fn cooperative_length(&self, ty: &Type) -> Value<'c> {
        self.opaque_op(Op::CooperativeLength, &Type::INT, &[self.constant(Constant::zero(ty.clone()))])
    }

    /// From the `array` that `path` leads to. `rest` are the first element, the stride and the layout.
    pub fn load_cooperative(
        &self,
        root: Value,
        path: &[Value],
        array: &Type,
        rest: &[Operand],
        ty: &Type,
    ) -> Value<'c> {
        let mut callee = Callee::new(Op::CooperativeLoad, Type::Void, rest.iter().map(|operand| operand.ty.clone()));
        callee.parameters.splice(..0, [(Passing::Place, array.clone()), (Passing::Out, ty.clone())]);
        self.extract(self.call_op(&callee, &[&[root], &Operand::values(rest)[..], path].concat()), 0)
    }
}
