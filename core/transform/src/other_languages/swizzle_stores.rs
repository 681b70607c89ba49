//! `v.zx = e` becomes `t = e; v.z = t.x; v.x = t.y`. The other lanes are not written, since another invocation may be
//! writing them.
//!
//! Guarantees: no assignment is to more than one lane of a swizzle.

use lunargoo_tree::{Expr, Kind, Local, Stmt};

use crate::Transform;
use crate::edit::swizzle;

pub const SPLIT_SWIZZLE_STORES: Transform = Transform::of_stage("split-swizzle-stores", super::applies, |stage| {
    stage.tree.functions.iter_mut().for_each(|function| rewrite(&mut function.body, &mut function.locals));
});

fn rewrite(list: &mut Vec<Stmt>, locals: &mut Vec<Local>) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().into_iter().for_each(|inner| rewrite(inner, locals));
        match statement {
            Stmt::Assign(mut target, mut value)
                if matches!(target.kind, Kind::Swizzle(_)) && !target.ty.is_scalar() =>
            {
                hold_indices(&mut target, list, locals);
                let is_steady = match value.kind {
                    Kind::Constant(_) => true,
                    Kind::Local(_) | Kind::Global(_) => value.kind != target.root().kind,
                    _ => false,
                };
                if !is_steady {
                    hold(&mut value, "lanes", list, locals);
                }
                for lane in 0..target.ty.lanes() {
                    let is_constant = matches!(value.kind, Kind::Constant(_));
                    let part = if is_constant { value.part(lane) } else { swizzle(value.clone(), &[lane]) };
                    list.push(Stmt::Assign(swizzle(target.clone(), &[lane]), part));
                }
            }
            other => list.push(other),
        }
    }
}

/// The first store may change what an index was computed from.
fn hold_indices(place: &mut Expr, list: &mut Vec<Stmt>, locals: &mut Vec<Local>) {
    if let [whole, rest @ ..] = &mut place.operands[..] {
        hold_indices(whole, list, locals);
        rest.iter_mut().filter(|index| !index.operands.is_empty()).for_each(|index| hold(index, "index", list, locals));
    }
}

fn hold(value: &mut Expr, name: &str, list: &mut Vec<Stmt>, locals: &mut Vec<Local>) {
    let kept = Local::new(Some(name.into()), value.ty.clone(), value.precision).add_to(locals);
    list.push(Stmt::Declare(locals.len() - 1, Some(std::mem::replace(value, kept))));
}
