//! What Vulkan GLSL has and OpenGL lacks.
//!
//! Vulkan matches by number what OpenGL matches by name, so besides the forms that change, some names must come to
//! agree between the stages, and others to differ.

mod bindings;
mod block_layouts;
mod built_ins;
mod constants;
mod lone_push_constants;
mod namesakes;
mod precisions;
mod push_constants;
mod samplers;
mod subpass_inputs;
mod varyings;

pub use push_constants::SPLIT_PUSH_CONSTANTS;
pub use subpass_inputs::FETCH_SUBPASS_INPUTS;

use crate::split_varying_blocks::SPLIT_VARYING_BLOCKS;
use crate::{SPLIT_STRUCT_VARYINGS, Transform};

pub const VULKAN_TO_OPENGL: [Transform; 14] = [
    constants::RECORD_CONSTANTS,
    built_ins::OPENGL_BUILT_INS,
    samplers::COMBINE_SAMPLERS,
    FETCH_SUBPASS_INPUTS,
    SPLIT_PUSH_CONSTANTS,
    // Push constants are no block by now, so their layout need not be one of OpenGL's.
    block_layouts::RESTATE_BLOCK_LAYOUTS,
    SPLIT_VARYING_BLOCKS,
    SPLIT_STRUCT_VARYINGS,
    // Two stages mean the same uniform if it has the same descriptor, so those are noted before names are compared.
    bindings::NOTE_DESCRIPTORS,
    precisions::AGREE_PRECISIONS,
    lone_push_constants::NAME_LONE_PUSH_CONSTANTS,
    namesakes::SEPARATE_NAMESAKES,
    bindings::FOLD_DESCRIPTOR_SETS,
    varyings::CONNECT_VARYINGS,
];
