//! What Vulkan GLSL has and OpenGL lacks.
//!
//! Vulkan matches by number what OpenGL matches by name, so besides the forms that change, some names must come to
//! agree between the stages, and others to differ.

mod bindings;
mod block_layouts;
mod built_ins;
mod constants;
mod namesakes;
mod non_uniform;
mod push_constants;
mod samplers;
mod varyings;

pub use constants::{constant_macro, fix_sizes};
pub(super) use non_uniform::{is_non_uniform, remove as remove_non_uniform};
use rustc_hash::FxHashMap;

use super::edit::{layout_value, remove_layout};
use super::needs::Needs;
use super::{Adapted, Slot};
use crate::diagnostic::Result;
use crate::interface::Variable;
use crate::structure::Program;

/// What a uniform was in Vulkan. Those of one origin hold the same in all stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Descriptor {
        slot: Slot,
        /// For a texture: the sampler that it is combined with, which element of an array of them, and whether it compares.
        sampler: Option<(Slot, Option<u32>, bool)>,
    },
    PushConstant {
        offset: u32,
    },
}

/// By the place of the uniform among the globals.
type Origins = FxHashMap<usize, Origin>;

pub(super) fn rewrite(stages: &mut [Adapted<'_>]) {
    let mut origins = Vec::new();
    for Adapted { program, needs, error } in &mut *stages {
        origins.push(rewrite_stage(program, needs).map_err(|found| *error = Some(found)).unwrap_or_default());
    }
    if stages.iter().all(|stage| stage.error.is_none()) {
        namesakes::separate(stages, &origins);
        bindings::fold(stages, &origins);
        varyings::connect(stages);
    }
}

fn rewrite_stage(program: &mut Program, needs: &mut Needs<'_>) -> Result<Origins> {
    let mut origins = Origins::default();
    constants::record_macros(program, needs);
    built_ins::rewrite(program, needs);
    samplers::combine(program, &mut origins, needs)?;
    samplers::fetch_subpass_inputs(program, needs);
    push_constants::make_uniforms(program, &mut origins, needs);
    block_layouts::restate(program, needs)?;
    varyings::split_blocks(program, needs);
    bindings::take_slots(program, &mut origins, needs)?;
    Ok(origins)
}

fn slot_of(variable: &Variable) -> Slot {
    let [set, binding] = ["set", "binding"].map(|name| layout_value(&variable.qualifiers, name).unwrap_or(0));
    Slot { set: Some(set), binding }
}

fn remove_slot(variable: &mut Variable) {
    remove_layout(&mut variable.qualifiers, "set");
    remove_layout(&mut variable.qualifiers, "binding");
}
