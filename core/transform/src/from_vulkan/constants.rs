//! A specialisation constant becomes a macro, which the application may define before the text.

use lunargoo_lang::{Api, LayoutName, Needs, Remap, Storage, Target, constant_macro};
use lunargoo_tree::{Global, Tree};

use crate::Transform;

/// SPIR-V keeps them as they are.
pub const RECORD_CONSTANTS: Transform =
    Transform::of_stage("record-constants", Target::leaves_vulkan, |stage| record_macros(stage.tree, &mut stage.needs));

fn record_macros(tree: &Tree, needs: &mut Needs<'_>) {
    for Global { variable, initializer } in tree.globals.iter().filter(|_| needs.target.api == Api::OpenGl) {
        if let (Storage::Specialised, Some(id), Some(value)) =
            (variable.storage, variable.qualifiers.number(LayoutName::ConstantId), initializer)
        {
            let (name, value) = (variable.name.clone(), value.floats()[0]);
            needs.remaps.push(Remap::SpecialisationConstant { name, id, value, r#macro: Some(constant_macro(id)) });
        }
    }
}
