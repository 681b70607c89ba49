//! What OpenGL's GLSL has and SPIR-V lacks, for Vulkan and for OpenGL 4.6.
//!
//! Needs: a program that has been adapted to GLSL 4.60.
//! Guarantees: all that the application or another stage sees has a location or a binding, and each block a layout.

mod bindings;
mod built_ins;
mod counters;
mod handles;
mod locations;
mod rectangles;
mod uniforms;

use super::edit::{remove_layout, with_layout};
use super::needs::Needs;
use super::{Adapted, Remap};
use crate::interface::Storage;
use crate::structure::Program;

/// All that one stage can settle by itself.
pub(super) fn rewrite(program: &mut Program, needs: &mut Needs<'_>) {
    built_ins::rewrite(program, needs);
    state_block_layouts(program, needs);
    if needs.target.is_vulkan() {
        handles::extract(program, needs);
        counters::move_to_buffers(program, needs);
        rectangles::make_ordinary(program, needs);
    }
}

/// What the stages must agree on.
pub(super) fn connect(stages: &mut [Adapted<'_>]) {
    if stages.iter().all(|stage| stage.needs.target.is_vulkan()) {
        uniforms::gather(stages);
    }
    locations::assign(stages);
    bindings::assign(stages);
}

/// `shared` and `packed` leave the layout to the driver. They become Vulkan's defaults.
fn state_block_layouts(program: &mut Program, needs: &mut Needs<'_>) {
    for variable in program.globals.iter_mut().map(|global| &mut global.variable) {
        let layout = match variable.storage {
            Storage::Uniform if variable.block().is_some() => "std140",
            Storage::Buffer => "std430",
            _ => continue,
        };
        remove_layout(&mut variable.qualifiers, "packed");
        if ["std140", "std430", "scalar"].iter().all(|name| variable.qualifiers.layout(name).is_none()) {
            variable.qualifiers.layout.splice(0..0, with_layout(layout).layout);
            needs.remaps.push(Remap::BlockLayout { name: variable.visible_name().to_owned(), layout });
        }
    }
}
