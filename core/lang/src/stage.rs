//! Where code runs, and where a variable lives.

use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::{Since, feature};

/// The stages, in pipeline order. Those of ray tracing call each other, and have no order.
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
    #[strum(serialize = "task")]
    Task,
    #[strum(serialize = "mesh")]
    Mesh,
    #[strum(serialize = "frag")]
    Fragment,
    #[strum(serialize = "comp")]
    Compute,
    #[strum(serialize = "rgen")]
    RayGeneration,
    #[strum(serialize = "rint")]
    Intersection,
    #[strum(serialize = "rahit")]
    AnyHit,
    #[strum(serialize = "rchit")]
    ClosestHit,
    #[strum(serialize = "rmiss")]
    Miss,
    #[strum(serialize = "rcall")]
    Callable,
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
    /// What a task shader's work group hands to its mesh shaders.
    #[strum(serialize = "taskPayloadSharedEXT")]
    TaskPayload,
    /// What a trace hands to the shaders that it runs, and they hand back.
    #[strum(serialize = "rayPayloadEXT")]
    RayPayload,
    #[strum(serialize = "rayPayloadInEXT")]
    IncomingRayPayload,
    /// The same for a callable shader.
    #[strum(serialize = "callableDataEXT")]
    CallableData,
    #[strum(serialize = "callableDataInEXT")]
    IncomingCallableData,
    /// What an intersection shader reports with a hit.
    #[strum(serialize = "hitAttributeEXT")]
    HitAttribute,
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
    /// Whether several invocations write the same outputs.
    pub fn shares_outputs(self) -> bool {
        matches!(self, Self::TessellationControl | Self::Mesh)
    }

    pub fn has_work_groups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }

    /// Whether its invocations can have neighbours to take derivatives from.
    pub fn may_have_derivatives(self) -> bool {
        self == Self::Fragment || self.has_work_groups()
    }

    /// From 0 to 5, and another for each stage of one pipeline. Bindings that users rely on are made from it.
    /// A pipeline may have any number of shaders for each stage of ray tracing, so those have none.
    pub fn slot(self) -> Option<u32> {
        Some(match self {
            Self::Vertex | Self::Mesh => 0,
            Self::TessellationControl | Self::Task => 1,
            Self::TessellationEvaluation => 2,
            Self::Geometry => 3,
            Self::Fragment => 4,
            Self::Compute => 5,
            _ => return None,
        })
    }

    pub fn is_ray_tracing(self) -> bool {
        (Self::RayGeneration..=Self::Callable).contains(&self)
    }

    pub fn is_only_in_vulkan(self) -> bool {
        matches!(self, Self::Task | Self::Mesh) || self.is_ray_tracing()
    }

    pub fn since(self) -> Since {
        match self {
            Self::Vertex | Self::Fragment => Since::ALWAYS,
            Self::Geometry => feature::GEOMETRY,
            Self::TessellationControl | Self::TessellationEvaluation => feature::TESSELLATION,
            Self::Compute => feature::COMPUTE,
            Self::Task | Self::Mesh => feature::MESHES,
            Self::RayGeneration
            | Self::Intersection
            | Self::AnyHit
            | Self::ClosestHit
            | Self::Miss
            | Self::Callable => feature::RAY_TRACING,
        }
    }
}
