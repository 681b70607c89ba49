//! Targets as data: their names, and the extensions that output for each may ask for.

use crate::{Api, GPU_SHADER4, Profile, Since, Version};

/// A target that the user named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedTarget {
    pub version: Version,
    pub has_android_pack: bool,
    pub api: Api,
}

pub const ANDROID_PACK: &str = "GL_ANDROID_extension_pack_es31a";

/// What [`ANDROID_PACK`] turns on.
pub const IN_ANDROID_PACK: [&str; 12] = [
    "GL_KHR_blend_equation_advanced",
    "GL_OES_sample_variables",
    "GL_OES_shader_image_atomic",
    "GL_OES_shader_multisample_interpolation",
    "GL_OES_texture_storage_multisample_2d_array",
    "GL_EXT_geometry_shader",
    "GL_EXT_gpu_shader5",
    "GL_EXT_primitive_bounding_box",
    "GL_EXT_shader_io_blocks",
    "GL_EXT_tessellation_shader",
    "GL_EXT_texture_buffer",
    "GL_EXT_texture_cube_map_array",
];

/// What ES 3.00 has in core.
const FOR_ES_100: [&str; 6] = [
    "GL_OES_standard_derivatives",
    "GL_OES_texture_3D",
    "GL_EXT_draw_buffers",
    "GL_EXT_frag_depth",
    "GL_EXT_shader_texture_lod",
    "GL_EXT_shadow_samplers",
];

const POINT_SIZES: [&str; 2] = ["GL_EXT_geometry_point_size", "GL_EXT_tessellation_point_size"];

/// What these bring is said in another way in SPIR-V, so the output has no line for them.
pub const ABSORBED_IN_SPIRV: [&str; 5] = [
    "GL_OES_EGL_image_external",
    "GL_OES_EGL_image_external_essl3",
    "GL_KHR_blend_equation_advanced",
    "GL_OVR_multiview",
    "GL_OVR_multiview2",
];

/// No OpenGL driver has these.
pub const ONLY_IN_VULKAN: [&str; 22] = [
    "GL_EXT_bfloat16",
    "GL_EXT_buffer_reference",
    "GL_EXT_buffer_reference2",
    "GL_EXT_buffer_reference_uvec2",
    "GL_EXT_debug_printf",
    "GL_EXT_descriptor_heap",
    "GL_EXT_device_group",
    "GL_EXT_fragment_shading_rate",
    "GL_EXT_mesh_shader",
    "GL_EXT_multiview",
    "GL_EXT_nonuniform_qualifier",
    "GL_EXT_null_initializer",
    "GL_EXT_ray_query",
    "GL_EXT_ray_tracing",
    "GL_EXT_samplerless_texture_functions",
    "GL_EXT_scalar_block_layout",
    "GL_EXT_shader_quad_control",
    "GL_EXT_shared_memory_block",
    "GL_EXT_spirv_intrinsics",
    "GL_KHR_cooperative_matrix",
    "GL_KHR_memory_scope_semantics",
    "GL_KHR_vulkan_glsl",
];

/// Extensions that few compilers know, each with the first versions that need no line for it.
const IN_CORE: [(&str, Since); 12] = [
    ("GL_AMD_conservative_depth", Since::desktop(420)),
    ("GL_ANGLE_clip_cull_distance", Since::desktop(450)),
    ("GL_APPLE_clip_distance", Since::desktop(130)),
    ("GL_ARB_ES3_1_compatibility", Since::desktop(450)),
    ("GL_ARB_arrays_of_arrays", Since::both(430, 310)),
    ("GL_ARB_draw_buffers", Since::desktop(110)),
    ("GL_ARB_fragment_layer_viewport", Since::desktop(430)),
    ("GL_ARB_shader_precision", Since::desktop(410)),
    ("GL_ARB_texture_query_levels", Since::desktop(430)),
    ("GL_EXT_clip_cull_distance", Since::desktop(450)),
    ("GL_MESA_shader_integer_functions", Since::both(400, 310)),
    (GPU_SHADER4, Since::both(130, 300)),
];

/// Extensions whose vendor does not tell which versions they are written against.
const WRITTEN_AGAINST: [(&str, Since); 21] = [
    ("GL_ANGLE_clip_cull_distance", Since::es(300)),
    ("GL_ANGLE_multi_draw", Since::es(100)),
    ("GL_APPLE_clip_distance", Since::es(100)),
    ("GL_ARB_shader_draw_parameters", Since::desktop(140)),
    ("GL_ARB_shader_viewport_layer_array", Since::desktop(410)),
    ("GL_ARB_viewport_array", Since::desktop(150)),
    ("GL_EXT_blend_func_extended", Since::es(100)),
    ("GL_EXT_clip_cull_distance", Since::es(300)),
    ("GL_EXT_conservative_depth", Since::es(300)),
    ("GL_EXT_shader_integer_mix", Since::both(130, 300)),
    ("GL_EXT_texture_array", Since::desktop(110)),
    ("GL_EXT_texture_query_lod", Since::es(300)),
    ("GL_EXT_texture_shadow_lod", Since::both(130, 300)),
    ("GL_NV_image_formats", Since::es(310)),
    ("GL_NV_shader_noperspective_interpolation", Since::es(300)),
    ("GL_OES_sample_variables", Since::es(300)),
    ("GL_OES_shader_multisample_interpolation", Since::es(300)),
    ("GL_OES_viewport_array", Since::es(320)),
    ("GL_OVR_multiview", Since::both(330, 300)),
    ("GL_OVR_multiview2", Since::both(330, 300)),
    ("GL_KHR_blend_equation_advanced", Since::both(130, 300)),
];

/// The first desktop version in which each of these brings, by the same words, what the tables say that it does.
const BEFORE_CORE: [(&str, u16); 14] = [
    ("GL_ARB_cull_distance", 130),
    ("GL_ARB_derivative_control", 150),
    ("GL_ARB_explicit_attrib_location", 130),
    ("GL_ARB_explicit_uniform_location", 330),
    ("GL_ARB_fragment_coord_conventions", 130),
    ("GL_ARB_gpu_shader5", 150),
    ("GL_ARB_gpu_shader_fp64", 150),
    ("GL_ARB_sample_shading", 130),
    ("GL_ARB_separate_shader_objects", 150),
    ("GL_ARB_shader_bit_encoding", 130),
    ("GL_ARB_shading_language_420pack", 130),
    ("GL_ARB_shading_language_packing", 130),
    ("GL_ARB_texture_cube_map_array", 130),
    ("GL_ARB_texture_gather", 130),
];

const DESKTOP_VERSIONS: [u16; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

impl NamedTarget {
    pub const VULKAN: Self =
        Self { version: Version { number: 460, profile: Profile::Core }, has_android_pack: false, api: Api::Vulkan };
    pub const OPENGL_SPIRV: Self = Self { api: Api::OpenGlSpirv, ..Self::VULKAN };

    /// Whether the output has precisions. ES needs them, and SPIR-V keeps those that mean something in the source.
    pub fn keeps_precision(self, source_has_precision: bool) -> bool {
        self.version.is_es() || (self.api != Api::OpenGl && source_has_precision)
    }

    /// `100`, `300es`, `310es-aep`, `330`, `430core`, `430compatibility`, `vulkan` and so on.
    pub fn parse(name: &str) -> Option<Self> {
        if name == "vulkan" {
            return Some(Self::VULKAN);
        }
        let (digits, suffix) = name.split_at(name.find(|c: char| !c.is_ascii_digit()).unwrap_or(name.len()));
        let number: u16 = digits.parse().ok()?;
        let profile = match (number, suffix) {
            (100, "" | "es") | (300 | 310 | 320, "es") | (310, "es-aep") => Profile::Es,
            (_, "") | (150.., "core") if DESKTOP_VERSIONS.contains(&number) => Profile::Core,
            (150.., "compatibility") if DESKTOP_VERSIONS.contains(&number) => Profile::Compatibility,
            _ => return None,
        };
        Some(Self { version: Version { number, profile }, has_android_pack: suffix == "es-aep", api: Api::OpenGl })
    }

    /// The extensions that we may turn on unasked.
    pub(super) fn offered_extensions(self) -> Vec<&'static str> {
        match (self.version.is_es(), self.version.number) {
            _ if self.api == Api::Vulkan => ABSORBED_IN_SPIRV.to_vec(),
            (true, 100) => FOR_ES_100.to_vec(),
            (true, 310) if self.has_android_pack => [&IN_ANDROID_PACK[..], &POINT_SIZES].concat(),
            (true, 320) => POINT_SIZES.to_vec(),
            (true, _) => Vec::new(),
            (false, ..130) => vec!["GL_ARB_shader_texture_lod", "GL_ARB_texture_rectangle"],
            (false, _) => vec!["GL_KHR_blend_equation_advanced"],
        }
    }

    /// Whether output for it could use `extension`, on a device that has it.
    pub(super) fn could_use(self, extension: &str) -> bool {
        let before_core = BEFORE_CORE.iter().find(|row| row.0 == extension).map(|row| Since::desktop(row.1));
        let is_of_pack = |name: &&str| name[7..] == *extension.get(7..).unwrap_or_default();
        let in_pack = IN_ANDROID_PACK.iter().chain(&POINT_SIZES).any(is_of_pack) && !extension.starts_with("GL_ARB");
        let since = written_against(extension).or(before_core).or(in_pack.then_some(Since::es(310)));
        self.api == Api::OpenGl && since.is_some_and(|since| self.version.has(since))
    }

    /// The name under which an extension of the source still applies, if it does. What an extension
    /// that is dropped here brought is either in core, or is found missing where it is used.
    pub(super) fn carries(self, extension: &str, source: Version) -> Option<String> {
        let (version, vendor) = (self.version, extension.split('_').nth(1).unwrap_or_default());
        let ending = extension.splitn(3, '_').nth(2).unwrap_or_default();
        let has_ending = |names: &[&str]| names.iter().any(|name| name.splitn(3, '_').nth(2) == Some(ending));
        let has_no_spirv = ending.contains("framebuffer_fetch")
            || matches!(ending, "bindless_texture" | "gpu_shader4" | "texture_array" | "YUV_target" | "compatibility")
            || ABSORBED_IN_SPIRV.contains(&extension);
        if (self.api != Api::OpenGl && has_no_spirv) || (self.api != Api::Vulkan && ONLY_IN_VULKAN.contains(&extension))
        {
            return None;
        }
        if IN_CORE.iter().any(|&(name, since)| name == extension && version.has(since)) {
            return None;
        }
        if let Some(since) = written_against(extension).filter(|_| !has_ending(&IN_ANDROID_PACK)) {
            return version.has(since).then(|| extension.to_owned());
        }
        if ending.starts_with("EGL_image_external") {
            let name =
                if version.number == 100 { "GL_OES_EGL_image_external" } else { "GL_OES_EGL_image_external_essl3" };
            return version.is_es().then(|| name.to_owned());
        }
        let is_replaced = source.is_es()
            && (extension == ANDROID_PACK
                || has_ending(&FOR_ES_100)
                || has_ending(&IN_ANDROID_PACK)
                || has_ending(&POINT_SIZES));
        let stays_on_310 = version == source && !self.has_android_pack && extension != ANDROID_PACK;
        let fits_api = match vendor {
            "ARB" | "AMD" | "INTEL" => !version.is_es(),
            "OES" | "ARM" | "ANDROID" => version.is_es(),
            "QCOM" => version.is_es() || !source.is_es(),
            _ => {
                version.is_es() == source.is_es()
                    || !matches!(ending, "gpu_shader4" | "gpu_shader5" | "texture_array" | "draw_instanced")
            }
        };
        // Most extensions need at least the version that the shader was written for.
        let is_new_enough = version.number
            >= if version.is_es() == source.is_es() {
                source.number
            } else if version.is_es() {
                300
            } else {
                330
            };
        let needs_compute_era =
            ending.starts_with("shader_subgroup") || ending.starts_with("shader_explicit_arithmetic");
        let fits_version = if needs_compute_era {
            version.number >= if version.is_es() { 310 } else { 450 }
        } else {
            is_new_enough || ending.contains("framebuffer_fetch")
        };
        (fits_api && fits_version && (!is_replaced || stays_on_310)).then(|| extension.to_owned())
    }
}

fn written_against(extension: &str) -> Option<Since> {
    WRITTEN_AGAINST.iter().find(|row| row.0 == extension).map(|row| row.1)
}

impl std::fmt::Display for NamedTarget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let pack = if self.has_android_pack { "-aep" } else { "" };
        match self.api {
            Api::OpenGl => write!(f, "{}{pack}", self.version.to_string().replace(' ', "")),
            Api::OpenGlSpirv => f.write_str("SPIR-V for OpenGL"),
            Api::Vulkan => f.write_str("vulkan"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back_and_others_are_turned_down() {
        for name in ["100", "310es-aep", "320es", "120", "430compatibility", "vulkan"] {
            assert_eq!(NamedTarget::parse(name).unwrap().to_string(), name);
        }
        for name in ["300", "330es", "120core", "320es-aep", "", "vulkan450"] {
            assert_eq!(NamedTarget::parse(name), None, "{name}");
        }
    }
}
