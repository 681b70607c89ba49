//! Writes each block as statements. An edge that carries copies for phis becomes a block of its own.

use std::collections::{BTreeMap, BTreeSet};

use lunargoo_gla::Cfg;
use lunargoo_lang::{BranchHint, Constant, LoopHint, Op, Type};
use lunargoo_tree::{Expr, Kind, Local, Position, Stmt};
use rustc_hash::FxHashMap;

use super::dag::{self, Dag, Form, Id};
use super::forwarding::Placement;

/// A basic block, as statements.
#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub statements: Vec<Stmt>,
    pub choice: Choice,
    /// Distinct blocks.
    pub successors: Vec<usize>,
    /// The header of the loop after which invocations meet here.
    pub merges: Option<usize>,
    pub is_counted_loop: bool,
    pub hint: Option<LoopHint>,
    /// For its choice.
    pub branch_hint: Option<BranchHint>,
    /// It matters which invocations run it together, so it must not be copied.
    pub is_convergent: bool,
    pub position: Position,
}

/// How a block picks its successor.
#[derive(Clone, Debug, Default)]
pub(super) enum Choice {
    /// It has one, or none.
    #[default]
    None,
    /// The first if true.
    Branch(Expr),
    /// The values that lead to each. The first is also the default.
    Switch(Expr, Vec<Vec<Constant>>),
}

pub(super) fn write(
    dag: &Dag,
    cfg: &Cfg,
    places: &[Placement],
    homes: &[Option<usize>],
    locals: &mut Vec<Local>,
) -> Vec<Block> {
    let mut writer = Writer { dag, places, homes, locals };
    let mut blocks = Vec::new();
    let mut edges = Vec::new();
    // Where each block stands among the successors of the one at hand.
    let mut place_of = vec![0; dag.blocks.len()];
    for (index, block) in dag.blocks.iter().enumerate() {
        let mut statements: Vec<Stmt> = block.nodes.iter().filter_map(|&id| writer.statement(id)).collect();
        let mut successors: Vec<usize> = Vec::new();
        for &to in &cfg.successors[index] {
            if successors.get(place_of[to]) != Some(&to) {
                place_of[to] = successors.len();
                successors.push(to);
            }
        }
        let choice = match &block.end {
            dag::End::Return(result, outputs) => {
                statements.extend(writer.leave(*result, outputs));
                Choice::None
            }
            dag::End::Branch(condition) if successors.len() > 1 => Choice::Branch(writer.value(*condition)),
            dag::End::Switch(selector, values) if successors.len() > 1 => {
                let mut leading_to = vec![Vec::new(); successors.len()];
                for (value, &to) in values.iter().zip(&cfg.successors[index][1..]) {
                    leading_to[place_of[to]].push(value.clone());
                }
                Choice::Switch(writer.value(*selector), leading_to)
            }
            _ => Choice::None,
        };
        for to in &mut successors {
            let copies = writer.copies(block, *to);
            if matches!(choice, Choice::None) {
                statements.extend(copies);
            } else if !copies.is_empty() {
                edges.push(Block { statements: copies, successors: vec![*to], ..Block::default() });
                *to = dag.blocks.len() + edges.len() - 1;
            }
        }
        let is_convergent = block.nodes.iter().any(|&id| dag.nodes[id].behaviour.is_convergent);
        let dag::Block { merges, is_counted_loop, hint, position, .. } = *block;
        let branch_hint = cfg.blocks[index].terminator().branch_hint();
        blocks.push(Block {
            statements,
            choice,
            successors,
            merges,
            is_counted_loop,
            hint,
            branch_hint,
            is_convergent,
            position,
        });
    }
    blocks.extend(edges);
    blocks
}

struct Writer<'a> {
    dag: &'a Dag,
    places: &'a [Placement],
    homes: &'a [Option<usize>],
    locals: &'a mut Vec<Local>,
}

impl Writer<'_> {
    /// How a use of the node is written.
    fn value(&self, id: Id) -> Expr {
        self.homes[id]
            .filter(|_| self.places[id] == Placement::Named)
            .map_or_else(|| self.definition(id), |home| Expr::local(home, &self.locals[home]))
    }

    fn definition(&self, id: Id) -> Expr {
        let node = &self.dag.nodes[id];
        let (Form::Expr(kind) | Form::Place(kind)) = &node.form else { return self.value(node.operands[0]) };
        let mut operands: Vec<Expr> = node.operands.iter().map(|&operand| self.value(operand)).collect();
        match kind {
            Kind::Op(Op::Not, _) => return operands.remove(0).negated(),
            &Kind::Op(op @ (Op::And | Op::Or), _) => return Expr::chain(op, operands.remove(0), operands.remove(0)),
            Kind::Op(Op::Select, _) if operands[0].op() == Some(Op::Not) => {
                operands[0] = operands[0].operands.remove(0);
                operands.swap(1, 2);
            }
            _ => {}
        }
        Expr { kind: kind.clone(), ty: node.ty.clone(), precision: node.precision, operands, position: node.position }
    }

    fn statement(&self, id: Id) -> Option<Stmt> {
        let node = &self.dag.nodes[id];
        match (self.places[id], &node.form) {
            (Placement::Unused | Placement::InPlace, _) | (_, Form::Phi) => None,
            (_, Form::Output) if node.operands.is_empty() => None,
            (_, Form::Store) => Some(Stmt::Assign(self.value(node.operands[0]), self.value(node.operands[1]))),
            (Placement::Statement, _) => Some(Stmt::Evaluate(self.definition(id))),
            (Placement::Named, _) => Some((self.value(id), self.definition(id)))
                .filter(|(to, from)| to.kind != from.kind)
                .map(|(to, from)| Stmt::Assign(to, from)),
        }
    }

    fn copies(&mut self, block: &dag::Block, to: usize) -> Vec<Stmt> {
        let [start, end] = [to, to + 1].map(|bound| block.copies.partition_point(|copy| copy.0 < bound));
        if start == end {
            return Vec::new();
        }
        let [mut copies, mut counters] = [false, true].map(|is_counter| {
            let wanted = block.copies[start..end].iter().filter(|copy| self.dag.nodes[copy.1].is_counter == is_counter);
            wanted.map(|&(_, phi, value)| (self.value(phi), self.value(value))).collect::<Vec<_>>()
        });
        // A counter goes last, next to its loop's header, unless it needs what the others overwrite.
        if counters.iter().any(|(_, from)| copies.iter().any(|(other, _)| from.mentions(&other.kind))) {
            copies.append(&mut counters);
        }
        [copies, counters].into_iter().flat_map(|copies| self.in_sequence(copies)).collect()
    }

    fn leave(&mut self, result: Option<Id>, outputs: &[(usize, Id)]) -> Vec<Stmt> {
        let mut copies: Vec<(Expr, Expr)> =
            outputs.iter().map(|&(index, id)| (Expr::local(index, &self.locals[index]), self.value(id))).collect();
        copies.retain(|(to, from)| to.kind != from.kind);
        let mut result = result.map(|id| self.value(id));
        if let Some(value) = result.as_mut().filter(|value| copies.iter().any(|copy| value.mentions(&copy.0.kind))) {
            let saved = self.temporary("result", &value.ty, self.dag.signature.precision);
            copies.insert(0, (saved.clone(), std::mem::replace(value, saved)));
        }
        self.in_sequence(copies).into_iter().chain([Stmt::Return(result)]).collect()
    }

    fn temporary(&mut self, name: &str, ty: &Type, precision: Option<lunargoo_lang::Precision>) -> Expr {
        Local::new(Some(name.to_owned()), ty.clone(), precision).add_to(self.locals)
    }

    /// Orders assignments that are meant to happen at once. One of a cycle goes through a new variable.
    fn in_sequence(&mut self, mut copies: Vec<(Expr, Expr)>) -> Vec<Stmt> {
        copies.retain(|(to, from)| to.kind != from.kind);
        if copies.len() <= 1 {
            return copies.into_iter().map(|(to, from)| Stmt::Assign(to, from)).collect();
        }
        let is_target = |(index, (to, _)): (usize, &(Expr, Expr))| {
            if let Kind::Local(local) = to.kind { Some((local, index)) } else { None }
        };
        let targets: FxHashMap<usize, usize> = copies.iter().enumerate().filter_map(is_target).collect();
        // For each copy: the others whose targets it reads, and how often those still to come read its own.
        let (mut reads, mut readers) = (vec![Vec::new(); copies.len()], vec![0; copies.len()]);
        for (index, (_, from)) in copies.iter().enumerate() {
            from.walk(&mut |expr| {
                let other = if let Kind::Local(local) = expr.kind { targets.get(&local) } else { None };
                if let Some(&other) = other.filter(|&&other| other != index) {
                    reads[index].push(other);
                    readers[other] += 1;
                }
            });
        }
        let mut unread: BTreeSet<usize> = (0..copies.len()).filter(|&index| readers[index] == 0).collect();
        let mut waiting: BTreeMap<usize, (Expr, Expr)> = copies.into_iter().enumerate().collect();
        let (mut statements, mut postponed) = (Vec::new(), Vec::new());
        while let Some(&first) = waiting.keys().next() {
            let ready = unread.pop_first();
            let index = ready.unwrap_or(first);
            let (mut to, from) = waiting.remove(&index).expect("it has not been written");
            for &other in &reads[index] {
                readers[other] -= 1;
                unread.extend((readers[other] == 0 && waiting.contains_key(&other)).then_some(other));
            }
            if ready.is_none() {
                let saved = self.temporary("next", &to.ty, to.precision);
                postponed.push(Stmt::Assign(std::mem::replace(&mut to, saved.clone()), saved));
            }
            statements.push(Stmt::Assign(to, from));
        }
        statements.extend(postponed);
        statements
    }
}
