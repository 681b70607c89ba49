//! What the middle end is asked for, and what the tree goes through before it is written.

use lunargoo_backend_interface::Wishes;
use lunargoo_lang::{Language, Op, Site, Span, Stage};
use lunargoo_transform::*;

pub fn wishes(language: Language) -> Wishes {
    use Op::*;
    // Some language lacks each of these, or gives its results in a struct. `%` of floats truncates, unlike `mod`.
    let mut lacking = vec![Mod, Modf, Frexp, Inverse, OuterProduct, MatrixCompMult];
    lacking.extend([AddCarry, SubtractBorrow, UnsignedMultiplyExtended, SignedMultiplyExtended]);
    if language == Language::Hlsl {
        // naga's own formulas for these lack a clamp, brackets or precision.
        lacking.extend([UnpackSnorm2x16, UnpackSnorm4x8, Asinh, Atanh]);
    }
    let mut wishes = Wishes::default();
    wishes.decomposed = lacking.into_iter().map(|op| op.info().name.to_owned()).collect();
    wishes
}

const REFUSE_STAGES: Transform = Transform::checked(
    "refuse-stages",
    |target| !target.is_glsl(),
    |stage| match stage.tree.header.stage {
        Stage::Vertex | Stage::Fragment | Stage::Compute => Ok(()),
        other => Err(Site::Code(Span { line: 1, ..Span::default() }).error(format!(
            "the target {} takes vertex, fragment and compute shaders, and this is a `{}` shader",
            stage.needs.target,
            <&str>::from(other)
        ))),
    },
);

pub fn transforms() -> Vec<Transform> {
    // These are to change only what the source reads and writes, so they come before any that adds to it.
    let mut list = vec![REFUSE_STAGES, REFUSE_LOOSE_UNIFORMS, CONVERT_POSITION, FLIP_FRAGMENTS];
    list.extend([KEEP_SAMPLE_SHADING, FETCH_SUBPASS_INPUTS, SPLIT_PUSH_CONSTANTS]);
    // A shader for OpenGL is brought up to 4.60.
    list.extend([CLIP_VERTEX, EMULATE_IMAGES, REPLACE_BUILT_INS, AGREE_VARYINGS, ADAPT_DECLARATIONS]);
    // The first makes uniforms, which must be there to be gathered.
    list.extend([DRAW_BUILT_INS, DROP_LACKING_STATE, SIZE_BUILT_IN_ARRAYS]);
    // From here on it has the interface that it would have for Vulkan, but that each element has a binding.
    let gathering = OPENGL_TO_SPIRV.iter().position(|own| own.name == "gather-uniforms").expect("it is in the list");
    list.extend(&OPENGL_TO_SPIRV[..gathering]);
    list.push(SPLIT_RESOURCE_ARRAYS);
    list.extend(&OPENGL_TO_SPIRV[gathering..]);
    // The first two go by bindings, and the others by what can be written.
    list.extend([SPLIT_SAMPLERS, STATE_ACCESS, JOIN_FENCES, REFUSE_DIVERGENT_BARRIERS]);
    list.extend([END_DISCARDED_LOOPS, END_FALL_THROUGH, SPLIT_SWIZZLE_STORES, STATE_TARGET]);
    list
}
