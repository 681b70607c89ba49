//! Which versions have each type and qualifier. Operations and built-in variables have their own tables.

use crate::{Dim, Handle, Image, Keyword, LayoutName, Scalar, Since, Stage, Storage, Type, Usage, feature};

const COUNTERS: Since = Since::both(420, 310).or(&["GL_ARB_shader_atomic_counters"]);
const IMAGES: Since = Since::both(420, 310).or(&["GL_ARB_shader_image_load_store"]);
const ENHANCED_LAYOUTS: Since = Since::desktop(440).or(&["GL_ARB_enhanced_layouts"]);
const BUFFER_REFERENCES: Since = Since::extension(&["GL_EXT_buffer_reference"]);
const NOWHERE: Since = Since::extension(&[]);

/// For the type itself, not for what is in it.
pub fn of_type(ty: &Type) -> Since {
    match ty {
        Type::Vector(Scalar::Uint, _) => feature::FULL_INTEGERS,
        Type::Vector(Scalar::BFloat, _) => feature::BFLOAT16,
        Type::Cooperative(_) => feature::COOPERATIVE_MATRICES,
        Type::Vector(Scalar::Double, _) | Type::Matrix { scalar: Scalar::Double, .. } => {
            Since::desktop(400).or(&["GL_ARB_gpu_shader_fp64"])
        }
        Type::Vector(Scalar::Int64 | Scalar::Uint64, _) => feature::INT64_ARITHMETIC,
        Type::Vector(scalar, _) | Type::Matrix { scalar, .. } if matches!(scalar.bits(), 8 | 16) => {
            feature::SMALL_TYPES
        }
        Type::Matrix { columns, rows, .. } if columns != rows => feature::NON_SQUARE_MATRICES,
        Type::Opaque(Handle::Image(image)) => of_image(*image),
        Type::Opaque(Handle::Counter) => COUNTERS,
        Type::Opaque(Handle::AccelerationStructure) => Since::extension(&["GL_EXT_ray_query", "GL_EXT_ray_tracing"]),
        Type::Opaque(Handle::RayQuery) => feature::RAY_QUERIES,
        Type::Reference(_) => BUFFER_REFERENCES,
        _ => Since::ALWAYS,
    }
}

/// Vulkan's textures and subpass inputs become samplers.
fn of_image(image: Image) -> Since {
    let Image { usage, dim, is_arrayed, is_shadow, is_multisampled, .. } = image;
    let (is_storage, is_float) = (usage == Usage::Storage, image.scalar == Scalar::Float);
    match dim {
        _ if usage == Usage::External => {
            Since::extension(&["GL_OES_EGL_image_external", "GL_OES_EGL_image_external_essl3"])
        }
        _ if usage == Usage::ExternalYuv => Since::extension(&["GL_EXT_YUV_target"]),
        Dim::DimBuffer => {
            Since::both(if is_storage { 420 } else { 140 }, 320).or(&["GL_EXT_texture_buffer", "GL_OES_texture_buffer"])
        }
        Dim::DimCube if is_arrayed => Since::both(if is_storage { 420 } else { 400 }, 320).or(&[
            "GL_EXT_texture_cube_map_array",
            "GL_OES_texture_cube_map_array",
            "GL_ARB_texture_cube_map_array",
        ]),
        Dim::Dim2D | Dim::Dim3D | Dim::DimCube if is_storage && !is_multisampled => IMAGES,
        _ if is_storage => Since::desktop(420).or(IMAGES.extensions),
        _ if is_multisampled && is_arrayed => {
            Since::both(150, 320).or(&["GL_OES_texture_storage_multisample_2d_array", "GL_ARB_texture_multisample"])
        }
        _ if is_multisampled => Since::both(150, 310).or(&["GL_ARB_texture_multisample"]),
        Dim::DimRect => Since::desktop(140).or(if is_float { &["GL_ARB_texture_rectangle"] } else { &[] }),
        Dim::Dim1D if is_float && !is_arrayed => Since::desktop(110),
        Dim::Dim1D => Since::desktop(130).or(&["GL_EXT_texture_array"]),
        Dim::Dim3D if is_float => Since::both(110, 300).or(&["GL_OES_texture_3D"]),
        Dim::Dim2D if is_shadow && !is_arrayed => Since::both(110, 300).or(&["GL_EXT_shadow_samplers"]),
        _ if is_float && !is_arrayed && !is_shadow => Since::ALWAYS,
        _ => Since::both(130, 300).or(&["GL_EXT_texture_array"]),
    }
}

pub fn keyword(keyword: Keyword) -> Since {
    match keyword {
        Keyword::Precise => feature::PRECISE,
        Keyword::Invariant => feature::INVARIANT,
        Keyword::Smooth | Keyword::Flat => Since::both(130, 300),
        Keyword::NoPerspective => Since::desktop(130).or(&["GL_NV_shader_noperspective_interpolation"]),
        Keyword::Centroid => Since::both(120, 300),
        Keyword::Sample => Since::both(400, 320).or(&["GL_OES_shader_multisample_interpolation", "GL_ARB_gpu_shader5"]),
        Keyword::Patch => feature::TESSELLATION,
        Keyword::PerPrimitive => feature::MESHES,
        Keyword::Zeroed => Since::extension(&["GL_EXT_null_initializer"]),
        Keyword::Coherent | Keyword::Volatile | Keyword::Restrict | Keyword::ReadOnly | Keyword::WriteOnly => IMAGES,
        Keyword::ExplicitInterpolation => Since::extension(&["GL_AMD_shader_explicit_vertex_parameter"]),
        Keyword::PerVertexNv | Keyword::PerVertex => {
            Since::extension(&["GL_NV_fragment_shader_barycentric", "GL_EXT_fragment_shader_barycentric"])
        }
        _ => Since::extension(&["GL_KHR_memory_scope_semantics"]),
    }
}

/// An entry of `layout(...)` on a variable of type `ty`, or on no variable.
pub fn layout(name: LayoutName, storage: Storage, ty: &Type, of: Stage) -> Since {
    use LayoutName::*;
    use spirv::ImageFormat as F;
    let faces_application =
        matches!((storage, of), (Storage::In, Stage::Vertex) | (Storage::Out | Storage::InOut, Stage::Fragment));
    match name {
        Location if faces_application => Since::both(330, 300).or(&["GL_ARB_explicit_attrib_location"]),
        Location if storage == Storage::Uniform => Since::both(430, 310).or(&["GL_ARB_explicit_uniform_location"]),
        Location if matches!(ty.innermost(), Type::Struct(fields) if fields.is_block) => {
            Since::both(440, 310).or(ENHANCED_LAYOUTS.extensions)
        }
        Location => Since::both(410, 310).or(&["GL_ARB_separate_shader_objects"]),
        Binding => Since::both(420, 310).or(&["GL_ARB_shading_language_420pack"]),
        Offset if ty.contains_opaque() => COUNTERS,
        Offset | Align | Component | XfbBuffer | XfbOffset | XfbStride => ENHANCED_LAYOUTS,
        Index => Since::desktop(330).or(&["GL_EXT_blend_func_extended"]),
        Stream => Since::desktop(400).or(&["GL_ARB_gpu_shader5"]),
        Std140 | Packed | RowMajor | ColumnMajor => feature::UNIFORM_BLOCKS,
        Std430 => feature::BUFFER_BLOCKS,
        Scalar => Since::extension(&["GL_EXT_scalar_block_layout"]),
        ShaderRecord => feature::RAY_TRACING,
        Decoration(_) => feature::SPIRV_INTRINSICS,
        FullQuads | QuadDerivatives => feature::QUAD_CONTROL,
        BufferReference | BufferReferenceAlign => BUFFER_REFERENCES,
        // Where the target has no specialisation, it is printed as a macro.
        ConstantId => Since::ALWAYS,
        OriginUpperLeft | PixelCenterInteger => Since::desktop(150).or(&["GL_ARB_fragment_coord_conventions"]),
        DepthAny | DepthGreater | DepthLess | DepthUnchanged => Since::desktop(420).or(&["GL_EXT_conservative_depth"]),
        EarlyFragmentTests => IMAGES,
        Invocations => feature::GEOMETRY_INVOCATIONS,
        NumViews => Since::extension(&["GL_OVR_multiview2", "GL_OVR_multiview"]),
        Noncoherent => Since::extension(&["GL_EXT_shader_framebuffer_fetch_non_coherent"]),
        PostDepthCoverage => Since::extension(&["GL_ARB_post_depth_coverage", "GL_EXT_post_depth_coverage"]),
        BindlessSampler | BindlessImage => feature::BINDLESS,
        _ if name.is_blend_equation() => Since::es(320).or(&["GL_KHR_blend_equation_advanced"]),
        _ if (PixelInterlockOrdered..=ShadingRateInterlockUnordered).contains(&name) => {
            Since::extension(&["GL_ARB_fragment_shader_interlock"])
        }
        Format(F::Rgba32f | F::Rgba16f | F::R32f | F::Rgba8 | F::Rgba8Snorm) => IMAGES,
        Format(F::Rgba32i | F::Rgba16i | F::Rgba8i | F::R32i | F::Rgba32ui | F::Rgba16ui | F::Rgba8ui | F::R32ui) => {
            IMAGES
        }
        Format(format) if !matches!(format, F::R64i | F::R64ui) => {
            Since::desktop(420).or(&["GL_ARB_shader_image_load_store", "GL_NV_image_formats"])
        }
        _ if ty.contains_opaque() => Since::desktop(420).or(IMAGES.extensions),
        // The primitives, spacings and sizes that belong to the stage.
        _ if *ty == Type::Void && !name.word().ends_with(char::is_uppercase) => of.since(),
        _ => NOWHERE,
    }
}
