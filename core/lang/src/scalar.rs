//! Numbers and truth values, and their precisions.

use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, strum::Display)]
pub enum Precision {
    #[strum(serialize = "lowp")]
    Low,
    #[strum(serialize = "mediump")]
    Medium,
    #[strum(serialize = "highp")]
    High,
}

impl Precision {
    pub const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    Bool,
    #[strum(serialize = "int8_t")]
    Int8,
    #[strum(serialize = "uint8_t")]
    Uint8,
    #[strum(serialize = "int16_t")]
    Int16,
    #[strum(serialize = "uint16_t")]
    Uint16,
    Int,
    Uint,
    #[strum(serialize = "int64_t")]
    Int64,
    #[strum(serialize = "uint64_t")]
    Uint64,
    #[strum(serialize = "float16_t")]
    Half,
    Float,
    Double,
    /// The upper half of a `float`. It is moved and converted, and has no arithmetic but its own `dot`.
    #[strum(serialize = "bfloat16_t")]
    BFloat,
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int8 | Self::Uint8 => 8,
            Self::Int16 | Self::Uint16 | Self::Half | Self::BFloat => 16,
            Self::Int | Self::Uint | Self::Float => 32,
            Self::Int64 | Self::Uint64 | Self::Double => 64,
        }
    }

    pub fn integer(bits: u32, signed: bool) -> Option<Self> {
        Self::iter().find(|s| s.is_integer() && s.bits() == bits && s.is_signed() == signed)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double | Self::BFloat)
    }

    pub fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int8 | Self::Int16 | Self::Int | Self::Int64)
    }

    /// The integer of the same width and the given signedness. Other scalars stay as they are.
    pub fn with_sign(self, signed: bool) -> Self {
        if self.is_integer() { Self::integer(self.bits(), signed).unwrap_or(self) } else { self }
    }

    pub(crate) fn vector_prefix(self) -> &'static str {
        match self {
            Self::Bool => "b",
            Self::Int8 => "i8",
            Self::Uint8 => "u8",
            Self::Int16 => "i16",
            Self::Uint16 => "u16",
            Self::Int => "i",
            Self::Uint => "u",
            Self::Int64 => "i64",
            Self::Uint64 => "u64",
            Self::Half => "f16",
            Self::Float => "",
            Self::Double => "d",
            Self::BFloat => "bf16",
        }
    }
}
