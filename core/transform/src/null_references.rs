//! A reference that was never set is zero, which GLSL makes from a vector. That needs an extension.

use lunargoo_lang::{Extension, Type};
use lunargoo_tree::{Kind, Tree};

use crate::Transform;

pub const ALLOW_NULL_REFERENCES: Transform =
    Transform::of_stage("allow-null-references", |_| true, |stage| add_for_null_references(stage.tree));

fn add_for_null_references(tree: &mut Tree) {
    const NAME: &str = "GL_EXT_buffer_reference_uvec2";
    let has_references = tree.globals.iter().any(|global| global.variable.is_referenced());
    if !has_references || tree.header.extensions.iter().any(|extension| extension.name == NAME) {
        return;
    }
    let mut is_needed = false;
    tree.walk_expressions(&mut |expr| {
        is_needed |= matches!(expr.kind, Kind::Constant(_)) && expr.ty.contains(&|ty| matches!(ty, Type::Reference(_)));
    });
    tree.header.extensions.extend(is_needed.then(|| Extension { name: NAME.into(), behaviour: "require".into() }));
}
