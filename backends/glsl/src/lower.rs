//! What the tree goes through before it is printed. Each transform runs only for the targets that need it.

use lunargoo_transform::*;

use crate::Style;

pub fn transforms(style: Style) -> Vec<Transform> {
    // These are to change only what the source reads and writes, so they come before any that adds to it.
    let mut list = vec![REFUSE_LOOSE_UNIFORMS, CONVERT_POSITION, FLIP_FRAGMENTS];
    list.extend([FILL_TABLES, ALLOW_NULL_REFERENCES, KEEP_SAMPLE_SHADING]);
    // A struct is `flat` as a whole, so this comes before any is split.
    list.push(FLAT_INTEGERS);
    // From here on a shader for OpenGL is in OpenGL's terms, whichever API it was written for.
    list.extend(VULKAN_TO_OPENGL);
    // These read the locations and the bindings that `ADAPT_DECLARATIONS` drops.
    list.extend([MATCH_VARYINGS, SETTLE_LONE_LAYOUTS, CHECK_DESCRIPTORS]);
    // What these make may need a stand-in in its turn.
    list.extend([SPLIT_ATTRIBUTES, CLIP_VERTEX]);
    // Code that the target cannot say gets a stand-in.
    list.extend([FIT_LOOPS, CONSTANT_INDICES, EMULATE_IMAGES, FLOAT_ATTRIBUTES, DRAW_PARAMETERS]);
    // These make variables, each from what the one before it made.
    list.extend([REPLACE_BUILT_INS, FLATTEN_BLOCKS, SPLIT_STRUCT_VARYINGS, FLATTEN_ARRAYS]);
    // Those are then fitted to the other stages and to the target, like the shader's own.
    list.extend([AGREE_VARYINGS, ADAPT_DECLARATIONS, CAP_PRECISION]);
    // `ADAPT_DECLARATIONS` has decided whether `gl_PerVertex` is redeclared.
    list.push(SIZE_DISTANCES);
    // Vulkan GLSL has the interface of SPIR-V.
    list.extend(OPENGL_TO_SPIRV);
    // Only now are all names and extensions known.
    list.extend([RENAME_RESERVED, STATE_TARGET, DROP_EXTENSIONS]);
    list.extend(style.is_compact.then_some(if style.is_obfuscated { SHORTEN_OBFUSCATED } else { SHORTEN }));
    list
}
