//! Drops the `#extension` lines that the output does not need, so that it runs on more devices.
//!
//! Only where we know all that an extension brings. Any other stays: it may change the rules of the
//! language in a way that no operation shows.

use lunargoo_lang::{BuiltIn, HINT_EXTENSION};
use lunargoo_tree::{Kind, Tree};
use rustc_hash::FxHashSet;

use crate::Transform;

/// Nothing of these is left once a shader has been parsed, but for the hints of loops and branches in Vulkan GLSL.
const ONLY_FOR_SOURCE: [&str; 6] = [
    "GL_ARB_shading_language_include",
    "GL_EXT_control_flow_attributes",
    "GL_EXT_control_flow_attributes2",
    "GL_EXT_shader_non_constant_global_initializers",
    "GL_GOOGLE_cpp_style_line_directive",
    "GL_GOOGLE_include_directive",
];

/// These bring only functions, whose rows name them.
const ONLY_FUNCTIONS: [&str; 13] = [
    "GL_AMD_shader_trinary_minmax",
    "GL_ARB_derivative_control",
    "GL_ARB_shader_bit_encoding",
    "GL_ARB_shader_clock",
    "GL_ARB_shader_group_vote",
    "GL_ARB_shader_texture_lod",
    "GL_ARB_shading_language_packing",
    "GL_ARB_texture_query_levels",
    "GL_ARB_texture_query_lod",
    "GL_EXT_shader_texture_lod",
    "GL_INTEL_shader_integer_functions2",
    "GL_OES_shader_image_atomic",
    "GL_OES_standard_derivatives",
];

/// These bring only the variable named.
const ONLY_A_VARIABLE: [(&str, BuiltIn); 2] =
    [("GL_EXT_frag_depth", BuiltIn::FragDepthExt), ("GL_ARM_shader_framebuffer_fetch", BuiltIn::LastFragColorArm)];

pub const DROP_EXTENSIONS: Transform =
    Transform::of_stage("drop-extensions", |_| true, |stage| drop_unused(stage.tree));

fn drop_unused(tree: &mut Tree) {
    let mut needed: FxHashSet<&str> = FxHashSet::default();
    let mut has_unknown_function = false;
    tree.walk_expressions(&mut |expr| match &expr.kind {
        Kind::Op(op, _) => {
            has_unknown_function |= *op == lunargoo_lang::Op::Unknown;
            needed.extend(op.info().since.extensions);
        }
        Kind::Global(global) => needed
            .extend(ONLY_A_VARIABLE.iter().filter(|row| tree.globals[*global].variable.is(row.1)).map(|row| row.0)),
        _ => {}
    });
    let is_known = |name: &str| {
        (ONLY_FUNCTIONS.contains(&name) && !has_unknown_function) || ONLY_A_VARIABLE.iter().any(|row| row.0 == name)
    };
    let is_needed = |name: &str| !ONLY_FOR_SOURCE.contains(&name) && (!is_known(name) || needed.contains(name));
    let has_hints = tree.header.is_vulkan && tree.has_hints();
    tree.header.extensions.retain(|own| is_needed(&own.name) || (has_hints && own.name == HINT_EXTENSION));
}
