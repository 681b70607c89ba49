//! Folds sets into bindings. OpenGL has few of those, for each kind of resource, and one for each element of an array.
//!
//! Set 0 keeps its numbers where they are free, and all else takes the lowest that are left. A stage that is compiled
//! alone cannot see what the others have taken, so there each set starts at a fixed number.

use std::collections::BTreeMap;

use lunargoo_lang::{LayoutName, Needs, Remap, Resource, Result, Site, Slot, Stage, Target};
use lunargoo_tree::Tree;

use crate::edit::element_count;
use crate::origin::{Origin, Origins, remove_slot, slot_of};
use crate::ranges::Ranges;
use crate::{Lowering, Transform, lone_stage};

const BINDINGS_OF_A_SET: u32 = 8;

/// Moves the set and the binding of each resource into `origins`.
pub const NOTE_DESCRIPTORS: Transform = Transform::checked("note-descriptors", Target::leaves_vulkan, |stage| {
    take_slots(stage.tree, &mut stage.origins, &stage.needs)
});

fn take_slots(tree: &mut Tree, origins: &mut Origins, needs: &Needs<'_>) -> Result<()> {
    for (index, is_used) in tree.used_globals().into_iter().enumerate() {
        let variable = &mut tree.globals[index].variable;
        if Resource::of(variable).is_none() {
            continue;
        }
        if is_used && element_count(&variable.ty) == 0 {
            return Err(
                needs.refuse("an array of resources with no length", Site::Declaration(variable.visible_name()))
            );
        }
        origins.entry(index).or_insert(Origin::Descriptor { slot: slot_of(variable), sampler: None });
        remove_slot(variable);
    }
    Ok(())
}

pub const FOLD_DESCRIPTOR_SETS: Transform = Transform::of_program("fold-descriptor-sets", Target::leaves_vulkan, fold);

fn fold(stages: &mut [Lowering<'_>]) {
    let mut counts: BTreeMap<(Resource, Origin), u32> = BTreeMap::new();
    for stage in &*stages {
        for (&global, &origin) in &stage.origins {
            let variable = &stage.tree.globals[global].variable;
            let Some(kind) = Resource::of(variable) else { continue };
            let count = counts.entry((kind, origin)).or_insert(1);
            *count = element_count(&variable.ty).max(*count);
        }
    }
    let is_alone = lone_stage(stages).is_some();
    let version = stages[0].needs.target.version;
    let asked = |origin: Origin| match origin {
        Origin::Descriptor { slot: Slot { set: Some(set), binding }, .. } if set == 0 || is_alone => {
            Some(set.saturating_mul(BINDINGS_OF_A_SET).saturating_add(binding))
        }
        _ => None,
    };
    let wanted = |kind: Resource, origin: Origin, count: u32| {
        asked(origin).filter(|number| number.saturating_add(count) <= kind.least_bindings(version))
    };
    let mut ranges: BTreeMap<Resource, Ranges> = BTreeMap::new();
    let mut given: BTreeMap<(Resource, Origin), u32> = BTreeMap::new();
    for (&(kind, origin), &count) in &counts {
        let ranges = ranges.entry(kind).or_default();
        if let Some(number) = wanted(kind, origin, count).filter(|&number| ranges.is_free(number, count)) {
            ranges.reserve(number, count);
            given.insert((kind, origin), number);
        }
    }
    for (&(kind, origin), &count) in &counts {
        let (ranges, limit) = (ranges.entry(kind).or_default(), kind.least_bindings(version));
        let within = |start: &u32| start.saturating_add(count) <= limit && ranges.is_free(*start, count);
        let after = wanted(kind, origin, count).and_then(|first| (first..limit).find(within));
        // Other stages are least likely to have the highest numbers.
        let lowest = after.or_else(|| (0..limit).rfind(within)).filter(|_| is_alone).unwrap_or(0);
        given.entry((kind, origin)).or_insert_with(|| ranges.take(lowest, count));
    }

    for Lowering { tree, needs, origins, error } in stages {
        for (index, variable) in tree.globals.iter_mut().map(|global| &mut global.variable).enumerate() {
            if let (Some(kind), Some(&origin @ Origin::Descriptor { slot, .. })) =
                (Resource::of(variable), origins.get(&index))
            {
                let (name, binding) = (variable.visible_name().to_owned(), given[&(kind, origin)]);
                variable.qualifiers.set(LayoutName::Binding, binding);
                let (limit, count) = (kind.least_bindings(version), counts[&(kind, origin)]);
                if binding.saturating_add(count) > limit {
                    needs.warn(
                        &name,
                        format!(
                            "`{name}` is past the {limit} bindings of its kind that every device of the target has"
                        ),
                    );
                } else if is_alone && wanted(kind, origin, count).is_none() {
                    let reason =
                        format!("every device of the target has only {limit} bindings for the kind of `{name}`");
                    // One stage may choose, as long as the others do not.
                    match tree.header.stage {
                        Stage::Fragment => {
                            needs.warn(&name, format!("{reason}, so it gets {binding}, which no other stage may use"))
                        }
                        _ => {
                            _ = error.get_or_insert(
                                Site::Declaration(&name)
                                    .error(format!("{reason}, so give all stages in one call, or a lower binding")),
                            )
                        }
                    }
                }
                needs.remaps.push(Remap::Binding { name, from: Some(slot), to: Slot { set: None, binding } });
            }
        }
    }
}
