//! A phi as a choice by the conditions that lead to it. The host computes every side, which is safe, since none of its
//! operations can fail.

use std::collections::{BTreeMap, BTreeSet};

use lunargoo_gla::{Cfg, Opcode, Value};
use lunargoo_precomputation::{Node, Operation};

use super::steps::Steps;

/// Each phi walks the blocks that lead to it, so this keeps deep nests and long switches linear.
const MAX_BLOCKS: usize = 64;

/// A branch whose sides bring the same value need not be uniform, nor one that has only one side that leads here.
pub fn of_phi<'s>(steps: &mut Steps<'_, 's>, cfg: &Cfg<'s>, phi: Value<'s>) -> Option<Vec<Node>> {
    let merge = cfg.node_of(phi).filter(|&node| !cfg.is_header(node))?;
    let top = cfg.dominator[merge];
    // What the phi is, given that control comes to it by way of each block.
    let mut given: BTreeMap<usize, Option<Vec<Node>>> = BTreeMap::new();
    let mut pending = vec![merge];
    while let Some(node) = pending.pop() {
        if given.len().max(cfg.predecessors[node].len()) > MAX_BLOCKS {
            return None;
        }
        for &from in cfg.predecessors[node].iter().filter(|&&from| from < node) {
            pending.extend((given.insert(from, None).is_none() && from != top).then_some(from));
        }
    }
    if given.keys().any(|&node| cfg.successors[node].len() > MAX_BLOCKS) {
        return None;
    }
    for node in given.keys().rev().copied().collect::<Vec<_>>() {
        let (block, mut sides) = (cfg.blocks[node], Vec::new());
        for (index, to) in block.successors().into_iter().enumerate() {
            // A jump back leads to the last trip of its loop, which is a path like any other.
            match cfg.node(to).filter(|&to| to > node) {
                Some(to) if to == merge => sides.push((index, steps.lanes(phi.incoming_from(block)?)?)),
                to => sides.extend(to.and_then(|to| Some((index, given.get(&to)?.clone()?)))),
            }
        }
        given.insert(node, Some(choose(steps, block.terminator(), sides)?));
    }
    given.remove(&top)?
}

/// Whether the host has all that the branch which ends `node` decides, so that the shader needs no test for it.
pub fn only_chooses(steps: &Steps, cfg: &Cfg, node: usize) -> bool {
    let (mut ahead, mut last) = (BTreeSet::from_iter(cfg.successors[node].iter().copied()), node);
    for _ in 0..MAX_BLOCKS {
        let Some(next) = ahead.pop_first().filter(|&next| next > last) else { return false };
        let block = cfg.blocks[next];
        if ahead.is_empty() {
            return block.phis().into_iter().all(|phi| steps.knows(phi));
        }
        let is_known = |i: Value| i == block.terminator() || steps.knows(i);
        if cfg.successors[next].is_empty() || !block.instructions().into_iter().all(is_known) {
            return false;
        }
        ahead.extend(&cfg.successors[next]);
        last = next;
    }
    false
}

/// `sides` go by their places among the successors of `branch`.
fn choose<'s>(steps: &mut Steps<'_, 's>, branch: Value<'s>, sides: Vec<(usize, Vec<Node>)>) -> Option<Vec<Node>> {
    let mut sides = sides.into_iter();
    let (_, first) = sides.next()?;
    let mut chosen = first.clone();
    for (index, side) in sides.filter(|side| side.1 != first) {
        let tested = steps.lanes(branch.operand(0))?[0];
        let is_taken = if branch.is(Opcode::Switch) {
            let case = steps.lanes(branch.cases()[index - 1].0)?[0];
            steps.writer.apply(Operation::IntEqual, &[tested, case])
        } else {
            super::scalars::not(&mut steps.writer, tested)
        };
        for (lane, taken) in chosen.iter_mut().zip(side) {
            *lane = steps.writer.apply(Operation::Select, &[is_taken, taken, *lane]);
        }
    }
    Some(chosen)
}
