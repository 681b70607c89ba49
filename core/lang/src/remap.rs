//! The changes made to the interface for a target, which the application has to know.

use serde::Serialize;

/// Where a resource is bound. OpenGL has no sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Slot {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<u32>,
    pub binding: u32,
}

/// Where a value lies in an array of `vec4`. The columns of a matrix are one `vec4` apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Packed {
    /// With no array dimensions.
    pub r#type: String,
    /// In bytes, from the start of the array or of the struct that holds it.
    pub offset: u32,
    /// Outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub array: Vec<PackedDimension>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<PackedMember>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PackedDimension {
    pub length: u32,
    /// In bytes.
    pub stride: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PackedMember {
    pub name: String,
    #[serde(flatten)]
    pub place: Packed,
}

/// One choice. `name` is in the output, where a block goes by its block name. Reflection prints these as they are.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Remap {
    /// A built-in variable, or a member of a block such as `Camera.view`, that is now an ordinary variable.
    Variable { name: String, from: String },
    /// An input, an output or a uniform that had no location.
    Location { name: String, storage: &'static str, location: u32 },
    /// A resource that had no binding, or another. Where the target cannot say `to`, the application sets it.
    Binding { name: String, from: Option<Slot>, to: Slot },
    /// A loose uniform that is now a member of `block`, with the scalars of the initialiser that it lost.
    GatheredUniform { name: String, block: String, initial_value: Option<Vec<f64>> },
    /// A loose uniform that now lies in the array `uniform`, likewise.
    PackedUniform {
        name: String,
        uniform: String,
        #[serde(flatten)]
        place: Packed,
        initial_value: Option<Vec<f64>>,
    },
    /// A new uniform, which the application sets to the height of what it draws to, in pixels.
    FramebufferHeight { name: String },
    /// A sampler or an image that was in a struct or in an array of arrays, as `lights[].shadow`.
    ExtractedHandle { name: String, from: String },
    /// An atomic counter that is now `offset` bytes into the buffer `block`, which stands for its `binding`.
    AtomicCounter { name: String, block: String, binding: u32, offset: u32 },
    /// A block whose layout was left to the driver.
    BlockLayout { name: String, layout: &'static str },
    /// A variable of a type that the target lacks, such as `sampler2DRect`.
    Retyped { name: String, from: String, to: String },
    /// The sampler that was one with `texture`, for a language that keeps the two apart.
    SplitSampler { name: String, texture: String },

    /// A texture with the sampler that it is read through. A texture that is only fetched from has none.
    CombinedSampler { name: String, texture: String, sampler: Option<String> },
    /// A member of the push constants, `offset` bytes into them, that is now a uniform.
    PushConstant { name: String, from: String, offset: u32 },
    /// A specialisation constant, with its value. The application may `#define` the macro, if there is one.
    SpecialisationConstant { name: String, id: u32, value: f64, r#macro: Option<String> },
    /// A subpass input that is now a texture, which is read at the fragment's own place.
    SubpassInput { name: String, input_attachment_index: u32 },
}

impl Remap {
    pub fn name_mut(&mut self) -> &mut String {
        match self {
            Self::Variable { name, .. }
            | Self::Location { name, .. }
            | Self::Binding { name, .. }
            | Self::GatheredUniform { name, .. }
            | Self::PackedUniform { name, .. }
            | Self::FramebufferHeight { name }
            | Self::ExtractedHandle { name, .. }
            | Self::AtomicCounter { name, .. }
            | Self::BlockLayout { name, .. }
            | Self::Retyped { name, .. }
            | Self::SplitSampler { name, .. }
            | Self::CombinedSampler { name, .. }
            | Self::PushConstant { name, .. }
            | Self::SpecialisationConstant { name, .. }
            | Self::SubpassInput { name, .. } => name,
        }
    }
}

/// The macro for a specialisation constant, where the target has none. It goes by the id, as Vulkan does.
pub fn constant_macro(id: u32) -> String {
    format!("GLA_CONSTANT_{id}")
}
