//! Runs two forms of a program on a Vulkan driver, as SPIR-V.
//!
//! Nothing here asks the compiler under test. GLSL goes to glslang as it comes, and modules are read with rspirv. Both
//! sides are fed by what the *original* declares, by set, binding, offset and location, as an application would feed them.

mod constants;
mod contract;
mod edit;
mod glslang;
mod handles;
mod harness;
mod hints;
mod judge;
mod memory;
mod module;
mod neighbours;
mod payload;
mod plan;
mod probe;
mod rays;
mod resources;
mod varyings;

pub use judge::judge;

/// Why one side could not be run.
#[derive(Clone, Debug)]
pub enum Trouble {
    /// glslang or the driver would not take it.
    Refused(String),
    /// The driver or the harness lacks something that it needs.
    Unfit(String),
}

impl From<lunargoo_vulkan::Error> for Trouble {
    fn from(error: lunargoo_vulkan::Error) -> Self {
        match error {
            lunargoo_vulkan::Error::Refused(result) => Self::Refused(format!("the driver says {result:?}")),
            _ => Self::Unfit(error.to_string()),
        }
    }
}

fn unfit<T>(detail: impl Into<String>) -> Result<T, Trouble> {
    Err(Trouble::Unfit(detail.into()))
}
