//! What a SPIR-V module promises its application, and GLSL has no words for.

use spirv::{Capability, Decoration};
use strum::{Display, EnumString};

use crate::{Layout, Storage};

/// It holds for the module that is written from this one too.
#[derive(Clone, Debug)]
pub struct SourceModule {
    /// The application names it when it makes a pipeline.
    pub entry_point: String,
    /// Of SPIR-V 1.x.
    pub minor_version: u8,
    /// Whether it has the storage class `StorageBuffer`, which needs an extension before SPIR-V 1.3.
    pub has_storage_buffers: bool,
    /// Where there are two ways to ask for a feature, the application may have enabled only one.
    pub capabilities: Vec<Capability>,
    /// Whether it has `OpTerminateInvocation`, which is read as a `discard`. `OpKill` may only demote.
    pub terminates: bool,
    /// Whether any variable is `Aliased`.
    pub has_aliases: bool,
    /// SPIR-V lets either tessellation stage describe the patch. These are what GLSL says only in the other one.
    pub for_other_stage: Vec<(Storage, Layout)>,
    /// Whether each entry point names the constants that size its work groups, where otherwise one built-in does.
    pub has_size_ids: bool,
    /// Whether any payload has a location, which only GLSL and NVIDIA's instructions go by.
    pub locates_payloads: bool,
    pub annotations: Vec<Annotation>,
}

/// A decoration that is for the application's reflection, as compilers of HLSL write them.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// Its [`Variable::unique_name`](crate::Variable::unique_name).
    pub variable: String,
    pub storage: Storage,
    pub decoration: Decoration,
    /// The text, or the unique name of the buffer that counts.
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
pub enum VulkanVersion {
    #[strum(serialize = "vulkan1.0")]
    V1_0,
    #[strum(serialize = "vulkan1.1")]
    V1_1,
    #[strum(serialize = "vulkan1.2")]
    V1_2,
    #[strum(serialize = "vulkan1.3")]
    V1_3,
    #[strum(serialize = "vulkan1.4")]
    V1_4,
}

impl VulkanVersion {
    /// Of the latest SPIR-V 1.x that it takes with no extension.
    pub fn spirv_minor_version(self) -> u8 {
        match self {
            Self::V1_0 => 0,
            Self::V1_1 => 3,
            Self::V1_2 => 5,
            Self::V1_3 | Self::V1_4 => 6,
        }
    }
}
