//! What the shader gives by its numbers, and float controls.

use lunargoo_lang::intrinsics::{Argument, Intrinsic, NumberedMode};
use lunargoo_lang::{Scalar, Type};
use lunargoo_tree::{Expr, Kind};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, ExecutionMode, Op, Word};

use crate::Writer;
use crate::instructions::Value;
use crate::module::{NUMBERED, ids, literals, statement};
use crate::types::scalar_constant;

impl Writer<'_> {
    pub fn intrinsic(&mut self, function: &Intrinsic, call: &Expr) -> Option<Value> {
        let mut operands = Vec::new();
        for (argument, how) in call.operands.iter().zip(&function.arguments) {
            operands.push(match (how, &argument.kind) {
                (Argument::Value, _) if argument.ty.contains_opaque() => self.resource(argument).value.operand(),
                (Argument::Value, _) => self.expression(argument).operand(),
                (Argument::Pointer, _) => {
                    let place = self.is_in_memory(argument).then(|| self.place(argument))?;
                    Operand::IdRef(self.pointer(&place))
                }
                (Argument::Literal, Kind::Constant(constant)) => {
                    let scalar = if constant.ty.is_float() { Scalar::Float } else { Scalar::Uint };
                    scalar_constant(scalar, constant.scalars[0]).1.pop()?
                }
                (Argument::Literal, _) => return None,
            });
        }
        if !function.set.is_empty() {
            let start = [Operand::IdRef(self.module.import(&function.set)), Operand::LiteralBit32(function.opcode)];
            return Some(self.perform(Op::ExtInst, &call.ty, false, [&start, &operands[..]].concat()));
        }
        operands.push(Operand::LiteralBit32(function.opcode));
        Some(if call.ty == Type::Void {
            self.act(NUMBERED, operands)
        } else {
            self.perform(NUMBERED, &call.ty, false, operands)
        })
    }

    /// Must follow the other modes, since it leaves out those that are there.
    pub fn declare_intrinsics(&mut self, main: Word) {
        let intrinsics = &self.tree.header.intrinsics;
        intrinsics.capabilities.iter().for_each(|&number| self.module.require_by_number(number));
        self.module.extensions.extend(intrinsics.extensions.iter().cloned());
        for mode @ NumberedMode { number, operands } in &intrinsics.modes {
            let start =
                vec![Operand::IdRef(main), mode.known().map_or(Operand::LiteralBit32(*number), Operand::ExecutionMode)];
            let declaration = match (mode.known(), &operands[..]) {
                (Some(ExecutionMode::FPFastMathDefault), &[bits, flags]) => {
                    let scalar = [Scalar::Half, Scalar::Double].into_iter().find(|scalar| scalar.bits() == bits);
                    let ty = Type::Vector(scalar.unwrap_or(Scalar::Float), 1);
                    let given = [self.plain(&ty), self.splat_constant(&Type::UINT, flags.into())];
                    self.module.kept.extend(given);
                    if bits == 16 {
                        self.module.require(Capability::Float16);
                    }
                    statement(Op::ExecutionModeId, [start, ids(given)].concat())
                }
                _ => statement(Op::ExecutionMode, [start, literals(operands.iter().copied())].concat()),
            };
            let modes = &mut self.module.sections.execution_modes;
            if modes.iter().all(|known| known.operands != declaration.operands) {
                modes.push(declaration);
            }
        }
        // The default says what may be contracted, and the decoration cannot stand beside it.
        if intrinsics.modes.iter().any(NumberedMode::is_fast_math_default) {
            self.module.precise.clear();
        }
    }
}
