//! The extended instruction sets.

use lunargoo_lang::ops::spirv::Instruction as Code;
use lunargoo_lang::{Handle, Op, Precision, Scalar, Stage, Storage, Type};
use rspirv::spirv::{GlslStd450Op as G, Op as S, SpvAmdShaderTrinaryMinmaxOp};

use super::{Lowering, Operand};
use crate::binary::{Id, Instruction};
use crate::problem::{Result, ensure, refuse};

impl<'c> Lowering<'c> {
    pub fn extended(&mut self, i: &Instruction) -> Result<Option<Operand<'c>>> {
        let ids = i.from(2)?;
        match self.unit.module.instruction_set(i)?.as_str() {
            "GLSL.std.450" => self.standard(i, i.choice(1, G::from_u32)?, ids),
            "SPV_AMD_shader_trinary_minmax" => {
                self.row(i, Code::Trinary(i.choice(1, SpvAmdShaderTrinaryMinmaxOp::from_u32)?), ids)
            }
            "NonSemantic.DebugPrintf" => self.print(i).map(|()| None),
            other => refuse!("the instruction set `{}` is not supported", other.escape_debug()),
        }
    }

    fn standard(&mut self, i: &Instruction, name: G, ids: &[Id]) -> Result<Option<Operand<'c>>> {
        let (ty, precision) = (self.unit.ty(i.ty)?, self.stated(i));
        let floats = |lowering: &mut Self| -> Result<Vec<Operand>> {
            ensure!(matches!(ty, Type::Vector(..)) && ty.is_float(), "{name:?} cannot give a `{ty}`");
            ids.iter().map(|&id| lowering.value_of(id, &ty)).collect()
        };
        Ok(Some(match (name, ids) {
            (G::Atan2, [_, _]) => floats(self).map(|operands| self.compute(Op::Atan, &operands, &ty, precision))?,
            (G::NMin | G::NMax, [_, _]) => {
                let (operands, op) = (floats(self)?, if name == G::NMin { Op::Min } else { Op::Max });
                self.ignoring_nan(op, &operands[0], &operands[1], precision)
            }
            (G::NClamp, [_, _, _]) => {
                let operands = floats(self)?;
                let raised = self.ignoring_nan(Op::Max, &operands[0], &operands[1], precision);
                match self.is_number(&operands[1]) && self.is_number(&operands[2]) {
                    true => self.compute(Op::Min, &[raised, operands[2].clone()], &ty, precision),
                    false => self.ignoring_nan(Op::Min, &raised, &operands[2], precision),
                }
            }
            (G::Modf | G::Frexp, &[value, pointer]) => {
                let (op, name) = if name == G::Modf { (Op::Modf, G::ModfStruct) } else { (Op::Frexp, G::FrexpStruct) };
                let (value, place) = (self.value(value)?, self.pointer(pointer)?);
                let [first, second] =
                    self.pair(op, Code::Standard(name), &[value], [ty, self.unit.ty(place.pointee)?], precision)?;
                self.write(&place, second)?;
                first
            }
            (G::InterpolateAtCentroid, &[input]) => self.interpolate(Op::InterpolateAtCentroid, input, &[])?,
            (G::InterpolateAtSample, &[input, sample]) => {
                let sample = self.index(sample)?;
                self.interpolate(Op::InterpolateAtSample, input, &[sample.with_sign(true)])?
            }
            (G::InterpolateAtOffset, &[input, offset]) => {
                let offset = self.value_of(offset, &Type::FLOAT.with_lanes(2))?;
                self.interpolate(Op::InterpolateAtOffset, input, &[offset])?
            }
            (G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset, _) => {
                refuse!("{name:?} has {} operands", ids.len())
            }
            _ => return self.row(i, Code::Standard(name), ids),
        }))
    }

    /// Whether it is a constant with no NaN in it.
    fn is_number(&self, operand: &Operand) -> bool {
        let known = self.unit.shader.constant(operand.value, &operand.ty);
        known.is_some_and(|known| !known.floats().iter().any(|lane| lane.is_nan()))
    }

    /// HLSL's `min` and `max` give the other operand if one is NaN. GLSL leaves that open.
    fn ignoring_nan(
        &self,
        op: Op,
        left: &Operand<'c>,
        right: &Operand<'c>,
        precision: Option<Precision>,
    ) -> Operand<'c> {
        let (ty, bools) = (&left.ty, left.ty.with_scalar(Scalar::Bool));
        let plain = self.compute(op, &[left.clone(), right.clone()], ty, precision);
        let sides = [(left, right), (right, left)].into_iter().filter(|(tested, _)| !self.is_number(tested));
        sides.fold(plain, |otherwise, (tested, other)| {
            let is_nan = self.compute(Op::IsNan, std::slice::from_ref(tested), &bools, precision);
            self.compute(Op::Select, &[is_nan, other.clone(), otherwise], ty, precision)
        })
    }

    fn interpolate(&mut self, op: Op, input: Id, rest: &[Operand]) -> Result<Operand<'c>> {
        let mut place = self.pointer(input)?;
        let variable = self.variable_of(&place).filter(|variable| variable.storage == Storage::In);
        let is_fit =
            self.unit.entry.stage == Stage::Fragment && matches!(place.ty, Type::Vector(..)) && place.ty.is_float();
        let Some(variable) = variable.filter(|_| is_fit) else {
            refuse!("only a fragment shader's float input can be interpolated")
        };
        // GLSL ES takes no part of a vector.
        let before = &place.path[..place.path.len().saturating_sub(1)];
        let holder = before.iter().fold(variable.ty.clone(), |ty, index| ty.part(index.as_int().unwrap_or(0) as u32));
        let lane = place.path.pop_if(|_| holder.lanes() > 1);
        if lane.is_some() {
            place.ty = holder;
        }
        let whole = lunargoo_gla::Typed::new(self.on_place(op, &place, rest, &place.ty)?, place.ty.clone());
        let result = lane.map_or(whole.clone(), |lane| self.b.index_into(&whole, lane));
        Ok(Operand { value: result.value, ty: result.ty, precision: place.precision })
    }

    fn print(&mut self, i: &Instruction) -> Result<()> {
        let format = Type::Opaque(Handle::String(self.unit.module.expect(i.word(2)?, S::String)?.string(0)?.0.into()));
        let mut operands =
            vec![Operand { value: self.unit.shader.llvm_type(&format).zero(), ty: format, precision: None }];
        for &id in i.from(3)? {
            operands.push(self.value_that(id, "a scalar or a vector", |ty| matches!(ty, Type::Vector(..)))?);
        }
        let types = operands.iter().map(|operand| operand.ty.clone());
        self.b.call_op(&lunargoo_gla::Callee::new(Op::DebugPrintf, Type::Void, types), &Operand::values(&operands));
        Ok(())
    }
}
