//! Makes the header that of the target, with the extensions that the transforms before it have turned on, and records
//! what they changed in the interface.

use lunargoo_lang::{Extension, HINT_EXTENSION, Needs};
use lunargoo_tree::Tree;

use crate::Transform;

pub const STATE_TARGET: Transform =
    Transform::of_stage("state-target", |_| true, |stage| state(stage.tree, &mut stage.needs));

fn state(tree: &mut Tree, needs: &mut Needs<'_>) {
    if needs.target.is_named() {
        tree.header.version = needs.target.version;
        tree.header.is_vulkan = needs.target.is_vulkan();
        tree.header.states_version = true;
        tree.header.extensions = needs.extensions();
    }
    let is_stated = tree.header.extensions.iter().any(|extension| extension.name == HINT_EXTENSION);
    if tree.header.is_vulkan && !is_stated && tree.has_hints() {
        tree.header.extensions.push(Extension { name: HINT_EXTENSION.into(), behaviour: "require".into() });
    }
    for mut remap in needs.remaps.drain(..) {
        let name = remap.name_mut();
        *name = tree.renames.get(name).unwrap_or(name).clone();
        tree.remaps.push(remap);
    }
}
