//! Ray queries, and the instructions that run other shaders with a payload.

use lunargoo_lang::ops::spirv::{Form, Instruction as Code};
use lunargoo_lang::{LayoutName, Literal, Op, Storage, Type};
use rspirv::spirv::{Decoration, Op as S};

use super::{Lowering, Operand};
use crate::binary::{Id, Instruction};
use crate::problem::{Result, ensure, refuse};

pub fn ray_query_row(opcode: S) -> Option<Op> {
    Op::from_spirv(Code::Core(opcode)).iter().copied().find(|op| op.info().spirv.form == Form::RayQuery)
}

impl<'c> Lowering<'c> {
    /// With the signs of `types`, which SPIR-V leaves open.
    fn values_of(&mut self, ids: &[Id], types: &[Type]) -> Result<Vec<Operand<'c>>> {
        ensure!(ids.len() == types.len(), "the instruction has too many operands or too few");
        let value = |(&id, ty): (&Id, &Type)| {
            let operand = self.value_that(id, &format!("a `{ty}`"), |own| own.with_sign(true) == ty.with_sign(true))?;
            Ok(operand.with_sign(ty.is_signed()))
        };
        ids.iter().zip(types).map(value).collect()
    }

    /// A trace, or a call of a callable shader.
    pub fn call_shaders(&mut self, i: &Instruction) -> Result<()> {
        let op = if matches!(i.op, S::TraceRayKHR | S::TraceNV) { Op::TraceRay } else { Op::ExecuteCallable };
        self.check_stage(op)?;
        let (unit, overloads) = (self.unit, self.unit.overloads(op));
        let (_, types) = overloads[0].inputs.split_last().expect("the location is last");
        let mut payload = i.word(types.len())?;
        if matches!(i.op, S::TraceNV | S::ExecuteCallableNV) {
            let location = unit.integer(payload)?;
            let is_there =
                |found: &&Instruction| unit.module.decoration(found.id, Decoration::Location) == Some(location);
            let Some(found) = unit.passed_by(op).find(is_there) else {
                refuse!("no payload has the location {location}")
            };
            payload = found.id;
        }
        let place = self.pointer(payload)?;
        let variable =
            self.variable_of(&place).filter(|own| place.path.is_empty() && own.storage.passed_by() == Some(op));
        let Some(location) = variable.and_then(|variable| variable.qualifiers.number(LayoutName::Location)) else {
            refuse!("%{payload} is no payload that `{}` can pass", op.info().name)
        };
        let mut operands = self.values_of(&i.operands[..types.len()], types)?;
        operands.push(self.number(&Type::INT, Literal::Int(location.into())));
        self.compute(op, &operands, &Type::Void, self.ceiling());
        Ok(())
    }

    pub fn launch_meshes(&mut self, i: &Instruction) -> Result<()> {
        self.check_stage(Op::EmitMeshTasks)?;
        // GLSL passes the one that is declared.
        if let Some(&payload) = i.operands.get(3) {
            let place = self.pointer(payload)?;
            let is_payload = self.variable_of(&place).is_some_and(|own| own.storage == Storage::TaskPayload);
            ensure!(is_payload && place.path.is_empty(), "%{payload} is no payload of a task");
        }
        let counts = self.values_of(&i.words::<3>()?, &[Type::UINT; 3])?;
        self.compute(Op::EmitMeshTasks, &counts, &Type::Void, self.ceiling());
        Ok(())
    }

    pub fn on_ray_query(&mut self, i: &Instruction) -> Result<Option<Operand<'c>>> {
        let op = ray_query_row(i.op).expect("the caller checked");
        let (query, overloads) = (self.pointer(i.word(0)?)?, self.unit.overloads(op));
        let (inputs, result) = (&overloads[0].inputs, &overloads[0].result);
        ensure!(query.ty == inputs[0], "a `{}` is used as a ray query", query.ty);
        let rest = if inputs[1..] == [Type::BOOL] {
            let intersection = self.unit.integer(i.word(1)?)?;
            ensure!(intersection < 2, "a ray query has no intersection {intersection}");
            vec![self.number(&Type::BOOL, Literal::Bool(intersection == 1))]
        } else {
            self.values_of(i.from(1)?, &inputs[1..])?
        };
        let value = self.on_place(op, &query, &rest, result)?;
        if *result == Type::Void {
            return Ok(None);
        }
        Ok(Some(Operand::new(value, result.clone(), self.ceiling()).with_sign(self.unit.ty(i.ty)?.is_signed())))
    }
}
