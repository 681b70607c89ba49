//! A binding for every resource, the same in all stages.
//!
//! OpenGL numbers each kind of resource by itself, and each element of an array. Vulkan has one number for an array,
//! and one run of numbers for all kinds, so a binding that an earlier kind has too moves to another set.

use std::collections::BTreeMap;
use std::ops::Range;

use lunargoo_lang::{LayoutName, Remap, Resource, Site, Slot, Stage, Target, Variable};

use crate::edit::element_count;
use crate::loose_uniforms::holder_name;
use crate::ranges::Ranges;
use crate::{Lowering, Transform, lone_stage, partial_call};

/// How many bindings lie between the first of one stage and of the next, where they are compiled apart for Vulkan.
const BINDINGS_OF_A_STAGE: u32 = 16;

struct Wanted {
    stated: Option<u32>,
    count: u32,
}

/// What a stage that is compiled alone keeps to. `kind` is that of OpenGL's binding points, or `None` for Vulkan.
fn bindings_of(stage: Stage, kind: Option<Resource>) -> Range<u32> {
    // Users rely on these. The fragment stage has the most resources, and so comes last in Vulkan and first in OpenGL.
    let (in_vulkan, place) = match stage {
        Stage::Vertex => (0, 1),
        Stage::TessellationControl => (1, 2),
        Stage::TessellationEvaluation => (2, 3),
        Stage::Geometry => (3, 4),
        Stage::Fragment => (4, 0),
        _ => return 0..u32::MAX,
    };
    let (place, count) = match kind {
        None if stage == Stage::Fragment => return in_vulkan * BINDINGS_OF_A_STAGE..u32::MAX,
        None => (in_vulkan, BINDINGS_OF_A_STAGE),
        Some(Resource::Texture) => (place, 16),
        Some(Resource::UniformBlock) => (place, 14),
        // There are only eight in all.
        Some(Resource::Buffer | Resource::Image) => (place, if place < 2 { 4 } else { 0 }),
    };
    place * count..(place + 1) * count
}

pub const ASSIGN_BINDINGS: Transform = Transform::of_program("assign-bindings", Target::gains_numbers, assign);

/// Another stage may choose a number that this one states, or state it for another kind of resource. So those move into
/// the stage's own range. One that numbers everything itself may have been written for Vulkan, and is left as it is.
fn move_into_own_range(Lowering { tree, needs, .. }: &mut Lowering<'_>) {
    let first = bindings_of(tree.header.stage, None).start;
    let is_unbound = |own: &Variable| Resource::of(own).is_some() && !own.qualifiers.states(LayoutName::Binding);
    if !tree.variables().any(is_unbound) && !needs.remaps.iter().any(|remap| matches!(remap, Remap::Location { .. })) {
        return;
    }
    for variable in tree.variables_mut().filter(|own| Resource::of(own).is_some()) {
        let Some(stated) = variable.qualifiers.number(LayoutName::Binding).filter(|&own| own < first) else { continue };
        let (name, binding) = (variable.visible_name().to_owned(), first + stated);
        variable.qualifiers.set(LayoutName::Binding, binding);
        needs.warn(
            &name,
            format!("another stage may have binding {stated}, so `{name}` gets {binding}; in one call it would stay"),
        );
        let (from, to) = (Slot { set: None, binding: stated }, Slot { set: Some(0), binding });
        needs.remaps.push(Remap::Binding { name, from: Some(from), to });
    }
}

fn assign(stages: &mut [Lowering<'_>]) {
    let is_vulkan = stages.iter().all(|stage| stage.needs.target.is_vulkan());
    if is_vulkan && lone_stage(stages).is_some() {
        move_into_own_range(&mut stages[0]);
    }
    let mut wanted: BTreeMap<(Resource, String), Wanted> = BTreeMap::new();
    let mut ranges: BTreeMap<Option<Resource>, Ranges> = BTreeMap::new();
    let space = |kind: Resource| (!is_vulkan).then_some(kind);
    // The first kind that states each binding.
    let mut holders: BTreeMap<u32, Resource> = BTreeMap::new();
    for variable in stages.iter().flat_map(|stage| &stage.tree.globals).map(|global| &global.variable) {
        let Some(kind) = Resource::of(variable) else { continue };
        let count = if is_vulkan { 1 } else { element_count(&variable.ty).max(1) };
        let entry = wanted.entry((kind, variable.visible_name().into())).or_insert(Wanted { stated: None, count });
        entry.count = entry.count.max(count);
        if let Some(binding) = variable.qualifiers.number(LayoutName::Binding) {
            entry.stated.get_or_insert(binding);
            ranges.entry(space(kind)).or_default().reserve(binding, count);
            holders.entry(binding).and_modify(|first| *first = kind.min(*first)).or_insert(kind);
        }
    }

    let (lone, holder) = (lone_stage(stages), holder_name(partial_call(stages)));
    let mut in_order: Vec<_> = wanted.iter_mut().collect();
    in_order.sort_by_key(|((_, name), _)| name != holder);
    for ((kind, name), Wanted { stated, count }) in in_order.into_iter().filter(|(_, own)| own.stated.is_none()) {
        let own = lone.map_or(0..u32::MAX, |stage| bindings_of(stage, space(*kind)));
        let start = *stated.insert(ranges.entry(space(*kind)).or_default().take(own.start, *count));
        if start.saturating_add(*count) > own.end {
            let message = format!(
                "`{name}` is past the {} bindings of its kind that this stage has when it is compiled alone; give all stages in one call, or state its binding",
                own.len()
            );
            stages[0].error.get_or_insert(Site::Declaration(name).error(message));
        }
    }

    for Lowering { tree, needs, .. } in stages {
        for variable in tree.variables_mut() {
            let Some(kind) = Resource::of(variable) else { continue };
            let (name, own) = (variable.visible_name().to_owned(), variable.qualifiers.number(LayoutName::Binding));
            let binding = own.or(wanted[&(kind, name.clone())].stated).expect("all have one by now");
            let is_displaced = is_vulkan && holders.get(&binding).is_some_and(|&first| first != kind);
            let set = is_vulkan.then_some(if is_displaced { kind as u32 } else { 0 });
            if let Some(set) = set {
                variable.qualifiers.remove(LayoutName::Location);
                variable.qualifiers.set(LayoutName::Set, set);
            }
            variable.qualifiers.set(LayoutName::Binding, binding);
            if is_displaced {
                let set = kind as u32;
                needs.warn(
                    &name,
                    format!("another kind of resource has binding {binding} too, so `{name}` is in set {set}"),
                );
            }
            if own.is_none() || is_displaced {
                let is_its_move =
                    |remap: &mut Remap| matches!(remap, Remap::Binding { name: moved, .. } if *moved == name);
                let from = match needs.remaps.extract_if(.., is_its_move).last() {
                    Some(Remap::Binding { from, .. }) => from,
                    _ => own.map(|binding| Slot { set: None, binding }),
                };
                needs.remaps.push(Remap::Binding { name, from, to: Slot { set, binding } });
            }
        }
    }
}
