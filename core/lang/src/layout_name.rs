//! What an entry of `layout(...)` can say.

use std::fmt;

use spirv::ImageFormat::{self, *};
use strum::{EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[derive(serde::Deserialize, serde::Serialize)]
#[serde(try_from = "String", into = "String")]
#[strum(serialize_all = "snake_case")]
#[rustfmt::skip]
pub enum LayoutName {
    #[strum(disabled)] Format(ImageFormat),
    /// A decoration of SPIR-V by its number, which GLSL writes apart as `spirv_decorate(...)`.
    #[strum(disabled)]
    Decoration(u32),
    // Numbers.
    Location, Component, Index, Set, Binding, Offset, Align, InputAttachmentIndex, ConstantId,
    // Transform feedback.
    Stream, XfbBuffer, XfbOffset, XfbStride,
    // Blocks.
    Shared, Packed, Std140, Std430, Scalar, RowMajor, ColumnMajor, PushConstant,
    #[strum(serialize = "shaderRecordEXT")] ShaderRecord,
    BufferReference, BufferReferenceAlign,
    // Handles.
    BindlessSampler, BindlessImage, Size1x8, Size1x16, Size1x32, Size2x32, Size4x32,
    // Geometry, tessellation and meshes.
    Points, Lines, LinesAdjacency, Triangles, TrianglesAdjacency, Quads, Isolines, LineStrip, TriangleStrip,
    EqualSpacing, FractionalEvenSpacing, FractionalOddSpacing, Cw, Ccw, PointMode, Invocations, Vertices, MaxVertices,
    MaxPrimitives, Passthrough,
    // Views.
    NumViews, SecondaryViewOffset, ViewportRelative,
    // Work groups.
    LocalSizeX, LocalSizeY, LocalSizeZ, LocalSizeXId, LocalSizeYId, LocalSizeZId,
    #[strum(serialize = "derivative_group_quadsNV")] DerivativeGroupQuadsNv,
    #[strum(serialize = "derivative_group_quadsKHR")] DerivativeGroupQuadsKhr,
    #[strum(serialize = "derivative_group_linearNV")] DerivativeGroupLinearNv,
    #[strum(serialize = "derivative_group_linearKHR")] DerivativeGroupLinearKhr,
    // Fragments.
    EarlyFragmentTests, PostDepthCoverage, EarlyAndLateFragmentTestsAmd, FullQuads, QuadDerivatives, Noncoherent,
    OriginUpperLeft, PixelCenterInteger, OverrideCoverage, DepthAny, DepthGreater, DepthLess, DepthUnchanged,
    StencilRefUnchangedFrontAmd, StencilRefGreaterFrontAmd, StencilRefLessFrontAmd, StencilRefUnchangedBackAmd,
    StencilRefGreaterBackAmd, StencilRefLessBackAmd, PixelInterlockOrdered, PixelInterlockUnordered,
    SampleInterlockOrdered, SampleInterlockUnordered, ShadingRateInterlockOrdered, ShadingRateInterlockUnordered,
    #[strum(serialize = "non_coherent_color_attachment_readEXT")] NonCoherentColorAttachmentReadExt,
    #[strum(serialize = "non_coherent_depth_attachment_readEXT")] NonCoherentDepthAttachmentReadExt,
    #[strum(serialize = "non_coherent_stencil_attachment_readEXT")] NonCoherentStencilAttachmentReadExt,
    // Blend equations.
    BlendSupportMultiply, BlendSupportScreen, BlendSupportOverlay, BlendSupportDarken, BlendSupportLighten,
    BlendSupportColordodge, BlendSupportColorburn, BlendSupportHardlight, BlendSupportSoftlight, BlendSupportDifference,
    BlendSupportExclusion, BlendSupportHslHue, BlendSupportHslSaturation, BlendSupportHslColor,
    BlendSupportHslLuminosity, BlendSupportAllEquations,
}

#[rustfmt::skip]
const FORMATS: &[(&str, ImageFormat)] = &[
    ("rgba32f", Rgba32f), ("rgba16f", Rgba16f), ("r32f", R32f), ("rgba8", Rgba8), ("rgba8_snorm", Rgba8Snorm),
    ("rg32f", Rg32f), ("rg16f", Rg16f), ("r11f_g11f_b10f", R11fG11fB10f), ("r16f", R16f), ("rgba16", Rgba16),
    ("rgb10_a2", Rgb10A2), ("rg16", Rg16), ("rg8", Rg8), ("r16", R16), ("r8", R8), ("rgba16_snorm", Rgba16Snorm),
    ("rg16_snorm", Rg16Snorm), ("rg8_snorm", Rg8Snorm), ("r16_snorm", R16Snorm), ("r8_snorm", R8Snorm),
    ("rgba32i", Rgba32i), ("rgba16i", Rgba16i), ("rgba8i", Rgba8i), ("r32i", R32i), ("rg32i", Rg32i), ("rg16i", Rg16i),
    ("rg8i", Rg8i), ("r16i", R16i), ("r8i", R8i), ("rgba32ui", Rgba32ui), ("rgba16ui", Rgba16ui), ("rgba8ui", Rgba8ui),
    ("r32ui", R32ui), ("rgb10_a2ui", Rgb10a2ui), ("rg32ui", Rg32ui), ("rg16ui", Rg16ui), ("rg8ui", Rg8ui),
    ("r16ui", R16ui), ("r8ui", R8ui), ("r64ui", R64ui), ("r64i", R64i),
];

impl LayoutName {
    /// As GLSL spells it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Format(format) => FORMATS.iter().find(|row| row.1 == format).map_or("unknown", |row| row.0),
            Self::Decoration(_) => "spirv_decorate",
            _ => self.into(),
        }
    }

    pub fn decoration(self) -> Option<u32> {
        if let Self::Decoration(number) = self { Some(number) } else { None }
    }

    pub fn named(word: &str) -> Option<Self> {
        if let Some(number) = word.strip_prefix("spirv_decorate(") {
            return number.strip_suffix(')')?.parse().ok().map(Self::Decoration);
        }
        word.parse().ok().or_else(|| FORMATS.iter().find(|row| row.0 == word).map(|row| Self::Format(row.1)))
    }

    pub fn is_feedback(self) -> bool {
        matches!(self, Self::XfbBuffer | Self::XfbOffset | Self::XfbStride)
    }

    pub fn is_blend_equation(self) -> bool {
        (Self::BlendSupportMultiply..=Self::BlendSupportAllEquations).contains(&self)
    }
}

impl fmt::Display for LayoutName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())?;
        self.decoration().map_or(Ok(()), |number| write!(f, "({number})"))
    }
}

impl TryFrom<String> for LayoutName {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        Self::named(&word).ok_or(word)
    }
}

impl From<LayoutName> for String {
    fn from(name: LayoutName) -> Self {
        name.to_string()
    }
}
