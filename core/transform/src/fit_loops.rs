//! The one form of loop that WebGL 1 takes: `for (int i = 0; i < 8; i += 2)`, with any constants.

use lunargoo_lang::{Diagnostic, Effects, Needs, Op};
use lunargoo_tree::{Expr, Function, Kind, Loop, Position, Stmt, Tree};

use crate::Transform;

/// Gives that form to each loop that has such an index and bound, whose other tests become `break`s. Warns of the rest.
pub const FIT_LOOPS: Transform = Transform::of_stage(
    "fit-loops",
    |target| target.is_named() && target.version.number == 100,
    |stage| fit(stage.tree, &mut stage.needs),
);

fn fit(tree: &mut Tree, needs: &mut Needs<'_>) {
    const WHY: &str = "which is not a `for` loop with a constant start, bound and step";
    for Function { signature, body, .. } in &mut tree.functions {
        fit_list(body);
        let warn = &mut |statement: &Stmt| {
            let Stmt::Loop(of @ Loop { position: Position(span), .. }) = statement else { return };
            let (what, token) = match span.line {
                0 => (format!("a loop in `{}`", signature.name), signature.name.as_str()),
                _ => ("this loop".to_owned(), ""),
            };
            let warning = || Diagnostic::warning(*span, format!("WebGL 1 will refuse {what}, {WHY}")).at_token(token);
            needs.warnings.extend((!fits(of)).then(warning));
        };
        body.iter().for_each(|statement| statement.walk(warn));
    }
    needs.warnings.sort_by_key(|warning| (warning.span.file, warning.span.line));
    needs.warnings.dedup_by(|a, b| a.span.line == b.span.line && a.message == b.message);
}

fn fit_list(list: &mut Vec<Stmt>) {
    list.iter_mut().flat_map(Stmt::lists_mut).for_each(fit_list);
    for index in (0..list.len()).rev() {
        let Stmt::Loop(of) = &list[index] else { continue };
        if let Some(start) = of.start.first() {
            if let Some(fitted) = fitted(start, of) {
                list[index] = Stmt::Loop(fitted);
            }
        } else if let Some(before) = list[..index].iter().rposition(|own| !matches!(own, Stmt::Declare(_, None)))
            && let start @ Stmt::Declare(counter, _) = &list[before]
            && !mentions(&list[index + 1..], *counter)
            && let Some(fitted) = fitted(start, of)
        {
            list[index] = Stmt::Loop(fitted);
            list.remove(before);
        }
    }
}

fn fitted(start: &Stmt, of: &Loop) -> Option<Loop> {
    let counter = counter_of(start).filter(|_| !of.tests_last && !fits(of))?;
    let (mut body, mut step) = (of.body.clone(), of.step.clone());
    if step.is_empty() && !continues(&body) {
        step.extend(body.pop());
    }
    let counted = Loop { start: vec![start.clone()], step, body, ..of.clone() };
    with_bound_first(&counted, counter).or_else(|| with_one_more_trip(&counted, counter))
}

/// Where there is work before the test, the test stays. The bound lets the trip begin on which that test must leave.
fn with_one_more_trip(of: &Loop, counter: usize) -> Option<Loop> {
    let ([Stmt::Declare(_, Some(first))], None, [Stmt::Assign(_, next)]) = (&of.start[..], &of.test, &of.step[..])
    else {
        return None;
    };
    let mut tests = Vec::new();
    for statement in of.body.iter().take_while(|statement| !continues(std::slice::from_ref(statement))) {
        match statement {
            Stmt::If(leaves, then, ..) if *then == [Stmt::Break] => {
                add_conjuncts(leaves.clone().negated(), counter, &mut tests)
            }
            _ => {}
        }
    }
    let mut bound = tests.into_iter().find(|test| is_bound(test, counter) && test.op() == Some(Op::Less))?;
    let counts_up = first.ty.is_integer() && next.op() == Some(Op::Add) && next.operands[1].as_index() == Some(1);
    bound.kind = Kind::op(Op::LessEqual);
    let reaches_bound = counts_up && first.as_index()?.cast_signed() <= bound.operands[1].as_index()?.cast_signed();
    Some(Loop { test: Some(bound), ..of.clone() }).filter(|fitted| reaches_bound && fits(fitted))
}

fn with_bound_first(of: &Loop, counter: usize) -> Option<Loop> {
    let mut body = of.body.clone();
    // What is only declared before the test is not missed on the trip that the bound ends.
    let (place, test) = match &of.test {
        Some(test) => (0, test.clone()),
        None => {
            let place = body.iter().position(|statement| !only_declares(statement))?;
            let Stmt::If(leaves, then, otherwise, _) = body.remove(place) else { return None };
            (then == [Stmt::Break] && otherwise.is_empty()).then(|| (place, leaves.negated()))?
        }
    };
    let mut tests = Vec::new();
    add_conjuncts(test, counter, &mut tests);
    let bound = tests.remove(tests.iter().position(|test| is_bound(test, counter))?);
    body.splice(
        place..place,
        tests.into_iter().map(|test| Stmt::If(test.negated(), vec![Stmt::Break], Vec::new(), None)),
    );
    Some(Loop { test: Some(bound), body, ..of.clone() }).filter(fits)
}

/// With the counter on the left of each comparison.
fn add_conjuncts(mut test: Expr, counter: usize, all: &mut Vec<Expr>) {
    if test.op() == Some(Op::And) {
        return test.operands.into_iter().for_each(|operand| add_conjuncts(operand, counter, all));
    }
    if test.op() == Some(Op::Not) && test.operands[0].op() == Some(Op::Or) {
        return test
            .operands
            .remove(0)
            .operands
            .into_iter()
            .for_each(|side| add_conjuncts(side.negated(), counter, all));
    }
    if let Some(mirrored) = test.op().and_then(Op::mirrored).filter(|_| test.operands[1].kind == Kind::Local(counter)) {
        test.kind = Kind::op(mirrored);
        test.operands.reverse();
    }
    all.push(test);
}

fn fits(of: &Loop) -> bool {
    let ([start], Some(test), [Stmt::Assign(stepped, next)]) = (&of.start[..], &of.test, &of.step[..]) else {
        return false;
    };
    counter_of(start).is_some_and(|counter| {
        is_bound(test, counter)
            && stepped.kind == Kind::Local(counter)
            && matches!(next.op(), Some(Op::Add | Op::Subtract))
            && is_with_constant(next, counter)
            && count(&of.body, |statement| matches!(statement, Stmt::Assign(target, _) if target.kind == stepped.kind))
                == 0
    })
}

fn counter_of(start: &Stmt) -> Option<usize> {
    if let Stmt::Declare(counter, Some(Expr { kind: Kind::Constant(_), .. })) = start { Some(*counter) } else { None }
}

fn is_bound(test: &Expr, counter: usize) -> bool {
    test.op().and_then(Op::mirrored).is_some() && is_with_constant(test, counter)
}

fn is_with_constant(expr: &Expr, counter: usize) -> bool {
    matches!(&expr.operands[..], [left, Expr { kind: Kind::Constant(_), .. }] if left.kind == Kind::Local(counter))
}

fn only_declares(statement: &Stmt) -> bool {
    let is_pure = |value: &Expr| match value.kind {
        Kind::Op(op, _) => matches!(op.info().effects, Effects::Pure | Effects::Fetch | Effects::Derivative),
        Kind::Call(_) => false,
        _ => true,
    };
    matches!(statement, Stmt::Declare(_, value) if value.iter().all(is_pure))
}

fn continues(list: &[Stmt]) -> bool {
    count(list, |statement| *statement == Stmt::Continue) > 0
}

fn mentions(list: &[Stmt], local: usize) -> bool {
    count(list, |statement| statement.expressions().any(|expr| expr.mentions(&Kind::Local(local)))) > 0
}

/// At any depth.
fn count(list: &[Stmt], is_wanted: impl Fn(&Stmt) -> bool) -> usize {
    let mut count = 0;
    list.iter().for_each(|statement| statement.walk(&mut |inner| count += usize::from(is_wanted(inner))));
    count
}
