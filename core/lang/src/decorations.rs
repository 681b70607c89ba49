//! Qualifiers as SPIR-V's decorations and execution modes, for its front end and its back end.

use spirv::{Decoration, ExecutionMode, ExecutionModel, StorageClass};

use crate::LayoutName::{self, *};
use crate::{BuiltIn, Keyword, Stage, Storage};

pub const STAGES: &[(Stage, ExecutionModel)] = &[
    (Stage::Vertex, ExecutionModel::Vertex),
    (Stage::TessellationControl, ExecutionModel::TessellationControl),
    (Stage::TessellationEvaluation, ExecutionModel::TessellationEvaluation),
    (Stage::Geometry, ExecutionModel::Geometry),
    (Stage::Task, ExecutionModel::TaskEXT),
    (Stage::Mesh, ExecutionModel::MeshEXT),
    (Stage::Fragment, ExecutionModel::Fragment),
    (Stage::Compute, ExecutionModel::GLCompute),
    (Stage::RayGeneration, ExecutionModel::RayGenerationKHR),
    (Stage::Intersection, ExecutionModel::IntersectionKHR),
    (Stage::AnyHit, ExecutionModel::AnyHitKHR),
    (Stage::ClosestHit, ExecutionModel::ClosestHitKHR),
    (Stage::Miss, ExecutionModel::MissKHR),
    (Stage::Callable, ExecutionModel::CallableKHR),
];

/// The class of each storage that [`Storage::is_payload`].
pub const PAYLOADS: &[(Storage, StorageClass)] = &[
    (Storage::TaskPayload, StorageClass::TaskPayloadWorkgroupEXT),
    (Storage::RayPayload, StorageClass::RayPayloadKHR),
    (Storage::IncomingRayPayload, StorageClass::IncomingRayPayloadKHR),
    (Storage::CallableData, StorageClass::CallableDataKHR),
    (Storage::IncomingCallableData, StorageClass::IncomingCallableDataKHR),
    (Storage::HitAttribute, StorageClass::HitAttributeKHR),
];

/// Where several keywords share a decoration, the usual one comes first.
pub const KEYWORDS: &[(Keyword, Decoration)] = &[
    (Keyword::Invariant, Decoration::Invariant),
    (Keyword::Flat, Decoration::Flat),
    (Keyword::NoPerspective, Decoration::NoPerspective),
    (Keyword::ExplicitInterpolation, Decoration::ExplicitInterpAMD),
    (Keyword::PerVertex, Decoration::PerVertexKHR),
    (Keyword::PerVertexNv, Decoration::PerVertexKHR),
    (Keyword::Centroid, Decoration::Centroid),
    (Keyword::Sample, Decoration::Sample),
    (Keyword::Patch, Decoration::Patch),
    (Keyword::PerPrimitive, Decoration::PerPrimitiveEXT),
    (Keyword::Coherent, Decoration::Coherent),
    (Keyword::DeviceCoherent, Decoration::Coherent),
    (Keyword::QueueFamilyCoherent, Decoration::Coherent),
    (Keyword::WorkgroupCoherent, Decoration::Coherent),
    (Keyword::SubgroupCoherent, Decoration::Coherent),
    (Keyword::Volatile, Decoration::Volatile),
    (Keyword::Restrict, Decoration::Restrict),
    (Keyword::ReadOnly, Decoration::NonWritable),
    (Keyword::WriteOnly, Decoration::NonReadable),
];

/// The entries of `layout(...)` that are a decoration with the same number.
pub const NUMBERED: &[(LayoutName, Decoration)] = &[
    (Location, Decoration::Location),
    (Component, Decoration::Component),
    (Index, Decoration::Index),
    (Set, Decoration::DescriptorSet),
    (Binding, Decoration::Binding),
    (InputAttachmentIndex, Decoration::InputAttachmentIndex),
    (Stream, Decoration::Stream),
    (XfbBuffer, Decoration::XfbBuffer),
    (XfbStride, Decoration::XfbStride),
    (XfbOffset, Decoration::Offset),
    (ConstantId, Decoration::SpecId),
];

/// Whether a decoration that is given by its number may be passed on unread. The translation rests on those that GLSL
/// has words for.
pub fn can_be_opaque(number: u32) -> bool {
    use Decoration as D;
    Decoration::from_u32(number).is_none_or(|known| {
        KEYWORDS.iter().all(|row| row.1 != known)
            && NUMBERED.iter().all(|row| row.1 != known)
            && !(D::RelaxedPrecision..=D::CPacked).contains(&known)
            && !matches!(known, D::NoContraction | D::NonUniform)
    })
}

/// The entries of `layout(...) in;` and `layout(...) out;`. The entry's number, if any, is the mode's operand.
/// `local_size_x` and its kin make one mode together, and are not here.
pub const STAGE_MODES: &[(LayoutName, Storage, ExecutionMode)] = &[
    (Points, Storage::In, ExecutionMode::InputPoints),
    (Lines, Storage::In, ExecutionMode::InputLines),
    (LinesAdjacency, Storage::In, ExecutionMode::InputLinesAdjacency),
    (Triangles, Storage::In, ExecutionMode::Triangles),
    (TrianglesAdjacency, Storage::In, ExecutionMode::InputTrianglesAdjacency),
    (Quads, Storage::In, ExecutionMode::Quads),
    (Isolines, Storage::In, ExecutionMode::Isolines),
    (EqualSpacing, Storage::In, ExecutionMode::SpacingEqual),
    (FractionalEvenSpacing, Storage::In, ExecutionMode::SpacingFractionalEven),
    (FractionalOddSpacing, Storage::In, ExecutionMode::SpacingFractionalOdd),
    (Cw, Storage::In, ExecutionMode::VertexOrderCw),
    (Ccw, Storage::In, ExecutionMode::VertexOrderCcw),
    (PointMode, Storage::In, ExecutionMode::PointMode),
    (Invocations, Storage::In, ExecutionMode::Invocations),
    (EarlyFragmentTests, Storage::In, ExecutionMode::EarlyFragmentTests),
    (PostDepthCoverage, Storage::In, ExecutionMode::PostDepthCoverage),
    (EarlyAndLateFragmentTestsAmd, Storage::In, ExecutionMode::EarlyAndLateFragmentTestsAMD),
    (FullQuads, Storage::In, ExecutionMode::RequireFullQuadsKHR),
    (QuadDerivatives, Storage::In, ExecutionMode::QuadDerivativesKHR),
    (PixelInterlockOrdered, Storage::In, ExecutionMode::PixelInterlockOrderedEXT),
    (PixelInterlockUnordered, Storage::In, ExecutionMode::PixelInterlockUnorderedEXT),
    (SampleInterlockOrdered, Storage::In, ExecutionMode::SampleInterlockOrderedEXT),
    (SampleInterlockUnordered, Storage::In, ExecutionMode::SampleInterlockUnorderedEXT),
    (ShadingRateInterlockOrdered, Storage::In, ExecutionMode::ShadingRateInterlockOrderedEXT),
    (ShadingRateInterlockUnordered, Storage::In, ExecutionMode::ShadingRateInterlockUnorderedEXT),
    (DerivativeGroupQuadsNv, Storage::In, ExecutionMode::DerivativeGroupQuadsKHR),
    (DerivativeGroupQuadsKhr, Storage::In, ExecutionMode::DerivativeGroupQuadsKHR),
    (DerivativeGroupLinearNv, Storage::In, ExecutionMode::DerivativeGroupLinearKHR),
    (DerivativeGroupLinearKhr, Storage::In, ExecutionMode::DerivativeGroupLinearKHR),
    (Points, Storage::Out, ExecutionMode::OutputPoints),
    (LineStrip, Storage::Out, ExecutionMode::OutputLineStrip),
    (TriangleStrip, Storage::Out, ExecutionMode::OutputTriangleStrip),
    (Lines, Storage::Out, ExecutionMode::OutputLinesEXT),
    (Triangles, Storage::Out, ExecutionMode::OutputTrianglesEXT),
    (MaxPrimitives, Storage::Out, ExecutionMode::OutputPrimitivesEXT),
    (MaxVertices, Storage::Out, ExecutionMode::OutputVertices),
    (Vertices, Storage::Out, ExecutionMode::OutputVertices),
];

/// The modes that GLSL writes in the layout of a redeclared built-in.
pub const BUILT_IN_MODES: &[(LayoutName, BuiltIn, ExecutionMode)] = &[
    (OriginUpperLeft, BuiltIn::FragCoord, ExecutionMode::OriginUpperLeft),
    (PixelCenterInteger, BuiltIn::FragCoord, ExecutionMode::PixelCenterInteger),
    (DepthGreater, BuiltIn::FragDepth, ExecutionMode::DepthGreater),
    (DepthLess, BuiltIn::FragDepth, ExecutionMode::DepthLess),
    (DepthUnchanged, BuiltIn::FragDepth, ExecutionMode::DepthUnchanged),
    (StencilRefUnchangedFrontAmd, BuiltIn::FragStencilRefArb, ExecutionMode::StencilRefUnchangedFrontAMD),
    (StencilRefGreaterFrontAmd, BuiltIn::FragStencilRefArb, ExecutionMode::StencilRefGreaterFrontAMD),
    (StencilRefLessFrontAmd, BuiltIn::FragStencilRefArb, ExecutionMode::StencilRefLessFrontAMD),
    (StencilRefUnchangedBackAmd, BuiltIn::FragStencilRefArb, ExecutionMode::StencilRefUnchangedBackAMD),
    (StencilRefGreaterBackAmd, BuiltIn::FragStencilRefArb, ExecutionMode::StencilRefGreaterBackAMD),
    (StencilRefLessBackAmd, BuiltIn::FragStencilRefArb, ExecutionMode::StencilRefLessBackAMD),
];

/// The entry of `layout(...)` for a mode, and whether it is written on `in` or on `out`.
pub fn stage_layout(mode: ExecutionMode, stage: Stage) -> Option<(LayoutName, Storage)> {
    let other = if matches!(stage, Stage::Geometry | Stage::Mesh) { Vertices } else { MaxVertices };
    STAGE_MODES.iter().find(|row| row.2 == mode && row.0 != other).map(|row| (row.0, row.1))
}
