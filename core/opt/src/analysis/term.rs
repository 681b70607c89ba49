//! An operation seen alike, whether it is one of LLVM's instructions or a `gla.*` call.

use lunargoo_gla::{Native, Shader, Typed, Value};
use lunargoo_lang::{Op, Type};
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub struct Term<'c> {
    pub value: Value<'c>,
    pub op: Op,
    pub ty: Type,
    pub operands: SmallVec<[Typed<'c>; 3]>,
    /// `precise` or `invariant` reaches it.
    pub is_exact: bool,
}

impl<'c> Term<'c> {
    /// `None` for what takes a variable, and for phis and moves of lanes.
    pub fn of(shader: &Shader, value: Value<'c>) -> Option<Self> {
        let mut operands = SmallVec::new();
        if let Some(callee) = shader.callee(value) {
            if callee.takes_place() {
                return None;
            }
            for (index, ty) in (0..).zip(callee.inputs()) {
                operands.push(Typed::new(value.operand(index), ty.clone()));
            }
            return Some(Self {
                value,
                op: callee.op,
                ty: callee.returned_type(),
                operands,
                is_exact: callee.is_exact,
            });
        }
        let native = Native::of(value)?;
        let type_of = |value: Value| match shader.glsl_type(value.ty())? {
            ty if native.signed == Some(false) => Some(ty.with_sign(false)),
            ty => Some(ty),
        };
        let ty = type_of(value)?;
        for &operand in &native.operands {
            operands.push(Typed::new(operand, if operand.ty() == value.ty() { ty.clone() } else { type_of(operand)? }));
        }
        Some(Self { value, op: native.op, ty, operands, is_exact: false })
    }

    pub fn typed(&self) -> Typed<'c> {
        Typed::new(self.value, self.ty.clone())
    }

    /// Its operands, if it has that many.
    pub fn unpack<const N: usize>(&self) -> Option<&[Typed<'c>; N]> {
        self.operands[..].try_into().ok()
    }

    /// Both orders of its first two operands.
    pub fn both_orders(&self) -> [(&Typed<'c>, &Typed<'c>); 2] {
        [(&self.operands[0], &self.operands[1]), (&self.operands[1], &self.operands[0])]
    }
}
