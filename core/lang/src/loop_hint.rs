//! What the author of a shader asks for a loop.

use strum::{EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum LoopHint {
    Unroll,
    DontUnroll,
}

impl LoopHint {
    pub const ALL: [Self; 2] = [Self::Unroll, Self::DontUnroll];
    /// It lets GLSL say them, as `[[unroll]]`. Only a compiler for Vulkan is sure to know it.
    pub const EXTENSION: &str = "GL_EXT_control_flow_attributes";

    /// To ask for both is to ask for nothing.
    pub fn of(unroll: bool, dont_unroll: bool) -> Option<Self> {
        (unroll != dont_unroll).then_some(if unroll { Self::Unroll } else { Self::DontUnroll })
    }
}
