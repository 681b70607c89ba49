//! In how many of the loops around it each value changes from trip to trip.

use lunargoo_gla::{Cfg, Shader, Value};
use rustc_hash::FxHashMap;

pub struct Invariance<'c>(FxHashMap<Value<'c>, u32>);

impl<'c> Invariance<'c> {
    pub fn new(shader: &Shader, cfg: &Cfg<'c>) -> Self {
        let mut found = Self(FxHashMap::default());
        for node in cfg.nodes().filter(|_| !cfg.loops.is_empty()) {
            let depth = cfg.depth(node);
            for instruction in cfg.blocks[node].instructions().filter(|_| depth > 0) {
                let behaviour = shader.behaviour(instruction);
                let level = match instruction.is_phi() || behaviour.reads || behaviour.writes {
                    true => depth,
                    false => instruction.operands().map(|operand| found.level(operand)).max().unwrap_or(0).min(depth),
                };
                found.0.insert(instruction, level);
            }
        }
        found
    }

    /// 0 for a value that no loop changes. What an earlier loop left counts as changing.
    pub fn level(&self, value: Value) -> u32 {
        self.0.get(&value).copied().unwrap_or(0)
    }
}
