//! What the author of a shader asks for a loop or a branch.

use strum::{EnumString, IntoStaticStr};

/// It lets GLSL say them, as `[[unroll]]`. Only a compiler for Vulkan is sure to know it.
pub const HINT_EXTENSION: &str = "GL_EXT_control_flow_attributes";

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum LoopHint {
    Unroll,
    DontUnroll,
}

impl LoopHint {
    pub const ALL: [Self; 2] = [Self::Unroll, Self::DontUnroll];

    /// To ask for both is to ask for nothing.
    pub fn of(unroll: bool, dont_unroll: bool) -> Option<Self> {
        (unroll != dont_unroll).then_some(if unroll { Self::Unroll } else { Self::DontUnroll })
    }
}

/// For an `if` or a `switch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum BranchHint {
    /// Run every side, and choose among the results.
    Flatten,
    /// Run only the side that is taken.
    Branch,
}

impl BranchHint {
    /// To ask for both is to ask for nothing.
    pub fn of(flatten: bool, branch: bool) -> Option<Self> {
        (flatten != branch).then_some(if flatten { Self::Flatten } else { Self::Branch })
    }
}
