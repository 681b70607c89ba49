//! Cooperative matrices.

use lunargoo_lang::ops::spirv::Instruction;
use lunargoo_lang::{CooperativeMatrix, Extent, Op as Operation, Scalar, Type};
use lunargoo_tree::Expr;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, CooperativeMatrixOperands as Flags, Op, Word};

use crate::Writer;
use crate::instructions::Value;
use crate::module::ids;

impl Writer<'_> {
    pub fn cooperative_type(&mut self, matrix: &CooperativeMatrix) -> Word {
        self.module.require(match (matrix.scalar, matrix.scalar.bits()) {
            (Scalar::BFloat, _) => Capability::BFloat16CooperativeMatrixKHR,
            (Scalar::Half, _) => Capability::Float16,
            (_, 16) => Capability::Int16,
            (_, 8) => Capability::Int8,
            _ => Capability::Shader,
        });
        let mut operands = vec![self.plain(&Type::Vector(matrix.scalar, 1))];
        for extent in matrix.extents.iter().chain([&Extent::Fixed(matrix.usage as u32)]) {
            operands.push(match extent {
                Extent::Fixed(number) => self.splat_constant(&Type::UINT, (*number).into()),
                Extent::Specialised(name) => self.expression(&self.tree.global(self.tree.specialised(name))).id,
            });
        }
        self.module.share(Op::TypeCooperativeMatrixKHR, None, ids(operands))
    }

    /// From a scalar, or from a matrix of its shape.
    pub fn construct_cooperative(&mut self, to: &CooperativeMatrix, from: &Expr) -> Value {
        let (value, ty) = (self.expression(from), Type::Cooperative(to.clone().into()));
        if value.ty.is_scalar() {
            let element = self.convert(&value, to.scalar, false);
            return self.observe(Op::CompositeConstruct, &ty, false, ids([element.id]));
        }
        self.convert(&value, to.scalar, false)
    }

    /// `op` is the row for numbers.
    pub fn elementwise(&mut self, op: Operation, call: &Expr) -> Option<Value> {
        let Instruction::Core(opcode) = op.info().spirv.instruction(call.ty.cooperative()?.scalar)? else {
            return None;
        };
        let operands = self.operands(&call.operands);
        Some(self.observe(opcode, &call.ty, false, operands))
    }

    /// `None` also for an operation that is no concern of this file.
    pub fn cooperative(&mut self, op: Operation, call: &Expr) -> Option<Value> {
        Some(match (op, &call.operands[..]) {
            (Operation::CooperativeScale, both) => {
                let operands = self.operands(both);
                self.observe(Op::MatrixTimesScalar, &call.ty, false, operands)
            }
            (Operation::CooperativeLength, [matrix]) => {
                let ty = self.plain(&matrix.ty);
                let length = self.compute(Op::CooperativeMatrixLengthKHR, &Type::UINT, false, ids([ty]));
                self.convert(&length, Scalar::Int, false)
            }
            (Operation::CooperativeMulAdd, [a, b, c, rest @ ..]) => {
                let mut flags = Flags::from_bits(rest.first().map_or(Some(0), Expr::as_index)?)?;
                for (side, flag) in [
                    (a, Flags::MATRIX_A_SIGNED_COMPONENTS_KHR),
                    (b, Flags::MATRIX_B_SIGNED_COMPONENTS_KHR),
                    (c, Flags::MATRIX_C_SIGNED_COMPONENTS_KHR | Flags::MATRIX_RESULT_SIGNED_COMPONENTS_KHR),
                ] {
                    flags |= if side.ty.part(0).is_signed() { flag } else { Flags::empty() };
                }
                let mut operands = self.operands(&call.operands[..3]);
                operands.extend((!flags.is_empty()).then_some(Operand::CooperativeMatrixOperands(flags)));
                self.observe(Op::CooperativeMatrixMulAddKHR, &call.ty, false, operands)
            }
            (Operation::CooperativeLoad | Operation::CooperativeStore, [matrix, array, element, stride, layout]) => {
                let stored = (op == Operation::CooperativeStore).then(|| self.expression(matrix).id);
                let start = self.is_in_memory(array).then(|| self.place(&array.element(element.clone())))?;
                let tile = [layout, stride].map(|operand| self.expression(operand).operand());
                let (mut operands, at) = (self.access(&start, stored), 1 + usize::from(stored.is_some()));
                operands.splice(at..at, tile);
                if stored.is_some() {
                    return Some(self.act(Op::CooperativeMatrixStoreKHR, operands));
                }
                let loaded = self.observe(Op::CooperativeMatrixLoadKHR, &matrix.ty, false, operands);
                self.assign(matrix, &loaded);
                self.undefined(&Type::Void)
            }
            _ => return None,
        })
    }
}
