//! Versions of GLSL, and the first that have a thing.

use std::fmt;
use std::str::FromStr;

/// It gives GLSL 1.10 and 1.20 much of 1.30, in other spellings.
pub const GPU_SHADER4: &str = "GL_EXT_gpu_shader4";

/// Who reads the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// OpenGL or OpenGL ES, as text.
    OpenGl,
    /// OpenGL 4.6 as SPIR-V, which matches nothing by name.
    OpenGlSpirv,
    /// As text or as SPIR-V.
    Vulkan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Core,
    Compatibility,
    Es,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u16,
    pub profile: Profile,
}

impl Version {
    pub fn is_es(self) -> bool {
        self.profile == Profile::Es
    }

    pub fn has(self, since: Since) -> bool {
        let first = if self.is_es() { since.es } else { since.desktop };
        first.is_some_and(|first| self.number >= first)
    }
}

/// As it stands after `#version`.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.profile {
            Profile::Es if self.number > 100 => write!(f, "{} es", self.number),
            Profile::Compatibility => write!(f, "{} compatibility", self.number),
            _ => write!(f, "{}", self.number),
        }
    }
}

impl FromStr for Version {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, profile) = text.split_once(' ').unwrap_or((text, ""));
        let number = number.parse()?;
        let profile = match profile {
            "compatibility" => Profile::Compatibility,
            _ if profile == "es" || number == 100 => Profile::Es,
            _ => Profile::Core,
        };
        Ok(Self { number, profile })
    }
}

/// The first versions that have something, and the extensions that bring it to earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Since {
    pub desktop: Option<u16>,
    pub es: Option<u16>,
    pub extensions: &'static [&'static str],
}

impl Since {
    pub const ALWAYS: Self = Self::both(110, 100);

    pub const fn both(desktop: u16, es: u16) -> Self {
        Self { desktop: Some(desktop), es: Some(es), extensions: &[] }
    }

    pub const fn desktop(desktop: u16) -> Self {
        Self { desktop: Some(desktop), es: None, extensions: &[] }
    }

    pub const fn es(es: u16) -> Self {
        Self { desktop: None, es: Some(es), extensions: &[] }
    }

    pub const fn extension(extensions: &'static [&'static str]) -> Self {
        Self { desktop: None, es: None, extensions }
    }

    pub const fn or(self, extensions: &'static [&'static str]) -> Self {
        Self { extensions, ..self }
    }
}

/// Parts of the language that are not operations.
pub mod feature {
    use super::Since;

    /// `uint`, the bitwise operators, `%`, and `min`, `max` and `abs` of integers.
    pub const FULL_INTEGERS: Since = Since::both(130, 300).or(&[super::GPU_SHADER4]);
    pub const GEOMETRY: Since = Since::both(150, 320).or(&["GL_EXT_geometry_shader", "GL_OES_geometry_shader"]);
    pub const TESSELLATION: Since = Since::both(400, 320).or(&[
        "GL_EXT_tessellation_shader",
        "GL_OES_tessellation_shader",
        "GL_ARB_tessellation_shader",
    ]);
    pub const COMPUTE: Since = Since::both(430, 310).or(&["GL_ARB_compute_shader"]);
    pub const MESHES: Since = Since::extension(&["GL_EXT_mesh_shader"]);
    pub const RAY_TRACING: Since = Since::extension(&["GL_EXT_ray_tracing"]);
    pub const RAY_QUERIES: Since = Since::extension(&["GL_EXT_ray_query"]);
    pub const COOPERATIVE_MATRICES: Since = Since::extension(&["GL_KHR_cooperative_matrix"]);
    pub const BFLOAT16: Since = Since::extension(&["GL_EXT_bfloat16"]);
    pub const SPIRV_INTRINSICS: Since = Since::extension(&["GL_EXT_spirv_intrinsics"]);
    pub const SHARED_BLOCKS: Since = Since::extension(&["GL_EXT_shared_memory_block"]);
    pub const QUAD_CONTROL: Since = Since::extension(&["GL_EXT_shader_quad_control"]);
    pub const FRAMEBUFFER_FETCH: Since =
        Since::extension(&["GL_EXT_shader_framebuffer_fetch", "GL_EXT_shader_framebuffer_fetch_non_coherent"]);
    pub const INVARIANT: Since = Since::both(120, 100);
    /// An output may be `invariant` though the input that reads it is not.
    pub const INVARIANT_ON_ONE_SIDE: Since = Since::both(420, 300);
    /// Only the fragment shader need say how a value is interpolated.
    pub const INTERPOLATION_ON_ONE_SIDE: Since = Since::desktop(440);
    pub const STRUCT_VARYINGS: Since = Since::both(150, 300);
    pub const SUBROUTINES: Since = Since::desktop(400).or(&["GL_ARB_shader_subroutine"]);
    pub const SWITCH: Since = Since::both(130, 300);
    /// Assigning, constructing and initialising whole arrays.
    pub const ARRAY_VALUES: Since = Since::both(120, 300);
    /// `in` and `out` in place of `attribute` and `varying`.
    pub const IN_AND_OUT: Since = Since::both(130, 300);
    pub const MIX_OF_FLOATS_BY_BOOLS: Since = Since::both(130, 300);
    pub const MIX_OF_ANYTHING_BY_BOOLS: Since = Since::both(450, 310).or(&["GL_EXT_shader_integer_mix"]);
    pub const NON_SQUARE_MATRICES: Since = Since::both(120, 300);
    pub const MATRIX_FROM_MATRIX: Since = Since::both(120, 100);
    /// Any loop may be written, not only those of Appendix A of ES 1.00.
    pub const GENERAL_LOOPS: Since = Since::both(110, 300);
    pub const INT8_ARITHMETIC: Since =
        Since::extension(&["GL_EXT_shader_explicit_arithmetic_types", "GL_EXT_shader_explicit_arithmetic_types_int8"]);
    pub const INT16_ARITHMETIC: Since = Since::extension(&[
        "GL_EXT_shader_explicit_arithmetic_types",
        "GL_EXT_shader_explicit_arithmetic_types_int16",
        "GL_AMD_gpu_shader_int16",
    ]);
    pub const FLOAT16_ARITHMETIC: Since = Since::extension(&[
        "GL_EXT_shader_explicit_arithmetic_types",
        "GL_EXT_shader_explicit_arithmetic_types_float16",
        "GL_EXT_shader_subgroup_extended_types_float16",
        "GL_AMD_gpu_shader_half_float",
        "GL_NV_gpu_shader5",
    ]);
    pub const INT64_ARITHMETIC: Since = Since::extension(&[
        "GL_EXT_shader_explicit_arithmetic_types",
        "GL_EXT_shader_explicit_arithmetic_types_int64",
        "GL_EXT_shader_subgroup_extended_types_int64",
        "GL_ARB_gpu_shader_int64",
        "GL_NV_gpu_shader5",
    ]);
    pub const SMALL_TYPES: Since = Since::extension(&[
        "GL_EXT_shader_explicit_arithmetic_types",
        "GL_EXT_shader_explicit_arithmetic_types_float16",
        "GL_EXT_shader_explicit_arithmetic_types_int16",
        "GL_EXT_shader_explicit_arithmetic_types_int8",
        "GL_EXT_shader_16bit_storage",
        "GL_EXT_shader_8bit_storage",
        "GL_AMD_gpu_shader_half_float",
        "GL_AMD_gpu_shader_int16",
    ]);
    pub const ARRAYS_OF_ARRAYS: Since = Since::both(430, 310).or(&["GL_ARB_arrays_of_arrays"]);
    pub const UNIFORM_INITIALISERS: Since = Since::desktop(120);
    pub const UNIFORM_BLOCKS: Since = Since::both(140, 300).or(&["GL_ARB_uniform_buffer_object"]);
    pub const BUFFER_BLOCKS: Since = Since::both(430, 310).or(&["GL_ARB_shader_storage_buffer_object"]);
    pub const IO_BLOCKS: Since = Since::both(150, 320).or(&["GL_EXT_shader_io_blocks", "GL_OES_shader_io_blocks"]);
    pub const DRAW_BUFFERS: Since = Since::both(110, 300).or(&["GL_EXT_draw_buffers"]);
    pub const GEOMETRY_INVOCATIONS: Since =
        Since::both(400, 320).or(&["GL_EXT_geometry_shader", "GL_OES_geometry_shader", "GL_ARB_gpu_shader5"]);
    pub const PRECISE: Since =
        Since::both(400, 320).or(&["GL_EXT_gpu_shader5", "GL_OES_gpu_shader5", "GL_ARB_gpu_shader5"]);
    /// Arrays of samplers and of uniform blocks may be indexed at run time.
    pub const DYNAMIC_HANDLES: Since = PRECISE;
    pub const FLOAT_IMAGE_EXCHANGE: Since = Since::both(450, 320).or(&["GL_OES_shader_image_atomic"]);
    /// Samplers and images may be held in variables.
    pub const BINDLESS: Since = Since::extension(&["GL_ARB_bindless_texture"]);
}
