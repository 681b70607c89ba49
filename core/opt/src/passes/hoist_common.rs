//! Computes once, before a branch, what both of its sides begin by computing.
//!
//! Invocations that disagree run both sides, and so did the work twice. Either side would have done
//! it, so nothing new runs. A texture read that moves has more of its neighbours than before.

use lunargoo_gla::{Block, Cfg, Opcode, Shader, Value};
use rustc_hash::FxHashMap;

use super::Session;
use crate::analysis::cost;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let cfg = Cfg::new(function);
    let mut changed = false;
    for node in cfg.nodes().rev() {
        let &[first, second] = &cfg.successors[node][..] else { continue };
        let is_own = |side: usize| cfg.predecessors[side].len() == 1 && cfg.loop_of[side] == cfg.loop_of[node];
        if is_own(first) && is_own(second) {
            changed |= merge(s, cfg.blocks[node], [cfg.blocks[first], cfg.blocks[second]]);
        }
    }
    changed
}

/// Those of a block that may move to its start.
fn movable<'c>(shader: &Shader, block: Block<'c>) -> impl Iterator<Item = Value<'c>> {
    let mut has_written = false;
    block.instructions().filter(move |&i| {
        let behaviour = shader.behaviour(i);
        has_written |= behaviour.writes;
        // A product that left its sum behind would no longer be fused with it.
        let stays =
            behaviour.reads || behaviour.writes || (behaviour.is_convergent && has_written) || shader.is_exact(i);
        !stays && !i.ty().is_void() && !i.is_phi() && !shader.is_marker(i) && !i.is(Opcode::Alloca)
    })
}

fn merge(s: &Session, top: Block, sides: [Block; 2]) -> bool {
    let shader = s.shader;
    let mut by_operands: FxHashMap<Vec<Value>, Vec<Value>> = FxHashMap::default();
    movable(shader, sides[0]).for_each(|i| by_operands.entry(i.operands().collect()).or_default().push(i));
    // For each in the second side, its like in the first.
    let mut likes: FxHashMap<Value, Value> = FxHashMap::default();
    let mut pairs: Vec<(Value, Value)> = Vec::new();
    for second in movable(shader, sides[1]) {
        let operands: Vec<Value> =
            second.operands().map(|operand| likes.get(&operand).copied().unwrap_or(operand)).collect();
        if let Some(&first) = by_operands.get(&operands).into_iter().flatten().find(|i| i.is_same_operation(second)) {
            likes.insert(second, first);
            pairs.push((first, second));
        }
    }
    let moved = cost::worth_moving(shader, &Vec::from_iter(pairs.iter().map(|pair| pair.0)));
    pairs.retain(|(first, _)| moved.contains(first));
    s.b.move_before(top.terminator());
    for &(first, second) in &pairs {
        // Two of the second side may have one like, which must stay before its users.
        if first.block() != top {
            s.b.take(first);
        }
        second.replace_with(first);
    }
    !pairs.is_empty()
}
