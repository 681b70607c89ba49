//! What a version of GLSL can say. The middle end asks here, so that printers need not.

pub mod language;
mod module;
mod offers;
mod reserved;

use std::fmt;
use std::str::FromStr;

pub use module::SourceModule;
pub use offers::{ABSORBED_IN_SPIRV, ANDROID_PACK, IN_ANDROID_PACK, NamedTarget, ONLY_IN_VULKAN};

use crate::forms::{Form, Forms};
use crate::interface::{Extension, Header};
use crate::ops::Op;
use crate::types::{Scalar, Type};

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

/// The language that the output must keep to.
#[derive(Clone, Debug)]
pub struct Target {
    pub version: Version,
    pub api: Api,
    /// `None` for a shader that came as GLSL.
    pub source_module: Option<SourceModule>,
    /// The user vouches that a stage which is compiled apart declares the same inputs and outputs.
    pub neighbours_declare_alike: bool,
    /// What the user wants none of.
    pub avoided: Forms,
    source_forms: Forms,
    /// `None` where the output is in the shader's own language.
    named: Option<NamedTarget>,
    source_is_vulkan: bool,
    /// With no `#version` line, a desktop driver reads the same text as GLSL 1.10.
    is_unversioned: bool,
    /// Those of the source that stay on.
    carried: Vec<Extension>,
    /// Those that may be turned on where the output needs them.
    offered: Vec<&'static str>,
    /// Names of the interface, which hide built-in functions of the same name.
    hidden: Vec<String>,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.named.unwrap_or(NamedTarget { version: self.version, has_android_pack: false, api: self.api }).fmt(f)
    }
}

impl Target {
    /// The shader's own language.
    pub fn new(header: &Header, interface_names: Vec<String>) -> Self {
        let has_pack = header.extensions.iter().any(|extension| extension.name == ANDROID_PACK);
        let offered = if has_pack { IN_ANDROID_PACK.to_vec() } else { Vec::new() };
        Self {
            version: header.version,
            api: if header.is_vulkan { Api::Vulkan } else { Api::OpenGl },
            source_module: None,
            neighbours_declare_alike: false,
            avoided: Forms::default(),
            source_forms: header.forms,
            named: None,
            is_unversioned: !header.states_version,
            source_is_vulkan: header.is_vulkan,
            carried: header.extensions.clone(),
            offered,
            hidden: interface_names,
        }
    }

    /// Another language. Names that would hide its functions are changed instead.
    pub fn named(header: &Header, named: NamedTarget) -> Self {
        let mut carried: Vec<Extension> = Vec::new();
        for extension in &header.extensions {
            let name = named
                .carries(&extension.name, header.version)
                .filter(|name| carried.iter().all(|known| known.name != *name));
            carried.extend(name.map(|name| Extension { name, ..extension.clone() }));
        }
        Self {
            version: named.version,
            api: named.api,
            source_module: None,
            neighbours_declare_alike: false,
            avoided: Forms::default(),
            source_forms: header.forms,
            named: Some(named),
            is_unversioned: false,
            source_is_vulkan: header.is_vulkan,
            carried,
            offered: named.offered_extensions(),
            hidden: Vec::new(),
        }
    }

    pub fn is_named(&self) -> bool {
        self.named.is_some()
    }

    pub fn is_vulkan(&self) -> bool {
        self.api == Api::Vulkan
    }

    /// Whether a shader for Vulkan is to become one for OpenGL.
    pub fn leaves_vulkan(&self) -> bool {
        self.source_is_vulkan && !self.is_vulkan()
    }

    /// Whether no function can have a parameter of this type, because the handles in it are
    /// declared in another way for the target, and each use must name its variable.
    pub fn cannot_pass(&self, ty: &Type) -> bool {
        let has_handle = |test: fn(&str) -> bool| ty.contains(&|ty| matches!(ty, Type::Opaque(name) if test(name)));
        self.is_named()
            && match self.api {
                Api::Vulkan if ty.is_aggregate() => ty.contains_opaque(),
                Api::Vulkan => {
                    has_handle(|name| name == "atomic_uint" || name.contains("Rect") || name.contains("External"))
                }
                _ => has_handle(language::is_vulkan_handle),
            }
    }

    /// Whether values of this type are copied and compared in loops. Old versions of GLSL can only take an array
    /// element by element, and so can SPIR-V, to compare it or to change its layout.
    pub fn loops_over(&self, ty: &Type) -> bool {
        let most_scalars = match self.api {
            _ if !self.has(feature::ARRAY_VALUES) => 256,
            Api::OpenGl => return false,
            Api::OpenGlSpirv | Api::Vulkan => 4096,
        };
        ty.contains_array() && ty.size() > most_scalars && !ty.contains_specialised_array()
    }

    pub fn has_android_pack(&self) -> bool {
        self.named.is_some_and(|named| named.has_android_pack)
    }

    pub fn has_fixed_function(&self) -> bool {
        self.version.profile == Profile::Compatibility || (!self.version.is_es() && self.version.number < 140)
    }

    pub fn carried_extensions(&self) -> &[Extension] {
        &self.carried
    }

    /// The extension through which it has something, if any.
    pub fn extension_for(&self, since: Since) -> Option<&'static str> {
        let carried =
            since.extensions.iter().find(|name| self.carried.iter().any(|extension| extension.name == **name));
        carried.or_else(|| since.extensions.iter().find(|name| self.offered.contains(name))).copied()
    }

    pub fn has(&self, since: Since) -> bool {
        let is_portable = !self.is_unversioned || Version { number: 110, profile: Profile::Core }.has(since);
        (self.version.has(since) && is_portable) || self.extension_for(since).is_some()
    }

    /// Whether the output is to have none of `form`. Only OpenGL hands the text to a driver.
    pub fn avoids(&self, form: Form) -> bool {
        self.avoided.has(form) || (form.info().is_guarded && self.api == Api::OpenGl && !self.source_forms.has(form))
    }

    /// Whether an array may be written as a list of its elements.
    pub fn constructs_arrays(&self) -> bool {
        self.has(feature::ARRAY_VALUES) && !self.avoids(Form::ArrayConstructors)
    }

    /// Whether a pass may introduce `op`.
    pub fn has_op(&self, op: Op) -> bool {
        self.has(op.info().since) && !self.hides(op.info().name)
    }

    /// Whether a variable of the interface has taken the name of a built-in function.
    pub fn hides(&self, function: &str) -> bool {
        self.hidden.iter().any(|name| name == function)
    }

    /// Whether a name that the source was free to use cannot be used here.
    pub fn reserves(&self, name: &str, is_global: bool) -> bool {
        self.is_named()
            && (reserved::is_keyword(name, self.version)
                || (self.is_vulkan() && reserved::is_vulkan_keyword(name))
                || (is_global && reserved::is_built_in_function(name, self.version)))
    }

    pub fn has_integer_arithmetic(&self, bits: u32) -> bool {
        match bits {
            1 | 32 => true,
            8 => self.has(feature::INT8_ARITHMETIC),
            16 => self.has(feature::INT16_ARITHMETIC),
            64 => self.has(feature::INT64_ARITHMETIC),
            _ => false,
        }
    }

    /// Whether lanes of this type can each be chosen by a vector of bools.
    pub fn has_lane_select(&self, scalar: Scalar) -> bool {
        let since = if scalar.is_float() { feature::MIX_OF_FLOATS_BY_BOOLS } else { feature::MIX_OF_ANYTHING_BY_BOOLS };
        self.has(since) && self.has_op(Op::Mix)
    }
}
