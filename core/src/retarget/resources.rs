//! What the application binds, and the separate sets of binding points that OpenGL has for it.

use super::edit::handle_name;
use crate::interface::{Storage, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Resource {
    UniformBlock,
    Texture,
    Buffer,
    Image,
}

impl Resource {
    /// Atomic counters are none: they always state their binding, and share it.
    pub fn of(variable: &Variable) -> Option<Self> {
        match (variable.storage, handle_name(&variable.ty)) {
            (Storage::Buffer, _) => (!variable.is_referenced()).then_some(Self::Buffer),
            (Storage::Uniform, None) => variable.block().map(|_| Self::UniformBlock),
            (Storage::Uniform, Some(name)) if name.contains("image") => Some(Self::Image),
            (Storage::Uniform, Some(name)) if name != "atomic_uint" => Some(Self::Texture),
            _ => None,
        }
    }
}
