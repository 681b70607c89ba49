//! SPIR-V matches by location what GLSL matches by name.
//!
//! What passes between two stages is numbered in the order of its names, so that stages which are compiled apart
//! agree if they declare the same. What the application sees is numbered in the order of its declarations.

use rustc_hash::FxHashMap;

use crate::interface::{Qualifiers, Stage, Storage, Variable};
use crate::layout;
use crate::retarget::edit::{layout_value, set_layout};
use crate::retarget::ranges::Ranges;
use crate::retarget::{Adapted, Remap};
use crate::types::Type;

/// A stage, by its place in the program, and a global of it.
type Place = (usize, usize);

pub(super) fn assign(stages: &mut [Adapted<'_>]) {
    for consumer in 0..=stages.len() {
        let mut places = consumer.checked_sub(1).map_or(Vec::new(), |producer| find(stages, producer, Storage::Out));
        let mut inputs = find(stages, consumer, Storage::In);
        let stage_at = |index: usize| stages.get(index).map(|stage| stage.program.header.stage);
        let faces_application =
            stage_at(consumer) == Some(Stage::Vertex) || stage_at(consumer.wrapping_sub(1)) == Some(Stage::Fragment);
        places.append(&mut inputs);
        if !faces_application {
            places.sort_by(|&a, &b| variable(stages, a).visible_name().cmp(variable(stages, b).visible_name()));
        }
        number(stages, &places);
    }
    let mut uniforms: Vec<Place> = (0..stages.len()).flat_map(|stage| find(stages, stage, Storage::Uniform)).collect();
    uniforms.retain(|&place| {
        let (uniform, is_vulkan) = (variable(stages, place), stages[place.0].needs.target.is_vulkan());
        !is_vulkan && uniform.block().is_none() && *uniform.ty.innermost() != Type::Opaque("atomic_uint".into())
    });
    number(stages, &uniforms);
}

fn variable<'a>(stages: &'a [Adapted<'_>], (stage, global): Place) -> &'a Variable {
    &stages[stage].program.globals[global].variable
}

fn find(stages: &[Adapted<'_>], stage: usize, storage: Storage) -> Vec<Place> {
    let places = (0..stages.get(stage).map_or(0, |stage| stage.program.globals.len())).map(|global| (stage, global));
    places
        .filter(|&place| variable(stages, place).storage == storage && !variable(stages, place).is_built_in())
        .collect()
}

/// Variables of one name get one location, which is the one that any of them states.
fn number(stages: &mut [Adapted<'_>], places: &[Place]) {
    let mut ranges = Ranges::default();
    let mut counts: FxHashMap<String, u32> = FxHashMap::default();
    let mut given: FxHashMap<String, (u32, Option<u32>)> = FxHashMap::default();
    let mut open = Vec::new();
    let stated = |qualifiers: &Qualifiers| layout_value(qualifiers, "location");
    for &place in places {
        let own = variable(stages, place);
        let (name, count) = (own.visible_name().to_owned(), count(own, stages[place.0].program.header.stage));
        let members = own.block().iter().flat_map(|block| &block.members).collect::<Vec<_>>();
        let mut starts = Vec::from_iter(stated(&own.qualifiers).map(|start| (start, count)));
        starts.extend(members.iter().filter_map(|m| Some((stated(&m.qualifiers)?, layout::locations(&m.ty)))));
        starts.iter().for_each(|&(start, count)| ranges.reserve(start, count));
        match starts.first() {
            Some(&(start, _)) => _ = given.insert(name.clone(), (start, layout_value(&own.qualifiers, "component"))),
            None => open.push(place),
        }
        counts.entry(name).and_modify(|most| *most = count.max(*most)).or_insert(count);
    }
    for (stage, global) in open {
        let Adapted { program, needs, .. } = &mut stages[stage];
        let own = &mut program.globals[global].variable;
        let name = own.visible_name().to_owned();
        let (location, component) = *given.entry(name.clone()).or_insert_with(|| (ranges.take(0, counts[&name]), None));
        set_layout(&mut own.qualifiers, "location", location);
        component.inspect(|&component| set_layout(&mut own.qualifiers, "component", component));
        needs.remaps.push(Remap::Location { name, storage: own.storage.into(), location });
    }
}

fn count(variable: &Variable, stage: Stage) -> u32 {
    match variable.storage {
        Storage::Uniform => uniform_locations(&variable.ty),
        _ if variable.is_per_vertex(stage) => layout::locations(&variable.ty.part(0)),
        _ => layout::locations(&variable.ty),
    }
}

/// A matrix takes only one.
fn uniform_locations(ty: &Type) -> u32 {
    match ty {
        Type::Array(element, length) => uniform_locations(element).saturating_mul(*length.max(&1)),
        Type::Struct(fields) => fields.members.iter().fold(0, |sum, m| uniform_locations(&m.ty).saturating_add(sum)),
        _ => 1,
    }
}
