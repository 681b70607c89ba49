//! The shapes, formats and sizes of textures.

use glow::*;
use spirv::ImageFormat;

use crate::Scalar;

/// Each is GL's number for its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Shape {
    Line = TEXTURE_1D,
    Flat = TEXTURE_2D,
    Rectangle = TEXTURE_RECTANGLE,
    Volume = TEXTURE_3D,
    Cube = TEXTURE_CUBE_MAP,
    LineArray = TEXTURE_1D_ARRAY,
    FlatArray = TEXTURE_2D_ARRAY,
    CubeArray = TEXTURE_CUBE_MAP_ARRAY,
    Buffer = TEXTURE_BUFFER,
    Multisample = TEXTURE_2D_MULTISAMPLE,
    MultisampleArray = TEXTURE_2D_MULTISAMPLE_ARRAY,
}

/// Whatever it holds, it is given and read in channels of 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// GL's number for it.
    pub(crate) internal: u32,
    pub scalar: Scalar,
}

impl Format {
    /// Sampled with comparison.
    pub const DEPTH: Self = Self { internal: DEPTH_COMPONENT32F, scalar: Scalar::Float };

    /// Four channels of 32 bits.
    pub const fn widest(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Float | Scalar::Double => Self { internal: RGBA32F, scalar: Scalar::Float },
            Scalar::Uint => Self { internal: RGBA32UI, scalar },
            _ => Self { internal: RGBA32I, scalar: Scalar::Int },
        }
    }

    /// The one that an image's layout qualifier names.
    pub fn of(format: ImageFormat) -> Option<Self> {
        use {ImageFormat::*, Scalar::*};
        let (internal, scalar) = match format {
            Rgba32f => (RGBA32F, Float),
            Rgba16f => (RGBA16F, Float),
            Rgba16 => (RGBA16, Float),
            Rgba8 => (RGBA8, Float),
            Rgba16Snorm => (RGBA16_SNORM, Float),
            Rgba8Snorm => (RGBA8_SNORM, Float),
            Rg32f => (RG32F, Float),
            Rg16f => (RG16F, Float),
            Rg16 => (RG16, Float),
            Rg8 => (RG8, Float),
            Rg16Snorm => (RG16_SNORM, Float),
            Rg8Snorm => (RG8_SNORM, Float),
            R32f => (R32F, Float),
            R16f => (R16F, Float),
            ImageFormat::R16 => (glow::R16, Float),
            ImageFormat::R8 => (glow::R8, Float),
            R16Snorm => (R16_SNORM, Float),
            R8Snorm => (R8_SNORM, Float),
            R11fG11fB10f => (R11F_G11F_B10F, Float),
            Rgb10A2 => (RGB10_A2, Float),
            Rgba32i => (RGBA32I, Int),
            Rgba16i => (RGBA16I, Int),
            Rgba8i => (RGBA8I, Int),
            Rg32i => (RG32I, Int),
            Rg16i => (RG16I, Int),
            Rg8i => (RG8I, Int),
            R32i => (R32I, Int),
            R16i => (R16I, Int),
            R8i => (R8I, Int),
            Rgba32ui => (RGBA32UI, Uint),
            Rgba16ui => (RGBA16UI, Uint),
            Rgba8ui => (RGBA8UI, Uint),
            Rg32ui => (RG32UI, Uint),
            Rg16ui => (RG16UI, Uint),
            Rg8ui => (RG8UI, Uint),
            R32ui => (R32UI, Uint),
            R16ui => (R16UI, Uint),
            R8ui => (R8UI, Uint),
            Rgb10a2ui => (RGB10_A2UI, Uint),
            Unknown | R64i | R64ui => return None,
        };
        Some(Self { internal, scalar })
    }

    /// The words in a texel.
    pub fn channels(self) -> usize {
        if matches!(self.internal, R32F | R32I | R32UI | DEPTH_COMPONENT32F) { 1 } else { 4 }
    }

    pub fn is_float(self) -> bool {
        self.scalar.is_float()
    }

    /// The gap between the values that it can hold near `value`. It is 0 for integers and for floats of 32 bits.
    pub fn step(self, value: f64) -> f64 {
        match self.internal {
            RGBA8 | RG8 | R8 => 1.0 / 255.0,
            RGBA8_SNORM | RG8_SNORM | R8_SNORM => 1.0 / 127.0,
            RGBA16 | RG16 | R16 | RGBA16_SNORM | RG16_SNORM | R16_SNORM => 1.0 / 32767.0,
            RGB10_A2 => 1.0 / 1023.0,
            RGBA16F | RG16F | R16F => value.abs() / 1024.0,
            R11F_G11F_B10F => value.abs() / 32.0,
            _ => 0.0,
        }
    }

    /// GL's name for the channels in which it is given and read.
    pub(crate) fn external(self) -> u32 {
        match (self.channels(), self.is_float()) {
            _ if self == Self::DEPTH => DEPTH_COMPONENT,
            (1, true) => RED,
            (1, false) => RED_INTEGER,
            (_, true) => RGBA,
            (_, false) => RGBA_INTEGER,
        }
    }
}

/// All about a texture but what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texels {
    pub shape: Shape,
    pub format: Format,
    /// The width, height and layers of the first level. Each face of a cube is a layer.
    pub extent: [u16; 3],
    /// Whether it has all the levels that its shape allows, or only the first.
    pub has_levels: bool,
}

impl Texels {
    /// The extent of each level.
    pub fn levels(&self) -> Vec<[i32; 3]> {
        let is_single =
            matches!(self.shape, Shape::Rectangle | Shape::Buffer | Shape::Multisample | Shape::MultisampleArray);
        let halved = |extent: &[i32; 3]| {
            let [width, height, depth] = extent.map(|side| (side / 2).max(1));
            let next = [width, height, if self.shape == Shape::Volume { depth } else { extent[2] }];
            (self.has_levels && !is_single && next != *extent).then_some(next)
        };
        std::iter::successors(Some(self.extent.map(i32::from)), halved).collect()
    }

    /// The words in all its levels.
    pub fn word_count(&self) -> usize {
        let texels = |extent: &[i32; 3]| extent.iter().map(|&side| side as usize).product::<usize>();
        self.levels().iter().map(texels).sum::<usize>() * self.format.channels()
    }
}
