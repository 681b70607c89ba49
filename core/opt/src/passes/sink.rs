//! Moves all the work behind a costly side of a select into that side.
//!
//! The text `c ? a : b` is a branch already, but only what is written in place would be in it. A value that a
//! side uses twice would get a variable, and be computed before the branch for both sides.

use lunargoo_gla::{Block, Cfg, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;
use crate::analysis::{can_always_run, cost};

/// Keeps the pass linear where selects are nested.
const MAX_MOVED: usize = 256;
/// A side with no more work than this may be flattened by the driver.
const MAX_FLAT_WORK: u32 = 24;
/// Drivers limit how deep branches may nest.
const MAX_DEPTH: u32 = 4;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let cfg = Cfg::new(function);
    // A loop's test stays one expression, as must the indices in a loop of ES 1.00.
    let has_general_loops = s.target.general_loops;
    let may_split = |&node: &usize| match has_general_loops {
        true => !cfg.is_header(node),
        false => cfg.loop_of[node].is_none(),
    };
    let is_choice = |i: &Value| {
        let may_be_index = !has_general_loops && i.ty().int_bits().is_some();
        i.is(Opcode::Select)
            && !i.operand(0).ty().is_vector()
            && !i.ty().is_bool()
            && !may_be_index
            && i.branch_hint().is_none()
    };
    let mut depths: FxHashMap<Block, u32> = FxHashMap::default();
    for node in cfg.nodes().filter(may_split) {
        let selects: Vec<Value> = cfg.blocks[node].instructions().filter(is_choice).collect();
        for select in selects.into_iter().rev() {
            let depth = depths.get(&select.block()).map_or(1, |outer| outer + 1);
            let sides = [1, 2].map(|side| behind(s, select, side));
            // What is invariant keeps its control flow, whatever else uses its parts.
            let is_exact = |&i: &Value| s.shader.is_exact(i);
            if depth <= MAX_DEPTH && sides.iter().any(|side| pays(s, side)) && !sides.iter().flatten().any(is_exact) {
                depths.extend(branch(s, select, sides).map(|arm| (arm, depth)));
            }
        }
    }
    !depths.is_empty()
}

/// What only one side of `select` needs, in its block. Each comes before its operands.
fn behind<'c>(s: &Session, select: Value<'c>, side: u32) -> Vec<Value<'c>> {
    let root = select.operand(side);
    let is_movable = |i: Value| i.is_instruction() && i.block() == select.block() && can_always_run(s.shader, i);
    let mut found = Vec::from_iter((is_movable(root) && root.has_one_use()).then_some(root));
    let (mut known, mut next): (FxHashSet<Value>, _) = (found.iter().copied().collect(), 0);
    while let Some(&user) = found.get(next).filter(|_| found.len() < MAX_MOVED) {
        for operand in user.operands().filter(|&operand| is_movable(operand)) {
            if operand.users().all(|user| known.contains(&user)) && known.insert(operand) {
                found.push(operand);
            }
        }
        next += 1;
    }
    found
}

fn pays(s: &Session, side: &[Value]) -> bool {
    let work = |&i: &Value| cost::work(s.shader, i);
    let is_shared = |i: &Value| !i.has_one_use() && work(i) > 0;
    let limit = s.settings.flatten_limit.map_or(MAX_FLAT_WORK, |limit| limit.saturating_mul(2));
    side.iter().any(is_shared) && side.iter().map(work).sum::<u32>() > limit
}

fn branch<'c>(s: &Session, select: Value<'c>, sides: [Vec<Value>; 2]) -> [Block<'c>; 2] {
    let (b, head) = (&s.b, select.block());
    let merge = select.split_block("join");
    // For its source line.
    b.move_before(select);
    let arms = sides.map(|moved| {
        let arm = Block::append_to(head.function(), "side");
        b.move_to_end(arm);
        moved.into_iter().rev().for_each(|instruction| b.take(instruction));
        b.jump(merge);
        arm
    });
    let jump = head.terminator();
    b.move_before(jump);
    b.branch(select.operand(0), arms[0], arms[1]);
    jump.erase();
    b.move_before(select);
    let phi = b.phi(select.ty());
    (1..).zip(arms).for_each(|(side, arm)| phi.add_incoming(select.operand(side), arm));
    select.replace_with(phi);
    arms
}
