//! Blocks as plain variables, for targets that have none.
//!
//! A member of `Block` becomes `Block_member`, so that stages agree whatever their instance names.
//! Members of a uniform block with no instance name keep their own names.

use std::ops::Range;

use super::edit::{in_arrays_of, retire};
use super::needs::{Needs, Site};
use super::{Remap, names};
use crate::diagnostic::Result;
use crate::interface::{Qualifiers, Storage, Variable};
use crate::structure::{Expr, Kind, Program};
use crate::target::feature;

pub(super) fn flatten(program: &mut Program, needs: &mut Needs<'_>) -> Result<()> {
    for index in 0..program.globals.len() {
        let variable = program.globals[index].variable.clone();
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
        if variable.qualifiers.layout.iter().any(|entry| entry.name.starts_with("xfb")) {
            return Err(needs.refuse("transform feedback from a block", Site::Declaration(block.name())));
        }
        for (global, member) in split(program, index, needs).zip(&block.members) {
            let name = program.globals[global].variable.name.clone();
            needs.remaps.push(Remap::Variable { name, from: format!("{}.{}", block.name(), member.name) });
        }
    }
    Ok(())
}

/// Puts a variable for each member in the place of a block. Returns their places among the globals.
pub(super) fn split(program: &mut Program, global: usize, needs: &mut Needs<'_>) -> Range<usize> {
    let (variable, first) = (program.globals[global].variable.clone(), program.globals.len());
    let block = variable.block().expect("the caller checked");
    let block_name = program.renames.get(block.name()).map_or(block.name(), String::as_str).to_owned();
    retire(program, global);
    let plain = block.members.iter().map(|member| {
        let name = if variable.storage == Storage::Uniform && variable.name.is_empty() {
            member.name.clone()
        } else {
            names::unused(program, &names::joined(&block_name, &member.name), needs)
        };
        let mut qualifiers = Qualifiers { layout: Vec::new(), ..member.qualifiers.clone() };
        variable.qualifiers.keywords.iter().for_each(|&keyword| qualifiers.add(keyword));
        program.add_global(Variable::new(&name, in_arrays_of(&variable.ty, &member.ty), variable.storage, qualifiers))
    });
    let plain: Vec<Expr> = plain.collect();
    program.rewrite_expressions(&mut |expr| {
        if let Kind::Member(member) = expr.kind
            && expr.operands[0].root().kind == Kind::Global(global)
        {
            *expr = indexed_like(&expr.operands[0], &plain[member as usize]);
        }
    });
    first..program.globals.len()
}

/// `variable`, with the indices that `model` has.
fn indexed_like(model: &Expr, variable: &Expr) -> Expr {
    match &model.operands[..] {
        [whole, index] => indexed_like(whole, variable).element(index.clone()),
        _ => variable.clone(),
    }
}
