//! What passes between stages is matched by location in Vulkan, whatever its names.
//!
//! OpenGL matches blocks by name, so they become plain variables. Where the target cannot give those a location,
//! each is named after the one that it had.

use lunargoo_lang::{LayoutName, Needs, Remap, Stage, Target, layout};
use lunargoo_tree::Tree;

use crate::edit::element_count;
use crate::match_varyings::name_by_location;
use crate::{Lowering, Transform, flatten_blocks};

pub const SPLIT_VARYING_BLOCKS: Transform =
    Transform::of_stage("split-varying-blocks", Target::leaves_vulkan, |stage| {
        split_blocks(stage.tree, &mut stage.needs)
    });

/// Those that have locations, as all of Vulkan's do.
pub(crate) fn split_blocks(tree: &mut Tree, needs: &mut Needs<'_>) {
    let stage = tree.header.stage;
    for index in 0..tree.globals.len() {
        let variable = tree.globals[index].variable.clone();
        let is_captured =
            variable.qualifiers.layout.iter().any(|e| e.name.is_feedback() || e.name == LayoutName::Stream);
        let Some(block) = variable.block().filter(|_| variable.is_varying(stage) && !is_captured) else { continue };
        if !variable.qualifiers.states(LayoutName::Location)
            && !block.members.iter().any(|member| member.qualifiers.states(LayoutName::Location))
        {
            continue;
        }
        let copies = element_count(&variable.of_one_vertex(stage));
        let mut next = variable.qualifiers.number(LayoutName::Location).unwrap_or(0);
        for (global, member) in flatten_blocks::split(tree, index, needs, &mut Default::default()).zip(&block.members) {
            let plain = &mut tree.globals[global].variable;
            let location = member.qualifiers.number(LayoutName::Location).unwrap_or(next);
            next = location.saturating_add(layout::locations(&member.ty).saturating_mul(copies));
            plain.qualifiers.set(LayoutName::Location, location);
            plain.qualifiers.layout.extend(member.qualifiers.layout(LayoutName::Component).cloned());
            let from = format!("{}.{}", block.name(), member.name);
            needs.remaps.push(Remap::Variable { name: plain.name.clone(), from });
        }
    }
}

pub const CONNECT_VARYINGS: Transform = Transform::of_program("connect-varyings", Target::leaves_vulkan, connect);

fn connect(stages: &mut [Lowering<'_>]) {
    for index in 0..stages.len() {
        let (earlier, [stage, later @ ..]) = stages.split_at_mut(index) else { unreachable!("the index is in range") };
        let consumer = later.first().map(|next| next.tree.header.stage).filter(|&next| next != Stage::Compute);
        name_by_location(stage, consumer.unwrap_or(Stage::Fragment), earlier.is_empty());
    }
}
