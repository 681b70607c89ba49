//! Gives a first value to each variable of a loop that seems to be read before it is set.
//!
//! ```text
//! float t;                                                      float t = 0.0;
//! for (...) { if (hit) { t = 1.0; skip = true; break; } }
//! if (!skip) t = 2.0;
//! ```
//!
//! Only the flag shows that `t` is always set. A compiler that does not follow the flag carries the last trip's
//! value all the way round the loop that holds these lines.

use std::collections::BTreeSet;

use lunargoo_lang::Constant;
use lunargoo_tree::{Case, Expr, Kind, Local, Stmt, ends_in_jump};

/// The variables that may not have been set. `None` where control does not come.
type Unset = Option<BTreeSet<usize>>;

pub(super) fn start_at_zero(body: &mut [Stmt], locals: &[Local]) {
    let mut flow = Flow::default();
    flow.list(body, Some(BTreeSet::new()));
    if !flow.read_unset.is_empty() {
        initialise(body, locals, &flow.read_unset);
    }
}

fn initialise(list: &mut [Stmt], locals: &[Local], wanted: &BTreeSet<usize>) {
    for statement in list {
        statement.lists_mut().into_iter().for_each(|inner| initialise(inner, locals, wanted));
        if let Stmt::Declare(local, start @ None) = statement
            && wanted.contains(local)
            && locals[*local].ty.is_number()
            && !locals[*local].is_precise
        {
            *start = Some(Expr::constant(Constant::zero(locals[*local].ty.clone())));
        }
    }
}

fn joined(a: Unset, b: Unset) -> Unset {
    [a, b].into_iter().flatten().reduce(|a, b| &a | &b)
}

#[derive(Default)]
struct Flow {
    read_unset: BTreeSet<usize>,
    loops: usize,
    at_breaks: Unset,
}

impl Flow {
    fn list(&mut self, list: &[Stmt], start: Unset) -> Unset {
        let (mut unset, mut declared) = (start?, Vec::new());
        for statement in list {
            if let Stmt::Declare(local, None) = statement {
                declared.push(*local);
                continue;
            }
            // What is declared for a plain statement is an argument that a call writes.
            let is_tracked = self.loops > 0 && matches!(statement, Stmt::If(..) | Stmt::Loop(_) | Stmt::Switch(..));
            unset.extend(declared.drain(..).filter(|_| is_tracked));
            unset = self.statement(statement, unset)?;
        }
        for statement in list {
            if let Stmt::Declare(local, _) = statement {
                unset.remove(local);
            }
        }
        Some(unset)
    }

    fn statement(&mut self, statement: &Stmt, mut unset: BTreeSet<usize>) -> Unset {
        match statement {
            Stmt::Assign(Expr { kind: Kind::Local(local), .. }, value) => {
                self.read(value, &unset);
                unset.remove(local);
            }
            // Its test comes after its start or its body.
            Stmt::Loop(_) => {}
            _ => statement.expressions().for_each(|value| self.read(value, &unset)),
        }
        match statement {
            Stmt::If(_, then, otherwise, _) => {
                joined(self.list(then, Some(unset.clone())), self.list(otherwise, Some(unset)))
            }
            Stmt::Loop(found) => self.breakable(|flow| {
                let before = flow.list(&found.start, Some(unset));
                flow.loops += 1;
                let at_end = flow.list(&found.body, before.clone());
                flow.loops -= 1;
                found.test.as_ref().and(if found.tests_last { at_end } else { before })
            }),
            Stmt::Switch(_, cases, _) => self.breakable(|flow| {
                let enter = |fallen: Unset, case: &Case| flow.list(&case.body, joined(fallen, Some(unset.clone())));
                let at_end = cases.iter().fold(None, enter);
                joined(at_end, (!cases.iter().any(|case| case.is_default)).then_some(unset))
            }),
            Stmt::Break => {
                self.at_breaks = joined(self.at_breaks.take(), Some(unset));
                None
            }
            _ => (!ends_in_jump(std::slice::from_ref(statement))).then_some(unset),
        }
    }

    fn breakable(&mut self, run: impl FnOnce(&mut Self) -> Unset) -> Unset {
        let outer = self.at_breaks.take();
        let at_end = run(self);
        joined(at_end, std::mem::replace(&mut self.at_breaks, outer))
    }

    fn read(&mut self, value: &Expr, unset: &BTreeSet<usize>) {
        value.walk(&mut |expr| {
            if let Kind::Local(local) = expr.kind {
                self.read_unset.extend(unset.get(&local));
            }
        });
    }
}
