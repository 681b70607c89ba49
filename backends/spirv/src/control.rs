//! Statements, and the choices within expressions that become branches.

use lunargoo_lang::{BranchHint, Effects, LoopHint, Op as Operation, Span, Type};
use lunargoo_tree::{Case, Expr, Kind, Loop, Stmt};
use rspirv::dr::Operand;
use rspirv::spirv::{LoopControl, Op, SelectionControl, Word};

use crate::Writer;
use crate::instructions::{Value, is_relaxed};
use crate::module::{ids, statement};
use crate::phis::{Edge, Join};
use crate::places::Home;
use crate::types::scalar_constant;

/// A loop or a switch.
pub struct Construct {
    merge: Join,
    next_trip: Option<Join>,
}

/// Whether running `expr` where GLSL would skip it costs little and does no harm.
fn can_speculate(expr: &Expr) -> bool {
    let is_harmless = match &expr.kind {
        Kind::Index => expr.operands[1].as_index().is_some() && !matches!(expr.operands[0].ty, Type::Array(_, 0)),
        Kind::Op(Operation::Divide | Operation::Remainder, _) => expr.ty.is_float(),
        Kind::Op(op, _) => op.info().effects == Effects::Pure,
        Kind::Call(_) => false,
        _ => true,
    };
    is_harmless && expr.operands.iter().all(can_speculate)
}

/// Whether `expr` is a choice that is written as a branch. `OpSelect` takes only scalars and vectors.
pub fn is_branch(expr: &Expr) -> bool {
    matches!(expr.op(), Some(Operation::Select | Operation::And | Operation::Or))
        && expr.operands[0].ty.is_scalar()
        && !(matches!(expr.ty, Type::Vector(..)) && expr.operands[1..].iter().all(can_speculate))
}

fn has_branch(expr: &Expr) -> bool {
    is_branch(expr) || expr.operands.iter().any(has_branch)
}

impl Writer<'_> {
    fn merge_selection(&mut self, merge: Word, hint: Option<BranchHint>) {
        let control = match hint {
            Some(BranchHint::Flatten) => SelectionControl::FLATTEN,
            Some(BranchHint::Branch) => SelectionControl::DONT_FLATTEN,
            None => SelectionControl::NONE,
        };
        self.push(Op::SelectionMerge, vec![Operand::IdRef(merge), Operand::SelectionControl(control)]);
    }

    pub fn statements(&mut self, list: &[Stmt]) {
        for statement in list {
            if self.body.is_open {
                let span = if self.tree.files.is_empty() { Span::default() } else { statement.position().0 };
                self.at(span, |writer| writer.statement(statement));
            }
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Declare(local, None) => {
                if let Home::Value(held) = &mut self.body.homes[*local] {
                    *held = None;
                }
            }
            Stmt::Declare(local, Some(value)) => {
                let value = self.expression(value);
                self.assign(&Expr::local(*local, &self.body.locals()[*local]), &value);
            }
            Stmt::Assign(target, value) => {
                let value = self.assigned_value(value);
                if target.ty.contains_opaque() {
                    return self.refuse_handle(&target.ty);
                }
                self.assign(target, &value);
            }
            Stmt::Evaluate(expr) => {
                let value = self.expression(expr);
                // A mention of `gl_SampleID` is there to make the shader run for each sample.
                self.module.kept.extend(matches!(expr.kind, Kind::Global(_)).then_some(value.id));
            }
            Stmt::If(condition, then, otherwise, hint) => self.if_else(condition, [then, otherwise], *hint),
            Stmt::Loop(found) => self.repeat(found),
            Stmt::Switch(selector, cases, hint) => self.switch(selector, cases, *hint),
            Stmt::Break | Stmt::Continue => {
                let label = self.jump(statement);
                self.end_block(Op::Branch, ids([label]));
            }
            Stmt::Return(None) => self.end_block(Op::Return, Vec::new()),
            Stmt::Return(Some(value)) => {
                let value = self.expression(value);
                self.end_block(Op::ReturnValue, ids([value.id]));
            }
        }
    }

    /// Records the edge of a `break` or a `continue` from this block, and gives its target.
    fn jump(&mut self, jump: &Stmt) -> Word {
        let mut constructs = std::mem::take(&mut self.body.constructs);
        let target = constructs.iter_mut().rev().find_map(|construct| match jump {
            Stmt::Break => Some(&mut construct.merge),
            _ => construct.next_trip.as_mut(),
        });
        let target = target.expect("a jump is within its construct");
        target.edges.push(self.edge(&target.locals));
        let label = target.label;
        self.body.constructs = constructs;
        label
    }

    fn if_else(&mut self, mut condition: &Expr, mut arms: [&Vec<Stmt>; 2], hint: Option<BranchHint>) {
        let is_negated = condition.op() == Some(Operation::Not);
        if is_negated {
            (condition, arms) = (&condition.operands[0], [arms[1], arms[0]]);
        }
        let condition = self.expression(condition).id;
        let is_in_loop = self.body.constructs.last().is_some_and(|construct| construct.next_trip.is_some());
        // A lone `break` out of a loop needs no construct of its own.
        if let (true, [[Stmt::Break], []] | [[], [Stmt::Break]]) =
            (is_in_loop && hint.is_none(), arms.map(Vec::as_slice))
        {
            let (exit, next) = (self.jump(&Stmt::Break), self.module.id());
            let [yes, no] = arms.map(|arm| if arm.is_empty() { next } else { exit });
            self.end_block(Op::BranchConditional, ids([condition, yes, no]));
            return self.start_block(next);
        }

        let locals = self.assigned(arms);
        let (mut merge, start, header) = (self.join_of(&locals), self.edge(&locals), self.body.blocks.len() - 1);
        self.merge_selection(merge.label, hint);
        let mut targets = [0; 2];
        for side in if is_negated { [1, 0] } else { [0, 1] } {
            let arm = Join { edges: vec![start.clone()], ..self.join_of(&locals) };
            self.arrive(&arm);
            self.scoped(|writer| writer.statements(arms[side]));
            let is_empty =
                self.label() == arm.label && self.body.blocks.last().is_some_and(|b| b.instructions.is_empty());
            if is_empty && !targets.contains(&merge.label) {
                merge.edges.push(Edge { from: start.from, ..self.edge(&locals) });
                self.body.blocks.pop();
                targets[side] = merge.label;
            } else {
                self.branch(&mut merge);
                targets[side] = arm.label;
            }
        }
        let end = statement(Op::BranchConditional, ids([condition, targets[0], targets[1]]));
        self.body.blocks[header].instructions.push(end);
        self.arrive(&merge);
    }

    /// `?:`, `&&` or `||`, running only the side that is chosen.
    pub fn branch_for_value(&mut self, expr: &Expr) -> Value {
        let sides = match expr.op() {
            Some(Operation::And) => [Some(&expr.operands[1]), None],
            Some(Operation::Or) => [None, Some(&expr.operands[1])],
            _ => [Some(&expr.operands[1]), Some(&expr.operands[2])],
        };
        let (condition, header, merge) = (self.expression(&expr.operands[0]).id, self.label(), self.module.id());
        let labels = sides.map(|side| if side.is_some() { self.module.id() } else { merge });
        self.merge_selection(merge, None);
        self.end_block(Op::BranchConditional, ids([condition, labels[0], labels[1]]));
        let mut incoming = Vec::new();
        for (side, label) in sides.into_iter().zip(labels) {
            let Some(side) = side else {
                incoming.extend([condition, header]);
                continue;
            };
            self.start_block(label);
            incoming.extend([self.scoped(|writer| writer.expression(side).id), self.label()]);
            self.end_block(Op::Branch, ids([merge]));
        }
        self.start_block(merge);
        self.observe(Op::Phi, &expr.ty, is_relaxed(&expr.ty, expr.precision), ids(incoming))
    }

    fn switch(&mut self, selector: &Expr, cases: &[Case], hint: Option<BranchHint>) {
        let selector = self.expression(selector);
        let locals = self.assigned(cases.iter().map(|case| &case.body));
        let (mut merge, start) = (self.join_of(&locals), self.edge(&locals));
        let mut entries: Vec<Join> =
            cases.iter().map(|_| Join { edges: vec![start.clone()], ..self.join_of(&locals) }).collect();
        let default = cases.iter().position(|case| case.is_default);
        merge.edges.extend(default.is_none().then_some(start));
        let mut operands = ids([selector.id, default.map_or(merge.label, |case| entries[case].label)]);
        let scalar = selector.ty.scalar().expect("a selector is an integer");
        for (case, entry) in cases.iter().zip(&entries).filter(|(case, _)| !case.is_default) {
            for value in &case.values {
                operands.extend(scalar_constant(scalar, value.scalars[0].to(scalar)).1);
                operands.push(Operand::IdRef(entry.label));
            }
        }
        self.merge_selection(merge.label, hint);
        self.end_block(Op::Switch, operands);

        self.body.constructs.push(Construct { merge, next_trip: None });
        for (index, case) in cases.iter().enumerate() {
            self.arrive(&entries[index]);
            self.scoped(|writer| writer.statements(&case.body));
            entries.get_mut(index + 1).into_iter().for_each(|next| self.branch(next));
        }
        let mut merge = self.body.constructs.pop().expect("it was pushed").merge;
        self.branch(&mut merge);
        self.arrive(&merge);
    }

    fn repeat(&mut self, found: &Loop) {
        self.statements(&found.start);
        let locals = self.assigned([&found.body, &found.step]);
        let [mut header, mut merge, next_trip] = [(); 3].map(|()| self.join_of(&locals));
        self.branch(&mut header);
        self.start_block(header.label);
        let header_block = self.body.blocks.len() - 1;
        locals.iter().enumerate().for_each(|(which, &local)| self.phi(local, &header.edges, which));

        let control = match found.hint {
            Some(LoopHint::Unroll) => LoopControl::UNROLL,
            Some(LoopHint::DontUnroll) => LoopControl::DONT_UNROLL,
            None => LoopControl::NONE,
        };
        let loop_merge = [ids([merge.label, next_trip.label]), vec![Operand::LoopControl(control)]].concat();
        let first_test = found.test.as_ref().filter(|_| !found.tests_last);
        let is_in_header = first_test.is_some_and(|test| !has_branch(test));
        if !is_in_header {
            let first = self.module.id();
            self.push(Op::LoopMerge, loop_merge.clone());
            self.end_block(Op::Branch, ids([first]));
            self.start_block(first);
        }
        if let Some(test) = first_test {
            let (condition, body) = (self.expression(test).id, self.module.id());
            if is_in_header {
                self.push(Op::LoopMerge, loop_merge);
            }
            merge.edges.push(self.edge(&locals));
            self.end_block(Op::BranchConditional, ids([condition, body, merge.label]));
            self.start_block(body);
        }

        self.body.constructs.push(Construct { merge, next_trip: Some(next_trip) });
        self.scoped(|writer| writer.statements(&found.body));
        let Some(Construct { mut merge, next_trip: Some(mut next_trip) }) = self.body.constructs.pop() else {
            unreachable!("it was pushed")
        };
        self.branch(&mut next_trip);
        let back = self.scoped(|writer| writer.continue_construct(found, &next_trip, header.label, &mut merge));
        for (which, &local) in locals.iter().enumerate() {
            let operands = self.phi_operands(&self.body.locals()[local].ty, std::slice::from_ref(&back), which);
            self.body.blocks[header_block].instructions[which].operands.extend(operands);
        }
        self.arrive(&merge);
    }

    /// Gives the edge back to the header, which a loop has even if no trip ever ends.
    fn continue_construct(&mut self, found: &Loop, next_trip: &Join, header: Word, merge: &mut Join) -> Edge {
        if next_trip.edges.is_empty() {
            self.start_block(next_trip.label);
            self.end_block(Op::Branch, ids([header]));
            return Edge { from: next_trip.label, values: vec![None; next_trip.locals.len()] };
        }
        self.arrive(next_trip);
        self.statements(&found.step);
        let condition = found.test.as_ref().filter(|_| found.tests_last).map(|test| self.expression(test).id);
        let back = self.edge(&next_trip.locals);
        match condition {
            Some(condition) => {
                merge.edges.push(back.clone());
                self.end_block(Op::BranchConditional, ids([condition, header, merge.label]));
            }
            None => self.end_block(Op::Branch, ids([header])),
        }
        back
    }
}
