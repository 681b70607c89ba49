//! Reuses a derivative or a texture read that an equal one dominates. LLVM will not, since it cannot
//! know that these convergent calls give the same whichever invocations are still running.

use lunargoo_gla::{Callee, Cfg, Value};
use lunargoo_lang::Effects;
use rustc_hash::FxHashMap;

use super::Session;

/// The function and its arguments.
type Call<'c> = (Value<'c>, Vec<Value<'c>>);

pub(super) fn run(s: &Session, function: Value) -> bool {
    let is_derivative = |callee: &Callee| s.shader.effects(callee) == Effects::Derivative;
    if !s.shader.calls_any(is_derivative) {
        return false;
    }
    let cfg = Cfg::new(function);
    let mut calls = cfg.instructions();
    calls.retain(|&call| s.shader.callee(call).is_some_and(|callee| is_derivative(&callee)));
    let mut earlier: FxHashMap<Call, Vec<(usize, Value)>> = FxHashMap::default();
    s.rewrite(calls, |call| {
        let node = cfg.node_of(call)?;
        let equals = earlier.entry((call.called()?, call.operands().collect())).or_default();
        // One in a loop that has ended was made when some neighbours had already left.
        let serves = |above: usize| cfg.dominates(above, node) && cfg.is_in_loops_of(node, above);
        let found = equals.iter().find(|equal| serves(equal.0)).map(|found| found.1);
        equals.extend(found.is_none().then_some((node, call)));
        found
    })
}
