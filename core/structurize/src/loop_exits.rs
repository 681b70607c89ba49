//! Moves what a loop does when its test fails to after the loop, since ES 1.00 wants a `for` there.
//!
//! ```text
//! while (true) {                                    left = false;
//!     if (i >= 9) { skip = true; break; }           for (; i < 9; i++) {
//!     if (c) break;                                     if (c) { left = true; break; }
//!     i++;                                          }
//! }                                                 if (!left) skip = true;
//! ```

use lunargoo_tree::{Expr, Local, Stmt, ends_in_jump};

use super::idioms;

/// Returns what must come before the loop, and what must come straight after it.
pub(super) fn move_out(body: &mut Vec<Stmt>, locals: &mut Vec<Local>) -> Option<(Option<Stmt>, Vec<Stmt>)> {
    let Some(Stmt::If(_, failure, otherwise, _)) = body.first_mut() else { return None };
    let work = failure.strip_suffix(&[Stmt::Break]).unwrap_or(failure);
    if work.is_empty() || !otherwise.is_empty() || !ends_in_jump(failure) || idioms::continues(work) || breaks(work) {
        return None;
    }
    let work = work.to_vec();
    *failure = vec![Stmt::Break];
    if !breaks(&body[1..]) {
        return Some((None, work));
    }
    let flag = idioms::new_flag("left", locals);
    let mut rest = body.split_off(1);
    set_at_breaks(&mut rest, &flag);
    body.append(&mut rest);
    Some((Some(idioms::set(&flag, false)), vec![Stmt::If(flag.negated(), work, Vec::new(), None)]))
}

fn breaks(list: &[Stmt]) -> bool {
    list.iter().any(|statement| match statement {
        Stmt::If(_, then, otherwise, _) => breaks(then) || breaks(otherwise),
        _ => *statement == Stmt::Break,
    })
}

fn set_at_breaks(list: &mut Vec<Stmt>, flag: &Expr) {
    for mut statement in std::mem::take(list) {
        match &mut statement {
            Stmt::If(_, then, otherwise, _) => [then, otherwise].into_iter().for_each(|side| set_at_breaks(side, flag)),
            Stmt::Break => list.push(idioms::set(flag, true)),
            _ => {}
        }
        list.push(statement);
    }
}
