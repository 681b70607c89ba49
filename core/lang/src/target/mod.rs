//! The language that a run writes: what it has, and what the output asks of it.

mod capabilities;
mod conventions;
pub mod language;
mod module;
mod needs;
mod offers;
mod output_language;
mod reserved;

use std::fmt;

pub use capabilities::Capabilities;
pub use conventions::{ClipDepth, UniformForm};
pub use module::{Annotation, SourceModule, VulkanVersion};
pub use needs::{Needs, Site};
pub use offers::{ABSORBED_IN_SPIRV, ANDROID_PACK, IN_ANDROID_PACK, NamedTarget, ONLY_IN_VULKAN};
pub use output_language::Language;
use strum::IntoEnumIterator;

use crate::{
    Api, Dim, Extension, Form, Forms, Handle, Header, Image, Op, Profile, Scalar, Since, Stage, Storage, Type, Usage,
    Variable, Version, feature,
};

/// The language that the output must keep to.
#[derive(Clone, Debug)]
pub struct Target {
    pub version: Version,
    pub api: Api,
    /// For any but GLSL, `version` and `api` are those of the Vulkan GLSL that it is made from.
    pub language: Language,
    /// `None` for a shader that came as GLSL.
    pub source_module: Option<SourceModule>,
    /// The oldest that must load the module, if the user has named one.
    pub vulkan_version: Option<VulkanVersion>,
    /// The user vouches that a stage which is compiled apart declares the same inputs and outputs.
    pub neighbours_declare_alike: bool,
    /// The user has said that the device has no `highp` in fragment shaders.
    pub lacks_highp: bool,
    /// What the user wants none of.
    pub avoided: Forms,
    /// The position's y is to be negated.
    pub flips_y: bool,
    /// The range that the position's depth is to be converted to.
    pub clip_depth: Option<ClipDepth>,
    /// `None` leaves the form of the source, where the target has it.
    pub uniforms: Option<UniformForm>,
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
    /// Those that the device is known to have, and that the output could use.
    of_device: Vec<String>,
    /// Names of the interface, which hide built-in functions of the same name.
    hidden: Vec<String>,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_glsl() {
            return f.write_str(self.language.word());
        }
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
            language: Language::Glsl,
            source_module: None,
            vulkan_version: None,
            neighbours_declare_alike: false,
            avoided: Forms::default(),
            flips_y: false,
            clip_depth: None,
            uniforms: None,
            source_forms: header.forms,
            named: None,
            is_unversioned: !header.states_version,
            source_is_vulkan: header.is_vulkan,
            carried: header.extensions.clone(),
            offered,
            of_device: Vec::new(),
            lacks_highp: false,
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
        let (version, api, offered) = (named.version, named.api, named.offered_extensions());
        let own = Self::new(header, Vec::new());
        let mut target = Self { version, api, named: Some(named), is_unversioned: false, carried, offered, ..own };
        // A device that runs the source has what the source requires.
        let required = header.extensions.iter().filter(|extension| extension.behaviour == "require");
        required.for_each(|extension| target.allow(&extension.name));
        target
    }

    /// Lets the output use an extension, if that is one for its version.
    pub fn allow(&mut self, extension: &str) {
        self.of_device.extend(self.could_use(extension).then(|| extension.to_owned()));
    }

    pub fn could_use(&self, extension: &str) -> bool {
        self.named.is_some_and(|named| named.could_use(extension))
    }

    pub fn is_named(&self) -> bool {
        self.named.is_some()
    }

    /// Whether it is GLSL, or the SPIR-V that is made from that.
    pub fn is_glsl(&self) -> bool {
        self.language == Language::Glsl
    }

    /// Whether the shader was written for Vulkan.
    pub fn is_from_vulkan(&self) -> bool {
        self.source_is_vulkan
    }

    pub fn is_vulkan(&self) -> bool {
        self.api == Api::Vulkan
    }

    /// Whether a shader for Vulkan is to become one for OpenGL.
    pub fn leaves_vulkan(&self) -> bool {
        self.source_is_vulkan && !self.is_vulkan()
    }

    /// Whether a shader for OpenGL is to become one for Vulkan.
    pub fn enters_vulkan(&self) -> bool {
        self.is_named() && self.is_vulkan()
    }

    /// Whether it goes from either of the two to the other.
    pub fn changes_api(&self) -> bool {
        self.source_is_vulkan != self.is_vulkan()
    }

    /// Whether each push constant is to become a uniform, which may then be gathered with the others.
    pub fn splits_push_constants(&self) -> bool {
        self.leaves_vulkan() || (self.source_is_vulkan && self.uniforms.is_some())
    }

    /// Whether samplers and images must leave the structs that they are in. A bindless one is a value like any other.
    pub fn extracts_handles(&self) -> bool {
        let moves_uniforms = self.uniforms.is_some_and(|form| form != UniformForm::Loose);
        self.enters_vulkan() || (moves_uniforms && !self.source_is_vulkan && !self.has(feature::BINDLESS))
    }

    /// Whether the output is for another API, which matches by location and binding alone.
    pub fn gains_numbers(&self) -> bool {
        self.is_named() && self.api != Api::OpenGl
    }

    /// The 2D image that takes the place of one that it lacks.
    pub fn stand_in(&self, image: Image) -> Option<Image> {
        let lacks = |since: Since| !self.has(since);
        let is_replaced = match image.dim {
            _ if image.usage == Usage::External => self.is_vulkan(),
            // Those of WebGPU and Metal have no levels.
            Dim::Dim1D => self.version.is_es() || !self.is_glsl(),
            // The coordinates are divided by the size.
            Dim::DimRect if lacks(Op::TextureSize.info().since) => false,
            Dim::DimRect => self.is_vulkan() || lacks(language::of_type(&Type::Opaque(Handle::Image(image)))),
            _ => false,
        };
        let usage = if image.usage == Usage::External { Usage::Combined } else { image.usage };
        (is_replaced && (self.is_named() || !self.is_glsl())).then_some(Image { usage, dim: Dim::Dim2D, ..image })
    }

    /// Whether a vertex input of integers is to be one of floats.
    pub fn converts_input(&self, variable: &Variable, stage: Stage) -> bool {
        let is_attribute = stage == Stage::Vertex && variable.storage == Storage::In && !variable.is_built_in();
        is_attribute
            && matches!(variable.ty, Type::Vector(Scalar::Int | Scalar::Uint, _))
            && !self.has(feature::FULL_INTEGERS)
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
        carried
            .or_else(|| {
                since
                    .extensions
                    .iter()
                    .find(|name| self.offered.contains(name) || self.of_device.iter().any(|own| own == *name))
            })
            .copied()
    }

    pub fn has(&self, since: Since) -> bool {
        let is_portable = !self.is_unversioned || Version { number: 110, profile: Profile::Core }.has(since);
        (self.version.has(since) && is_portable) || self.extension_for(since).is_some()
    }

    /// Whether the output is to have none of `form`. Only OpenGL hands the text to a driver.
    fn avoids(&self, form: Form) -> bool {
        self.avoided.has(form) || (form.info().is_guarded && self.api == Api::OpenGl && !self.source_forms.has(form))
    }

    /// Whether an array may be written as a list of its elements.
    pub fn constructs_arrays(&self) -> bool {
        self.has(feature::ARRAY_VALUES) && !self.avoids(Form::ArrayConstructors)
    }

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

    pub fn capabilities(&self) -> Capabilities {
        use feature::*;
        let is_110 = self.version.number == 110;
        let integers = [(8, INT8_ARITHMETIC), (16, INT16_ARITHMETIC), (64, INT64_ARITHMETIC)];
        Capabilities {
            full_integers: self.has(FULL_INTEGERS),
            general_loops: self.has(GENERAL_LOOPS),
            switch: self.has(SWITCH),
            array_values: self.has(ARRAY_VALUES),
            array_constructors: self.constructs_arrays(),
            forbids_array_constructors: self.avoided.has(Form::ArrayConstructors),
            array_rows: !self.is_named() || self.has(ARRAYS_OF_ARRAYS),
            array_out_parameters: !is_110,
            hides_built_ins: !is_110,
            non_square_matrices: self.has(NON_SQUARE_MATRICES),
            matrix_from_matrix: self.has(MATRIX_FROM_MATRIX),
            bindless_handles: self.has(BINDLESS),
            non_uniform_handles: !self.leaves_vulkan(),
            float16_arithmetic: self.has(FLOAT16_ARITHMETIC),
            integer_widths: integers.iter().filter(|row| self.has(row.1)).map(|row| row.0).chain([1, 32]).collect(),
            selects_float_lanes: self.has(MIX_OF_FLOATS_BY_BOOLS) && self.has_op(Op::Mix),
            selects_any_lanes: self.has(MIX_OF_ANYTHING_BY_BOOLS) && self.has_op(Op::Mix),
            largest_array_value: if self.has(ARRAY_VALUES) {
                (self.api != Api::OpenGl).then_some(4096)
            } else {
                Some(256)
            },
            handles_of: if self.extracts_handles() { Some(Api::Vulkan) } else { self.is_named().then_some(self.api) },
            passes_handles: self.is_glsl(),
            avoided: Form::iter().filter(|&form| self.avoids(form)).collect(),
            ops: Op::ALL.iter().map(|op| self.has(op.info().since)).collect(),
            hidden: self.hidden.clone(),
        }
    }
}
