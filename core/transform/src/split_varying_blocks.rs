//! A block that passes between stages at a location becomes a variable for each member, at that member's location.
//!
//! Vulkan matches such blocks by location, whatever their names, and OpenGL by name.

use lunargoo_lang::{LayoutName, Needs, Remap, Target, layout};
use lunargoo_tree::Tree;

use crate::edit::element_count;
use crate::{Transform, flatten_blocks};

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
