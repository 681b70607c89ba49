//! Moves work that is the same on every trip out of its loop.
//!
//! What runs on every trip moves freely. What stands under a branch may not run at all, so only a little
//! arithmetic moves from there, and a texture is read early only by a loop that surely reads it.

use lunargoo_gla::{Cfg, Loop, Shader, Value};
use lunargoo_lang::Effects;
use rustc_hash::FxHashSet;

use super::Session;
use crate::analysis::cost::{Unit, Units};
use crate::analysis::{can_always_run, cost, trips};

/// How much work a loop may be given that it might not have done.
const MAX_GUESSED_WORK: u32 = 48;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let cfg = Cfg::new(function);
    let mut changed = false;
    for of in &cfg.loops {
        let Some(entry) = cfg.entry_of(of) else { continue };
        let candidates = invariants(s.shader, &cfg, of);
        let mut moved = cost::worth_moving(s.shader, &candidates);
        // Each read of a varying interpolates it.
        moved
            .extend(candidates.iter().filter(|&&i| Units::of(s.shader, i, &|_| false).0[Unit::Varying as usize] > 0.0));
        s.b.move_before(entry.terminator());
        candidates.iter().filter(|i| moved.contains(i)).for_each(|&i| s.b.take(i));
        changed |= !moved.is_empty();
    }
    changed
}

/// Each after its operands.
pub(super) fn invariants<'c>(shader: &Shader, cfg: &Cfg<'c>, of: &Loop) -> Vec<Value<'c>> {
    let surely_runs = std::cell::LazyCell::new(|| {
        cfg.exits(of).len() == 1 && trips::bound(shader, cfg, of, 256).is_some_and(|bound| bound.trips > 0)
    });
    let reads_texture = |i: Value| {
        shader.callee(i).is_some_and(|callee| {
            !callee.takes_place() && matches!(shader.effects(&callee), Effects::Fetch | Effects::Derivative)
        })
    };
    let (mut found, mut known, mut guessed) = (Vec::new(), FxHashSet::default(), 0);
    for &node in &of.nodes {
        let is_on_every_trip = of.latches.iter().all(|&latch| cfg.dominates(node, latch));
        for i in cfg.blocks[node].instructions().filter(|i| !i.ty().is_void()) {
            let is_fixed = |operand: Value| known.contains(&operand) || !cfg.is_defined_in(operand, of);
            let can_move = || can_always_run(shader, i) || (is_on_every_trip && reads_texture(i) && *surely_runs);
            if !i.operands().all(is_fixed) || !can_move() {
                continue;
            }
            let guess = if is_on_every_trip { 0 } else { cost::work(shader, i) };
            if guessed + guess <= MAX_GUESSED_WORK {
                guessed += guess;
                known.insert(i);
                found.push(i);
            }
        }
    }
    found
}
