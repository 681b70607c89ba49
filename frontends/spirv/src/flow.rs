//! The flow graph of a function, and the places in it for the markers of loops.

use lunargoo_gla::Graph;
use lunargoo_lang::{BranchHint, LoopHint};
use rspirv::spirv::{LoopControl, Op, SelectionControl};
use rustc_hash::FxHashMap;

use crate::binary::{Id, Instruction};
use crate::module::{Block, Function, Module};
use crate::problem::{Result, ensure, refuse};

/// Holds the blocks that can be reached, each after those that dominate it.
pub struct Flow<'m> {
    pub function: &'m Function<'m>,
    pub graph: Graph,
    pub blocks: Vec<&'m Block<'m>>,
    nodes: FxHashMap<Id, usize>,
}

/// The value and the label of each case of an `OpSwitch`.
pub fn cases(module: &Module, switch: &Instruction) -> Result<Vec<(u64, Id)>> {
    let bits = module.expect(module.type_id(switch.word(0)?)?, Op::TypeInt)?.word(0)?;
    let case = |words: &[u32]| match (bits, words) {
        (..64, &[value, label]) => Ok((value.into(), label)),
        (64, &[low, high, label]) => Ok((u64::from(high) << 32 | u64::from(low), label)),
        _ => refuse!("a case has no label"),
    };
    switch.from(2)?.chunks(if bits == 64 { 3 } else { 2 }).map(case).collect()
}

fn targets(module: &Module, end: &Instruction) -> Result<Vec<Id>> {
    Ok(match end.op {
        Op::Branch => vec![end.word(0)?],
        Op::BranchConditional => vec![end.word(1)?, end.word(2)?],
        Op::Switch => [end.word(1)?].into_iter().chain(cases(module, end)?.into_iter().map(|case| case.1)).collect(),
        Op::Return | Op::ReturnValue | Op::Kill | Op::TerminateInvocation | Op::Unreachable => Vec::new(),
        Op::IgnoreIntersectionKHR | Op::TerminateRayKHR | Op::EmitMeshTasksEXT => Vec::new(),
        _ => refuse!("a block does not end in a branch or a return"),
    })
}

impl<'m> Flow<'m> {
    pub fn new(module: &Module, function: &'m Function<'m>) -> Result<Self> {
        ensure!(!function.blocks.is_empty(), "a function has no body; link the module first");
        let places: FxHashMap<Id, usize> = function.blocks.iter().map(|block| block.label.id).zip(0..).collect();
        let place = |label: Id| match places.get(&label) {
            Some(&place) if place > 0 => Ok(place),
            _ => refuse!("%{label} is no block that this function can branch to"),
        };
        let successors = function.blocks.iter().map(|block| {
            let end = block.instructions.last().unwrap_or(&block.label);
            end.blame(|| targets(module, end)?.into_iter().map(place).collect())
        });
        let (graph, order) = Graph::new(&successors.collect::<Result<Vec<_>>>()?);
        ensure!(graph.is_reducible(), "control flow is not structured: a loop has more than one way in");
        let blocks: Vec<&Block<'_>> = order.into_iter().map(|old| &function.blocks[old]).collect();
        let nodes = blocks.iter().map(|block| block.label.id).zip(0..).collect();
        Ok(Self { function, graph, blocks, nodes })
    }

    pub fn node(&self, label: Id) -> Option<usize> {
        self.nodes.get(&label).copied()
    }

    pub fn instructions(&self) -> impl Iterator<Item = &'m Instruction<'m>> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    fn end(&self, node: usize) -> Op {
        self.blocks[node].instructions.last().map_or(Op::Unreachable, |end| end.op)
    }

    /// The operands of the instruction that declares a construct of this kind at `node`.
    fn construct(&self, node: usize, kind: Op) -> Option<&[u32]> {
        Some(self.blocks[node].instructions.iter().rev().nth(1).filter(|found| found.op == kind)?.operands)
    }

    /// Where the construct of this kind that `node` starts is closed.
    fn merge(&self, node: usize, kind: Op) -> Option<usize> {
        self.node(*self.construct(node, kind)?.first()?)
    }

    /// Where invocations meet again after the loop that `header` starts.
    pub fn loop_merge(&self, header: usize) -> Option<usize> {
        let of = self.graph.loop_headed_by(header)?;
        self.merge(header, Op::LoopMerge).filter(|&merge| merge > header && !of.contains(merge))
    }

    pub fn loop_hint(&self, header: usize) -> Option<LoopHint> {
        let control = LoopControl::from_bits_truncate(*self.construct(header, Op::LoopMerge)?.get(2)?);
        LoopHint::of(control.contains(LoopControl::UNROLL), control.contains(LoopControl::DONT_UNROLL))
    }

    pub fn branch_hint(&self, node: usize) -> Option<BranchHint> {
        let control = SelectionControl::from_bits_truncate(*self.construct(node, Op::SelectionMerge)?.get(1)?);
        BranchHint::of(control.contains(SelectionControl::FLATTEN), control.contains(SelectionControl::DONT_FLATTEN))
    }

    /// The edge from the test of a loop that tests first to its body.
    pub fn edge_into_body(&self, header: usize) -> Option<(usize, usize)> {
        let (merge, mut node) = (self.loop_merge(header)?, header);
        let is_ahead = |from: usize, to: usize| to > from && self.graph.loop_of[to] == self.graph.loop_of[header];
        loop {
            let next = match (self.merge(node, Op::SelectionMerge), &self.graph.successors[node][..]) {
                // `&&` and `||` in the test.
                (Some(selection_merge), _) => selection_merge,
                (None, &[next]) => next,
                (None, &[body, exit] | &[exit, body]) if exit == merge && self.end(node) == Op::BranchConditional => {
                    return (body > node && body != merge).then_some((node, body));
                }
                _ => return None,
            };
            node = is_ahead(node, next).then_some(next)?;
        }
    }
}
