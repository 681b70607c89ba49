//! Vulkan has no atomic counters. Those of one binding become one buffer, with the same bytes.
//!
//! Needs: no counter that is a parameter.

use std::collections::BTreeMap;
use std::rc::Rc;

use lunargoo_lang::{
    Constant, LayoutName, Literal, Member, Needs, Op, Qualifiers, Remap, Storage, Struct, Target, Type, Variable,
};
use lunargoo_tree::{Expr, Kind, Tree};
use rustc_hash::FxHashMap;

use crate::edit::{Path, arithmetic, highp, retire, sum, with_layout};
use crate::{Transform, names};

const COUNTER_BYTES: u32 = 4;

pub const COUNTERS_TO_BUFFERS: Transform = Transform::of_stage("counters-to-buffers", Target::enters_vulkan, |stage| {
    move_to_buffers(stage.tree, &mut stage.needs)
});

fn move_to_buffers(tree: &mut Tree, needs: &mut Needs<'_>) {
    let mut buffers: BTreeMap<u32, Expr> = BTreeMap::new();
    // With the array that it is now in, and where it starts there.
    let mut moved: FxHashMap<usize, (Expr, u32)> = FxHashMap::default();
    for index in 0..tree.globals.len() {
        let variable = tree.globals[index].variable.clone();
        if !variable.ty.is_counter() || variable.storage != Storage::Uniform {
            continue;
        }
        let [binding, offset] =
            [LayoutName::Binding, LayoutName::Offset].map(|name| variable.qualifiers.number(name).unwrap_or(0));
        let counters = buffers.entry(binding).or_insert_with(|| add_buffer(tree, binding, needs));
        moved.insert(index, (counters.clone(), offset / COUNTER_BYTES));
        needs.remaps.push(Remap::AtomicCounter { name: variable.name, block: block_name(binding), binding, offset });
        retire(tree, index);
    }
    tree.rewrite_expressions(&mut |expr| {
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
fn add_buffer(tree: &mut Tree, binding: u32, needs: &mut Needs<'_>) -> Expr {
    let (ty, qualifiers) = (Type::Array(Rc::new(Type::UINT), 0), Qualifiers::of_precision(highp(tree)));
    let members = vec![Member { name: "values".into(), ty, qualifiers }];
    let block = Rc::new(Struct { key: format!("${}", block_name(binding)), is_block: true, members });
    tree.structs.push(Rc::clone(&block));
    let name = names::unused_instance(tree, &format!("counters{binding}"));
    needs.warn(
        "atomic_uint",
        format!("Vulkan has no atomic counters, so those of binding {binding} are in the buffer `{}`", block.name()),
    );
    tree.add_global(Variable::new(&name, Type::Struct(block), Storage::Buffer, with_layout(LayoutName::Std430))).part(0)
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
