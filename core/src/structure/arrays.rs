//! Copies arrays element by element, where they cannot be assigned.

use super::{Expr, Kind, Local, Loop, Stmt};
use crate::constant::{Constant, Literal};
use crate::ops::Op;
use crate::types::{Precision, Type};

pub(super) fn copy_by_element(list: &mut Vec<Stmt>, locals: &mut Vec<Local>) {
    for mut statement in std::mem::take(list) {
        match statement {
            Stmt::Assign(target, value) if target.ty.contains_array() && value.mentions(&target.root().kind) => {
                // Writing one element could change what a later one is read from.
                let saved = Local::new(Some("copy".to_owned()), value.ty.clone(), target.precision).add_to(locals);
                assign(saved.clone(), value, list);
                assign(target, saved, list);
            }
            Stmt::Assign(target, value) => assign(target, value, list),
            _ => {
                statement.lists_mut().into_iter().for_each(|inner| copy_by_element(inner, locals));
                list.push(statement);
            }
        }
    }
}

fn assign(target: Expr, value: Expr, into: &mut Vec<Stmt>) {
    if !target.ty.contains_array() || matches!(value.kind, Kind::Call(_)) {
        return into.push(Stmt::Assign(target, value));
    }
    (0..target.ty.part_count()).for_each(|index| assign(target.part(index), value.part(index), into));
}

/// For arrays that a specialisation constant sizes, which no target can assign. `length` gives such a constant.
pub(super) fn copy_in_loops(
    list: &mut Vec<Stmt>,
    locals: &mut Vec<Local>,
    length: &dyn Fn(&str) -> Expr,
    precision: Option<Precision>,
) {
    for mut statement in std::mem::take(list) {
        match statement {
            Stmt::Assign(target, value)
                if target.ty.contains_specialised_array() && !matches!(value.kind, Kind::Call(_)) =>
            {
                let mut parts = Vec::new();
                if target.ty.element().is_none() {
                    parts.extend((0..target.ty.part_count()).map(|at| Stmt::Assign(target.part(at), value.part(at))));
                } else {
                    let end = match &target.ty {
                        Type::SpecialisedArray(_, name) => length(name),
                        ty => Expr::index(ty.part_count()),
                    };
                    let counter = Local::new(Some("i".to_owned()), end.ty.clone(), precision).add_to(locals);
                    parts.push(counted(
                        &counter,
                        end,
                        vec![Stmt::Assign(target.element(counter.clone()), value.element(counter.clone()))],
                    ));
                }
                copy_in_loops(&mut parts, locals, length, precision);
                list.extend(parts);
            }
            _ => {
                statement.lists_mut().into_iter().for_each(|inner| copy_in_loops(inner, locals, length, precision));
                list.push(statement);
            }
        }
    }
}

pub(super) fn counted(counter: &Expr, end: Expr, body: Vec<Stmt>) -> Stmt {
    let number = |value: i128| Expr::constant(Constant::splat(counter.ty.clone(), Literal::Int(value)));
    let next = Expr { kind: Kind::op(Op::Add), operands: vec![counter.clone(), number(1)], ..counter.clone() };
    Stmt::Loop(Loop {
        start: vec![Stmt::Assign(counter.clone(), number(0))],
        test: Some(Expr { precision: counter.precision, ..Expr::logical(Op::Less, vec![counter.clone(), end]) }),
        step: vec![Stmt::Assign(counter.clone(), next)],
        body,
        tests_last: false,
    })
}
