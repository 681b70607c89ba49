//! What the tree goes through before it is written. Each transform runs only for the targets that need it.

mod distances;

use lunargoo_transform::*;

pub fn transforms() -> Vec<Transform> {
    // These are to change only what the source reads and writes, so they come before any that adds to it.
    let mut list = vec![REFUSE_LOOSE_UNIFORMS, CONVERT_POSITION, FLIP_FRAGMENTS];
    list.extend([FILL_TABLES, ALLOW_NULL_REFERENCES, KEEP_SAMPLE_SHADING]);
    // A module for OpenGL has no sets and no push constants, though its source may have had them.
    list.extend(VULKAN_TO_OPENGL);
    // What follows knows only the built-ins and the qualifiers of OpenGL 4.6.
    list.extend([EMULATE_IMAGES, DRAW_PARAMETERS, REPLACE_BUILT_INS, AGREE_VARYINGS, ADAPT_DECLARATIONS]);
    list.extend(OPENGL_TO_SPIRV);
    list.push(distances::MEASURE_DISTANCES);
    // So that the names and extensions are those of the GLSL for the same target, and one reflection serves both.
    list.extend([RENAME_RESERVED, STATE_TARGET, DROP_EXTENSIONS]);
    list
}
