//! Vulkan's memory model, in which each access says what a decoration of its variable says in GLSL's.

use lunargoo_lang::{Keyword, Mode, Qualifiers};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, ImageOperands, MemoryAccess, Scope, Word};

use crate::Writer;

/// How the accesses to some memory are seen by other invocations. In GLSL's model it is always the default.
#[derive(Clone, Copy, Default)]
pub struct Coherence {
    /// Within which each store is made available, and each load visible.
    scope: Option<Scope>,
    is_non_private: bool,
    pub is_volatile: bool,
}

/// The narrowest first.
const SCOPES: [Scope; 4] = [Scope::Subgroup, Scope::Workgroup, Scope::QueueFamily, Scope::Device];

impl Coherence {
    fn within(self, scope: Scope) -> Self {
        let scope = SCOPES.into_iter().rfind(|&wider| wider == scope || Some(wider) == self.scope);
        Self { scope, is_non_private: true, ..self }
    }
}

impl Writer<'_> {
    pub fn has_vulkan_memory_model(&self) -> bool {
        self.is_vulkan && self.tree.header.modes.contains(&Mode::VulkanMemoryModel)
    }

    /// What GLSL means where it names no scope. In Vulkan's model the device is a feature of its own.
    pub fn widest_scope(&self) -> Scope {
        let has_device = !self.has_vulkan_memory_model() || self.source_has(Capability::VulkanMemoryModelDeviceScope);
        if has_device { Scope::Device } else { Scope::QueueFamily }
    }

    pub fn scope_id(&mut self, scope: Scope) -> Word {
        if scope == Scope::Device && self.has_vulkan_memory_model() {
            self.module.require(Capability::VulkanMemoryModelDeviceScope);
        }
        self.splat_constant(&lunargoo_lang::Type::UINT, scope as i128)
    }

    /// `outer` with what a variable, a member or a parameter adds to it.
    pub fn coherence(&self, outer: Coherence, qualifiers: &Qualifiers) -> Coherence {
        let keywords = qualifiers.keywords.iter().filter(|_| self.has_vulkan_memory_model());
        keywords.fold(outer, |so_far, keyword| match keyword {
            Keyword::Coherent => so_far.within(self.widest_scope()),
            Keyword::DeviceCoherent => so_far.within(Scope::Device),
            Keyword::QueueFamilyCoherent => so_far.within(Scope::QueueFamily),
            Keyword::WorkgroupCoherent => so_far.within(Scope::Workgroup),
            Keyword::SubgroupCoherent => so_far.within(Scope::Subgroup),
            Keyword::NonPrivate => Coherence { is_non_private: true, ..so_far },
            Keyword::Volatile => Coherence { is_volatile: true, ..so_far.within(self.widest_scope()) },
            _ => so_far,
        })
    }

    pub fn coherence_of_shared(&self) -> Coherence {
        Some(Coherence::default().within(Scope::Workgroup))
            .filter(|_| self.has_vulkan_memory_model())
            .unwrap_or_default()
    }

    pub fn coherence_of_changing_input(&self) -> Coherence {
        Coherence { is_volatile: self.has_vulkan_memory_model(), ..Coherence::default() }
    }

    /// The bits for a load or a store, and the operand that follows any alignment.
    pub fn pointer_access(&mut self, coherence: Coherence, is_store: bool) -> (MemoryAccess, Option<Operand>) {
        let made = if is_store { MemoryAccess::MAKE_POINTER_AVAILABLE } else { MemoryAccess::MAKE_POINTER_VISIBLE };
        let mut bits = MemoryAccess::empty();
        bits.set(made, coherence.scope.is_some());
        bits.set(MemoryAccess::NON_PRIVATE_POINTER, coherence.is_non_private);
        bits.set(MemoryAccess::VOLATILE, coherence.is_volatile);
        (bits, coherence.scope.map(|scope| self.scope(scope)))
    }

    /// The same for a texel. The operand follows any sample.
    pub fn texel_access(&mut self, coherence: Coherence, is_store: bool) -> (ImageOperands, Option<Operand>) {
        let made = if is_store { ImageOperands::MAKE_TEXEL_AVAILABLE } else { ImageOperands::MAKE_TEXEL_VISIBLE };
        let mut bits = ImageOperands::empty();
        bits.set(made, coherence.scope.is_some());
        bits.set(ImageOperands::NON_PRIVATE_TEXEL, coherence.is_non_private);
        bits.set(ImageOperands::VOLATILE_TEXEL, coherence.is_volatile);
        (bits, coherence.scope.map(|scope| self.scope(scope)))
    }
}
