//! An operation seen alike, whether it is one of LLVM's instructions or a `gla.*` call.

use lunargoo_gla::{Native, Shader, Typed, Value};
use lunargoo_lang::{Op, Type};

#[derive(Clone, Debug)]
pub struct Term<'c> {
    pub value: Value<'c>,
    pub op: Op,
    pub ty: Type,
    pub operands: Vec<Typed<'c>>,
    /// `precise` or `invariant` reaches it.
    pub is_exact: bool,
}

impl<'c> Term<'c> {
    /// `None` for what takes a variable, and for phis and moves of lanes.
    pub fn of(shader: &Shader, value: Value<'c>) -> Option<Self> {
        if let Some(callee) = shader.callee(value) {
            let operands = value.operands().zip(callee.inputs()).map(|(value, ty)| Typed::new(value, ty.clone()));
            return (!callee.takes_place()).then(|| Self {
                value,
                op: callee.op,
                ty: callee.returned_type(),
                operands: operands.collect(),
                is_exact: callee.is_exact,
            });
        }
        let Native { op, operands, signed } = Native::of(value)?;
        let type_of = |value: Value| Some(shader.glsl_type(value.ty())?.with_sign(signed != Some(false)));
        let operands = operands.into_iter().map(|value| Some(Typed::new(value, type_of(value)?)));
        Some(Self { value, op, ty: type_of(value)?, operands: operands.collect::<Option<_>>()?, is_exact: false })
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
