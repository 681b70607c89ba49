//! What passes between stages and holds integers or doubles is `flat` in all of them, where the target needs both
//! sides to say so and the source did not. The fragment shader must say it, so stages agree without seeing each other.

use lunargoo_lang::{Keyword, Qualifiers, Scalar, Target, Type, feature};
use lunargoo_tree::Tree;

use crate::Transform;
use crate::edit::edit_members;

pub const FLAT_INTEGERS: Transform = Transform::of_stage("flat-integers", needs_both_sides, |stage| {
    if stage.needs.target.leaves_vulkan() || stage.tree.header.version.has(feature::INTERPOLATION_ON_ONE_SIDE) {
        make_flat(stage.tree);
    }
});

fn needs_both_sides(target: &Target) -> bool {
    target.is_named() && !target.is_vulkan() && !target.has(feature::INTERPOLATION_ON_ONE_SIDE)
}

fn make_flat(tree: &mut Tree) {
    let state = |ty: &Type, qualifiers: &mut Qualifiers| {
        let must_be = ty.contains(&|part| part.is_integer() || part.scalar() == Some(Scalar::Double));
        if must_be && !qualifiers.has(Keyword::Patch) {
            qualifiers.keywords.retain(|keyword| !matches!(keyword, Keyword::Smooth | Keyword::NoPerspective));
            qualifiers.add(Keyword::Flat);
        }
    };
    for index in 0..tree.globals.len() {
        let variable = &mut tree.globals[index].variable;
        if !variable.is_varying(tree.header.stage) || variable.qualifiers.has(Keyword::Patch) {
            continue;
        }
        match variable.block().map(|block| block.key.clone()) {
            Some(key) => edit_members(tree, &key, |member| state(&member.ty, &mut member.qualifiers)),
            None => state(&variable.ty, &mut variable.qualifiers),
        }
    }
}
