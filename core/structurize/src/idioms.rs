//! Idioms that people write: `for` loops, early exits, and assignments to some lanes.

use lunargoo_lang::{BranchHint, Capabilities, Constant, Form, Op, Signature, Type};
use lunargoo_tree::{Case, Expr, Kind, Local, Loop, Stmt, ends_in_jump};
use rustc_hash::FxHashMap;

/// An `if`, with no `else` after a side that ends in a jump.
pub(super) fn conditional(
    condition: Expr,
    then: Vec<Stmt>,
    otherwise: Vec<Stmt>,
    hint: Option<BranchHint>,
) -> Vec<Stmt> {
    let should_swap = match (ends_in_jump(&then), ends_in_jump(&otherwise)) {
        (true, true) => otherwise.len() < then.len(),
        (false, false) => then.is_empty() || (!otherwise.is_empty() && condition.op() == Some(Op::Not)),
        (_, otherwise_jumps) => otherwise_jumps,
    };
    let (condition, mut then, mut otherwise) =
        if should_swap { (condition.negated(), otherwise, then) } else { (condition, then, otherwise) };
    if then.is_empty() {
        Vec::new()
    } else if ends_in_jump(&then) {
        otherwise.insert(0, Stmt::If(condition, then, Vec::new(), hint));
        otherwise
    } else if let ([Stmt::If(second, inner, none, inner_hint)], []) = (&mut then[..], &otherwise[..])
        && none.is_empty()
        && *inner_hint == hint
    {
        vec![Stmt::If(Expr::chain(Op::And, condition, second.clone()), std::mem::take(inner), Vec::new(), hint)]
    } else {
        vec![Stmt::If(condition, then, otherwise, hint)]
    }
}

/// `i = i op x`, where `x` is a constant or, unless `by_constant`, any variable.
pub(super) fn is_step(statement: &Stmt, by_constant: bool) -> bool {
    let Stmt::Assign(counter @ Expr { kind: Kind::Local(_), .. }, value) = statement else { return false };
    let is_amount = |amount: &Expr| {
        matches!(amount.kind, Kind::Constant(_))
            || (!by_constant && matches!(amount.root().kind, Kind::Local(_) | Kind::Global(_)))
    };
    let steps =
        matches!(value.op(), Some(Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::ShiftLeft | Op::ShiftRight));
    steps && counter.ty.is_scalar() && value.operands[0].kind == counter.kind && is_amount(&value.operands[1])
}

pub(super) fn polish(body: &mut Vec<Stmt>, signature: &Signature, target: &Capabilities) {
    let mut reads: FxHashMap<usize, isize> = FxHashMap::default();
    for statement in body.iter() {
        statement.walk_expressions(&mut |expr| {
            if let Kind::Local(local) = expr.kind {
                *reads.entry(local).or_default() += 1;
            }
        });
        statement.walk(&mut |statement| {
            set_flag(statement).into_iter().for_each(|flag| *reads.entry(flag).or_default() -= 1)
        });
    }
    drop_unread_flags(body, &|flag| flag >= signature.parameters.len() && reads[&flag] == 0);
    polish_list(body, target);
    if signature.result == Type::Void {
        drop_last(body, &Stmt::Return(None));
    } else if !matches!(body.last(), Some(Stmt::Return(_))) {
        // Compilers want to see a `return`, even where every path has left by another way.
        let mut returns = false;
        body.iter()
            .for_each(|statement| statement.walk(&mut |statement| returns |= matches!(statement, Stmt::Return(_))));
        if !returns && !signature.result.contains_opaque() {
            body.push(Stmt::Return(Some(Expr::constant(Constant::zero(signature.result.clone())))));
        }
    }
}

pub(super) fn new_flag(name: &str, locals: &mut Vec<Local>) -> Expr {
    Local::new(Some(name.to_owned()), Type::BOOL, None).add_to(locals)
}

pub(super) fn set(flag: &Expr, value: bool) -> Stmt {
    Stmt::Assign(flag.clone(), Expr::truth(value))
}

fn set_flag(statement: &Stmt) -> Option<usize> {
    match statement {
        Stmt::Assign(Expr { kind: Kind::Local(flag), ty: Type::BOOL, .. }, Expr { kind: Kind::Constant(_), .. }) => {
            Some(*flag)
        }
        _ => None,
    }
}

/// A flag goes unread where nothing turned out to stand between its jump and the target.
fn drop_unread_flags(list: &mut Vec<Stmt>, is_unread: &dyn Fn(usize) -> bool) {
    let old = std::mem::replace(list, Vec::with_capacity(list.len()));
    for mut statement in old.into_iter().filter(|statement| !set_flag(statement).is_some_and(is_unread)) {
        statement.lists_mut().into_iter().for_each(|inner| drop_unread_flags(inner, is_unread));
        match statement {
            Stmt::If(condition, then, otherwise, hint) if then.is_empty() => {
                list.extend(conditional(condition, then, otherwise, hint))
            }
            _ => list.push(statement),
        }
    }
}

/// Drops a jump to where control would go anyway.
fn drop_last(list: &mut Vec<Stmt>, jump: &Stmt) {
    match list.last_mut() {
        Some(last) if last == jump => _ = list.pop(),
        Some(Stmt::If(_, then, otherwise, _)) if !otherwise.is_empty() || then.len() > 1 => {
            [then, otherwise].into_iter().for_each(|side| drop_last(side, jump))
        }
        _ => {}
    }
}

fn polish_list(list: &mut Vec<Stmt>, target: &Capabilities) {
    for mut statement in std::mem::replace(list, Vec::with_capacity(list.len())) {
        statement.lists_mut().into_iter().for_each(|inner| polish_list(inner, target));
        match &mut statement {
            Stmt::Assign(target, value) => assign_only_changed_lanes(target, value),
            Stmt::Switch(_, cases, _) => drop_empty_default(cases),
            Stmt::Loop(found) => {
                let start = shape_loop(found, target).and_then(|counter| find_start(list, &counter));
                found.start.extend(start.map(|start| list.remove(start)));
            }
            _ => {}
        }
        list.push(statement);
    }
}

/// Then the cases that do nothing can go too.
fn drop_empty_default(cases: &mut Vec<Case>) {
    if let [.., before, last] = &cases[..]
        && last.is_default
        && last.body == [Stmt::Break]
        && ends_in_jump(&before.body)
    {
        cases.pop();
        let mut is_fallen_into = false;
        cases.retain(|case| {
            std::mem::replace(&mut is_fallen_into, !ends_in_jump(&case.body)) || case.body != [Stmt::Break]
        });
    }
}

/// The condition on which `statement` does nothing but leave the loop.
pub(super) fn leaves_if(statement: Option<&Stmt>) -> Option<&Expr> {
    match statement {
        Some(Stmt::If(condition, then, otherwise, _)) if then == &[Stmt::Break] && otherwise.is_empty() => {
            Some(condition)
        }
        _ => None,
    }
}

pub(super) fn continues(list: &[Stmt]) -> bool {
    list.iter().any(|statement| {
        *statement == Stmt::Continue
            || (!matches!(statement, Stmt::Loop(_)) && statement.lists().into_iter().any(|list| continues(list)))
    })
}

/// Finds the test and the step. Returns the counter, if it has one.
fn shape_loop(found: &mut Loop, target: &Capabilities) -> Option<Kind> {
    if leaves_if(found.body.first()).is_none() && !continues(&found.body) && !ends_in_jump(&found.body) {
        found.body.append(&mut found.step);
    }
    if let Some(leaves) = leaves_if(found.body.first()) {
        found.test = Some(leaves.clone().negated());
        found.body.remove(0);
    } else if let Some(leaves) =
        leaves_if(found.body.last()).filter(|_| found.step.is_empty() && !continues(&found.body))
        && !target.avoids(Form::DoWhile)
    {
        (found.test, found.tests_last) = (Some(leaves.clone().negated()), true);
        found.body.pop();
        return None;
    }
    let test = found.test.as_mut()?;
    let stepped = |statement: &Stmt| match statement {
        Stmt::Assign(counter, _) if is_step(statement, false) && test.mentions(&counter.kind) => {
            Some(counter.kind.clone())
        }
        _ => None,
    };
    if found.step.is_empty() && found.body.last().and_then(stepped).is_some() && !continues(&found.body) {
        found.step.extend(found.body.pop());
    }
    let counter = found.step.iter().find_map(stepped)?;
    // Appendix A of ES 1.00 wants the counter on the left.
    if let Some(mirrored) = test.op().and_then(Op::mirrored).filter(|_| test.operands[1].kind == counter) {
        test.kind = Kind::op(mirrored);
        test.operands.swap(0, 1);
    }
    Some(counter)
}

/// The assignment to `counter` just before its loop. Only the clearing of flags may stand between.
fn find_start(before: &[Stmt], counter: &Kind) -> Option<usize> {
    let clears_flag = |statement: &Stmt, start: &Expr| matches!(statement, Stmt::Assign(flag, value) if *value == Expr::truth(false) && !start.mentions(&flag.root().kind) && !flag.mentions(counter));
    let index = before
        .iter()
        .rposition(|statement| !matches!(statement, Stmt::Assign(_, value) if *value == Expr::truth(false)))?;
    let Stmt::Assign(target, start) = &before[index] else { return None };
    (target.kind == *counter && before[index + 1..].iter().all(|statement| clears_flag(statement, start)))
        .then_some(index)
}

/// `v = vec4(a, v.yzw)` becomes `v.x = a`.
fn assign_only_changed_lanes(target: &mut Expr, value: &mut Expr) {
    let is_built = value.kind == Kind::Construct && value.operands.len() > 1 && matches!(value.ty, Type::Vector(..));
    if !is_built || !matches!(target.kind, Kind::Local(_)) {
        return;
    }
    let (mut start, mut changed) = (0, Vec::new());
    for operand in &value.operands {
        let lanes: Vec<u32> = (start..start + operand.ty.lanes()).collect();
        start += operand.ty.lanes();
        if operand.kind != Kind::Swizzle(lanes.clone()) || operand.operands[0].kind != target.kind {
            changed.push((lanes, operand));
        }
    }
    if let [(lanes, operand)] = &changed[..]
        && operand.ty.scalar() == target.ty.scalar()
    {
        let (lanes, operand) = (lanes.clone(), Expr::clone(operand));
        *target = Expr::new(Kind::Swizzle(lanes), operand.ty.clone(), target.precision, vec![target.clone()]);
        *value = operand;
    }
}
