//! Clears, copies and compares large arrays in loops, where the target would otherwise take them element by element.
//!
//! ```text
//! x = a == b;        same = true;  for (int i = 0; i < 4096; i++) if (a[i] != b[i]) same = false;  x = same;
//! ```
//!
//! Needs: loops that have no test or start yet, since no statement can stand before those.

use lunargoo_lang::{Constant, Op, Type};
use lunargoo_tree::{Expr, Kind, Local, Stmt};

use super::arrays::{Arrays, counted};
use super::idioms;

/// In scalars. A language that cannot compare arrays has that written out for it, and drivers do the same.
const MAX_COMPARED_AT_ONCE: u64 = 256;

impl Arrays<'_> {
    pub fn loop_over_large(&mut self, list: &mut Vec<Stmt>) {
        for mut statement in std::mem::replace(list, Vec::with_capacity(list.len())) {
            statement.expressions_mut().for_each(|expr| self.hoist_comparisons(expr, list));
            match &mut statement {
                Stmt::Assign(target, value) if value.kind == Kind::Construct && value.operands.is_empty() => {
                    let clear = |part: Expr, _| Stmt::Assign(part.clone(), Expr::constant(Constant::zero(part.ty)));
                    self.each_part(target, target, &clear, list);
                    continue;
                }
                Stmt::Assign(target, value) if self.target.loops_over(&target.ty) => {
                    // Writing one element could change what a later one is read from.
                    if value.mentions(&target.root().kind) {
                        let saved = Local::new(Some("copy".into()), value.ty.clone(), target.precision);
                        let saved = saved.add_to(self.locals);
                        self.each_part(&saved, value, &Stmt::Assign, list);
                        *value = saved;
                    }
                    self.each_part(target, value, &Stmt::Assign, list);
                    continue;
                }
                Stmt::Loop(found) => self.loop_over_large(&mut found.body),
                other => other.lists_mut().into_iter().for_each(|inner| self.loop_over_large(inner)),
            }
            list.push(statement);
        }
    }

    fn hoist_comparisons(&mut self, expr: &mut Expr, into: &mut Vec<Stmt>) {
        expr.operands.iter_mut().for_each(|operand| self.hoist_comparisons(operand, into));
        let is_large =
            |ty: &Type| ty.contains_array() && ty.size() > MAX_COMPARED_AT_ONCE && !ty.contains_specialised_array();
        if !matches!(expr.op(), Some(Op::Same | Op::Different)) || !is_large(&expr.operands[0].ty) {
            return;
        }
        let same = idioms::new_flag("same", self.locals);
        into.push(idioms::set(&same, true));
        let compare = |left: Expr, right: Expr| {
            let op = if left.ty.is_scalar() { Op::NotEqual } else { Op::Different };
            let precision = left.precision.max(right.precision);
            let differs = Expr { precision, ..Expr::logical(op, vec![left, right]) };
            Stmt::If(differs, vec![idioms::set(&same, false)], Vec::new(), None)
        };
        self.each_part(&expr.operands[0], &expr.operands[1], &compare, into);
        *expr = if expr.op() == Some(Op::Same) { same } else { same.negated() };
    }

    /// Applies `action` to each pair of parts that hold no array.
    fn each_part(&mut self, left: &Expr, right: &Expr, action: &dyn Fn(Expr, Expr) -> Stmt, into: &mut Vec<Stmt>) {
        if !left.ty.contains_array() || matches!(right.kind, Kind::Call(_)) {
            return into.push(action(left.clone(), right.clone()));
        }
        // The source has spelled out each of its elements already.
        let is_listed = |side: &Expr| matches!(side.kind, Kind::Constant(_) | Kind::Construct);
        let length = left.ty.part_count();
        if left.ty.element().is_none() || is_listed(left) || is_listed(right) {
            return (0..length).for_each(|at| self.each_part(&left.part(at), &right.part(at), action, into));
        }
        let (counter, mut body) = (self.counter(length), Vec::new());
        self.each_part(&left.element(counter.clone()), &right.element(counter.clone()), action, &mut body);
        into.push(counted(&counter, Expr::index(length), body));
    }
}
