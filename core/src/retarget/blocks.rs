//! Blocks as plain variables, for targets that have none.
//!
//! A member of `Block` becomes `Block_member`, so that stages agree whatever their instance names.
//! Members of a uniform block with no instance name keep their own names.

use rustc_hash::FxHashMap;

use super::edit::in_arrays_of;
use super::needs::{Needs, Site};
use super::{Remap, names};
use crate::diagnostic::Result;
use crate::interface::{Qualifiers, Storage, Variable};
use crate::structure::{Expr, Kind, Program};
use crate::target::feature;

pub(super) fn flatten(program: &mut Program, needs: &mut Needs<'_>) -> Result<()> {
    let mut members: FxHashMap<usize, Vec<Expr>> = FxHashMap::default();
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
        program.globals[index].variable.storage = Storage::Private;
        let plain = block.members.iter().map(|member| {
            let keeps_name = variable.storage == Storage::Uniform && variable.name.is_empty();
            let name = if keeps_name {
                member.name.clone()
            } else {
                names::unused(program, &names::joined(block.name(), &member.name), needs)
            };
            needs
                .remaps
                .push(Remap::Variable { name: name.clone(), from: format!("{}.{}", block.name(), member.name) });
            let mut qualifiers = Qualifiers { layout: Vec::new(), ..member.qualifiers.clone() };
            variable.qualifiers.keywords.iter().for_each(|&keyword| qualifiers.add(keyword));
            program.add_global(Variable::new(
                &name,
                in_arrays_of(&variable.ty, &member.ty),
                variable.storage,
                qualifiers,
            ))
        });
        members.insert(index, plain.collect());
    }
    program.rewrite_expressions(&mut |expr| {
        if let (Kind::Member(member), Some(Kind::Global(block))) =
            (&expr.kind, expr.operands.first().map(|whole| &whole.root().kind))
            && let Some(plain) = members.get(block)
        {
            *expr = indexed_like(&expr.operands[0], &plain[*member as usize]);
        }
    });
    Ok(())
}

/// `variable`, with the indices that `model` has.
fn indexed_like(model: &Expr, variable: &Expr) -> Expr {
    match &model.operands[..] {
        [whole, index] => indexed_like(whole, variable).element(index.clone()),
        _ => variable.clone(),
    }
}
