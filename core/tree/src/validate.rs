//! Checks the rules of `docs/internals/tree.md`.

use lunargoo_lang::{Direction, Effects, Glsl, Op, Storage, Type};

use crate::expr::{Expr, Kind};
use crate::stmt::Stmt;
use crate::tree::{Function, Tree};

type Checked = Result<(), String>;

fn ensure(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

impl Tree {
    /// The error is the first rule that is broken, and where.
    pub fn validate(&self) -> Checked {
        ensure(self.functions.last().is_some_and(|last| last.signature.name == "main"), "`main` comes last")?;
        self.functions.iter().enumerate().try_for_each(|(index, function)| {
            let is_in_scope = (0..function.locals.len()).map(|local| local < function.signature.parameters.len());
            let mut scope = Scope { tree: self, index, function, is_in_scope: is_in_scope.collect() };
            let checked = scope.list(&function.body, Jumps::default());
            checked.map_err(|rule| format!("`{}` breaks the rule that {rule}", function.signature.name))
        })
    }
}

/// Those that have somewhere to go.
#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: bool,
    continues: bool,
}

struct Scope<'t> {
    tree: &'t Tree,
    index: usize,
    function: &'t Function,
    is_in_scope: Vec<bool>,
}

impl Scope<'_> {
    fn list(&mut self, list: &[Stmt], jumps: Jumps) -> Checked {
        list.iter().try_for_each(|statement| self.statement(statement, jumps))?;
        self.leave(list);
        Ok(())
    }

    fn leave(&mut self, list: &[Stmt]) {
        for statement in list {
            if let Stmt::Declare(local, _) = statement {
                self.is_in_scope[*local] = false;
            }
        }
    }

    fn statement(&mut self, statement: &Stmt, mut jumps: Jumps) -> Checked {
        if let Stmt::Loop(of) = statement {
            of.start.iter().try_for_each(|start| self.statement(start, Jumps::default()))?;
        }
        statement.expressions().try_for_each(|root| self.expr(root, true))?;
        match statement {
            Stmt::Declare(local, value) => {
                ensure(self.is_in_scope.get(*local) == Some(&false), "a local is declared once")?;
                self.is_in_scope[*local] = true;
                let ty = &self.function.locals[*local].ty;
                ensure(value.iter().all(|value| value.ty == *ty), "a value has the type of its variable")?;
            }
            Stmt::Assign(target, value) => {
                ensure(self.is_place(target), "only a variable that can change, or a part of one, is written")?;
                ensure(target.ty == value.ty, "a value has the type of its variable")?;
            }
            Stmt::If(test, ..) => ensure(test.ty == Type::BOOL, "a condition is a `bool`")?,
            Stmt::Loop(of) => {
                ensure(of.test.iter().all(|test| test.ty == Type::BOOL), "a condition is a `bool`")?;
                let is_plain = of.test.is_some() && of.start.is_empty() && of.step.is_empty();
                ensure(!of.tests_last || is_plain, "a loop that tests last has a test, and no start or step")?;
                self.list(&of.body, Jumps { breaks: true, continues: true })?;
                self.list(&of.step, Jumps::default())?;
                self.leave(&of.start);
                return Ok(());
            }
            Stmt::Switch(selector, ..) => {
                ensure(selector.ty.is_scalar() && selector.ty.is_integer(), "a selector is one integer")?;
                jumps.breaks = true;
            }
            Stmt::Break => ensure(jumps.breaks, "`break` stands in a loop or a `switch`")?,
            Stmt::Continue => ensure(jumps.continues, "`continue` stands in a loop")?,
            Stmt::Return(value) => {
                let ty = value.as_ref().map_or(&Type::Void, |value| &value.ty);
                ensure(*ty == self.function.signature.result, "a function returns its own type")?;
            }
            Stmt::Evaluate(_) => {}
        }
        statement.lists().into_iter().try_for_each(|list| self.list(list, jumps))
    }

    fn is_place(&self, expr: &Expr) -> bool {
        match expr.root().kind {
            Kind::Global(global) => {
                let storage = self.tree.globals[global].variable.storage;
                !matches!(storage, Storage::In | Storage::Uniform | Storage::Specialised | Storage::Const)
            }
            ref other => matches!(other, Kind::Local(_)),
        }
    }

    fn expr(&self, expr: &Expr, may_write: bool) -> Checked {
        let is_alone = expr.operands.iter().filter(|operand| !matches!(operand.kind, Kind::Constant(_))).count() == 1;
        expr.operands.iter().try_for_each(|operand| self.expr(operand, may_write && is_alone))?;
        let types: Vec<Type> = expr.operands.iter().map(|operand| operand.ty.clone()).collect();
        let gives = |ty: &Type| *ty == expr.ty;
        let fits = match (&expr.kind, &types[..]) {
            (Kind::Constant(constant), []) => gives(&constant.ty),
            (Kind::Global(index), []) => self.tree.globals.get(*index).is_some_and(|own| gives(&own.variable.ty)),
            (Kind::Local(index), []) => {
                ensure(self.is_in_scope.get(*index) == Some(&true), "a local is used where it is declared")?;
                gives(&self.function.locals[*index].ty)
            }
            (Kind::Member(index), [whole @ Type::Struct(_)]) => {
                *index < whole.part_count() && gives(&whole.part(*index))
            }
            (Kind::Index, [whole, index]) => {
                let has_elements = whole.element().is_some()
                    || whole.is_matrix()
                    || whole.lanes() > 1
                    || whole.cooperative().is_some();
                let is_index = (index.is_scalar() && index.is_integer()) || matches!(index, Type::Reference(_));
                has_elements && is_index && gives(&whole.part(0))
            }
            (Kind::Swizzle(lanes), [whole @ Type::Vector(_, count)]) => {
                lanes.iter().all(|lane| lane < count) && gives(&whole.with_lanes(lanes.len() as u32))
            }
            (Kind::Construct, parts) if expr.ty.is_aggregate() => {
                parts.iter().cloned().eq((0..expr.ty.part_count()).map(|index| expr.ty.part(index)))
            }
            (Kind::Construct, parts) => !parts.is_empty() && !parts.iter().any(Type::is_aggregate),
            (Kind::Op(op, _), _) => {
                let info = op.info();
                let writes =
                    matches!(info.effects, Effects::Write | Effects::Barrier) || info.effects.ends_invocation();
                let adds_nothing = *op == Op::AtomicAdd && expr.operands[1].as_index() == Some(0);
                ensure(may_write || !writes || adds_nothing, "nothing but constants stands beside an effect")?;
                let is_choice = *op == Op::Mix && types.last().is_some_and(Type::is_bool);
                info.glsl == Glsl::Special || is_choice || info.prototype.accepts(&expr.ty, &types)
            }
            (Kind::Call(index), _) => {
                ensure(*index < self.index, "a function comes after those that it calls")?;
                let signature = &self.tree.functions[*index].signature;
                let mut passed = signature.parameters.iter().zip(&expr.operands);
                let are_places = passed.all(|(own, given)| own.direction == Direction::In || self.is_place(given));
                are_places && gives(&signature.result) && signature.parameters.iter().map(|own| &own.ty).eq(&types)
            }
            _ => false,
        };
        let broken = || {
            format!("an expression has the types that its kind takes: {:?} of {types:?} as `{}`", expr.kind, expr.ty)
        };
        if fits && !matches!(expr.ty, Type::Tuple(_)) { Ok(()) } else { Err(broken()) }
    }
}
