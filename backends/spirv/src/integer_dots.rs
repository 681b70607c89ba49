//! Dot products of integers.

use lunargoo_lang::ops::spirv::INTEGER_DOTS;
use lunargoo_tree::Expr;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, PackedVectorFormat};

use crate::Writer;
use crate::instructions::Value;

impl Writer<'_> {
    pub fn integer_dot(&mut self, call: &Expr, is_packed: bool) -> Option<Value> {
        let mut values = self.expressions(&call.operands);
        // Where the signs differ, SPIR-V has the signed factor first.
        if !values[0].ty.is_signed() && values[1].ty.is_signed() {
            values.swap(0, 1);
        }
        let (adds, signs) = (values.len() == 3, [0, 1].map(|side| values[side].ty.is_signed()));
        let opcode = INTEGER_DOTS.iter().find(|row| (row.1, row.2) == (adds, signs))?.0;
        self.module.require(match (values[0].ty.scalar()?.bits(), values[0].ty.lanes()) {
            _ if is_packed => Capability::DotProductInput4x8BitPacked,
            (8, 4) if !self.source_has(Capability::DotProductInputAll) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
        let format = is_packed.then_some(Operand::PackedVectorFormat(PackedVectorFormat::PackedVectorFormat4x8Bit));
        Some(self.compute(opcode, &call.ty, false, values.iter().map(Value::operand).chain(format).collect()))
    }
}
