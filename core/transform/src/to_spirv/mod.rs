//! What OpenGL's GLSL has and SPIR-V lacks, for Vulkan and for OpenGL 4.6.
//!
//! Needs: a program that has been adapted to GLSL 4.60.
//! Guarantees: all that the application or another stage sees has a location or a binding, and each block a layout.

mod bindings;
mod block_layouts;
mod built_ins;
mod counters;
mod handles;
mod locations;

use crate::{Transform, gather_uniforms, pack_uniforms};

pub const OPENGL_TO_SPIRV: [Transform; 8] = [
    built_ins::SPIRV_BUILT_INS,
    block_layouts::STATE_BLOCK_LAYOUTS,
    // The next looks only at counters that are variables of their own.
    handles::EXTRACT_HANDLES,
    counters::COUNTERS_TO_BUFFERS,
    // These two also serve OpenGL, where the user asks for their forms.
    gather_uniforms::GATHER_UNIFORMS,
    pack_uniforms::PACK_UNIFORMS,
    // Last, so that the blocks made above get numbers too.
    locations::ASSIGN_LOCATIONS,
    bindings::ASSIGN_BINDINGS,
];
