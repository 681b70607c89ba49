//! What a declaration says besides its type and its storage.

use std::fmt;

use strum::{EnumString, IntoStaticStr};

use crate::{LayoutName, Precision};

/// The qualifiers that are one word, in the order in which old versions of GLSL want them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Keyword {
    Precise,
    Invariant,
    Smooth,
    Flat,
    NoPerspective,
    #[strum(serialize = "__explicitInterpAMD")]
    ExplicitInterpolation,
    #[strum(serialize = "pervertexNV")]
    PerVertexNv,
    #[strum(serialize = "pervertexEXT")]
    PerVertex,
    Centroid,
    Sample,
    Patch,
    #[strum(serialize = "perprimitiveEXT")]
    PerPrimitive,
    Coherent,
    DeviceCoherent,
    QueueFamilyCoherent,
    WorkgroupCoherent,
    SubgroupCoherent,
    NonPrivate,
    Volatile,
    Restrict,
    ReadOnly,
    WriteOnly,
    /// Of shared memory that starts as zero. GLSL says it with the initialiser `{}`.
    Zeroed,
}

/// One entry of `layout(...)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct Layout {
    pub name: LayoutName,
    pub value: Option<i64>,
}

impl Layout {
    pub fn word(name: LayoutName) -> Self {
        Self { name, value: None }
    }

    pub fn number(name: LayoutName, value: impl Into<i64>) -> Self {
        Self { name, value: Some(value.into()) }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)?;
        self.value.map_or(Ok(()), |value| write!(f, " = {value}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub precision: Option<Precision>,
    /// Sorted.
    pub keywords: Vec<Keyword>,
    pub layout: Vec<Layout>,
}

impl Qualifiers {
    pub fn of_precision(precision: Option<Precision>) -> Self {
        Self { precision, ..Self::default() }
    }

    pub fn has(&self, keyword: Keyword) -> bool {
        self.keywords.contains(&keyword)
    }

    pub fn add(&mut self, keyword: Keyword) {
        if let Err(place) = self.keywords.binary_search(&keyword) {
            self.keywords.insert(place, keyword);
        }
    }

    pub fn layout(&self, name: LayoutName) -> Option<&Layout> {
        self.layout.iter().find(|layout| layout.name == name)
    }

    pub fn states(&self, name: LayoutName) -> bool {
        self.layout(name).is_some()
    }

    pub fn number(&self, name: LayoutName) -> Option<u32> {
        self.layout(name)?.value?.try_into().ok()
    }

    pub fn set(&mut self, name: LayoutName, value: u32) {
        self.remove(name);
        self.layout.push(Layout::number(name, value));
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, name: LayoutName) -> bool {
        self.layout.extract_if(.., |entry| entry.name == name).count() > 0
    }

    /// Of a storage image.
    pub fn format(&self) -> Option<spirv::ImageFormat> {
        self.layout
            .iter()
            .find_map(|entry| if let LayoutName::Format(format) = entry.name { Some(format) } else { None })
    }

    /// Whether others may change the memory between any two reads.
    pub fn is_volatile(&self) -> bool {
        self.keywords.iter().any(|keyword| (Keyword::Coherent..=Keyword::Volatile).contains(keyword))
    }
}
