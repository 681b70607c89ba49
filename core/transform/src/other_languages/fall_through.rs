//! Cases that fall through become one case, in which each part tests whether it has been reached. No code is copied.
//!
//! ```text
//! case 1: a();               case 1, 2, 3:
//! case 2: b();                   entered = n == 1;             if (entered) a();
//! case 3: c(); break;            entered = entered || n == 2;  if (entered) b();
//!                                c(); break;
//! ```
//!
//! Guarantees: only the last case of a `switch` may end with no jump.

use lunargoo_lang::{Constant, Op, Type};
use lunargoo_tree::{Case, Expr, Kind, Local, Stmt, ends_in_jump};

use crate::Transform;

pub const END_FALL_THROUGH: Transform = Transform::of_stage("end-fall-through", super::applies, |stage| {
    stage.tree.functions.iter_mut().for_each(|function| rewrite(&mut function.body, &mut function.locals));
});

fn rewrite(list: &mut Vec<Stmt>, locals: &mut Vec<Local>) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().into_iter().for_each(|inner| rewrite(inner, locals));
        if let Stmt::Switch(selector, cases, _) = &mut statement
            && cases.iter().rev().skip(1).any(|case| !ends_in_jump(&case.body))
        {
            // A case may change what the selector was computed from.
            if !matches!(selector.kind, Kind::Constant(_)) {
                let kept = Local::new(Some("selector".into()), selector.ty.clone(), selector.precision).add_to(locals);
                list.push(Stmt::Declare(locals.len() - 1, Some(std::mem::replace(selector, kept))));
            }
            let runs = cases.split_inclusive(|case| ends_in_jump(&case.body));
            *cases = runs.map(|run| join(run, selector, locals)).collect();
        }
        list.push(statement);
    }
}

fn join(run: &[Case], selector: &Expr, locals: &mut Vec<Local>) -> Case {
    let compare = |op, value: &Constant| Expr::logical(op, vec![selector.clone(), Expr::constant(value.clone())]);
    let (last, earlier) = run.split_last().expect("a run has a case");
    let (mut body, mut entered) = (Vec::new(), None::<Expr>);
    for (place, case) in earlier.iter().enumerate() {
        let test = if case.is_default {
            let later = run[place + 1..].iter().flat_map(|case| &case.values);
            later.map(|value| compare(Op::NotEqual, value)).reduce(|a, b| Expr::chain(Op::And, a, b))
        } else {
            let own = case.values.iter().map(|value| compare(Op::Equal, value));
            entered.into_iter().chain(own).reduce(|a, b| Expr::chain(Op::Or, a, b))
        };
        let flag = Local::new(Some("entered".into()), Type::BOOL, None).add_to(locals);
        body.push(Stmt::Declare(locals.len() - 1, Some(test.unwrap_or(Expr::truth(true)))));
        body.extend((!case.body.is_empty()).then(|| Stmt::If(flag.clone(), case.body.clone(), Vec::new(), None)));
        entered = Some(flag);
    }
    body.extend_from_slice(&last.body);
    let values = run.iter().flat_map(|case| case.values.clone()).collect();
    Case { values, is_default: run.iter().any(|case| case.is_default), body }
}
