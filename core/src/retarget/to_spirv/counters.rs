//! Vulkan has no atomic counters. Those of one binding become one buffer, with the same bytes.
//!
//! Needs: no counter that is a parameter.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::constant::{Constant, Literal};
use crate::interface::{Qualifiers, Storage, Variable};
use crate::ops::Op;
use crate::retarget::edit::{Path, arithmetic, handle_name, highp, layout_value, retire, sum, with_layout};
use crate::retarget::needs::Needs;
use crate::retarget::{Remap, names};
use crate::structure::{Expr, Kind, Program};
use crate::types::{Member, Struct, Type};

const COUNTER_BYTES: u32 = 4;

pub(super) fn move_to_buffers(program: &mut Program, needs: &mut Needs<'_>) {
    let mut buffers: BTreeMap<u32, Expr> = BTreeMap::new();
    // With the array that it is now in, and where it starts there.
    let mut moved: FxHashMap<usize, (Expr, u32)> = FxHashMap::default();
    for index in 0..program.globals.len() {
        let variable = program.globals[index].variable.clone();
        if handle_name(&variable.ty) != Some("atomic_uint") || variable.storage != Storage::Uniform {
            continue;
        }
        let [binding, offset] = ["binding", "offset"].map(|name| layout_value(&variable.qualifiers, name).unwrap_or(0));
        let counters = buffers.entry(binding).or_insert_with(|| add_buffer(program, binding, needs));
        moved.insert(index, (counters.clone(), offset / COUNTER_BYTES));
        needs.remaps.push(Remap::AtomicCounter { name: variable.name, block: block_name(binding), binding, offset });
        retire(program, index);
    }
    program.rewrite_expressions(&mut |expr| {
        if let Some(path) = Path::of(expr).filter(|_| matches!(expr.ty, Type::Opaque(_)))
            && let Some((counters, start)) = moved.get(&path.global)
        {
            *expr = counters.element(sum(path.flat_index().unwrap_or(Expr::index(0)), Expr::index(*start)));
        } else if let Some(op) = expr.op() {
            use_buffer_atomic(expr, op);
        }
    });
}

fn block_name(binding: u32) -> String {
    format!("gla_Counters{binding}")
}

/// Its length is left open, so that all stages declare it alike.
fn add_buffer(program: &mut Program, binding: u32, needs: &mut Needs<'_>) -> Expr {
    let (ty, qualifiers) = (Type::Array(Rc::new(Type::UINT), 0), Qualifiers::of_precision(highp(program)));
    let members = vec![Member { name: "values".into(), ty, qualifiers }];
    let block = Rc::new(Struct { key: format!("${}", block_name(binding)), is_block: true, members });
    program.structs.push(Rc::clone(&block));
    let name = names::unused_instance(program, &format!("counters{binding}"));
    needs.warn(
        "atomic_uint",
        format!("Vulkan has no atomic counters, so those of binding {binding} are in the buffer `{}`", block.name()),
    );
    program.add_global(Variable::new(&name, Type::Struct(block), Storage::Buffer, with_layout("std430"))).part(0)
}

fn use_buffer_atomic(call: &mut Expr, op: Op) {
    let uint = |value: i128| Expr::constant(Constant::splat(Type::UINT, Literal::Int(value)));
    let (new, amount) = match op {
        Op::AtomicCounter => (Op::AtomicAdd, Some(uint(0))),
        Op::AtomicCounterIncrement => (Op::AtomicAdd, Some(uint(1))),
        Op::AtomicCounterDecrement => (Op::AtomicAdd, Some(uint(-1))),
        Op::AtomicCounterSubtract => (Op::AtomicAdd, Some(arithmetic(Op::Subtract, uint(0), call.operands.remove(1)))),
        Op::AtomicCounterAdd => (Op::AtomicAdd, None),
        Op::AtomicCounterMin => (Op::AtomicMin, None),
        Op::AtomicCounterMax => (Op::AtomicMax, None),
        Op::AtomicCounterAnd => (Op::AtomicAnd, None),
        Op::AtomicCounterOr => (Op::AtomicOr, None),
        Op::AtomicCounterXor => (Op::AtomicXor, None),
        Op::AtomicCounterExchange => (Op::AtomicExchange, None),
        Op::AtomicCounterCompSwap => (Op::AtomicCompSwap, None),
        Op::MemoryBarrierAtomicCounter => (Op::MemoryBarrierBuffer, None),
        _ => return,
    };
    call.kind = Kind::op(new);
    call.operands.extend(amount);
    // It alone gives the value after the change.
    if op == Op::AtomicCounterDecrement {
        *call = arithmetic(Op::Subtract, call.clone(), uint(1));
    }
}
