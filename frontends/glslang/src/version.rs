//! What a unit's `#version` line says, in glslang's terms.

use lunargoo_lang::{self as lang, Since, Span};

/// The values are those of glslang's `EProfile`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum Profile {
    /// Desktop GLSL before 1.50.
    None = 1,
    Core = 2,
    Compatibility = 4,
    Es = 8,
}

#[derive(Clone, Copy, Debug)]
pub struct Version {
    pub number: u16,
    pub profile: Profile,
    /// Of the word `version`, if the unit has the line.
    pub span: Option<Span>,
    /// Whether anything but comments comes before it.
    pub is_late: bool,
}

impl Version {
    pub fn is_es(self) -> bool {
        self.profile == Profile::Es
    }

    pub fn has(self, since: Since) -> bool {
        self.language().has(since)
    }

    pub fn language(self) -> lang::Version {
        let profile = match self.profile {
            Profile::None | Profile::Core => lang::Profile::Core,
            Profile::Compatibility => lang::Profile::Compatibility,
            Profile::Es => lang::Profile::Es,
        };
        lang::Version { number: self.number, profile }
    }
}
