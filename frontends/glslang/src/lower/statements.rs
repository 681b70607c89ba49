//! Control flow.

use lunargoo_gla::Block;
use lunargoo_lang::{BranchHint, LoopHint, Op, Result, Type};

use super::function::{Exits, Lowering};
use crate::ast::{Jump, Kind, Node};

impl Lowering<'_> {
    pub fn statement(&mut self, node: &Node) -> Result<()> {
        if !self.is_reachable {
            return Ok(());
        }
        self.locate(node.span);
        match &node.kind {
            Kind::Sequence(statements) => statements.iter().try_for_each(|statement| self.statement(statement)),
            Kind::Selection { condition, then, otherwise, attributes } => {
                let hint = BranchHint::of(attributes.flatten, attributes.branch);
                self.conditional(condition, [then.as_deref(), otherwise.as_deref()], hint)
            }
            Kind::Loop { test, body, step, tests_first, unroll, dont_unroll } => {
                let hint = LoopHint::of(*unroll, *dont_unroll);
                self.repeat(test.as_deref(), body.as_deref(), step.as_deref(), *tests_first, hint)
            }
            Kind::Declare(symbol) => self.declare(*symbol, node.span),
            Kind::Switch(selector, body, attributes) => {
                self.switch(selector, body, BranchHint::of(attributes.flatten, attributes.branch))
            }
            Kind::Jump(jump, value) => self.leave_by(*jump, value.as_deref()),
            // Within an expression it stays a call that does not return, and LLVM drops what follows.
            Kind::BuiltIn { name, .. } if Op::named(name).info().effects.ends_invocation() => {
                self.expression(node).map(|_| self.end_invocation())
            }
            _ => self.expression(node).map(drop),
        }
    }

    fn conditional(&mut self, condition: &Node, sides: [Option<&Node>; 2], hint: Option<BranchHint>) -> Result<()> {
        let condition = self.expression(condition)?.value;
        let (then, merge) = (self.new_block("then"), self.new_block("join"));
        let otherwise = if sides[1].is_some() { self.new_block("else") } else { merge };
        self.b.branch(condition, then, otherwise);
        self.b.hint_branch(hint);
        for (block, side) in [then, otherwise].into_iter().zip(sides).filter(|(block, _)| *block != merge) {
            self.enter(block);
            side.map_or(Ok(()), |side| self.statement(side))?;
            self.jump(merge);
        }
        self.enter(merge);
        Ok(())
    }

    fn repeat(
        &mut self,
        test: Option<&Node>,
        body: Option<&Node>,
        step: Option<&Node>,
        tests_first: bool,
        hint: Option<LoopHint>,
    ) -> Result<()> {
        let [header, next, merge] = ["loop", "continue", "merge"].map(|name| self.new_block(name));
        self.jump(header);
        self.enter(header);
        let marker = self.b.hinted_loop_marker(hint);
        if let Some(test) = test.filter(|_| tests_first) {
            let (condition, start) = (self.expression(test)?.value, self.new_block("body"));
            self.b.branch(condition, start, merge);
            self.enter(start);
            self.b.signal(Op::Body);
        }
        let outer = std::mem::replace(&mut self.exits, Exits { on_break: Some(merge), on_continue: Some(next) });
        body.map_or(Ok(()), |body| self.statement(body))?;
        self.exits = outer;
        self.jump(next);
        self.enter(next);
        step.map_or(Ok(()), |step| self.statement(step))?;
        match test.filter(|_| !tests_first && self.is_reachable) {
            Some(test) => self.expression(test).map(|condition| self.b.branch(condition.value, header, merge))?,
            None => self.jump(header),
        }
        self.enter(merge);
        if self.is_reachable {
            self.b.opaque_op(Op::Merge, &Type::Void, &[marker]);
        }
        Ok(())
    }

    fn switch(&mut self, selector: &Node, body: &[Node], hint: Option<BranchHint>) -> Result<()> {
        let (selector, merge) = (self.expression(selector)?, self.new_block("merge"));
        let (mut default, mut cases, mut starts) = (merge, Vec::new(), Vec::<Option<Block>>::new());
        for statement in body {
            let Kind::Case(label) = &statement.kind else {
                starts.push(None);
                continue;
            };
            let block = self.new_block("case");
            starts.push(Some(block));
            match label {
                Some(label) => {
                    let label = self.expression(label)?;
                    cases.push((self.convert(label, selector.ty.scalar().expect("an integer")).value, block));
                }
                None => default = block,
            }
        }
        self.b.switch(selector.value, default, &cases);
        self.b.hint_branch(hint);
        self.is_reachable = false;
        let outer = self.exits.on_break.replace(merge);
        for (statement, start) in body.iter().zip(starts) {
            match start {
                Some(block) => {
                    self.jump(block);
                    self.enter(block);
                }
                None => self.statement(statement)?,
            }
        }
        self.exits.on_break = outer;
        self.jump(merge);
        self.enter(merge);
        Ok(())
    }

    fn end_by(&mut self, op: Op) {
        self.b.signal(op);
        self.end_invocation();
    }

    fn end_invocation(&mut self) {
        self.b.unreachable();
        self.is_reachable = false;
    }

    fn leave_by(&mut self, jump: Jump, value: Option<&Node>) -> Result<()> {
        match jump {
            Jump::Break => self.jump(self.exits.on_break.expect("glslang checked")),
            Jump::Continue => self.jump(self.exits.on_continue.expect("glslang checked")),
            Jump::Return => {
                if let (Some(value), Some(result)) =
                    (value.map(|value| self.expression(value)).transpose()?, &self.result)
                {
                    self.write(result, value);
                }
                self.jump(self.epilogue);
            }
            Jump::Demote => self.b.signal(Op::Demote),
            Jump::Discard => self.end_by(Op::Discard),
            Jump::Terminate => self.end_by(Op::Terminate),
            Jump::IgnoreIntersection => self.end_by(Op::IgnoreIntersection),
            Jump::TerminateRay => self.end_by(Op::TerminateRay),
        }
        Ok(())
    }
}
