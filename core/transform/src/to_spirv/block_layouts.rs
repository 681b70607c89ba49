//! `shared` and `packed` leave the layout to the driver. They become Vulkan's defaults.

use lunargoo_lang::{LayoutName, Needs, Remap, Storage, Target};
use lunargoo_tree::Tree;

use crate::Transform;
use crate::edit::with_layout;

pub const STATE_BLOCK_LAYOUTS: Transform = Transform::of_stage("state-block-layouts", Target::gains_numbers, |stage| {
    state_block_layouts(stage.tree, &mut stage.needs)
});

fn state_block_layouts(tree: &mut Tree, needs: &mut Needs<'_>) {
    for variable in tree.variables_mut() {
        let layout = match variable.storage {
            Storage::Uniform if variable.block().is_some() => LayoutName::Std140,
            Storage::Buffer => LayoutName::Std430,
            _ => continue,
        };
        variable.qualifiers.remove(LayoutName::Packed);
        if [LayoutName::Std140, LayoutName::Std430, LayoutName::Scalar]
            .into_iter()
            .all(|name| !variable.qualifiers.states(name))
        {
            variable.qualifiers.layout.splice(0..0, with_layout(layout).layout);
            needs.remaps.push(Remap::BlockLayout { name: variable.visible_name().to_owned(), layout: layout.word() });
        }
    }
}
