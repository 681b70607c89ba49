//! Barriers. Each becomes the GLSL barriers that order at least as much.

use lunargoo_lang::ops::spirv::{BUFFER_MEMORY, COUNTER_MEMORY, Form, IMAGE_MEMORY, SHARED_MEMORY};
use lunargoo_lang::{Op, Stage};
use rspirv::spirv::{MemorySemantics, Op as S, Scope};

use super::Lowering;
use crate::binary::Instruction;
use crate::problem::{Result, ensure, refuse};

fn scope(number: u32) -> Result<Scope> {
    let Some(scope) = Scope::from_u32(number) else { refuse!("there is no scope {number}") };
    Ok(scope)
}

impl Lowering<'_> {
    pub fn barrier(&mut self, i: &Instruction) -> Result<()> {
        let numbers = i.operands.iter().map(|&id| self.unit.integer(id)).collect::<Result<Vec<_>>>()?;
        let (execution, memory, semantics) = match (i.op, &numbers[..]) {
            (S::MemoryBarrier, &[memory, semantics]) => (Scope::Invocation, memory, semantics),
            (S::ControlBarrier, &[execution, memory, semantics]) => (scope(execution)?, memory, semantics),
            _ => refuse!("a barrier has {} operands", numbers.len()),
        };
        let semantics = MemorySemantics::from_bits_truncate(semantics);
        match execution {
            Scope::Invocation => self.fence(memory, semantics)?,
            Scope::Subgroup => {
                if memory != Scope::Subgroup as u32 {
                    self.fence(memory, semantics)?;
                }
                self.b.signal(Op::SubgroupBarrier);
            }
            Scope::Workgroup => {
                let stage = self.unit.entry.stage;
                let has_groups = stage.has_work_groups() || stage == Stage::TessellationControl;
                ensure!(
                    has_groups,
                    "only compute, task, mesh and tessellation control shaders have barriers for a work group"
                );
                // `barrier` orders shared memory by itself.
                self.fence(memory, semantics - SHARED_MEMORY)?;
                self.b.signal(Op::Barrier);
            }
            other => refuse!("GLSL has no barrier for the scope {other:?}"),
        }
        Ok(())
    }

    pub fn fence(&self, number: u32, semantics: MemorySemantics) -> Result<()> {
        let has_groups = self.unit.entry.stage.has_work_groups();
        let kinds = [BUFFER_MEMORY, SHARED_MEMORY, IMAGE_MEMORY, COUNTER_MEMORY].into_iter().filter(|&kind| {
            semantics.contains(kind)
                && (kind != SHARED_MEMORY || has_groups)
                && (kind != COUNTER_MEMORY || !self.unit.shader.header.is_vulkan)
        });
        let op = match (scope(number)?, &kinds.collect::<Vec<_>>()[..]) {
            (Scope::Invocation, _) | (_, []) => return Ok(()),
            (Scope::Subgroup, &[kind]) => {
                Op::of_spirv_form(Form::Fence(Scope::Subgroup, kind)).unwrap_or(Op::SubgroupMemoryBarrier)
            }
            (Scope::Subgroup, _) => Op::SubgroupMemoryBarrier,
            (_, &[kind]) => Op::of_spirv_form(Form::Fence(Scope::Device, kind)).unwrap_or(Op::MemoryBarrier),
            (Scope::Workgroup, _) if has_groups => Op::GroupMemoryBarrier,
            _ => Op::MemoryBarrier,
        };
        self.b.signal(op);
        Ok(())
    }
}
