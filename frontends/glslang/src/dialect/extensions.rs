//! What drivers offer where glslang does not, one row an extension. An extension that glslang has in every version that
//! drivers offer it in needs no row.

use lunargoo_lang::Since;
use lunargoo_lang::Stage::{self, Fragment, Geometry, TessellationControl, TessellationEvaluation, Vertex};

pub struct Extension {
    pub name: &'static str,
    /// The first versions in which a driver offers it.
    pub offered: Since,
    /// The first versions in which glslang has its syntax and variables.
    pub grammar: Since,
    /// Built-in functions that it brings, with all the overloads that they have in `grammar`. `old=new` renames one.
    pub functions: &'static str,
    /// What glslang has in no version, each for some stages or for all.
    pub declarations: &'static [(&'static [Stage], &'static str)],
    /// The extensions under which glslang has what it brings.
    pub stand_ins: &'static str,
    /// It lets an `int` stand for a `uint`.
    pub converts_to_unsigned: bool,
}

const fn row(name: &'static str, offered: Since, grammar: Since) -> Extension {
    Extension { name, offered, grammar, functions: "", declarations: &[], stand_ins: "", converts_to_unsigned: false }
}

/// For every desktop version.
const fn desktop(name: &'static str, grammar: u16) -> Extension {
    row(name, Since::desktop(110), Since::desktop(grammar))
}

const fn es(name: &'static str, offered: u16, grammar: u16) -> Extension {
    row(name, Since::es(offered), Since::es(grammar))
}

impl Extension {
    const fn functions(self, functions: &'static str) -> Self {
        Self { functions, ..self }
    }

    const fn declares(self, declarations: &'static [(&'static [Stage], &'static str)]) -> Self {
        Self { declarations, ..self }
    }

    const fn like(self, stand_ins: &'static str) -> Self {
        Self { stand_ins, ..self }
    }

    const fn converts_to_unsigned(self) -> Self {
        Self { converts_to_unsigned: true, ..self }
    }
}

pub const COMPATIBILITY: &str = "GL_ARB_compatibility";

const ALL: &[Stage] = &[];
const BEFORE_RASTERISER: &[Stage] = &[Vertex, TessellationControl, TessellationEvaluation, Geometry];

macro_rules! integer_functions {
    () => {
        "bitCount bitfieldExtract bitfieldInsert bitfieldReverse findLSB findMSB uaddCarry usubBorrow umulExtended \
        imulExtended frexp ldexp "
    };
}

macro_rules! bit_casts {
    () => {
        "floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat "
    };
}

macro_rules! wide_functions {
    () => {
        "abs sign min max clamp mix lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual "
    };
}

macro_rules! atomics {
    () => {
        "atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExchange atomicCompSwap "
    };
}

const DISTANCES: &[(&[Stage], &str)] = &[
    (BEFORE_RASTERISER, "out highp float gl_ClipDistance[]; out highp float gl_CullDistance[];"),
    (&[Fragment], "in highp float gl_ClipDistance[]; in highp float gl_CullDistance[];"),
    (
        ALL,
        "const mediump int gl_MaxClipDistances = 8; const mediump int gl_MaxCullDistances = 8; \
        const mediump int gl_MaxCombinedClipAndCullDistances = 8;",
    ),
];

#[rustfmt::skip]
pub const EXTENSIONS: &[Extension] = &[
    desktop("GL_AMD_conservative_depth", 420),
    desktop("GL_AMD_shader_stencil_export", 110).declares(&[(&[Fragment], "out int gl_FragStencilRefAMD;")]),
    desktop("GL_AMD_shader_trinary_minmax", 430).functions("min3 max3 mid3"),
    desktop("GL_AMD_texture_texture4", 400).declares(&[(ALL, "vec4 texture4(sampler2D, vec2);")]),
    desktop("GL_AMD_vertex_shader_layer", 450).like("GL_ARB_shader_viewport_layer_array"),
    desktop("GL_AMD_vertex_shader_viewport_index", 450).like("GL_ARB_shader_viewport_layer_array"),
    es("GL_ANGLE_base_vertex_base_instance_shader_builtin", 300, 300)
        .declares(&[(&[Vertex], "in highp int gl_BaseVertex; in highp int gl_BaseInstance;")]),
    es("GL_ANGLE_clip_cull_distance", 300, 300).declares(DISTANCES),
    es("GL_APPLE_clip_distance", 100, 100).declares(&[(&[Vertex], "varying highp float gl_ClipDistance[];")]),
    desktop("GL_ARB_ES3_1_compatibility", 450).functions("mix"),
    desktop("GL_ARB_ES3_2_compatibility", 110),
    desktop("GL_ARB_arrays_of_arrays", 430),
    desktop(COMPATIBILITY, 110),
    desktop("GL_ARB_compute_shader", 430).functions(concat!(atomics!(),
        "barrier memoryBarrier memoryBarrierAtomicCounter memoryBarrierBuffer memoryBarrierImage memoryBarrierShared \
        groupMemoryBarrier")),
    desktop("GL_ARB_conservative_depth", 420),
    desktop("GL_ARB_cull_distance", 450),
    desktop("GL_ARB_derivative_control", 450).functions("dFdxCoarse dFdyCoarse fwidthCoarse dFdxFine dFdyFine fwidthFine"),
    desktop("GL_ARB_draw_buffers", 110),
    desktop("GL_ARB_draw_instanced", 140).declares(&[(&[Vertex], "in int gl_InstanceIDARB;")]),
    desktop("GL_ARB_enhanced_layouts", 440),
    desktop("GL_ARB_explicit_attrib_location", 330),
    desktop("GL_ARB_explicit_uniform_location", 430),
    desktop("GL_ARB_fragment_coord_conventions", 150),
    desktop("GL_ARB_fragment_layer_viewport", 430),
    desktop("GL_ARB_gpu_shader5", 420).converts_to_unsigned().functions(concat!(integer_functions!(), bit_casts!(),
        "fma packUnorm2x16 packUnorm4x8 packSnorm4x8 unpackUnorm2x16 unpackUnorm4x8 unpackSnorm4x8 textureGather \
        textureGatherOffset textureGatherOffsets interpolateAtCentroid interpolateAtSample interpolateAtOffset \
        EmitStreamVertex EndStreamPrimitive")),
    row("GL_ARB_gpu_shader_fp64", Since::desktop(140), Since::desktop(150)).functions(concat!(wide_functions!(),
        "sqrt inversesqrt floor trunc round roundEven ceil fract mod modf step smoothstep isnan isinf fma frexp ldexp \
        length distance dot cross normalize faceforward reflect refract matrixCompMult outerProduct transpose \
        determinant inverse packDouble2x32 unpackDouble2x32")),
    row("GL_ARB_gpu_shader_int64", Since::desktop(140), Since::desktop(450)).functions(concat!(wide_functions!(),
        "doubleBitsToInt64 doubleBitsToUint64 int64BitsToDouble uint64BitsToDouble packInt2x32 packUint2x32 \
        unpackInt2x32 unpackUint2x32")),
    desktop("GL_ARB_sample_shading", 400),
    desktop("GL_ARB_separate_shader_objects", 440),
    desktop("GL_ARB_shader_atomic_counter_ops", 450).functions(
        "atomicCounterAddARB atomicCounterSubtractARB atomicCounterMinARB atomicCounterMaxARB atomicCounterAndARB \
        atomicCounterOrARB atomicCounterXorARB atomicCounterExchangeARB atomicCounterCompSwapARB"),
    desktop("GL_ARB_shader_atomic_counters", 420).functions("atomicCounter atomicCounterIncrement atomicCounterDecrement"),
    desktop("GL_ARB_shader_ballot", 450).functions("ballotARB readInvocationARB readFirstInvocationARB"),
    desktop("GL_ARB_shader_bit_encoding", 330).functions(bit_casts!()),
    desktop("GL_ARB_shader_clock", 450).functions("clockARB clock2x32ARB"),
    desktop("GL_ARB_shader_draw_parameters", 440),
    desktop("GL_ARB_shader_group_vote", 430).functions("anyInvocationARB allInvocationsARB allInvocationsEqualARB"),
    desktop("GL_ARB_shader_image_load_store", 420).functions(
        "imageLoad imageStore imageAtomicAdd imageAtomicMin imageAtomicMax imageAtomicAnd imageAtomicOr imageAtomicXor \
        imageAtomicExchange imageAtomicCompSwap memoryBarrier"),
    desktop("GL_ARB_shader_image_size", 430).functions("imageSize"),
    desktop("GL_ARB_shader_precision", 110),
    desktop("GL_ARB_shader_stencil_export", 140),
    desktop("GL_ARB_shader_storage_buffer_object", 430).functions(atomics!()),
    row("GL_ARB_shader_subroutine", Since::desktop(140), Since::desktop(140)),
    desktop("GL_ARB_shader_texture_image_samples", 450).functions("textureSamples imageSamples"),
    desktop("GL_ARB_shader_viewport_layer_array", 450),
    desktop("GL_ARB_shading_language_420pack", 420),
    desktop("GL_ARB_shading_language_packing", 420).functions(
        "packUnorm2x16 packSnorm2x16 packUnorm4x8 packSnorm4x8 packHalf2x16 unpackUnorm2x16 unpackSnorm2x16 \
        unpackUnorm4x8 unpackSnorm4x8 unpackHalf2x16"),
    desktop("GL_ARB_tessellation_shader", 420).functions("barrier"),
    desktop("GL_ARB_texture_gather", 400).functions("textureGather textureGatherOffset"),
    desktop("GL_ARB_texture_multisample", 150).functions("texelFetch textureSize"),
    desktop("GL_ARB_texture_query_levels", 430).functions("textureQueryLevels"),
    desktop("GL_ARB_texture_query_lod", 400).functions("textureQueryLod textureQueryLOD=textureQueryLod"),
    desktop("GL_ARB_texture_rectangle", 140),
    desktop("GL_ARB_uniform_buffer_object", 140),
    desktop("GL_ARB_viewport_array", 410),
    es("GL_EXT_clip_cull_distance", 300, 300).declares(DISTANCES),
    desktop("GL_EXT_draw_instanced", 140),
    // It also brings the old look-ups of `prototypes.rs`.
    desktop(lunargoo_lang::GPU_SHADER4, 150).like("GL_EXT_texture_array")
        .functions("abs sign min max clamp round truncate=trunc lessThan \
        lessThanEqual greaterThan greaterThanEqual equal notEqual"),
    es("GL_EXT_separate_shader_objects", 300, 310),
    es("GL_EXT_shader_group_vote", 300, 300).declares(&[(ALL,
        "bool anyInvocationEXT(bool); bool allInvocationsEXT(bool); bool allInvocationsEqualEXT(bool);")]),
    row("GL_EXT_shader_integer_mix", Since::both(130, 300), Since::both(450, 310)).functions("mix"),
    es("GL_EXT_texture_query_lod", 300, 300).declares(&[(&[Fragment],
        "highp vec2 textureQueryLOD(sampler2D, vec2); highp vec2 textureQueryLOD(sampler3D, vec3); \
        highp vec2 textureQueryLOD(samplerCube, vec3); highp vec2 textureQueryLOD(sampler2DArray, vec2);")]),
    desktop("GL_INTEL_shader_atomic_float_minmax", 450).functions(atomics!())
        .like("GL_EXT_shader_atomic_float GL_EXT_shader_atomic_float2")
        .declares(&[(ALL, "float atomicCompSwap(coherent volatile inout float, float, float);")]),
    row("GL_MESA_shader_integer_functions", Since::both(130, 300), Since::both(400, 310))
        .converts_to_unsigned().functions(integer_functions!()),
    es("GL_NV_image_formats", 310, 310),
    desktop("GL_NV_shader_atomic_float", 450).like("GL_EXT_shader_atomic_float")
        .functions(concat!(atomics!(), "imageAtomicAdd imageAtomicExchange")),
    es("GL_OES_sample_variables", 300, 310),
    es("GL_OES_shader_multisample_interpolation", 300, 310)
        .functions("interpolateAtCentroid interpolateAtSample interpolateAtOffset"),
    es("GL_OES_viewport_array", 310, 310).like("GL_ARB_viewport_array").declares(&[
        (&[Geometry], "out highp int gl_ViewportIndex;"),
        (&[Fragment], "flat in highp int gl_ViewportIndex;"),
        (ALL, "const highp int gl_MaxViewports = 16;"),
    ]),
];

/// Mesa has these for integers in every version. A shader that is valid without them means those for floats.
pub const EARLY_INTEGERS: Extension = desktop("", 130).functions("abs sign min max clamp");

/// For a word of the core language that glslang takes only from a later version: the word, and what it needs.
pub const LATE_WORDS: [(&str, Extension); 4] = [
    ("inverse", row("", Since::desktop(140), Since::desktop(150)).functions("inverse")),
    ("gl_PerVertex", row("", Since::desktop(150), Since::desktop(410))),
    // Rectangles are on by default.
    ("sampler2DRect", desktop("", 140)),
    ("sampler2DRectShadow", desktop("", 140)),
];
