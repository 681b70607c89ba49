//! The name of a language to write.

use std::fmt;
use std::str::FromStr;

use lunargoo_lang::NamedTarget;

/// A value that an option cannot take.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct OptionError(pub(crate) String);

/// A language to write, parsed from its name: `100`, `300es`, `310es`, `310es-aep`, `320es`, or `110` to
/// `460`. From 150 up a bare number means core; there are also `430core` and `430compatibility`.
/// `vulkan` is Vulkan GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(pub(crate) NamedTarget);

impl FromStr for Target {
    type Err = OptionError;

    fn from_str(name: &str) -> Result<Self, OptionError> {
        let known = "vulkan, 100, 300es, 310es, 310es-aep, 320es, and 110 to 460, from 150 up also with `core` or `compatibility`";
        NamedTarget::parse(name)
            .map(Self)
            .ok_or_else(|| OptionError(format!("there is no target `{name}`; there are {known}")))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
