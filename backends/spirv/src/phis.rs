//! Blocks and phis.
//!
//! Each construct knows which variables are assigned in it. Every edge to its merge block records
//! what they hold, and the block gets a phi for each on which the edges disagree.

use std::collections::BTreeSet;
use std::rc::Rc;

use lunargoo_lang::ops::spirv::Form;
use lunargoo_lang::{Op as Operation, Type};
use lunargoo_tree::{Expr, Kind, Stmt};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Op, Word};

use crate::Writer;
use crate::images::sparse_texel;
use crate::instructions::{is_relaxed, outputs_of_pair};
use crate::module::ids;
use crate::places::Home;

#[derive(Clone)]
pub struct Edge {
    pub from: Word,
    pub values: Vec<Option<Word>>,
}

/// A block that has not been started yet, and the edges into it so far.
pub struct Join {
    pub label: Word,
    pub locals: Rc<[usize]>,
    pub edges: Vec<Edge>,
}

impl Writer<'_> {
    pub fn start_block(&mut self, label: Word) {
        let label = Some(Instruction::new(Op::Label, None, Some(label), Vec::new()));
        self.body.blocks.push(dr::Block { label, instructions: Vec::new() });
        self.body.is_open = true;
    }

    pub fn end_block(&mut self, op: Op, operands: Vec<Operand>) {
        self.push(op, operands);
        self.body.is_open = false;
    }

    pub fn label(&self) -> Word {
        self.body.blocks.last().and_then(dr::Block::label_id).expect("code is in a block")
    }

    /// Runs `write`, and forgets the instructions that it made available.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.body.became_available.len();
        let result = write(self);
        self.body.became_available.drain(before..).for_each(|key| _ = self.body.available.remove(&key));
        result
    }

    /// The SSA variables that the lists assign, and that outlive them.
    pub fn assigned<'s>(&self, lists: impl IntoIterator<Item = &'s Vec<Stmt>>) -> Rc<[usize]> {
        let (mut assigned, mut declared) = (BTreeSet::new(), BTreeSet::new());
        let mut note = |target: &Expr| {
            if let Kind::Local(local) = target.root().kind {
                assigned.insert(local);
            }
        };
        for statement in lists.into_iter().flatten() {
            statement.walk(&mut |statement| {
                match statement {
                    Stmt::Declare(local, _) => _ = declared.insert(*local),
                    Stmt::Assign(target, _) => note(target),
                    _ => {}
                }
                let is_pair = |root: &&Expr| root.op().is_some_and(|op| op.info().spirv.form == Form::Pair);
                let pairs = statement.expressions().filter(is_pair);
                pairs.flat_map(outputs_of_pair).for_each(&mut note);
                let texels = statement.expressions().filter_map(|root| root.operands.get(sparse_texel(root)?));
                texels.for_each(&mut note);
                let loads = statement.expressions().filter(|root| root.op() == Some(Operation::CooperativeLoad));
                loads.for_each(|load| note(&load.operands[0]));
            });
        }
        assigned
            .difference(&declared)
            .copied()
            .filter(|&local| matches!(self.body.homes[local], Home::Value(_)))
            .collect()
    }

    pub fn join_of(&mut self, locals: &Rc<[usize]>) -> Join {
        Join { label: self.module.id(), locals: Rc::clone(locals), edges: Vec::new() }
    }

    pub fn edge(&self, locals: &[usize]) -> Edge {
        let held = |&local: &usize| if let Home::Value(id) = self.body.homes[local] { id } else { None };
        Edge { from: self.label(), values: locals.iter().map(held).collect() }
    }

    /// Ends the block with a branch to `to`, unless it has ended.
    pub fn branch(&mut self, to: &mut Join) {
        if self.body.is_open {
            to.edges.push(self.edge(&to.locals));
            self.end_block(Op::Branch, ids([to.label]));
        }
    }

    pub fn phi_operands(&mut self, ty: &Type, edges: &[Edge], which: usize) -> Vec<Operand> {
        ids(edges.iter().flat_map(|edge| [edge.values[which].unwrap_or_else(|| self.undefined(ty).id), edge.from]))
    }

    pub fn phi(&mut self, local: usize, edges: &[Edge], which: usize) {
        let declared = &self.body.locals()[local];
        let operands = self.phi_operands(&declared.ty, edges, which);
        let phi = self.observe(Op::Phi, &declared.ty, is_relaxed(&declared.ty, declared.precision), operands);
        self.set_local(local, phi.id);
    }

    pub fn arrive(&mut self, join: &Join) {
        self.start_block(join.label);
        let Some(first) = join.edges.first() else { return self.end_block(Op::Unreachable, Vec::new()) };
        for (which, &local) in join.locals.iter().enumerate() {
            if join.edges.iter().all(|edge| edge.values[which] == first.values[which]) {
                self.body.homes[local] = Home::Value(first.values[which]);
            } else {
                self.phi(local, &join.edges, which);
            }
        }
    }
}
