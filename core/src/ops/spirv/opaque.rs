//! The names of samplers, textures and images, taken apart as `OpTypeImage` has them.

use std::fmt;

use spirv::Dim;

use crate::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// A texture with its sampler.
    Combined,
    Texture,
    Storage,
    Subpass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// `None` for `sampler`, `samplerShadow`, `atomic_uint`, and what SPIR-V lacks, such as `samplerExternalOES`.
    pub fn parse(name: &str) -> Option<Self> {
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
        for name in ["image2D", "iimage2DMSArray", "sampler2DRectShadow", "utextureBuffer", "isubpassInputMS"] {
            assert_eq!(Image::parse(name).unwrap().to_string(), name);
        }
        for name in ["sampler", "samplerShadow", "samplerExternalOES", "atomic_uint"] {
            assert_eq!(Image::parse(name), None);
        }
    }
}
