//! What each uniform was in Vulkan, which the transforms for OpenGL hand on to each other.

use lunargoo_lang::{LayoutName, Slot, Variable};
use rustc_hash::FxHashMap;

/// Those of one origin hold the same in all stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Descriptor {
        slot: Slot,
        /// For a texture: the sampler that it is combined with, which element of an array of them, and whether it compares.
        sampler: Option<(Slot, Option<u32>, bool)>,
    },
    PushConstant {
        offset: u32,
        /// Two stages may lay one type over the same bytes in different ways.
        size: u32,
        is_row_major: bool,
    },
}

/// By the place of the uniform among the globals.
pub(crate) type Origins = FxHashMap<usize, Origin>;

pub(crate) fn slot_of(variable: &Variable) -> Slot {
    let [set, binding] =
        [LayoutName::Set, LayoutName::Binding].map(|name| variable.qualifiers.number(name).unwrap_or(0));
    Slot { set: Some(set), binding }
}

pub(crate) fn remove_slot(variable: &mut Variable) {
    variable.qualifiers.remove(LayoutName::Set);
    variable.qualifiers.remove(LayoutName::Binding);
}
