//! Moves arithmetic that is the same on every trip out of its loop.
//!
//! Only what runs on every trip moves, so a loop that is entered at all does no more work than before.

use super::Session;
use super::flatten::can_always_run;
use crate::analysis::{Cfg, cost};
use crate::llvm::Value;

pub(super) fn run(s: &Session<'_>, function: Value) -> bool {
    let cfg = Cfg::new(function);
    let mut changed = false;
    for of in &cfg.loops {
        let Some(entry) = cfg.entry_of(of) else { continue };
        let mut invariant = rustc_hash::FxHashSet::default();
        let always_run = of.nodes.iter().filter(|&&node| of.latches.iter().all(|&latch| cfg.dominates(node, latch)));
        let mut candidates: Vec<Value> = always_run.flat_map(|&node| cfg.blocks[node].instructions()).collect();
        candidates.retain(|&i| {
            let is_fixed = |operand: Value| invariant.contains(&operand) || !cfg.is_defined_in(operand, of);
            !i.ty().is_void() && can_always_run(s.shader, i) && i.operands().all(is_fixed) && invariant.insert(i)
        });
        // A uniform or a swizzle costs nothing where it is, and goes only with the work that needs it.
        let mut moved = rustc_hash::FxHashSet::default();
        for &i in candidates.iter().rev() {
            if (cost::work(s.shader, i) > 0 && !i.ty().is_bool()) || i.users().any(|user| moved.contains(&user)) {
                moved.insert(i);
            }
        }
        s.b.move_before(entry.terminator());
        candidates.iter().filter(|i| moved.contains(i)).for_each(|&i| s.b.take(i));
        changed |= !moved.is_empty();
    }
    changed
}
