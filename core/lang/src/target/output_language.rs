//! The languages that a shader's text can be written in.

use strum::{EnumIter, IntoStaticStr};

/// All but GLSL are reached by way of Vulkan's terms, since they number every resource and location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    Glsl,
    Wgsl,
    Hlsl,
    Msl,
}

impl Language {
    /// As `--target` spells it.
    pub fn word(self) -> &'static str {
        self.into()
    }

    /// As prose spells it.
    pub fn title(self) -> &'static str {
        self.row().0
    }

    /// What the names of its files end in.
    pub fn suffix(self) -> &'static str {
        self.row().1
    }

    /// As reflection spells it. GLSL serves more than one.
    pub fn api(self) -> Option<&'static str> {
        self.row().2
    }

    /// Whether a specialisation constant can stay open in the text that we write.
    pub fn has_open_constants(self) -> bool {
        matches!(self, Self::Glsl | Self::Wgsl)
    }

    fn row(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Glsl => ("GLSL", "glsl", None),
            Self::Wgsl => ("WGSL", "wgsl", Some("webgpu")),
            Self::Hlsl => ("HLSL", "hlsl", Some("direct3d")),
            Self::Msl => ("Metal", "metal", Some("metal")),
        }
    }
}
