//! GLSL leaves the lengths of the sample masks and the clip distances to the driver. Each gets one that holds every
//! index that the shader gives it.

use std::rc::Rc;

use lunargoo_lang::{BuiltIn, Type};
use lunargoo_tree::{Kind, Tree};

use crate::Transform;
use crate::edit::retype;

/// No API has more.
const CLIP_DISTANCES: u32 = 8;

pub const SIZE_BUILT_IN_ARRAYS: Transform =
    Transform::of_stage("size-built-in-arrays", super::applies, |stage| size(stage.tree));

fn size(tree: &mut Tree) {
    for global in 0..tree.globals.len() {
        let variable = &tree.globals[global].variable;
        let Type::Array(element, 0) = &variable.ty else { continue };
        let mut length = 1;
        match variable.built_in() {
            // There are at most 32 samples.
            Some(BuiltIn::SampleMask | BuiltIn::SampleMaskIn) => {}
            Some(BuiltIn::ClipDistance) => tree.walk_expressions(&mut |expr| {
                if expr.kind == Kind::Index && expr.operands[0].kind == Kind::Global(global) {
                    length = length.max(expr.known_index().map_or(CLIP_DISTANCES, |index| index.saturating_add(1)));
                }
            }),
            _ => continue,
        }
        retype(tree, global, Type::Array(Rc::clone(element), length.min(CLIP_DISTANCES)));
    }
}
