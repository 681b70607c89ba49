//! Copies arrays element by element, for targets that cannot assign them.

use super::{Expr, Kind, Local, Stmt};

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
