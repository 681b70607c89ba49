//! Where code runs, and where a variable lives.

use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::{Since, feature};

/// The stages, in pipeline order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumIter, EnumString, IntoStaticStr)]
pub enum Stage {
    #[strum(serialize = "vert")]
    Vertex,
    #[strum(serialize = "tesc")]
    TessellationControl,
    #[strum(serialize = "tese")]
    TessellationEvaluation,
    #[strum(serialize = "geom")]
    Geometry,
    #[strum(serialize = "frag")]
    Fragment,
    #[strum(serialize = "comp")]
    Compute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Storage {
    In,
    Out,
    /// A fragment output that starts with what the framebuffer holds.
    InOut,
    Uniform,
    Buffer,
    Shared,
    /// A specialisation constant.
    Specialised,
    /// A table that the shader only reads.
    Const,
    /// A global that belongs to one invocation.
    Private,
    Local,
}

impl Storage {
    /// Whether anything outside the invocation can see it.
    pub fn is_interface(self) -> bool {
        !matches!(self, Self::Const | Self::Private | Self::Local)
    }
}

impl Stage {
    /// Whether invocations can read the outputs that others write.
    pub fn shares_outputs(self) -> bool {
        match self {
            Self::TessellationControl => true,
            Self::Vertex | Self::TessellationEvaluation | Self::Geometry | Self::Fragment | Self::Compute => false,
        }
    }

    pub fn since(self) -> Since {
        match self {
            Self::Vertex | Self::Fragment => Since::ALWAYS,
            Self::Geometry => feature::GEOMETRY,
            Self::TessellationControl | Self::TessellationEvaluation => feature::TESSELLATION,
            Self::Compute => feature::COMPUTE,
        }
    }
}
