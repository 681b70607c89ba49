//! The flow graph of a function.

mod graph;

use std::ops::Deref;
use std::rc::Rc;

pub use graph::{Graph, Loop, reachable};
use rustc_hash::FxHashMap;

use crate::llvm::{Block, Memo, Value};

/// Holds the blocks that can be reached. It is outdated once a terminator's successors change.
#[derive(Clone)]
pub struct Cfg<'c>(Rc<BlockGraph<'c>>);

pub struct BlockGraph<'c> {
    function: Value<'c>,
    graph: Graph,
    pub blocks: Vec<Block<'c>>,
    numbers: FxHashMap<Block<'c>, usize>,
    instructions: Memo<Vec<Value<'static>>>,
}

impl PartialEq for Cfg<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.blocks == other.blocks && self.successors == other.successors
    }
}

impl<'c> Deref for Cfg<'c> {
    type Target = BlockGraph<'c>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Deref for BlockGraph<'_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.graph
    }
}

impl<'c> Cfg<'c> {
    pub fn new(function: Value) -> Self {
        thread_local!(static GRAPHS: Memo<Cfg<'static>> = Memo::default());
        GRAPHS.with(|graphs| graphs.get(function, || Cfg::trace(function.unbound())))
    }

    fn trace(function: Value<'c>) -> Self {
        let number = |blocks: &[Block<'c>]| -> FxHashMap<Block, usize> { blocks.iter().copied().zip(0..).collect() };
        let all: Vec<Block> = function.blocks().collect();
        let places = number(&all);
        let successors: Vec<Vec<usize>> =
            all.iter().map(|block| block.successors().iter().map(|to| places[to]).collect()).collect();
        let (graph, order) = Graph::new(&successors);
        let blocks: Vec<Block> = order.into_iter().map(|old| all[old]).collect();
        Self(Rc::new(BlockGraph { function, graph, numbers: number(&blocks), blocks, instructions: Memo::default() }))
    }

    pub fn node(&self, block: Block) -> Option<usize> {
        self.numbers.get(&block).copied()
    }

    pub fn node_of(&self, instruction: Value) -> Option<usize> {
        self.node(instruction.block())
    }

    /// Each value comes after its operands, but for those of phis.
    pub fn instructions(&self) -> Vec<Value<'c>> {
        let list = || self.blocks.iter().flat_map(|block| block.instructions()).map(Value::unbound).collect();
        self.instructions.get(self.function, list)
    }

    pub fn instructions_in(&self, of: &Loop) -> Vec<Value<'c>> {
        of.nodes.iter().flat_map(|&node| self.blocks[node].instructions()).collect()
    }

    /// Whether `value` is computed inside the loop.
    pub fn is_defined_in(&self, value: Value, of: &Loop) -> bool {
        value.is_instruction() && self.node_of(value).is_some_and(|node| of.contains(node))
    }

    /// The one block that leads into a loop, if there is just one.
    pub fn entry_of(&self, of: &Loop) -> Option<Block<'c>> {
        let mut outside = self.predecessors[of.header].iter().filter(|&&from| !of.contains(from));
        outside.next().filter(|_| outside.next().is_none()).map(|&node| self.blocks[node])
    }
}
