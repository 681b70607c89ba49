//! What each family of GPUs pays, in plain 32-bit instructions.

use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

/// A family of GPUs to optimise for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Gpu {
    /// Qualcomm's.
    Adreno,
    /// Arm's.
    Mali,
    /// Apple's.
    Apple,
    /// AMD's Radeons, which also stand for other desktop GPUs.
    Amd,
}

pub struct Model {
    /// The driver runs work at the draw's rate once, before the shader.
    pub has_preamble: bool,
    /// Arithmetic at 16 bits, over the same at 32.
    pub half: f32,
    /// One lane from 32 bits to 16, or back.
    pub conversion: f32,
    /// Reading one lane of a uniform.
    pub uniform: f32,
    /// Interpolating one lane of a varying.
    pub varying: f32,
}

impl Gpu {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::iter()
    }

    #[doc(hidden)]
    pub fn model(self) -> &'static Model {
        match self {
            Self::Adreno => &Model { has_preamble: true, half: 0.5, conversion: 1.0, uniform: 0.0, varying: 1.0 },
            Self::Mali => &Model { has_preamble: false, half: 0.6, conversion: 0.5, uniform: 0.25, varying: 1.5 },
            Self::Apple => &Model { has_preamble: true, half: 1.0, conversion: 0.0, uniform: 0.0, varying: 1.5 },
            Self::Amd => &Model { has_preamble: false, half: 1.0, conversion: 0.0, uniform: 0.25, varying: 2.0 },
        }
    }
}
