//! Blocks and branches.
//!
//! A phi becomes a variable that each block before it writes, and the middle end makes a phi of that again. So blocks can
//! be added and split freely here.

use lunargoo_gla::{Block, Typed};
use lunargoo_lang::{Op, Stage, Type};
use rspirv::spirv::Op as S;
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Place;
use super::{Item, Lowering};
use crate::binary::{Id, Instruction};
use crate::flow;
use crate::problem::{Result, ensure, refuse};

/// The blocks of Top IR for one function of the module.
#[derive(Default)]
struct Blocks<'c> {
    starts: Vec<Block<'c>>,
    /// Blocks that hold only a marker, by the edge that they stand on.
    bodies: FxHashMap<(usize, usize), Block<'c>>,
    /// The same by the node that they lead to, with the header of their loop.
    merges: FxHashMap<usize, (usize, Block<'c>)>,
    phis: FxHashMap<Id, Place<'c>>,
}

impl<'c> Lowering<'c> {
    /// Lowers the function of the frame, and leaves the builder in its epilogue.
    pub fn body(&mut self) -> Result<()> {
        let flow = self.frame.flow;
        let mut blocks =
            Blocks { starts: flow.blocks.iter().map(|_| self.new_block("block")).collect(), ..Blocks::default() };
        self.b.jump(blocks.starts[0]);
        for (node, block) in flow.blocks.iter().enumerate() {
            self.frame.node = node;
            self.enter(blocks.starts[node]);
            if flow.graph.is_header(node) {
                self.mark_loop(node, &mut blocks);
            }
            let (end, rest) = block.instructions.split_last().expect("the flow graph was made of its terminator");
            for (place, instruction) in rest.iter().enumerate() {
                instruction.blame(|| match instruction.op {
                    S::Phi => {
                        ensure!(
                            node > 0 && (place == 0 || rest[place - 1].op == S::Phi),
                            "a phi is not at the start of its block"
                        );
                        let value = self.read(&self.phi_variable(instruction, &mut blocks)?)?;
                        self.define(instruction, Item::Value(value))
                    }
                    _ => self.instruction(instruction),
                })?;
            }
            self.locate(end);
            self.set_phis(&mut blocks)?;
            end.blame(|| self.terminator(end, &blocks))?;
            self.b.hint_branch(flow.branch_hint(node));
        }
        self.enter(self.frame.epilogue);
        Ok(())
    }

    pub fn new_block(&self, name: &str) -> Block<'c> {
        Block::append_to(self.function, name)
    }

    pub fn enter(&self, block: Block) {
        block.move_after(self.b.block());
        self.b.move_to_end(block);
    }

    fn mark_loop(&self, header: usize, blocks: &mut Blocks<'c>) {
        let (flow, here) = (self.frame.flow, self.b.block());
        let marker = self.b.hinted_loop_marker(flow.loop_hint(header));
        let stand_in = |name: &str, op: Op, operands: &[Typed], to: usize| {
            let block = self.new_block(name);
            self.b.move_to_end(block);
            self.b.opaque_op(op, &Type::Void, operands);
            self.b.jump(blocks.starts[to]);
            block
        };
        if let Some(edge) = flow.edge_into_body(header).filter(|edge| !blocks.bodies.contains_key(edge)) {
            blocks.bodies.insert(edge, stand_in("body", Op::Body, &[], edge.1));
        }
        let is_own = |merge: &usize| flow.graph.dominates(header, *merge) && !blocks.merges.contains_key(merge);
        if let Some(merge) = flow.loop_merge(header).filter(is_own) {
            blocks.merges.insert(merge, (header, stand_in("merge", Op::Merge, &[marker], merge)));
        }
        self.b.move_to_end(here);
    }

    fn phi_variable(&self, phi: &Instruction, blocks: &mut Blocks<'c>) -> Result<Place<'c>> {
        if let Some(known) = blocks.phis.get(&phi.id) {
            return Ok(known.clone());
        }
        let place = self.new_variable(&self.unit.name(phi.id).unwrap_or_default(), phi.ty, self.stated(phi), false)?;
        blocks.phis.insert(phi.id, place.clone());
        Ok(place)
    }

    /// Sets them for all the blocks that may come next. Whichever predecessor leads to a phi sets it last.
    fn set_phis(&mut self, blocks: &mut Blocks<'c>) -> Result<()> {
        let (flow, mut seen) = (self.frame.flow, FxHashSet::default());
        let label = flow.blocks[self.frame.node].label.id;
        for &to in flow.graph.successors[self.frame.node].iter().filter(|&&to| seen.insert(to)) {
            for phi in flow.blocks[to].instructions.iter().take_while(|found| found.op == S::Phi) {
                phi.blame(|| {
                    let Some(&[value, _]) = phi.operands.as_chunks().0.iter().find(|[_, from]| *from == label) else {
                        refuse!("a phi has no value for the block %{label}")
                    };
                    let (place, value) = (self.phi_variable(phi, blocks)?, self.value(value)?);
                    self.write(&place, value)
                })?;
            }
        }
        Ok(())
    }

    fn target(&self, label: Id, blocks: &Blocks<'c>) -> Block<'c> {
        let from = self.frame.node;
        let to = self.frame.flow.node(label).expect("a block that is reached leads here");
        let merge = blocks.merges.get(&to).filter(|_| from < to).map(|merge| merge.1);
        merge.or(blocks.bodies.get(&(from, to)).copied()).unwrap_or(blocks.starts[to])
    }

    fn terminator(&mut self, end: &Instruction, blocks: &Blocks<'c>) -> Result<()> {
        match end.op {
            S::Branch => self.b.jump(self.target(end.word(0)?, blocks)),
            S::BranchConditional => {
                let [condition, if_true, if_false] = end.words()?;
                let condition = self.value_of(condition, &Type::BOOL)?.value;
                self.b.branch(condition, self.target(if_true, blocks), self.target(if_false, blocks));
            }
            S::Switch => self.switch(end, blocks)?,
            S::IgnoreIntersectionKHR | S::TerminateRayKHR => {
                let op = if end.op == S::TerminateRayKHR { Op::TerminateRay } else { Op::IgnoreIntersection };
                self.check_stage(op)?;
                self.b.signal(op);
                self.b.unreachable();
            }
            S::EmitMeshTasksEXT => {
                self.launch_meshes(end)?;
                self.b.unreachable();
            }
            S::Kill | S::TerminateInvocation => {
                ensure!(self.unit.entry.stage == Stage::Fragment, "only a fragment shader can discard");
                // `discard` is what becomes `OpTerminateInvocation` from SPIR-V 1.6 on.
                let is_asked_for = self.unit.source.is_some_and(|source| source.target().has_op(Op::Terminate));
                self.b.signal(if end.op != S::Kill && is_asked_for { Op::Terminate } else { Op::Discard });
                self.b.unreachable();
            }
            _ => {
                match (end.op, self.frame.result.clone()) {
                    (S::ReturnValue, Some(result)) => {
                        self.value(end.word(0)?).and_then(|value| self.write(&result, value))?
                    }
                    (S::ReturnValue, None) | (S::Return, Some(_)) => refuse!("a return does not fit its function"),
                    // LLVM would take `OpUnreachable` as leave to delete all that leads to it.
                    _ => {}
                }
                self.b.jump(self.frame.epilogue);
            }
        }
        Ok(())
    }

    fn switch(&mut self, switch: &Instruction, blocks: &Blocks<'c>) -> Result<()> {
        let selector = self.integer(switch.word(0)?)?.value;
        let (default, mut seen) = (self.target(switch.word(1)?, blocks), FxHashSet::default());
        let cases = flow::cases(self.unit.module, switch)?.into_iter();
        let cases: Vec<_> =
            cases.map(|(value, label)| (selector.ty().int(value.into()), self.target(label, blocks))).collect();
        ensure!(cases.iter().all(|case| seen.insert(case.0)), "two cases have one value");
        if cases.is_empty() {
            self.b.jump(default)
        } else {
            self.b.switch(selector, default, &cases)
        }
        Ok(())
    }
}
