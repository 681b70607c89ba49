//! Copies arrays element by element, for targets that cannot assign them.

use super::{Expr, Kind, Local, Stmt};
use crate::constant::{Constant, Literal};
use crate::types::Type;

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
    (0..target.ty.part_count()).for_each(|index| assign(part(&target, index), part(&value, index), into));
}

fn part(whole: &Expr, index: u32) -> Expr {
    let (kind, operands) = match (&whole.kind, &whole.ty) {
        (Kind::Constant(constant), _) => return Expr::constant(constant.part(index)),
        (Kind::Construct, _) => return whole.operands[index as usize].clone(),
        (_, Type::Struct(_)) => (Kind::Member(index), vec![whole.clone()]),
        _ => (Kind::Index, vec![whole.clone(), Expr::constant(Constant::splat(Type::INT, Literal::Int(index.into())))]),
    };
    Expr { kind, ty: whole.ty.part(index), precision: whole.ty.part_precision(index, whole.precision), operands }
}
