//! Rewrites what LLVM left that the target cannot say, by general rules.
//!
//! Guarantees: all that `ir/verify.rs` asks of Bottom IR, precision aside.

mod aggregates;
mod control;
mod intrinsics;
mod operators;
mod widths;

use super::{Session, fold};
use crate::llvm::Value;

pub(super) fn run(s: &Session<'_>, function: Value) -> bool {
    control::make_reducible(s, function);
    fold::bring_indices_into_range(s, function);
    aggregates::split_choices(s, function);
    // Each step may make what a later one rewrites.
    s.rewrite(function.instructions(), |call| intrinsics::expand(s, call));
    remove_dead_code(s, function);
    widths::widen(s, function);
    control::lower_switches(s, function);
    while s.rewrite(function.instructions(), |instruction| operators::rewrite(s, instruction)) {}
    control::split_at_merges(s, function);
    control::shape_counted_loops(s, function);
    remove_dead_code(s, function);
    true
}

/// Early, since LLVM would make masks and range checks of a `switch`, which such a target lacks too.
pub(super) fn lower_missing_switches(s: &Session<'_>, function: Value) -> bool {
    let is_missing = !s.target.has(crate::target::feature::SWITCH);
    if is_missing {
        control::lower_switches(s, function);
    }
    is_missing
}

fn remove_dead_code(s: &Session<'_>, function: Value) {
    for instruction in crate::analysis::Cfg::new(function).instructions().into_iter().rev() {
        let is_assumption = instruction.called().is_some_and(|called| called.name() == "llvm.assume");
        let is_dead = !instruction.is_used() && !instruction.ty().is_void() && !s.shader.behaviour(instruction).writes;
        if (is_dead && !s.shader.is_marker(instruction)) || is_assumption {
            instruction.erase();
        }
    }
}
