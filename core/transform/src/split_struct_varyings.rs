//! A struct that passes between stages becomes a variable for each member: `v.uv` is `v_uv`.
//!
//! Old versions have no such structs, and ES has none within an array or with one inside. Vulkan matches them by their
//! members' types alone, where OpenGL also compares every name.

use lunargoo_lang::{LayoutName, Needs, Remap, Target, Type, Variable, feature, layout};
use lunargoo_tree::{Expr, Kind, Local, Stmt, Tree};

use crate::Transform;
use crate::edit::element_count;
use crate::flatten_blocks::{self, MemberNames, split_alike};

pub const SPLIT_STRUCT_VARYINGS: Transform =
    Transform::of_program("split-struct-varyings", Target::is_named, |stages| {
        split_alike(stages, |tree, needs, names| {
            let (target, source) = (needs.target, tree.header.version);
            split_structs(tree, needs, names, |_, is_nested| {
                let lacks_nesting = target.version.is_es() && !source.is_es();
                target.leaves_vulkan() || !target.has(feature::STRUCT_VARYINGS) || (is_nested && lacks_nesting)
            });
            Ok(())
        })
    });

/// `is_wanted` is also told whether the struct is in an array, or holds an array or a struct.
pub(crate) fn split_structs(
    tree: &mut Tree,
    needs: &mut Needs<'_>,
    names: &mut MemberNames,
    is_wanted: impl Fn(&Variable, bool) -> bool,
) {
    let stage = tree.header.stage;
    // Members come after all others, and may be structs in their turn.
    for global in 0.. {
        let Some(variable) = tree.globals.get(global).map(|global| global.variable.clone()) else { return };
        let own = variable.of_one_vertex(stage);
        let Type::Struct(fields) = own.innermost() else { continue };
        let is_nested = own.element().is_some() || fields.members.iter().any(|member| member.ty.is_aggregate());
        let is_captured =
            variable.qualifiers.layout.iter().any(|entry| entry.name.is_feedback() || entry.name == LayoutName::Stream);
        if fields.is_block || is_captured || !variable.is_varying(stage) || !is_wanted(&variable, is_nested) {
            continue;
        }
        for function in &mut tree.functions {
            by_members(&mut function.body, global, &mut function.locals);
        }
        let mut next = variable.qualifiers.number(LayoutName::Location);
        for (plain, member) in flatten_blocks::split(tree, global, needs, names).zip(&fields.members) {
            let plain = &mut tree.globals[plain].variable;
            next.inspect(|&location| plain.qualifiers.set(LayoutName::Location, location));
            next = next
                .map(|start| start.saturating_add(layout::locations(&member.ty).saturating_mul(element_count(&own))));
            needs
                .remaps
                .push(Remap::Variable { name: plain.name.clone(), from: format!("{}.{}", variable.name, member.name) });
        }
    }
}

/// Whether it is the variable, or an element of it.
fn is_whole(expr: &Expr, global: usize) -> bool {
    expr.kind == Kind::Global(global) || (expr.kind == Kind::Index && is_whole(&expr.operands[0], global))
}

/// Leaves no use of the variable but of a member.
fn by_members(list: &mut Vec<Stmt>, global: usize, locals: &mut Vec<Local>) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().into_iter().for_each(|inner| by_members(inner, global, locals));
        match statement {
            Stmt::Assign(mut target, mut value) if is_whole(&target, global) => {
                read_by_members(&mut value, global);
                target.operands.iter_mut().skip(1).for_each(|index| read_by_members(index, global));
                if !matches!(value.kind, Kind::Local(_) | Kind::Constant(_)) {
                    let whole = Local::new(None, value.ty.clone(), None).add_to(locals);
                    list.push(Stmt::Declare(locals.len() - 1, Some(std::mem::replace(&mut value, whole))));
                }
                assign_members(target, value, global, list);
            }
            _ => {
                statement.expressions_mut().for_each(|root| read_by_members(root, global));
                list.push(statement);
            }
        }
    }
}

fn assign_members(target: Expr, value: Expr, global: usize, list: &mut Vec<Stmt>) {
    if is_whole(&target, global) {
        (0..target.ty.part_count())
            .for_each(|index| assign_members(target.part(index), value.part(index), global, list));
    } else {
        list.push(Stmt::Assign(target, value));
    }
}

fn read_by_members(expr: &mut Expr, global: usize) {
    if is_whole(expr, global) {
        *expr = Expr::new(
            Kind::Construct,
            expr.ty.clone(),
            None,
            (0..expr.ty.part_count()).map(|index| expr.part(index)).collect(),
        );
    }
    let mut operands = &mut expr.operands;
    // Down the path to a member, only the indices are values.
    while matches!(expr.kind, Kind::Member(_)) && operands.first().is_some_and(|first| is_whole(first, global)) {
        operands.iter_mut().skip(1).for_each(|index| read_by_members(index, global));
        operands = &mut operands[0].operands;
    }
    operands.iter_mut().for_each(|operand| read_by_members(operand, global));
}
