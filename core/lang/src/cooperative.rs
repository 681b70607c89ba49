//! The type of a cooperative matrix, whose elements the invocations of a group share out among themselves.

use std::fmt;
use std::rc::Rc;

pub use spirv::CooperativeMatrixUse;

use crate::Scalar;

/// A number in a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Fixed(u32),
    /// The specialisation constant of this name.
    Specialised(Rc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CooperativeMatrix {
    pub scalar: Scalar,
    /// The scope, the rows and the columns.
    pub extents: [Extent; 3],
    pub usage: CooperativeMatrixUse,
}

impl CooperativeMatrix {
    /// The specialisation constants that it names.
    pub fn constants(&self) -> impl Iterator<Item = &Rc<str>> {
        self.extents.iter().filter_map(|extent| if let Extent::Specialised(name) = extent { Some(name) } else { None })
    }

    /// Whether the two differ in nothing but their scalars.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        (&self.extents, self.usage) == (&other.extents, other.usage)
    }

    /// Reads what [`fmt::Display`] wrote.
    pub fn parse(text: &str) -> Option<Self> {
        let words: Vec<&str> = text.strip_prefix("coopmat<")?.strip_suffix('>')?.split(',').collect();
        let [scalar, scope, rows, columns, usage] = words[..] else { return None };
        let extent = |word: &str| word.parse().map_or_else(|_| Extent::Specialised(word.into()), Extent::Fixed);
        let usage = CooperativeMatrixUse::from_u32(usage.parse().ok()?)?;
        Some(Self { scalar: scalar.parse().ok()?, extents: [scope, rows, columns].map(extent), usage })
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(number) => number.fmt(f),
            Self::Specialised(name) => name.fmt(f),
        }
    }
}

impl fmt::Display for CooperativeMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scalar, [scope, rows, columns]) = (<&str>::from(self.scalar), &self.extents);
        write!(f, "coopmat<{scalar},{scope},{rows},{columns},{}>", self.usage as u32)
    }
}
