//! Blocks as plain variables, for targets that have none.
//!
//! A member of `Block` becomes `Block_member`, so that stages agree whatever their instance names.
//! Members of a uniform block with no instance name keep their own names.

use std::ops::Range;

use lunargoo_lang::{LayoutName, Needs, Qualifiers, Remap, Result, Site, Storage, Target, Type, Variable, feature};
use lunargoo_tree::{Expr, Kind, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{in_arrays_of, retire};
use super::names;
use crate::{Lowering, Transform, lone_stage};

pub const FLATTEN_BLOCKS: Transform =
    Transform::of_program("flatten-blocks", Target::is_named, |stages| split_alike(stages, flatten));

/// The names that members get. Stages match by them, so one that any stage has taken is changed in all.
#[derive(Default)]
pub(super) struct MemberNames {
    taken: FxHashSet<String>,
    /// By the stage that reads it unless it is a uniform, the name of the whole, and that of the member.
    given: FxHashMap<(Option<usize>, String, String), String>,
    stage: usize,
    /// An input or output that matches by name, and did not get the one that it would get anywhere else.
    displaced: Option<(String, String)>,
}

impl MemberNames {
    fn of(&mut self, whole: &Variable, stem: &str, member: &str, tree: &Tree, needs: &mut Needs<'_>) -> String {
        let reader =
            whole.is_varying(tree.header.stage).then(|| self.stage + usize::from(whole.storage == Storage::Out));
        let wanted = names::joined(stem, member);
        let is_taken = |name: &str| self.taken.contains(name) || names::unused_instance(tree, name) != name;
        let key = (reader, stem.to_owned(), member.to_owned());
        let new = self
            .given
            .entry(key)
            .or_insert_with(|| if is_taken(&wanted) { names::with_suffix(&wanted, is_taken) } else { wanted.clone() });
        if *new != wanted {
            needs.warn(
                &wanted,
                format!("the name `{wanted}` is taken, so the variable that would get it becomes `{new}`"),
            );
            if reader.is_some() && !whole.qualifiers.states(LayoutName::Location) && !needs.target.leaves_vulkan() {
                self.displaced.get_or_insert((whole.visible_name().to_owned(), wanted));
            }
        }
        self.taken.insert(new.clone());
        new.clone()
    }
}

/// Runs `work`, which calls [`split`], on each stage.
pub(super) fn split_alike(
    stages: &mut [Lowering<'_>],
    work: fn(&mut Tree, &mut Needs<'_>, &mut MemberNames) -> Result<()>,
) {
    let (mut names, is_alone) = (MemberNames::default(), lone_stage(stages).is_some());
    for variable in stages.iter().flat_map(|stage| stage.tree.variables()).filter(|own| own.storage.is_interface()) {
        let nameless = variable.block().filter(|_| variable.name.is_empty());
        names.taken.extend(nameless.iter().flat_map(|block| &block.members).map(|member| member.name.clone()));
        names.taken.extend([variable.name.clone(), variable.visible_name().to_owned()]);
    }
    for (index, Lowering { tree, needs, error, .. }) in stages.iter_mut().enumerate() {
        names.stage = index;
        *error = work(tree, needs, &mut names).err();
        if let Some((whole, wanted)) = names.displaced.take().filter(|_| is_alone) {
            error.get_or_insert(Site::Declaration(&whole).error(format!(
                "the name `{wanted}` is taken, so a member of `{whole}` needs another in both stages; give them in one call"
            )));
        }
    }
}

fn flatten(tree: &mut Tree, needs: &mut Needs<'_>, names: &mut MemberNames) -> Result<()> {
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
        for (global, member) in split(tree, index, needs, names).zip(&block.members) {
            let name = tree.globals[global].variable.name.clone();
            needs.remaps.push(Remap::Variable { name, from: format!("{}.{}", block.name(), member.name) });
        }
    }
    Ok(())
}

/// Puts a variable for each member in the place of a block or a struct. Returns their places among the globals.
pub(super) fn split(tree: &mut Tree, global: usize, needs: &mut Needs<'_>, names: &mut MemberNames) -> Range<usize> {
    let (variable, first) = (tree.globals[global].variable.clone(), tree.globals.len());
    let Type::Struct(block) = variable.ty.innermost() else { unreachable!("the caller checked") };
    let block_name =
        tree.renames.get(variable.visible_name()).map_or(variable.visible_name(), String::as_str).to_owned();
    retire(tree, global);
    let plain = block.members.iter().map(|member| {
        let name = if variable.storage == Storage::Uniform && variable.name.is_empty() {
            member.name.clone()
        } else {
            names.of(&variable, &block_name, &member.name, tree, needs)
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
