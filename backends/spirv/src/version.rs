//! Chooses the version of SPIR-V.

use std::collections::BTreeSet;

use lunargoo_lang::{Diagnostic, Handle, Keyword, Result, Span, Target, Variable, VulkanVersion};
use lunargoo_tree::Tree;
use rspirv::spirv::Capability;

use crate::globals::is_shared_block;

/// Vulkan's extensions for these need SPIR-V 1.4, which Vulkan 1.1 then has too. The last two imply the one before.
const NEED_1_4: [Capability; 6] = [
    Capability::MeshShadingEXT,
    Capability::RayTracingKHR,
    Capability::RayQueryKHR,
    Capability::WorkgroupMemoryExplicitLayoutKHR,
    Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
    Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];

/// Of SPIR-V 1.x. With no version named, a module must load wherever its source did.
pub fn choose(tree: &Tree, target: &Target) -> u8 {
    let source = target.source_module.as_ref().filter(|_| !target.is_named());
    // The entry points of one module all get one version.
    let needs_1_4 = match source {
        Some(source) => source.minor_version >= 4 && NEED_1_4.iter().any(|own| source.capabilities.contains(own)),
        None => {
            tree.header.stage.is_only_in_vulkan()
                || tree.variables().any(|own| is_for_meshes_or_rays(own) || is_shared_block(own))
        }
    };
    let least = if needs_1_4 { 4 } else { 0 };
    match (target.vulkan_version, source) {
        _ if !target.is_vulkan() => 0,
        (Some(named), _) => named.spirv_minor_version().max(least),
        (None, Some(source)) => source.minor_version,
        (None, None) => least.max(3),
    }
}

fn is_for_meshes_or_rays(variable: &Variable) -> bool {
    let members = variable.block().into_iter().flat_map(|block| &block.members).map(|member| &member.qualifiers);
    variable.ty.handle().is_some_and(Handle::is_for_rays)
        || members.chain([&variable.qualifiers]).any(|qualifiers| qualifiers.has(Keyword::PerPrimitive))
}

/// Refuses what no extension brings to the version that the user has named.
pub fn check(named: Option<VulkanVersion>, minor_version: u8, declared: &BTreeSet<Capability>) -> Result<()> {
    let what = match named {
        Some(VulkanVersion::V1_0) if declared.contains(&Capability::WorkgroupMemoryExplicitLayoutKHR) => {
            "`shared` blocks need"
        }
        Some(VulkanVersion::V1_0) if minor_version > 0 => "meshes and rays need",
        Some(VulkanVersion::V1_0) if declared.contains(&Capability::GroupNonUniform) => "subgroup operations need",
        Some(VulkanVersion::V1_0) if declared.contains(&Capability::VulkanMemoryModel) => "Vulkan's memory model needs",
        _ => return Ok(()),
    };
    let message =
        format!("{what} the target {} or later, but the target is {}", VulkanVersion::V1_1, VulkanVersion::V1_0);
    Err(Diagnostic::error(Span::default(), message).at_token("main"))
}
