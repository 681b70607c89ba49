//! Turns a small `if` that only computes values into selects.

use super::Session;
use crate::analysis::{Cfg, cost};
use crate::interface::Storage;
use crate::ir::{Memory, Shader, trace_lane};
use crate::llvm::{Block, Opcode, Value};
use crate::ops::{Effects, Op};

/// How much work may be done for the side that is not taken.
const MAX_WORK: u32 = 12;
/// Choosing more lanes than this costs more than the branch did.
const MAX_LANES: u32 = 4;

pub(super) fn limit(s: &Session<'_>) -> u32 {
    s.settings.flatten_limit.unwrap_or(MAX_WORK)
}

pub(super) fn run(s: &Session<'_>, function: Value) -> bool {
    let cfg = Cfg::new(function);
    let mut changed = false;
    for node in cfg.nodes() {
        let branch = cfg.blocks[node].terminator();
        let &[first, second] = &cfg.successors[node][..] else { continue };
        // Each side is a block of its own that leads to the join, or is the join itself.
        let side = |to: usize| match (&cfg.predecessors[to][..], &cfg.successors[to][..]) {
            ([_], &[join]) => (to, join),
            _ => (node, to),
        };
        let ((if_true, join), (if_false, other_join)) = (side(first), side(second));
        if !branch.is(Opcode::LLVMBr)
            || branch.operand(0).is_constant()
            || join != other_join
            || if_true == if_false
            || cfg.loop_headed_by(join).is_some()
        {
            continue;
        }
        let [if_true, if_false, join] = [if_true, if_false, join].map(|node| cfg.blocks[node]);
        changed |= flatten(s, branch, [if_true, if_false], join);
    }
    changed
}

fn flatten(s: &Session<'_>, branch: Value, sides: [Block; 2], join: Block) -> bool {
    let own_blocks = sides.into_iter().filter(|&side| side != branch.block());
    let moved: Vec<Value> =
        own_blocks.flat_map(|side| side.instructions().filter(move |&i| i != side.terminator())).collect();
    let chosen = |phi: Value| sides.map(|side| phi.incoming_from(side).expect("both sides lead to the join"));
    let mut phis = join.phis();
    phis.retain(|&phi| chosen(phi)[0] != chosen(phi)[1]);
    // Every invocation takes a branch on uniforms the same way, which then costs little.
    let max_lanes = if s.settings.flatten_limit.is_none() && is_uniform(s.shader, branch.operand(0), 0) {
        MAX_LANES / 2
    } else {
        MAX_LANES
    };
    let is_small = phis.iter().all(|phi| !phi.ty().is_struct_or_array())
        && phis.iter().map(|&phi| differing_lanes(chosen(phi))).sum::<u32>() <= max_lanes
        && moved.iter().map(|&i| cost::work(s.shader, i)).sum::<u32>() <= limit(s);
    if !is_small || !moved.iter().all(|&i| can_always_run(s.shader, i)) {
        return false;
    }
    s.b.move_before(branch);
    moved.iter().for_each(|&instruction| s.b.take(instruction));
    let condition = branch.operand(0);
    for phi in phis {
        let [if_true, if_false] = chosen(phi);
        let select = s.b.select(condition, if_true, if_false);
        s.b.name(select, &crate::ir::source_name(phi).unwrap_or_default());
        for (index, (_, from)) in (0..).zip(phi.incoming()) {
            if sides.contains(&from) {
                phi.set_operand(index, select);
            }
        }
    }
    branch.set_operand(0, condition.ty().int(1));
    true
}

fn is_uniform(shader: &Shader, value: Value, depth: u32) -> bool {
    match shader.access(value) {
        Some(access) => access.variable.storage == Storage::Uniform && access.constant_path().is_some(),
        None if value.is_instruction() => {
            depth < 4
                && can_always_run(shader, value)
                && value.operands().all(|operand| is_uniform(shader, operand, depth + 1))
        }
        None => value.is_constant(),
    }
}

fn differing_lanes([a, b]: [Value; 2]) -> u32 {
    (0..a.ty().lanes()).filter(|&lane| trace_lane(a, lane) != trace_lane(b, lane)).count() as u32
}

/// A branch may be all that keeps an index in range, even a constant one if the length is not known yet.
pub(super) fn can_always_run(shader: &Shader, instruction: Value) -> bool {
    match (shader.access(instruction), shader.callee(instruction)) {
        (Some(access), _) => {
            let is_in_range =
                access.constant_path().is_some() && access.indexed_types().iter().all(|ty| ty.part_count() > 0);
            access.callee.op == Op::Load && access.memory == Memory::Constant && is_in_range
        }
        (_, Some(callee)) => {
            callee.op.info().effects == Effects::Pure && !matches!(callee.op, Op::Index | Op::NonUniform)
        }
        _ => !matches!(
            instruction.opcode(),
            Some(Opcode::LLVMCall | Opcode::LLVMPHI | Opcode::LLVMLoad | Opcode::LLVMStore)
        ),
    }
}
