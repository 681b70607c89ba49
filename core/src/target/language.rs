//! Which versions have each stage, type, built-in variable and qualifier. Operations have their own table.

use super::{Since, Version, feature};
use crate::interface::{Keyword, Stage, Storage};
use crate::types::{Precision, Scalar, Type};

const GEOMETRY: Since = Since::both(150, 320).or(&["GL_EXT_geometry_shader", "GL_OES_geometry_shader"]);
const TESSELLATION: Since = Since::both(400, 320).or(&[
    "GL_EXT_tessellation_shader",
    "GL_OES_tessellation_shader",
    "GL_ARB_tessellation_shader",
]);
const COMPUTE: Since = Since::both(430, 310).or(&["GL_ARB_compute_shader"]);
const SAMPLE_VARIABLES: Since = Since::both(400, 320).or(&["GL_OES_sample_variables", "GL_ARB_sample_shading"]);
const IMAGES: Since = Since::both(420, 310).or(&["GL_ARB_shader_image_load_store"]);
const ENHANCED_LAYOUTS: Since = Since::desktop(440).or(&["GL_ARB_enhanced_layouts"]);
const BUFFER_REFERENCES: Since = Since::extension(&["GL_EXT_buffer_reference"]);
const NOWHERE: Since = Since::extension(&[]);

pub fn stage(stage: Stage) -> Since {
    match stage {
        Stage::Vertex | Stage::Fragment => Since::ALWAYS,
        Stage::Geometry => GEOMETRY,
        Stage::TessellationControl | Stage::TessellationEvaluation => TESSELLATION,
        Stage::Compute => COMPUTE,
    }
}

/// For the type itself, not for what is in it.
pub fn of_type(ty: &Type) -> Since {
    match ty {
        Type::Vector(Scalar::Uint, _) => feature::FULL_INTEGERS,
        Type::Vector(Scalar::Double, _) | Type::Matrix { scalar: Scalar::Double, .. } => {
            Since::desktop(400).or(&["GL_ARB_gpu_shader_fp64"])
        }
        Type::Vector(Scalar::Int64 | Scalar::Uint64, _) => feature::INT64_ARITHMETIC,
        Type::Vector(scalar, _) | Type::Matrix { scalar, .. } if matches!(scalar.bits(), 8 | 16) => {
            feature::SMALL_TYPES
        }
        Type::Matrix { columns, rows, .. } if columns != rows => feature::NON_SQUARE_MATRICES,
        Type::Opaque(name) if matches!(&**name, "sampler" | "samplerShadow") || ty.as_string().is_some() => {
            Since::ALWAYS
        }
        // Vulkan's handles become samplers.
        Type::Opaque(name) => of_handle(&name.replace("texture", "sampler").replace("subpassInput", "sampler2D")),
        Type::Reference(_) => BUFFER_REFERENCES,
        _ => Since::ALWAYS,
    }
}

/// A separate texture or sampler, or a subpass input.
pub fn is_vulkan_handle(name: &str) -> bool {
    matches!(name, "sampler" | "samplerShadow") || name.contains("texture") || name.contains("subpassInput")
}

fn of_handle(name: &str) -> Since {
    let Some((prefix, shape)) = name.split_once("sampler").or(name.split_once("image")) else {
        return Since::both(420, 310).or(&["GL_ARB_shader_atomic_counters"]);
    };
    let is_image = name.contains("image");
    match shape {
        "ExternalOES" => Since::extension(&["GL_OES_EGL_image_external", "GL_OES_EGL_image_external_essl3"]),
        "External2DY2YEXT" => Since::extension(&["GL_EXT_YUV_target"]),
        "Buffer" => {
            Since::both(if is_image { 420 } else { 140 }, 320).or(&["GL_EXT_texture_buffer", "GL_OES_texture_buffer"])
        }
        "CubeArray" | "CubeArrayShadow" => Since::both(if is_image { 420 } else { 400 }, 320).or(&[
            "GL_EXT_texture_cube_map_array",
            "GL_OES_texture_cube_map_array",
            "GL_ARB_texture_cube_map_array",
        ]),
        "2D" | "3D" | "Cube" | "2DArray" if is_image => IMAGES,
        _ if is_image => Since::desktop(420).or(IMAGES.extensions),
        "2DMS" => Since::both(150, 310).or(&["GL_ARB_texture_multisample"]),
        "2DMSArray" => {
            Since::both(150, 320).or(&["GL_OES_texture_storage_multisample_2d_array", "GL_ARB_texture_multisample"])
        }
        "2DRect" | "2DRectShadow" => {
            Since::desktop(140).or(if prefix.is_empty() { &["GL_ARB_texture_rectangle"] } else { &[] })
        }
        "1D" | "1DShadow" if prefix.is_empty() => Since::desktop(110),
        "1D" | "1DArray" | "1DArrayShadow" => Since::desktop(130).or(&["GL_EXT_texture_array"]),
        "2D" | "Cube" if prefix.is_empty() => Since::ALWAYS,
        "3D" if prefix.is_empty() => Since::both(110, 300).or(&["GL_OES_texture_3D"]),
        "2DShadow" => Since::both(110, 300).or(&["GL_EXT_shadow_samplers"]),
        _ => Since::both(130, 300).or(&["GL_EXT_texture_array"]),
    }
}

/// `None` for one that we know nothing about.
pub fn built_in_variable(name: &str, of: Stage) -> Option<Since> {
    let is_fragment = of == Stage::Fragment;
    Some(match name.strip_prefix("gl_")? {
        "PointSize" if of == Stage::Geometry => {
            Since::desktop(150).or(&["GL_EXT_geometry_point_size", "GL_OES_geometry_point_size"])
        }
        "PointSize" if of != Stage::Vertex => {
            Since::desktop(150).or(&["GL_EXT_tessellation_point_size", "GL_OES_tessellation_point_size"])
        }
        "Position" | "PointSize" | "FragCoord" | "FrontFacing" | "FragColor" | "FragData" | "DepthRange" => {
            Since::ALWAYS
        }
        "PointCoord" => Since::both(120, 100),
        "FragDepth" | "FragDepthEXT" => Since::both(110, 300).or(&["GL_EXT_frag_depth"]),
        "VertexID" => Since::both(130, 300),
        "InstanceID" => Since::both(140, 300),
        "ClipDistance" => Since::desktop(130),
        "CullDistance" => Since::desktop(450).or(&["GL_ARB_cull_distance"]),
        "PrimitiveID" if is_fragment => GEOMETRY,
        "Layer" if is_fragment => Since::both(430, 320).or(GEOMETRY.extensions),
        "Layer" if of != Stage::Geometry => Since::extension(&["GL_ARB_shader_viewport_layer_array"]),
        "InvocationID" if of == Stage::Geometry => feature::GEOMETRY_INVOCATIONS,
        "in" | "out" | "Layer" | "PrimitiveID" | "PrimitiveIDIn" | "InvocationID" => stage(of),
        "PatchVerticesIn" | "TessCoord" | "TessLevelOuter" | "TessLevelInner" => TESSELLATION,
        "ViewportIndex" => {
            Since::desktop(if is_fragment { 430 } else { 410 }).or(&["GL_ARB_viewport_array", "GL_OES_viewport_array"])
        }
        "BoundingBox" | "BoundingBoxEXT" | "BoundingBoxOES" => Since {
            desktop: None,
            es: Some(320),
            extensions: &["GL_EXT_primitive_bounding_box", "GL_OES_primitive_bounding_box"],
        },
        "SampleID" | "SamplePosition" | "SampleMask" | "SampleMaskIn" | "NumSamples" => SAMPLE_VARIABLES,
        "HelperInvocation" => Since::both(450, 310),
        "NumWorkGroups" | "WorkGroupID" | "LocalInvocationID" | "GlobalInvocationID" | "LocalInvocationIndex" => {
            COMPUTE
        }
        "BaseVertex" | "BaseInstance" => Since::desktop(460),
        "DrawID" => Since::desktop(460).or(&["GL_ANGLE_multi_draw"]),
        "ViewIndex" => Since::extension(&["GL_EXT_multiview"]),
        "ViewID_OVR" => Since::extension(&["GL_OVR_multiview", "GL_OVR_multiview2"]),
        "LastFragData" => {
            Since::extension(&["GL_EXT_shader_framebuffer_fetch", "GL_EXT_shader_framebuffer_fetch_non_coherent"])
        }
        "LastFragColorARM" => Since::extension(&["GL_ARM_shader_framebuffer_fetch"]),
        "LastFragDepthARM" | "LastFragStencilARM" => {
            Since::extension(&["GL_ARM_shader_framebuffer_fetch_depth_stencil"])
        }
        other if other.starts_with("Subgroup") || other == "NumSubgroups" => Since::extension(&[
            "GL_KHR_shader_subgroup_basic",
            "GL_KHR_shader_subgroup_ballot",
            "GL_KHR_shader_subgroup_vote",
            "GL_KHR_shader_subgroup_arithmetic",
        ]),
        _ => return None,
    })
}

/// The precision that an ES version declares a built-in variable with.
pub fn built_in_precision(name: &str, version: Version) -> Precision {
    match name {
        "gl_SampleID" | "gl_NumSamples" => Precision::Low,
        "gl_PointCoord" | "gl_SamplePosition" => Precision::Medium,
        "gl_FragCoord" | "gl_PointSize" if version.number == 100 => Precision::Medium,
        _ => Precision::High,
    }
}

/// The state of OpenGL 2, which only old versions and compatibility profiles have.
pub fn is_fixed_function(name: &str) -> bool {
    const STARTS: [&str; 22] = [
        "Vertex",
        "Normal",
        "Color",
        "SecondaryColor",
        "MultiTexCoord",
        "Fog",
        "TexCoord",
        "ClipVertex",
        "ClipPlane",
        "ModelView",
        "Projection",
        "Texture",
        "FrontColor",
        "FrontSecondary",
        "FrontMaterial",
        "FrontLight",
        "Back",
        "Light",
        "EyePlane",
        "ObjectPlane",
        "Point",
        "Material",
    ];
    let is_modern = matches!(name, "gl_VertexID" | "gl_VertexIndex" | "gl_PointSize" | "gl_PointCoord");
    !is_modern && name.strip_prefix("gl_").is_some_and(|rest| STARTS.iter().any(|start| rest.starts_with(start)))
}

pub fn keyword(keyword: Keyword) -> Since {
    match keyword {
        Keyword::Precise => feature::PRECISE,
        Keyword::Invariant => Since::both(120, 100),
        Keyword::Smooth | Keyword::Flat => Since::both(130, 300),
        Keyword::NoPerspective => Since::desktop(130).or(&["GL_NV_shader_noperspective_interpolation"]),
        Keyword::Centroid => Since::both(120, 300),
        Keyword::Sample => Since::both(400, 320).or(&["GL_OES_shader_multisample_interpolation", "GL_ARB_gpu_shader5"]),
        Keyword::Patch => TESSELLATION,
        Keyword::Coherent | Keyword::Volatile | Keyword::Restrict | Keyword::ReadOnly | Keyword::WriteOnly => IMAGES,
        Keyword::ExplicitInterpolation => Since::extension(&["GL_AMD_shader_explicit_vertex_parameter"]),
        Keyword::PerVertexNv | Keyword::PerVertex => {
            Since::extension(&["GL_NV_fragment_shader_barycentric", "GL_EXT_fragment_shader_barycentric"])
        }
        _ => Since::extension(&["GL_KHR_memory_scope_semantics"]),
    }
}

/// An entry of `layout(...)` on a variable of type `ty`, or on no variable.
pub fn layout(name: &str, storage: Storage, ty: &Type, of: Stage) -> Since {
    const ES_FORMATS: [&str; 13] = [
        "rgba32f",
        "rgba16f",
        "r32f",
        "rgba8",
        "rgba8_snorm",
        "rgba32i",
        "rgba16i",
        "rgba8i",
        "r32i",
        "rgba32ui",
        "rgba16ui",
        "rgba8ui",
        "r32ui",
    ];
    let faces_application =
        matches!((storage, of), (Storage::In, Stage::Vertex) | (Storage::Out | Storage::InOut, Stage::Fragment));
    match name {
        "location" if faces_application => Since::both(330, 300).or(&["GL_ARB_explicit_attrib_location"]),
        "location" if storage == Storage::Uniform => Since::both(430, 310).or(&["GL_ARB_explicit_uniform_location"]),
        "location" if matches!(ty.innermost(), Type::Struct(fields) if fields.is_block) => {
            Since::both(440, 310).or(ENHANCED_LAYOUTS.extensions)
        }
        "location" => Since::both(410, 310).or(&["GL_ARB_separate_shader_objects"]),
        "binding" => Since::both(420, 310).or(&["GL_ARB_shading_language_420pack"]),
        "offset" if ty.contains_opaque() => of_handle("atomic_uint"),
        "offset" | "align" | "component" | "xfb_buffer" | "xfb_offset" | "xfb_stride" => ENHANCED_LAYOUTS,
        "index" => Since::desktop(330).or(&["GL_EXT_blend_func_extended"]),
        "stream" => Since::desktop(400).or(&["GL_ARB_gpu_shader5"]),
        "std140" | "packed" | "row_major" | "column_major" => feature::UNIFORM_BLOCKS,
        "std430" => feature::BUFFER_BLOCKS,
        "scalar" => Since::extension(&["GL_EXT_scalar_block_layout"]),
        "buffer_reference" | "buffer_reference_align" => BUFFER_REFERENCES,
        // Where the target has no specialisation, it is printed as a macro.
        "constant_id" => Since::ALWAYS,
        "origin_upper_left" | "pixel_center_integer" => Since::desktop(150).or(&["GL_ARB_fragment_coord_conventions"]),
        "depth_any" | "depth_greater" | "depth_less" | "depth_unchanged" => {
            Since::desktop(420).or(&["GL_EXT_conservative_depth"])
        }
        "early_fragment_tests" => IMAGES,
        "invocations" => feature::GEOMETRY_INVOCATIONS,
        "num_views" => Since::extension(&["GL_OVR_multiview", "GL_OVR_multiview2"]),
        "noncoherent" => Since::extension(&["GL_EXT_shader_framebuffer_fetch_non_coherent"]),
        "post_depth_coverage" => Since::extension(&["GL_ARB_post_depth_coverage", "GL_EXT_post_depth_coverage"]),
        "bindless_sampler" | "bindless_image" => feature::BINDLESS,
        _ if name.starts_with("blend_support") => {
            Since { desktop: None, es: Some(320), extensions: &["GL_KHR_blend_equation_advanced"] }
        }
        _ if name.contains("interlock") => Since::extension(&["GL_ARB_fragment_shader_interlock"]),
        _ if ES_FORMATS.contains(&name) => IMAGES,
        _ if ty.contains_opaque() => Since::desktop(420).or(IMAGES.extensions),
        // The primitives, spacings and sizes that belong to the stage.
        _ if *ty == Type::Void && !name.ends_with(char::is_uppercase) => stage(of),
        _ => NOWHERE,
    }
}
