//! Stretches of code with a single entry and a single exit.

use std::iter::successors;
use std::rc::Rc;

use lunargoo_gla::{Block, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::edit::Edit;
use crate::names::{Name, Point};
use crate::slots;
use crate::subject::Subject;
use crate::survey::{Survey, is_before};

/// All that may run between two points, of which the first dominates the second, the second post-dominates the
/// first, and both lie in the same loop. It may also be left by `discard`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    pub from: Point,
    pub to: Point,
}

/// A region that was found in the code.
pub struct Extent<'c> {
    pub first: Value<'c>,
    /// The first instruction after it.
    end: Value<'c>,
    pub code: Vec<Value<'c>>,
    pub survey: Rc<Survey<'c>>,
}

/// A region in blocks of its own, which gives values to later code only through variables.
pub struct Body<'c> {
    /// Ends in a jump to the first of `blocks`.
    pub before: Block<'c>,
    pub blocks: Vec<Block<'c>>,
    /// The one of `blocks` that ends in a jump to `after`.
    pub last: Block<'c>,
    pub after: Block<'c>,
}

impl Region {
    pub fn names(&self) -> Vec<&Name> {
        vec![self.from.name(), self.to.name()]
    }

    /// `None` unless it may be put in a branch, a loop or a function.
    pub fn find<'c>(&self, subject: &Subject<'c>) -> Option<Extent<'c>> {
        let (first, end) = (subject.cut(&self.from)?, subject.cut(&self.to)?);
        if first.block().function() != end.block().function() {
            return None;
        }
        let survey = subject.survey(first);
        let from_first = successors(Some(first), |i| i.next());
        let code: Vec<Value> = if first.block() == end.block() {
            is_before(first, end).then(|| from_first.take_while(|&i| i != end).collect())?
        } else {
            let middle = nodes_between(&survey, survey.node(first), survey.node(end))?;
            let middle = middle.into_iter().flat_map(|node| survey.cfg.blocks[node].instructions());
            from_first.chain(middle).chain(end.block().instructions().take_while(|&i| i != end)).collect()
        };

        let (shader, inside) = (subject.shader, code.iter().copied().collect::<FxHashSet<Value>>());
        // A loop's `break` paths lie outside its cycle, but not outside its markers.
        let parts_a_loop = |marker: Value| {
            marker.users().chain(marker.operands().filter(|v| v.is_instruction())).any(|v| !inside.contains(&v))
        };
        let is_stuck = |&i: &Value| {
            (shader.is_marker(i) && parts_a_loop(i))
                || shader.op(i).is_some_and(|op| subject.must_stay_at_top_level(op))
        };
        let does_something = code.iter().any(|&i| i.next().is_some() && subject.names.of(i).is_some());
        (does_something && !code.iter().any(is_stuck)).then_some(Extent { first, end, code, survey })
    }
}

/// The nodes strictly between two, if every entry is through `start` and every exit through `end`.
fn nodes_between(survey: &Survey, start: usize, end: usize) -> Option<Vec<usize>> {
    let cfg = &survey.cfg;
    if cfg.loop_of[start] != cfg.loop_of[end] || !cfg.dominates(start, end) {
        return None;
    }
    let (mut inside, mut pending) = (FxHashSet::default(), cfg.successors[start].clone());
    while let Some(node) = pending.pop() {
        if node != end && inside.insert(node) {
            if node == start || !cfg.dominates(start, node) || cfg.blocks[node].terminator().is(Opcode::Return) {
                return None;
            }
            pending.extend(&cfg.successors[node]);
        }
    }
    let mut entries = inside.iter().chain([&end]).flat_map(|&node| &cfg.predecessors[node]);
    let has_one_entry = entries.all(|from| *from == start || inside.contains(from));
    has_one_entry.then(|| cfg.nodes().filter(|node| inside.contains(node)).collect())
}

impl<'c> Extent<'c> {
    pub fn isolate(&self, edit: &Edit) -> Body<'c> {
        let inside: FxHashSet<Value> = self.code.iter().copied().collect();
        let after = self.end.split_block("after");
        let (before, entry) = (self.first.block(), self.first.split_block("region"));
        let (mut blocks, mut last, mut seen) = (vec![entry], entry, FxHashSet::from_iter([entry]));
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            for to in block.successors() {
                if to == after {
                    last = block;
                } else if seen.insert(to) {
                    blocks.push(to);
                }
            }
            next += 1;
        }
        for &value in &self.code {
            slots::demote(edit.shader, &self.survey.precisions, value, |user| !inside.contains(&user));
        }
        Body { before, blocks, last, after }
    }
}

impl<'c> Body<'c> {
    pub fn entry(&self) -> Block<'c> {
        self.blocks[0]
    }

    pub fn instructions(&self) -> Vec<Value<'c>> {
        self.blocks.iter().flat_map(|block| block.instructions()).collect()
    }

    /// Returns the entry of a copy that leaves for `exit`.
    pub fn copy(&self, edit: &mut Edit<'_, 'c>, exit: Block<'c>) -> Block<'c> {
        let new_block = |&block: &Block<'c>| (block, Block::append_to(block.function(), "copy"));
        let mut blocks: FxHashMap<Block, Block> = self.blocks.iter().map(new_block).collect();
        blocks.insert(self.after, exit);
        let (b, mut values) = (edit.builder(), FxHashMap::default());
        // The blocks were found breadth first, so each comes after those that dominate it.
        for &block in &self.blocks {
            b.move_to_end(blocks[&block]);
            for instruction in block.instructions() {
                let copy =
                    b.copy_with(instruction, instruction.operands().map(|old| *values.get(&old).unwrap_or(&old)));
                copy.set_name(&instruction.name());
                values.insert(instruction, copy);
                edit.name_copy(instruction, copy);
            }
            for (index, to) in block.successors().into_iter().enumerate() {
                blocks[&block].set_successor(index, blocks[&to]);
            }
        }
        blocks[&self.entry()]
    }
}
