//! Finds the value that most predecessors give a phi, so that it is assigned once, before they part.
//!
//! ```text
//! if (a) x = f(); else if (b) x = 0.5;         x = 0.5;
//! else if (c) x = 0.5; else x = 0.5;           if (a) x = f(); ...
//! ```

use lunargoo_gla::{Cfg, Value};
use rustc_hash::FxHashMap;

/// With fewer, `if ... else` reads as well.
const MIN_EDGES: usize = 3;

/// `edges` has each predecessor of `join`, and what it gives one phi. Returns the block to assign in, and the value.
pub(super) fn find<'c>(cfg: &Cfg, edges: &[(usize, Value<'c>)], merge: usize) -> Option<(usize, Value<'c>)> {
    if edges.len() < MIN_EDGES || cfg.is_header(merge) {
        return None;
    }
    let mut counts: FxHashMap<Value, usize> = FxHashMap::default();
    edges.iter().for_each(|&(_, value)| *counts.entry(value).or_default() += 1);
    let value = edges.iter().map(|edge| edge.1).max_by_key(|value| counts[value])?;
    let mut sources = edges.iter().filter(|edge| edge.1 == value && counts[&value] >= MIN_EDGES).map(|edge| edge.0);
    let mut block = sources.next()?;
    for source in sources {
        while !cfg.dominates(block, source) {
            block = cfg.dominator[block];
        }
    }
    // It must not run on every trip of a loop that the merge block follows, nor stand before a loop's test.
    (cfg.loop_of[block] == cfg.loop_of[merge] && !cfg.is_header(block)).then_some((block, value))
}
