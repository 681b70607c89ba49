//! Drops the `#extension` lines that the output does not need, so that it runs on more devices.
//!
//! Only where we know all that an extension brings. Any other stays: it may change the rules of the
//! language in a way that no operation shows.

use rustc_hash::FxHashSet;

use super::{Kind, Program};
use crate::interface::Extension;
use crate::types::Type;

/// Nothing of these is left once a shader has been parsed.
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
const ONLY_A_VARIABLE: [(&str, &str); 2] =
    [("GL_EXT_frag_depth", "gl_FragDepthEXT"), ("GL_ARM_shader_framebuffer_fetch", "gl_LastFragColorARM")];

pub(crate) fn drop_unused(program: &mut Program) {
    let mut needed: FxHashSet<&str> = FxHashSet::default();
    let mut has_unknown_function = false;
    program.walk_expressions(&mut |expr| match &expr.kind {
        Kind::Op(op, _) => {
            has_unknown_function |= *op == crate::ops::Op::Unknown;
            needed.extend(op.info().since.extensions);
        }
        Kind::Global(global) => needed.extend(
            ONLY_A_VARIABLE.iter().filter(|row| row.1 == program.globals[*global].variable.name).map(|row| row.0),
        ),
        _ => {}
    });
    let is_known = |name: &str| {
        (ONLY_FUNCTIONS.contains(&name) && !has_unknown_function) || ONLY_A_VARIABLE.iter().any(|row| row.0 == name)
    };
    let is_needed = |name: &str| !ONLY_FOR_SOURCE.contains(&name) && (!is_known(name) || needed.contains(name));
    program.header.extensions.retain(|extension| is_needed(&extension.name));
}

/// A reference that was never set is zero, and is made from a vector.
pub(super) fn add_for_null_references(program: &mut Program) {
    const NAME: &str = "GL_EXT_buffer_reference_uvec2";
    let has_references = program.globals.iter().any(|global| global.variable.is_referenced());
    if !has_references || program.header.extensions.iter().any(|extension| extension.name == NAME) {
        return;
    }
    let mut is_needed = false;
    program.walk_expressions(&mut |expr| {
        is_needed |= matches!(expr.kind, Kind::Constant(_)) && expr.ty.contains(&|ty| matches!(ty, Type::Reference(_)));
    });
    program.header.extensions.extend(is_needed.then(|| Extension { name: NAME.into(), behaviour: "require".into() }));
}
