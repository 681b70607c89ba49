//! What is computed from loop counters and constants alone. ES 1.00 wants to see that in steps and indices.

use lunargoo_gla::{Cfg, Shader, Value};
use lunargoo_lang::Effects;
use rustc_hash::FxHashSet;

/// Any scalar that a trip hands on is taken for a counter.
pub fn derived<'c>(shader: &Shader, cfg: &Cfg<'c>) -> FxHashSet<Value<'c>> {
    let mut found = FxHashSet::default();
    for node in cfg.nodes().filter(|_| !cfg.loops.is_empty()) {
        for i in cfg.blocks[node].instructions() {
            let is_derived = if i.is_phi() && cfg.is_header(node) {
                !i.ty().is_vector()
            } else {
                let computes = || shader.op(i).is_some_and(|op| op.info().effects == Effects::Pure);
                i.operands().all(|operand| operand.is_constant() || found.contains(&operand))
                    && (i.called().is_none() || (computes() && shader.access(i).is_none()))
            };
            if is_derived {
                found.insert(i);
            }
        }
    }
    found
}
