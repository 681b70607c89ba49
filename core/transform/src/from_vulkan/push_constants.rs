//! Each push constant becomes a uniform of its own, since each stage may declare another part of them.

use lunargoo_lang::{LayoutName, Needs, Remap, Result, Rules, Site, Target, Type};
use lunargoo_tree::Tree;

use crate::origin::{Origin, Origins};
use crate::{Transform, flatten_blocks};

pub const SPLIT_PUSH_CONSTANTS: Transform =
    Transform::checked("split-push-constants", Target::splits_push_constants, |stage| {
        make_uniforms(stage.tree, &mut stage.origins, &mut stage.needs)
    });

fn make_uniforms(tree: &mut Tree, origins: &mut Origins, needs: &mut Needs<'_>) -> Result<()> {
    for index in 0..tree.globals.len() {
        let variable = tree.globals[index].variable.clone();
        let is_pushed = variable.storage.is_interface() && variable.qualifiers.states(LayoutName::PushConstant);
        let Some(block) = variable.block().filter(|_| is_pushed) else { continue };
        // Each of the many shaders of a stage would need a binding of its own.
        if tree.header.stage.is_ray_tracing() {
            let message = "--uniforms cannot move the push constants of a ray tracing shader";
            return Err(Site::Declaration(block.name()).error(message.into()));
        }
        let places = Rules::of_block(&variable).members(block);
        for ((global, member), placed) in
            flatten_blocks::split(tree, index, needs, &mut Default::default()).zip(&block.members).zip(places)
        {
            let has_matrix = member.ty.contains(&Type::is_matrix);
            let (size, is_row_major) = (placed.rules.size(&member.ty), placed.rules.is_row_major && has_matrix);
            origins.insert(global, Origin::PushConstant { offset: placed.offset, size, is_row_major });
            needs.remaps.push(Remap::PushConstant {
                name: tree.globals[global].variable.name.clone(),
                from: format!("{}.{}", block.name(), member.name),
                offset: placed.offset,
            });
        }
    }
    Ok(())
}
