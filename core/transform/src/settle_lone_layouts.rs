//! A block that states a binding and no layout gets Vulkan's default, in a stage that is compiled alone.
//!
//! Such a stage may be valid for both APIs, and so read as OpenGL's, while the next is read as Vulkan's and states the
//! layout. Drivers lay a `shared` block out as `std140` or as `std430`, so where those agree no byte moves.

use lunargoo_lang::{Layout, LayoutName, Packing, Remap, Rules, Type, Variable};

use crate::{Lowering, Transform, lone_stage};

pub const SETTLE_LONE_LAYOUTS: Transform = Transform::of_program(
    "settle-lone-layouts",
    |target| target.is_named() && !target.is_vulkan() && !target.leaves_vulkan() && !target.neighbours_declare_alike,
    settle,
);

fn settle(stages: &mut [Lowering<'_>]) {
    if lone_stage(stages).is_none() {
        return;
    }
    let Lowering { tree, needs, .. } = &mut stages[0];
    for variable in tree.variables_mut().filter(|variable| is_open(variable)) {
        let layout =
            if Rules::of_block(variable).packing == Packing::Std140 { LayoutName::Std140 } else { LayoutName::Std430 };
        variable.qualifiers.layout.insert(0, Layout::word(layout));
        needs.remaps.push(Remap::BlockLayout { name: variable.visible_name().to_owned(), layout: layout.word() });
    }
}

fn is_open(variable: &Variable) -> bool {
    let Some(block) = variable.block() else { return false };
    let places = |packing| {
        let placed = Rules { packing, ..Rules::of_block(variable) }.members(block).into_iter().zip(&block.members);
        // An array of unknown length has no size, but a stride.
        let size = |rules: Rules, ty: &Type| (rules.size(ty), ty.element().map(|own| rules.array_stride(own)));
        placed.map(|(place, member)| (place.offset, size(place.rules, &member.ty))).collect::<Vec<_>>()
    };
    let states = |name| variable.qualifiers.states(name);
    states(LayoutName::Binding)
        && ![LayoutName::Std140, LayoutName::Std430, LayoutName::Scalar, LayoutName::Packed].into_iter().any(states)
        && places(Packing::Std140) == places(Packing::Std430)
}
