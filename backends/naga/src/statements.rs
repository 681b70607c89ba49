//! Statements, and the expressions in them that are no operations.

use lunargoo_lang::{Language, Result, Type};
use lunargoo_tree::{Case, Expr, Kind, Local, Loop, Stmt, ends_in_jump};
use naga::{Block, Expression, Statement, SwitchCase, SwitchValue};

use crate::print::IN_PLACE;
use crate::values::{Home, Index, Value};
use crate::{Site, Writer};

/// naga brackets each operator, and compilers take brackets only so deep: Tint to about 60.
const MAX_DEPTH: u32 = 16;

/// Whether control can leave the loop that has this body.
fn leaves(list: &[Stmt], break_leaves: bool) -> bool {
    list.iter().any(|statement| match statement {
        Stmt::Break => break_leaves,
        Stmt::Return(_) => true,
        Stmt::If(_, then, otherwise, _) => leaves(then, break_leaves) || leaves(otherwise, break_leaves),
        _ => statement.lists().into_iter().any(|inner| leaves(inner, false)),
    })
}

impl Writer<'_> {
    pub fn list(&mut self, list: &[Stmt]) -> Result<()> {
        list.iter().try_for_each(|statement| self.statement(statement))
    }

    fn block(&mut self, list: &[Stmt]) -> Result<Block> {
        self.nested(|writer| writer.list(list))
    }

    fn statement(&mut self, statement: &Stmt) -> Result<()> {
        let start = self.begin_step();
        match statement {
            Stmt::Declare(local, value) => self.declare_local(*local, value.as_ref())?,
            Stmt::Assign(target, value) => {
                let (mut value, place) = (self.expression(value)?, self.place(target)?);
                if self.is_precise(target) {
                    value = self.precise(value, None)?;
                }
                self.store(&place, &value)?;
                // HLSL stores these in a buffer piece by piece, and computes the address for each.
                if !matches!(target.ty, Type::Vector(..)) && matches!(target.root().kind, Kind::Global(_)) {
                    self.body.loads.clear();
                }
            }
            // Only a mention, to keep the variable in the interface.
            Stmt::Evaluate(Expr { kind: Kind::Global(_), .. }) => {}
            Stmt::Evaluate(call) => _ = self.evaluate(call)?,
            Stmt::If(test, then, otherwise, _) => {
                let condition = self.last_step(test)?.handle;
                let (accept, reject) = (self.block(then)?, self.block(otherwise)?);
                self.push(Statement::If { condition, accept, reject });
            }
            Stmt::Loop(of) => self.write_loop(of)?,
            Stmt::Switch(selector, cases, _) => self.switch(selector, cases)?,
            Stmt::Break => self.push(Statement::Break),
            Stmt::Continue => self.push(Statement::Continue),
            Stmt::Return(Some(value)) => {
                let value = Some(self.expression(value)?.handle);
                self.push(Statement::Return { value });
            }
            Stmt::Return(None) => self.leave()?,
        }
        self.end_step(start);
        Ok(())
    }

    fn begin_step(&mut self) -> usize {
        self.body.loads.clear();
        self.body.block.len()
    }

    /// naga gives each load a line of its own. Those that nothing stands between can be read where they are used.
    fn end_step(&mut self, start: usize) {
        let mut added = self.body.block[start..].iter().rev().skip(1);
        if self.language != Language::Msl && added.all(|statement| matches!(statement, Statement::Emit(_))) {
            for &load in &self.body.loads {
                self.body.function.named_expressions.entry(load).or_insert_with(|| IN_PLACE.into());
            }
        }
        self.body.loads.clear();
    }

    /// For a test or a selector, which the statement that is pushed next uses before all else.
    fn last_step(&mut self, expr: &Expr) -> Result<Value> {
        let start = self.begin_step();
        let value = self.expression(expr)?;
        if matches!(self.body.block.last(), Some(Statement::Emit(_))) {
            self.end_step(start);
        }
        self.body.loads.clear();
        Ok(value)
    }

    fn declare_local(&mut self, local: usize, value: Option<&Expr>) -> Result<()> {
        let name = self.body.names[local].clone();
        let Local { ty, is_precise, .. } = &self.tree.functions[self.functions.len()].locals[local];
        let value = match value.map(|value| self.expression(value)).transpose()? {
            Some(value) if *is_precise => Some(self.precise(value, name.as_deref())?),
            value => value,
        };
        let home = match value {
            Some(value) if !self.body.is_assigned[local] && !self.is_constant(&value) => {
                self.name(&value, name.unwrap_or("t".into()));
                Home::Value(value)
            }
            _ => {
                if let Some(name) = name.as_ref().filter(|_| value.is_none()) {
                    self.is_at(name);
                }
                let place = self.variable(name, ty)?;
                value.into_iter().try_for_each(|value| self.store(&place, &value))?;
                Home::Place(place)
            }
        };
        self.body.locals[local] = Some(home);
        Ok(())
    }

    fn write_loop(&mut self, of: &Loop) -> Result<()> {
        self.list(&of.start)?;
        self.body.loop_depth += 1;
        let stops = of.test.clone().map(Expr::negated);
        let body = self.nested(|writer| {
            if let Some(stops) = stops.clone().filter(|_| !of.tests_last) {
                writer.statement(&Stmt::If(stops, vec![Stmt::Break], Vec::new(), None))?;
            }
            writer.list(&of.body)
        })?;
        // WGSL refuses a loop with no way out, and does not look at conditions.
        let is_endless = of.test.is_none() && !leaves(&of.body, true);
        let last_test = if is_endless { Some(Expr::truth(false)) } else { stops.filter(|_| of.tests_last) };
        let mut break_if = None;
        let continuing = self.nested(|writer| {
            writer.list(&of.step)?;
            break_if = last_test.map(|test| writer.last_step(&test)).transpose()?.map(|test| test.handle);
            Ok(())
        })?;
        self.body.loop_depth -= 1;
        self.push(Statement::Loop { body, continuing, break_if });
        Ok(())
    }

    fn switch(&mut self, selector: &Expr, cases: &[Case]) -> Result<()> {
        let is_signed = selector.ty.is_signed();
        let selector = self.expression(selector)?.handle;
        let mut written = Vec::new();
        for case in cases {
            let label =
                |value: i128| if is_signed { SwitchValue::I32(value as i32) } else { SwitchValue::U32(value as u32) };
            let labels = case.values.iter().map(|value| label(value.scalars[0].int()));
            let labels = labels.chain(case.is_default.then_some(SwitchValue::Default));
            written.extend(labels.map(|value| SwitchCase { value, body: Block::new(), fall_through: true }));
            let body = self.block(case.body.strip_suffix(&[Stmt::Break]).unwrap_or(&case.body))?;
            let last = written.last_mut().expect("a case has a label");
            (last.body, last.fall_through) = (body, false);
        }
        if !cases.iter().any(|case| case.is_default) {
            written.push(SwitchCase { value: SwitchValue::Default, body: Block::new(), fall_through: false });
        }
        self.body.loads.clear();
        self.push(Statement::Switch { selector, cases: written });
        Ok(())
    }

    /// The body of a function. Each language wants a `return` at the end of each path, `discard` or not.
    pub fn function_body(&mut self, list: &[Stmt]) -> Result<()> {
        fn returns(list: &[Stmt]) -> bool {
            match list.last() {
                Some(Stmt::If(_, then, otherwise, _)) => returns(then) && returns(otherwise),
                Some(Stmt::Evaluate(_)) => false,
                _ => ends_in_jump(list),
            }
        }
        self.list(list)?;
        let gives_something = self.body.function.result.is_some();
        if gives_something && !returns(list) { self.statement(&Stmt::Return(None)) } else { Ok(()) }
    }

    /// Returns the outputs from the entry point, and from any other function whatever fits its type.
    pub fn leave(&mut self) -> Result<()> {
        let value = match (self.outputs.clone(), self.body.result.clone()) {
            (Some(outputs), _) => Some(self.gather_outputs(&outputs)?),
            (None, Some(ty)) => Some(self.zero(&ty)?.handle),
            (None, None) => None,
        };
        self.push(Statement::Return { value });
        Ok(())
    }

    pub fn expressions(&mut self, all: &[Expr]) -> Result<Vec<Value>> {
        all.iter().map(|expr| self.expression(expr)).collect()
    }

    pub fn expression(&mut self, expr: &Expr) -> Result<Value> {
        Ok(self.evaluate(expr)?.expect("only a statement has no value"))
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Option<Value>> {
        // What a transform made has no place of its own, and takes that of what is around it, or before it.
        let outer = (expr.position.0.line != 0).then(|| {
            let name = expr.op().filter(|op| op.is_function()).map_or("", |op| op.info().name).to_owned();
            std::mem::replace(&mut self.site, Site { span: expr.position.0, name })
        });
        self.body.expression_depth += 1;
        let value = match &expr.kind {
            Kind::Op(op, _) => self.operation(*op, expr)?,
            Kind::Call(callee) => self.call(*callee, expr)?,
            Kind::Constant(constant) => Some(self.constant(constant)?),
            Kind::Construct => Some(self.construct(expr)?),
            _ => Some(self.read(expr)?),
        };
        if self.body.expression_depth.is_multiple_of(MAX_DEPTH) {
            value.iter().for_each(|value| self.name(value, "t".into()));
        }
        self.body.expression_depth -= 1;
        if let Some(outer) = outer.filter(|outer| outer.span.line != 0) {
            self.site = outer;
        }
        Ok(value)
    }

    /// A variable, or a part of anything.
    fn read(&mut self, expr: &Expr) -> Result<Value> {
        let whole = expr.operands.first();
        let is_lane = whole.is_some_and(|whole| matches!(whole.ty, Type::Vector(..)));
        let takes_lane_of_value = is_lane
            && (matches!(&expr.kind, Kind::Swizzle(lanes) if lanes.len() > 1)
                || matches!(expr.operands[0].kind, Kind::Swizzle(_)));
        if self.is_place(expr) && !takes_lane_of_value {
            let place = self.place(expr)?;
            return self.load(&place);
        }
        let expression = match (whole, self.home(expr)) {
            (Some(whole), _) => {
                let whole = self.expression(whole)?;
                if let Kind::Swizzle(lanes) = &expr.kind {
                    return Ok(self.swizzle(&whole, lanes.iter().copied()));
                }
                return Ok(match self.index(expr)? {
                    Index::Known(index) => self.part(&whole, index),
                    index => {
                        // DXC 1.6 aborts on `mul(a, b)[i][j]`.
                        if self.language == Language::Hlsl && is_lane {
                            self.name(&whole, "lanes".into());
                        }
                        Value { handle: self.access(whole.handle, index), ty: expr.ty.clone() }
                    }
                });
            }
            (_, Some(Home::Value(value))) => return Ok(value),
            (_, Some(Home::Derived(formula))) => return self.expression(&formula),
            (_, Some(Home::Handle(global))) => Expression::GlobalVariable(global),
            (_, Some(Home::Constant(constant))) => Expression::Constant(constant),
            (_, Some(Home::Override(constant))) => Expression::Override(constant),
            _ => unreachable!("each variable has a home before it is read"),
        };
        Ok(self.value(&expr.ty, expression))
    }
}
