//! The opaque types: samplers, textures, images, counters, and those of ray tracing.

use std::fmt;
use std::rc::Rc;

pub use spirv::Dim;

use crate::Scalar;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    Image(Image),
    /// The state that a [`Usage::Texture`] is read through.
    Sampler {
        is_shadow: bool,
    },
    Counter,
    AccelerationStructure,
    /// Unlike the others, it is state that operations change. It is always a private global, and is never loaded.
    RayQuery,
    /// The type of a string literal, which has no other value. Only `debugPrintfEXT` takes one.
    String(Rc<str>),
}

impl Handle {
    /// Reads what [`fmt::Display`] wrote.
    pub fn parse(name: &str) -> Option<Self> {
        if let Some(digits) = name.strip_prefix("string") {
            let bytes = digits.as_bytes().chunks(2).map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
            return Some(Self::String(String::from_utf8(bytes.collect::<Option<_>>()?).ok()?.into()));
        }
        Some(match name {
            "sampler" | "samplerShadow" => Self::Sampler { is_shadow: name != "sampler" },
            "atomic_uint" => Self::Counter,
            "accelerationStructureEXT" => Self::AccelerationStructure,
            "rayQueryEXT" => Self::RayQuery,
            _ => Self::Image(Image::parse(name)?),
        })
    }

    pub fn is_only_in_vulkan(&self) -> bool {
        matches!(self, Self::Sampler { .. } | Self::Image(Image { usage: Usage::Texture | Usage::Subpass, .. }))
    }

    pub fn is_for_rays(&self) -> bool {
        matches!(self, Self::AccelerationStructure | Self::RayQuery)
    }

    pub fn is_only_in_opengl(&self) -> bool {
        *self == Self::Counter || matches!(self, Self::Image(image) if image.dim == Dim::DimRect || image.is_external())
    }
}

/// Its name in GLSL.
impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Image(image) => image.fmt(f),
            Self::Sampler { is_shadow } => f.write_str(if *is_shadow { "samplerShadow" } else { "sampler" }),
            Self::Counter => f.write_str("atomic_uint"),
            Self::AccelerationStructure => f.write_str("accelerationStructureEXT"),
            Self::RayQuery => f.write_str("rayQueryEXT"),
            Self::String(text) => f.write_str("string").and(text.bytes().try_for_each(|byte| write!(f, "{byte:02X}"))),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Usage {
    /// A texture with its sampler.
    Combined,
    Texture,
    Storage,
    Subpass,
    /// As `Combined`, of an image from a camera or a video.
    External,
    /// Likewise, with its colours left in YUV.
    ExternalYuv,
}

/// The format of a storage image is a qualifier of its variable, since any format may be passed to a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Image {
    pub usage: Usage,
    pub scalar: Scalar,
    pub dim: Dim,
    pub is_multisampled: bool,
    pub is_arrayed: bool,
    pub is_shadow: bool,
}

/// The longer first, and the empty one last.
const PREFIXES: [(&str, Scalar); 6] = [
    ("i64", Scalar::Int64),
    ("u64", Scalar::Uint64),
    ("f16", Scalar::Half),
    ("i", Scalar::Int),
    ("u", Scalar::Uint),
    ("", Scalar::Float),
];
const USAGES: [(&str, Usage); 4] = [
    ("sampler", Usage::Combined),
    ("texture", Usage::Texture),
    ("image", Usage::Storage),
    ("subpassInput", Usage::Subpass),
];
const EXTERNALS: [(&str, Usage); 2] =
    [("samplerExternalOES", Usage::External), ("__samplerExternal2DY2YEXT", Usage::ExternalYuv)];
const DIMS: [(&str, Dim); 7] = [
    ("2DRect", Dim::DimRect),
    ("1D", Dim::Dim1D),
    ("2D", Dim::Dim2D),
    ("3D", Dim::Dim3D),
    ("Cube", Dim::DimCube),
    ("Buffer", Dim::DimBuffer),
    ("", Dim::DimSubpassData),
];

impl Image {
    pub fn parse(name: &str) -> Option<Self> {
        if let Some(&(_, usage)) = EXTERNALS.iter().find(|row| row.0 == name) {
            return Some(Self { usage, ..Self::parse("sampler2D")? });
        }
        let (scalar, usage, rest) = PREFIXES.iter().find_map(|&(prefix, scalar)| {
            let rest = name.strip_prefix(prefix)?;
            USAGES.iter().find_map(|&(word, usage)| Some((scalar, usage, rest.strip_prefix(word)?)))
        })?;
        let (dim, mut rest) = DIMS.iter().find_map(|&(word, dim)| Some((dim, rest.strip_prefix(word)?)))?;
        let [is_multisampled, is_arrayed, is_shadow] =
            ["MS", "Array", "Shadow"].map(|word| rest.strip_prefix(word).inspect(|after| rest = after).is_some());
        (rest.is_empty() && (dim == Dim::DimSubpassData) == (usage == Usage::Subpass)).then_some(Self {
            usage,
            scalar,
            dim,
            is_multisampled,
            is_arrayed,
            is_shadow,
        })
    }

    /// The coordinates that a sampler takes, with the layer and without the value to compare.
    pub fn coordinates(self) -> u32 {
        u32::from(self.is_arrayed)
            + match self.dim {
                Dim::Dim1D | Dim::DimBuffer => 1,
                Dim::Dim3D | Dim::DimCube => 3,
                _ => 2,
            }
    }

    pub fn is_external(self) -> bool {
        matches!(self.usage, Usage::External | Usage::ExternalYuv)
    }

    pub fn has_sampler(self) -> bool {
        self.usage == Usage::Combined || self.is_external()
    }

    /// What the old names of look-ups in it start with, such as `texture2DArray` or `shadow1D`.
    pub fn old_look_up(self) -> String {
        let name = Self { usage: Usage::Texture, scalar: Scalar::Float, is_shadow: false, ..self }.to_string();
        if self.is_shadow { name.replace("texture", "shadow") } else { name }
    }

    pub fn has_levels(self) -> bool {
        matches!(self.usage, Usage::Combined | Usage::Texture)
            && !self.is_multisampled
            && !matches!(self.dim, Dim::DimRect | Dim::DimBuffer)
    }
}

/// Its name in GLSL.
impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn word<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
            table.iter().find(|row| row.1 == value).map_or("", |row| row.0)
        }
        if self.is_external() {
            return f.write_str(word(&EXTERNALS, self.usage));
        }
        write!(f, "{}{}{}", word(&PREFIXES, self.scalar), word(&USAGES, self.usage), word(&DIMS, self.dim))?;
        let suffixes = [(self.is_multisampled, "MS"), (self.is_arrayed, "Array"), (self.is_shadow, "Shadow")];
        suffixes.iter().filter(|suffix| suffix.0).try_for_each(|suffix| f.write_str(suffix.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        let images = ["image2D", "iimage2DMSArray", "sampler2DRectShadow", "utextureBuffer", "isubpassInputMS"];
        for name in images.into_iter().chain(["sampler", "samplerShadow", "samplerExternalOES", "atomic_uint"]) {
            assert_eq!(Handle::parse(name).unwrap().to_string(), name);
        }
        for name in ["image", "subpassInput2D", "sampler2DArrayMS", "light"] {
            assert_eq!(Handle::parse(name), None);
        }
    }
}
