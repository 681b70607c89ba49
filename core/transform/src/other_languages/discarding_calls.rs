//! A discarded fragment goes on as a helper, so a loop that counts on a `discard` in a function that it calls would
//! never end. Each such `discard` sets a flag, and each such loop tests it.
//!
//! ```text
//! while (true) { step(); }        while (true) { if (isDiscarded) break; step(); }
//! ```

use lunargoo_lang::{Constant, Literal, Op, Qualifiers, Storage, Type, Variable};
use lunargoo_tree::{Expr, Global, Kind, Stmt, Tree};

use crate::Transform;

pub const END_DISCARDED_LOOPS: Transform =
    Transform::of_stage("end-discarded-loops", super::applies, |stage| rewrite(stage.tree));

fn is_discard(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Evaluate(call) if matches!(call.op(), Some(Op::Discard | Op::Terminate)))
}

/// `discards` says of each function that can be called whether it may.
fn calls_discard(statement: &Stmt, discards: &[bool]) -> bool {
    let mut found = false;
    statement.walk_expressions(&mut |expr| found |= matches!(expr.kind, Kind::Call(callee) if discards[callee]));
    found
}

fn rewrite(tree: &mut Tree) {
    let (mut discards, mut is_needed) = (Vec::new(), false);
    for function in &tree.functions {
        let mut may_discard = false;
        for statement in &function.body {
            may_discard |= calls_discard(statement, &discards);
            statement.walk(&mut |inner| {
                may_discard |= is_discard(inner);
                is_needed |= matches!(inner, Stmt::Loop(_)) && calls_discard(inner, &discards);
            });
        }
        discards.push(may_discard);
    }
    if is_needed {
        let variable = Variable::new("isDiscarded", Type::BOOL, Storage::Private, Qualifiers::default());
        tree.globals.push(Global { variable, initializer: Some(Constant::splat(Type::BOOL, Literal::Bool(false))) });
        let flag = tree.global(tree.globals.len() - 1);
        tree.functions.iter_mut().for_each(|function| use_flag(&mut function.body, &flag, &discards));
    }
}

fn use_flag(list: &mut Vec<Stmt>, flag: &Expr, discards: &[bool]) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().into_iter().for_each(|inner| use_flag(inner, flag, discards));
        list.extend(is_discard(&statement).then(|| Stmt::Assign(flag.clone(), Expr::truth(true))));
        if matches!(statement, Stmt::Loop(_))
            && calls_discard(&statement, discards)
            && let Stmt::Loop(of) = &mut statement
        {
            of.body.insert(0, Stmt::If(flag.clone(), vec![Stmt::Break], Vec::new(), None));
        }
        list.push(statement);
    }
}
