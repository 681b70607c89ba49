//! What the application binds, and the separate sets of binding points that OpenGL has for it.

use crate::{Storage, Usage, Variable, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    UniformBlock,
    Texture,
    Buffer,
    Image,
}

impl Resource {
    /// How many binding points every device of the version has.
    pub fn least_bindings(self, version: Version) -> u32 {
        match (self, version.is_es(), version.number) {
            (Self::Buffer | Self::Image, true, _) => 4,
            (Self::Buffer | Self::Image, false, _) => 8,
            (Self::Texture, true, 100) => 8,
            (Self::Texture, false, ..130) => 16,
            (Self::UniformBlock, true, ..310) | (Self::UniformBlock, false, ..150) => 24,
            _ => 32,
        }
    }

    /// Atomic counters are none: they always state their binding, and share it.
    pub fn of(variable: &Variable) -> Option<Self> {
        match (variable.storage, variable.ty.handle()) {
            (Storage::Buffer, _) => (!variable.is_referenced() && !variable.is_shader_record()).then_some(Self::Buffer),
            (Storage::Uniform, None) => variable.block().map(|_| Self::UniformBlock),
            (Storage::Uniform, Some(_)) if variable.ty.has_usage(Usage::Storage) => Some(Self::Image),
            (Storage::Uniform, Some(_)) if !variable.ty.is_counter() => Some(Self::Texture),
            _ => None,
        }
    }
}
