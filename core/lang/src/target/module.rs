//! What a SPIR-V module promises its application, and GLSL has no words for.

use spirv::Capability;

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
}
