//! Blocks as plain variables, for targets that have none.
//!
//! A member of `Block` becomes `Block_member`, so that stages agree whatever their instance names.
//! Members of a uniform block with no instance name keep their own names.

use std::ops::Range;

use lunargoo_lang::{Needs, Qualifiers, Remap, Result, Site, Storage, Target, Type, Variable, feature};
use lunargoo_tree::{Expr, Kind, Tree};

use super::edit::{in_arrays_of, retire};
use super::names;
use crate::Transform;

pub const FLATTEN_BLOCKS: Transform =
    Transform::checked("flatten-blocks", Target::is_named, |stage| flatten(stage.tree, &mut stage.needs));

fn flatten(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    for index in 0..tree.globals.len() {
        let variable = tree.globals[index].variable.clone();
        let Some(block) = variable.block().filter(|_| !variable.is_built_in()) else { continue };
        let since = match variable.storage {
            Storage::Uniform => feature::UNIFORM_BLOCKS,
            Storage::In | Storage::Out => feature::IO_BLOCKS,
            _ => continue,
        };
        if needs.take(since) {
            continue;
        }
        if variable.storage == Storage::Uniform {
            needs.warn(
                block.name(),
                format!("the target has no uniform blocks, so the members of `{}` become plain uniforms", block.name()),
            );
        }
        if variable.qualifiers.layout.iter().any(|entry| entry.name.is_feedback()) {
            return Err(needs.refuse("transform feedback from a block", Site::Declaration(block.name())));
        }
        for (global, member) in split(tree, index, needs).zip(&block.members) {
            let name = tree.globals[global].variable.name.clone();
            needs.remaps.push(Remap::Variable { name, from: format!("{}.{}", block.name(), member.name) });
        }
    }
    Ok(())
}

/// Puts a variable for each member in the place of a block or a struct. Returns their places among the globals.
pub(super) fn split(tree: &mut Tree, global: usize, needs: &mut Needs<'_>) -> Range<usize> {
    let (variable, first) = (tree.globals[global].variable.clone(), tree.globals.len());
    let Type::Struct(block) = variable.ty.innermost() else { unreachable!("the caller checked") };
    let block_name =
        tree.renames.get(variable.visible_name()).map_or(variable.visible_name(), String::as_str).to_owned();
    retire(tree, global);
    let plain = block.members.iter().map(|member| {
        let name = if variable.storage == Storage::Uniform && variable.name.is_empty() {
            member.name.clone()
        } else {
            names::unused(tree, &names::joined(&block_name, &member.name), needs)
        };
        let mut qualifiers = Qualifiers { layout: Vec::new(), ..member.qualifiers.clone() };
        variable.qualifiers.keywords.iter().for_each(|&keyword| qualifiers.add(keyword));
        tree.add_global(Variable::new(&name, in_arrays_of(&variable.ty, &member.ty), variable.storage, qualifiers))
    });
    let plain: Vec<Expr> = plain.collect();
    tree.rewrite_expressions(&mut |expr| {
        if let Kind::Member(member) = expr.kind
            && expr.operands[0].root().kind == Kind::Global(global)
        {
            *expr = indexed_like(&expr.operands[0], &plain[member as usize]);
        }
    });
    first..tree.globals.len()
}

/// `variable`, with the indices that `model` has.
fn indexed_like(model: &Expr, variable: &Expr) -> Expr {
    match &model.operands[..] {
        [whole, index] => indexed_like(whole, variable).element(index.clone()),
        _ => variable.clone(),
    }
}
