//! Qualifiers as decorations, image formats and execution modes.

use spirv::{Decoration, ExecutionMode, ImageFormat};

use crate::interface::{Keyword, Stage, Storage};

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
pub const NUMBERED: &[(&str, Decoration)] = &[
    ("location", Decoration::Location),
    ("component", Decoration::Component),
    ("index", Decoration::Index),
    ("set", Decoration::DescriptorSet),
    ("binding", Decoration::Binding),
    ("input_attachment_index", Decoration::InputAttachmentIndex),
    ("stream", Decoration::Stream),
    ("xfb_buffer", Decoration::XfbBuffer),
    ("xfb_stride", Decoration::XfbStride),
    ("xfb_offset", Decoration::Offset),
    ("constant_id", Decoration::SpecId),
];

pub const IMAGE_FORMATS: &[(&str, ImageFormat)] = &[
    ("rgba32f", ImageFormat::Rgba32f),
    ("rgba16f", ImageFormat::Rgba16f),
    ("r32f", ImageFormat::R32f),
    ("rgba8", ImageFormat::Rgba8),
    ("rgba8_snorm", ImageFormat::Rgba8Snorm),
    ("rg32f", ImageFormat::Rg32f),
    ("rg16f", ImageFormat::Rg16f),
    ("r11f_g11f_b10f", ImageFormat::R11fG11fB10f),
    ("r16f", ImageFormat::R16f),
    ("rgba16", ImageFormat::Rgba16),
    ("rgb10_a2", ImageFormat::Rgb10A2),
    ("rg16", ImageFormat::Rg16),
    ("rg8", ImageFormat::Rg8),
    ("r16", ImageFormat::R16),
    ("r8", ImageFormat::R8),
    ("rgba16_snorm", ImageFormat::Rgba16Snorm),
    ("rg16_snorm", ImageFormat::Rg16Snorm),
    ("rg8_snorm", ImageFormat::Rg8Snorm),
    ("r16_snorm", ImageFormat::R16Snorm),
    ("r8_snorm", ImageFormat::R8Snorm),
    ("rgba32i", ImageFormat::Rgba32i),
    ("rgba16i", ImageFormat::Rgba16i),
    ("rgba8i", ImageFormat::Rgba8i),
    ("r32i", ImageFormat::R32i),
    ("rg32i", ImageFormat::Rg32i),
    ("rg16i", ImageFormat::Rg16i),
    ("rg8i", ImageFormat::Rg8i),
    ("r16i", ImageFormat::R16i),
    ("r8i", ImageFormat::R8i),
    ("rgba32ui", ImageFormat::Rgba32ui),
    ("rgba16ui", ImageFormat::Rgba16ui),
    ("rgba8ui", ImageFormat::Rgba8ui),
    ("r32ui", ImageFormat::R32ui),
    ("rgb10_a2ui", ImageFormat::Rgb10a2ui),
    ("rg32ui", ImageFormat::Rg32ui),
    ("rg16ui", ImageFormat::Rg16ui),
    ("rg8ui", ImageFormat::Rg8ui),
    ("r16ui", ImageFormat::R16ui),
    ("r8ui", ImageFormat::R8ui),
    ("r64ui", ImageFormat::R64ui),
    ("r64i", ImageFormat::R64i),
];

/// The entries of `layout(...) in;` and `layout(...) out;`. The entry's number, if any, is the mode's operand.
/// `local_size_x` and its kin make one mode together, and are not here.
pub const STAGE_MODES: &[(&str, Storage, ExecutionMode)] = &[
    ("points", Storage::In, ExecutionMode::InputPoints),
    ("lines", Storage::In, ExecutionMode::InputLines),
    ("lines_adjacency", Storage::In, ExecutionMode::InputLinesAdjacency),
    ("triangles", Storage::In, ExecutionMode::Triangles),
    ("triangles_adjacency", Storage::In, ExecutionMode::InputTrianglesAdjacency),
    ("quads", Storage::In, ExecutionMode::Quads),
    ("isolines", Storage::In, ExecutionMode::Isolines),
    ("equal_spacing", Storage::In, ExecutionMode::SpacingEqual),
    ("fractional_even_spacing", Storage::In, ExecutionMode::SpacingFractionalEven),
    ("fractional_odd_spacing", Storage::In, ExecutionMode::SpacingFractionalOdd),
    ("cw", Storage::In, ExecutionMode::VertexOrderCw),
    ("ccw", Storage::In, ExecutionMode::VertexOrderCcw),
    ("point_mode", Storage::In, ExecutionMode::PointMode),
    ("invocations", Storage::In, ExecutionMode::Invocations),
    ("early_fragment_tests", Storage::In, ExecutionMode::EarlyFragmentTests),
    ("post_depth_coverage", Storage::In, ExecutionMode::PostDepthCoverage),
    ("early_and_late_fragment_tests_amd", Storage::In, ExecutionMode::EarlyAndLateFragmentTestsAMD),
    ("full_quads", Storage::In, ExecutionMode::RequireFullQuadsKHR),
    ("quad_derivatives", Storage::In, ExecutionMode::QuadDerivativesKHR),
    ("pixel_interlock_ordered", Storage::In, ExecutionMode::PixelInterlockOrderedEXT),
    ("pixel_interlock_unordered", Storage::In, ExecutionMode::PixelInterlockUnorderedEXT),
    ("sample_interlock_ordered", Storage::In, ExecutionMode::SampleInterlockOrderedEXT),
    ("sample_interlock_unordered", Storage::In, ExecutionMode::SampleInterlockUnorderedEXT),
    ("shading_rate_interlock_ordered", Storage::In, ExecutionMode::ShadingRateInterlockOrderedEXT),
    ("shading_rate_interlock_unordered", Storage::In, ExecutionMode::ShadingRateInterlockUnorderedEXT),
    ("derivative_group_quadsNV", Storage::In, ExecutionMode::DerivativeGroupQuadsKHR),
    ("derivative_group_quadsKHR", Storage::In, ExecutionMode::DerivativeGroupQuadsKHR),
    ("derivative_group_linearNV", Storage::In, ExecutionMode::DerivativeGroupLinearKHR),
    ("derivative_group_linearKHR", Storage::In, ExecutionMode::DerivativeGroupLinearKHR),
    ("points", Storage::Out, ExecutionMode::OutputPoints),
    ("line_strip", Storage::Out, ExecutionMode::OutputLineStrip),
    ("triangle_strip", Storage::Out, ExecutionMode::OutputTriangleStrip),
    ("max_vertices", Storage::Out, ExecutionMode::OutputVertices),
    ("vertices", Storage::Out, ExecutionMode::OutputVertices),
];

/// The modes that GLSL writes in the layout of a redeclared built-in.
pub const BUILT_IN_MODES: &[(&str, &str, ExecutionMode)] = &[
    ("origin_upper_left", "gl_FragCoord", ExecutionMode::OriginUpperLeft),
    ("pixel_center_integer", "gl_FragCoord", ExecutionMode::PixelCenterInteger),
    ("depth_greater", "gl_FragDepth", ExecutionMode::DepthGreater),
    ("depth_less", "gl_FragDepth", ExecutionMode::DepthLess),
    ("depth_unchanged", "gl_FragDepth", ExecutionMode::DepthUnchanged),
    ("stencil_ref_unchanged_front_amd", "gl_FragStencilRefARB", ExecutionMode::StencilRefUnchangedFrontAMD),
    ("stencil_ref_greater_front_amd", "gl_FragStencilRefARB", ExecutionMode::StencilRefGreaterFrontAMD),
    ("stencil_ref_less_front_amd", "gl_FragStencilRefARB", ExecutionMode::StencilRefLessFrontAMD),
    ("stencil_ref_unchanged_back_amd", "gl_FragStencilRefARB", ExecutionMode::StencilRefUnchangedBackAMD),
    ("stencil_ref_greater_back_amd", "gl_FragStencilRefARB", ExecutionMode::StencilRefGreaterBackAMD),
    ("stencil_ref_less_back_amd", "gl_FragStencilRefARB", ExecutionMode::StencilRefLessBackAMD),
];

/// The entry of `layout(...)` for a mode, and whether it is written on `in` or on `out`.
pub fn stage_layout(mode: ExecutionMode, stage: Stage) -> Option<(&'static str, Storage)> {
    let other = if stage == Stage::Geometry { "vertices" } else { "max_vertices" };
    STAGE_MODES.iter().find(|row| row.2 == mode && row.0 != other).map(|row| (row.0, row.1))
}
