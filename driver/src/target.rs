//! The name of a language to write.

use std::fmt;
use std::str::FromStr;

use lunargoo_lang::{Language, NamedTarget, VulkanVersion};
use strum::IntoEnumIterator;

/// A value that an option cannot take.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct OptionError(pub(crate) String);

/// A language to write, parsed from its name: `100`, `300es`, `310es`, `310es-aep`, `320es`, or `110` to
/// `460`. From 150 up a bare number means core; there are also `430core` and `430compatibility`.
/// `vulkan` is Vulkan GLSL, and `vulkan1.0` to `vulkan1.4` also choose the version of SPIR-V.
/// `wgsl`, `hlsl` and `msl` need the feature `naga`, which is on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(pub(crate) NamedTarget, pub(crate) Language, pub(crate) Option<VulkanVersion>);

impl Target {
    /// `glsl`, `wgsl`, `hlsl` or `msl`.
    pub fn language(self) -> &'static str {
        self.1.word()
    }

    /// What the name of a file in its language ends in, such as `metal`.
    pub fn suffix(self) -> &'static str {
        self.1.suffix()
    }

    /// Whether it is a version of GLSL, for OpenGL or for Vulkan.
    pub fn is_glsl(self) -> bool {
        self.1 == Language::Glsl
    }
}

impl FromStr for Target {
    type Err = OptionError;

    fn from_str(name: &str) -> Result<Self, OptionError> {
        if let Some(language) = Language::iter().find(|&own| own != Language::Glsl && own.word() == name) {
            return cfg!(feature = "naga")
                .then_some(Self(NamedTarget::VULKAN, language, None))
                .ok_or_else(|| OptionError(format!("this build has no target `{name}`; it needs the feature `naga`")));
        }
        if let Ok(version) = name.parse() {
            return Ok(Self(NamedTarget::VULKAN, Language::Glsl, Some(version)));
        }
        let known = "vulkan, vulkan1.0 to vulkan1.4, wgsl, hlsl, msl, 100, 300es, 310es, 310es-aep, 320es, and 110 to 460, from 150 up also with `core` or `compatibility`";
        NamedTarget::parse(name)
            .map(|named| Self(named, Language::Glsl, None))
            .ok_or_else(|| OptionError(format!("there is no target `{name}`; there are {known}")))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.2 {
            Some(version) => version.fmt(f),
            None if self.is_glsl() => self.0.fmt(f),
            None => f.write_str(self.language()),
        }
    }
}
