//! Computes only the lanes that are used, and each of those once.
//!
//! ```text
//! (a * b).xz            a.xz * b.xz
//! vec3(s) * vec3(t)     vec3(s * t)
//! v * vec3(2, 2, 1)     vec3(v.xy * 2.0, v.z)
//! ```

use rustc_hash::FxHashMap;

use super::Session;
use crate::analysis::Cfg;
use crate::ir::{AccessKind, Callee, Native, Shader, trace_lane};
use crate::llvm::{Opcode, Value};
use crate::ops::Op;

pub(super) fn run(s: &Session<'_>, function: Value) -> bool {
    let instructions = Cfg::new(function).instructions();
    let demanded = demanded_lanes(s.shader, &instructions);
    let work: Vec<(Value, u32)> = instructions.iter().filter_map(|i| Some((*i, *demanded.get(i)?))).collect();
    let mut changed = false;
    for (instruction, mask) in work.into_iter().filter(|&(i, _)| is_per_lane(s.shader, i)) {
        changed |= s.rewrite(vec![instruction], |instruction| narrow(s, instruction, mask));
    }
    changed
}

fn is_per_lane(shader: &Shader, instruction: Value) -> bool {
    // A shader may be able to store a narrow type and convert it, but not to swizzle it.
    let is_narrow = |value: Value| {
        shader.glsl_type(value.ty()).and_then(|ty| ty.scalar()).is_some_and(|scalar| matches!(scalar.bits(), 8 | 16))
    };
    let converts_narrow_type = || is_narrow(instruction) || instruction.operands().any(is_narrow);
    let splits = |op: Op| op.info().per_lane && !(op == Op::Convert && converts_narrow_type());
    instruction.ty().is_vector() && (instruction.is_phi() || shader.op(instruction).is_some_and(splits))
}

/// A bit for each lane of each vector that anything needs.
fn demanded_lanes(shader: &Shader, instructions: &[Value]) -> FxHashMap<Value, u32> {
    let mut pending: Vec<(Value, u32)> = Vec::new();
    for &user in instructions {
        let moves_lanes = matches!(user.opcode(), Some(Opcode::LLVMShuffleVector | Opcode::LLVMInsertElement));
        if user.is(Opcode::LLVMExtractElement) {
            pending.extend(trace_lane(user, 0));
        } else if let Some(store) = shader.access(user).filter(|access| matches!(access.kind, AccessKind::Store { .. }))
        {
            pending.extend(
                (0..store.ty().lanes())
                    .filter(|lane| store.written_lanes() >> lane & 1 == 1)
                    .map(|lane| (user.operand(1), lane)),
            );
        } else if !moves_lanes && !is_per_lane(shader, user) {
            pending
                .extend(user.operands().flat_map(|operand| (0..operand.ty().lanes()).map(move |lane| (operand, lane))));
        }
    }
    let mut demanded: FxHashMap<Value, u32> = FxHashMap::default();
    while let Some((value, lane)) = pending.pop() {
        let Some((source, lane)) = trace_lane(value, lane).filter(|(source, _)| source.ty().is_vector()) else {
            continue;
        };
        let mask = demanded.entry(source).or_default();
        if *mask >> lane & 1 == 0 && is_per_lane(shader, source) {
            pending.extend(source.operands().filter(|operand| operand.ty().is_vector()).map(|operand| (operand, lane)));
        }
        *mask |= 1 << lane;
    }
    demanded
}

/// Where a lane of the result is to come from.
enum Lane {
    Unused,
    Computed(u32),
    /// That lane of the first operand, as it is.
    Unchanged,
}

fn narrow(s: &Session<'_>, instruction: Value, mask: u32) -> Option<Value> {
    let (b, width) = (&s.b, instruction.ty().lanes());
    let inputs = |lane: u32| -> Vec<_> {
        instruction.operands().filter(|o| o.ty().is_vector()).map(|o| trace_lane(o, lane)).collect()
    };
    let mut kept: Vec<u32> = Vec::new();
    let plan = (0..width).map(|lane| match kept.iter().position(|&earlier| inputs(earlier) == inputs(lane)) {
        _ if mask >> lane & 1 == 0 => Lane::Unused,
        _ if leaves_unchanged(instruction, lane) => Lane::Unchanged,
        Some(earlier) => Lane::Computed(earlier as u32),
        None => {
            kept.push(lane);
            Lane::Computed(kept.len() as u32 - 1)
        }
    });
    let plan: Vec<Lane> = plan.collect();
    if kept.len() as u32 == width || kept.is_empty() {
        return None;
    }

    let narrowed = rebuild(s, instruction, &kept)?;
    b.name(narrowed, &crate::ir::source_name(instruction).unwrap_or_default());
    let pick = |(lane, source): (u32, &Lane)| match source {
        Lane::Unused => instruction.ty().lane().poison(),
        Lane::Computed(index) => b.extract(narrowed, *index),
        Lane::Unchanged => b.extract(instruction.operand(0), lane),
    };
    let lanes: Vec<Value> = (0..).zip(&plan).map(pick).collect();
    Some((0..).zip(lanes).fold(instruction.ty().poison(), |whole, (lane, value)| {
        if value.is_undefined() { whole } else { b.insert(whole, lane, value) }
    }))
}

/// instcombine writes `v.xy *= 2.0` as a product of all of `v`.
fn leaves_unchanged(instruction: Value, lane: u32) -> bool {
    let identity = match instruction.opcode() {
        Some(Opcode::LLVMFMul | Opcode::LLVMFDiv) => instruction.ty().lane().float(1.0),
        Some(Opcode::LLVMFAdd) => instruction.ty().lane().float(-0.0),
        _ => return false,
    };
    // Splitting a value that is computed for this alone would only cost it a variable.
    let whole = instruction.operand(0);
    instruction.operand(1).element(lane) == Some(identity) && (whole.is_phi() || !whole.has_one_use())
}

/// The same operation on some lanes. Leaves the builder after it.
fn rebuild(s: &Session<'_>, instruction: Value, lanes: &[u32]) -> Option<Value> {
    let (b, count) = (&s.b, lanes.len() as u32);
    let pick = |value: Value| if value.ty().is_vector() { gather(s, value, lanes) } else { value };
    if instruction.is_phi() {
        let phi = b.phi(instruction.ty().with_lanes(count));
        let mut picked = FxHashMap::default();
        for (value, from) in instruction.incoming() {
            b.move_before(from.terminator());
            phi.add_incoming(*picked.entry(from).or_insert_with(|| pick(value)), from);
        }
        b.move_before(instruction.block().start());
        return Some(phi);
    }
    let operands: Vec<Value> = instruction.operands().map(pick).collect();
    if let Some(callee) = s.shader.callee(instruction) {
        let parameters =
            callee.parameters.iter().map(|(passing, ty)| (*passing, ty.with_lanes(ty.lanes().min(count)))).collect();
        return Some(b.call_op(
            &Callee { result: callee.result.with_lanes(count), parameters, ..Callee::clone(&callee) },
            &operands,
        ));
    }
    Some(match (instruction.opcode()?, Native::of(instruction)?.op) {
        (_, Op::Select) => b.select(operands[0], operands[1], operands[2]),
        (Opcode::LLVMFNeg, _) => b.float_negate(operands[0]),
        (Opcode::LLVMFCmp, _) => b.float_compare(instruction.float_predicate(), operands[0], operands[1]),
        (Opcode::LLVMICmp, _) => b.int_compare(instruction.int_predicate(), operands[0], operands[1]),
        (opcode, _) => b.binary(opcode, operands[0], operands[1]),
    })
}

/// A swizzle that reaches past moves to where the lanes come from, so that equal ones look alike.
fn gather(s: &Session<'_>, value: Value, lanes: &[u32]) -> Value {
    let traced: Option<Vec<(Value, u32)>> = lanes.iter().map(|&lane| trace_lane(value, lane)).collect();
    match traced.filter(|traced| traced.iter().all(|lane| lane.0 == traced[0].0)) {
        Some(traced) => s.b.swizzle(traced[0].0, &traced.iter().map(|lane| lane.1).collect::<Vec<_>>()),
        None => s.b.swizzle(value, lanes),
    }
}
