//! The stages, as the library shows them.

use std::path::Path;

use lunargoo_lang as inner;
use strum::IntoEnumIterator;

/// A stage of the pipeline. They are ordered as the pipeline runs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

impl Stage {
    /// Every stage, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        inner::Stage::iter().map(Self::from_inner)
    }

    /// The stage for a suffix such as `frag` or `vs`, in either case.
    pub fn from_suffix(suffix: &str) -> Option<Self> {
        Some(match suffix.to_ascii_lowercase().as_str() {
            "vert" | "vs" | "vsh" => Self::Vertex,
            "tesc" => Self::TessellationControl,
            "tese" => Self::TessellationEvaluation,
            "geom" => Self::Geometry,
            "frag" | "fs" | "fsh" => Self::Fragment,
            "comp" => Self::Compute,
            "task" => Self::Task,
            "mesh" => Self::Mesh,
            "rgen" => Self::RayGeneration,
            "rint" => Self::Intersection,
            "rahit" => Self::AnyHit,
            "rchit" => Self::ClosestHit,
            "rmiss" => Self::Miss,
            "rcall" => Self::Callable,
            _ => return None,
        })
    }

    /// The stage for a name such as `water.frag` or `water.frag.glsl`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let suffix = path.as_ref().extension()?.to_str()?;
        if suffix.eq_ignore_ascii_case("glsl") {
            Self::from_path(path.as_ref().file_stem()?)
        } else {
            Self::from_suffix(suffix)
        }
    }

    /// Its usual suffix, such as `frag`.
    pub fn suffix(self) -> &'static str {
        self.inner().into()
    }

    #[doc(hidden)]
    pub fn from_inner(stage: inner::Stage) -> Self {
        match stage {
            inner::Stage::Vertex => Self::Vertex,
            inner::Stage::TessellationControl => Self::TessellationControl,
            inner::Stage::TessellationEvaluation => Self::TessellationEvaluation,
            inner::Stage::Geometry => Self::Geometry,
            inner::Stage::Fragment => Self::Fragment,
            inner::Stage::Compute => Self::Compute,
            inner::Stage::Task => Self::Task,
            inner::Stage::Mesh => Self::Mesh,
            inner::Stage::RayGeneration => Self::RayGeneration,
            inner::Stage::Intersection => Self::Intersection,
            inner::Stage::AnyHit => Self::AnyHit,
            inner::Stage::ClosestHit => Self::ClosestHit,
            inner::Stage::Miss => Self::Miss,
            inner::Stage::Callable => Self::Callable,
        }
    }

    #[doc(hidden)]
    pub fn inner(self) -> inner::Stage {
        match self {
            Self::Vertex => inner::Stage::Vertex,
            Self::TessellationControl => inner::Stage::TessellationControl,
            Self::TessellationEvaluation => inner::Stage::TessellationEvaluation,
            Self::Geometry => inner::Stage::Geometry,
            Self::Fragment => inner::Stage::Fragment,
            Self::Compute => inner::Stage::Compute,
            Self::Task => inner::Stage::Task,
            Self::Mesh => inner::Stage::Mesh,
            Self::RayGeneration => inner::Stage::RayGeneration,
            Self::Intersection => inner::Stage::Intersection,
            Self::AnyHit => inner::Stage::AnyHit,
            Self::ClosestHit => inner::Stage::ClosestHit,
            Self::Miss => inner::Stage::Miss,
            Self::Callable => inner::Stage::Callable,
        }
    }
}
