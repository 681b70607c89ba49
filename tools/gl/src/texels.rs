//! The shapes, formats and sizes of textures.

use glow::*;

use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Line,
    Flat,
    Rectangle,
    Volume,
    Cube,
    LineArray,
    FlatArray,
    CubeArray,
    Buffer,
    Multisample,
    MultisampleArray,
}

impl Shape {
    pub(crate) fn target(self) -> u32 {
        match self {
            Self::Line => TEXTURE_1D,
            Self::Flat => TEXTURE_2D,
            Self::Rectangle => TEXTURE_RECTANGLE,
            Self::Volume => TEXTURE_3D,
            Self::Cube => TEXTURE_CUBE_MAP,
            Self::LineArray => TEXTURE_1D_ARRAY,
            Self::FlatArray => TEXTURE_2D_ARRAY,
            Self::CubeArray => TEXTURE_CUBE_MAP_ARRAY,
            Self::Buffer => TEXTURE_BUFFER,
            Self::Multisample => TEXTURE_2D_MULTISAMPLE,
            Self::MultisampleArray => TEXTURE_2D_MULTISAMPLE_ARRAY,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Rgba32F,
    Rgba32I,
    Rgba32Ui,
    R32F,
    R32I,
    R32Ui,
    /// Sampled with comparison.
    Depth,
    /// By GL's number for it. It is given and read as four channels of 32 bits.
    Other(u32, Scalar),
}

const FLOAT_FORMATS: [(&str, u32); 18] = [
    ("rgba16f", RGBA16F),
    ("rgba16", RGBA16),
    ("rgba8", RGBA8),
    ("rgba16_snorm", RGBA16_SNORM),
    ("rgba8_snorm", RGBA8_SNORM),
    ("rg32f", RG32F),
    ("rg16f", RG16F),
    ("rg16", RG16),
    ("rg8", RG8),
    ("rg16_snorm", RG16_SNORM),
    ("rg8_snorm", RG8_SNORM),
    ("r16f", R16F),
    ("r16", R16),
    ("r8", R8),
    ("r16_snorm", R16_SNORM),
    ("r8_snorm", R8_SNORM),
    ("r11f_g11f_b10f", R11F_G11F_B10F),
    ("rgb10_a2", RGB10_A2),
];

/// The name before `i` or `ui`, and the format for each of those.
const INTEGER_FORMATS: [(&str, u32, u32); 7] = [
    ("rgba16", RGBA16I, RGBA16UI),
    ("rgba8", RGBA8I, RGBA8UI),
    ("rg32", RG32I, RG32UI),
    ("rg16", RG16I, RG16UI),
    ("rg8", RG8I, RG8UI),
    ("r16", R16I, R16UI),
    ("r8", R8I, R8UI),
];

impl Format {
    /// Four channels of 32 bits.
    pub fn widest(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Float | Scalar::Double => Self::Rgba32F,
            Scalar::Int | Scalar::Bool => Self::Rgba32I,
            Scalar::Uint => Self::Rgba32Ui,
        }
    }

    /// The one that an image's layout qualifier names.
    pub fn named(name: &str) -> Option<Self> {
        let integer = |&(stem, signed, unsigned): &(&str, u32, u32)| match name.strip_prefix(stem)? {
            "i" => Some(Self::Other(signed, Scalar::Int)),
            "ui" => Some(Self::Other(unsigned, Scalar::Uint)),
            _ => None,
        };
        Some(match name {
            "rgba32f" => Self::Rgba32F,
            "rgba32i" => Self::Rgba32I,
            "rgba32ui" => Self::Rgba32Ui,
            "r32f" => Self::R32F,
            "r32i" => Self::R32I,
            "r32ui" => Self::R32Ui,
            "rgb10_a2ui" => Self::Other(RGB10_A2UI, Scalar::Uint),
            _ => match FLOAT_FORMATS.iter().find(|row| row.0 == name) {
                Some(row) => Self::Other(row.1, Scalar::Float),
                None => INTEGER_FORMATS.iter().find_map(integer)?,
            },
        })
    }

    /// The words in a texel.
    pub fn channels(self) -> usize {
        if matches!(self, Self::R32F | Self::R32I | Self::R32Ui | Self::Depth) { 1 } else { 4 }
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Rgba32F | Self::R32F | Self::Depth => Scalar::Float,
            Self::Rgba32I | Self::R32I => Scalar::Int,
            Self::Rgba32Ui | Self::R32Ui => Scalar::Uint,
            Self::Other(_, scalar) => scalar,
        }
    }

    pub fn is_float(self) -> bool {
        self.scalar().is_float()
    }

    /// The gap between the values that it can hold near `value`. It is 0 for integers and for floats of 32 bits.
    pub fn step(self, value: f64) -> f64 {
        match self.internal() {
            RGBA8 | RG8 | R8 => 1.0 / 255.0,
            RGBA8_SNORM | RG8_SNORM | R8_SNORM => 1.0 / 127.0,
            RGBA16 | RG16 | R16 | RGBA16_SNORM | RG16_SNORM | R16_SNORM => 1.0 / 32767.0,
            RGB10_A2 => 1.0 / 1023.0,
            RGBA16F | RG16F | R16F => value.abs() / 1024.0,
            R11F_G11F_B10F => value.abs() / 32.0,
            _ => 0.0,
        }
    }

    pub(crate) fn internal(self) -> u32 {
        match self {
            Self::Rgba32F => RGBA32F,
            Self::Rgba32I => RGBA32I,
            Self::Rgba32Ui => RGBA32UI,
            Self::R32F => R32F,
            Self::R32I => R32I,
            Self::R32Ui => R32UI,
            Self::Depth => DEPTH_COMPONENT32F,
            Self::Other(internal, _) => internal,
        }
    }

    /// GL's name for the channels in which it is given and read.
    pub(crate) fn external(self) -> u32 {
        match (self.channels(), self.is_float()) {
            _ if self == Self::Depth => DEPTH_COMPONENT,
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
