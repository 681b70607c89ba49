//! SPIR-V matches by location what GLSL matches by name.
//!
//! What passes between two stages is numbered in the order of its names, and what the application sees in the order
//! of its declarations.
//!
//! A stage may read only some of the outputs before it, so stages that are compiled apart cannot both know that order.
//! They still agree if there is just one such output, at location 0. Otherwise the stage that writes them is refused.
//! OpenGL's loose uniforms share one run of locations, so there a stage that is compiled alone keeps to a part of it.

use std::ops::Range;

use lunargoo_lang::{
    Diagnostic, LayoutName, Qualifiers, Remap, Scalar, Site, Stage, Storage, Target, Type, Variable, layout,
};
use rustc_hash::FxHashMap;

use crate::ranges::Ranges;
use crate::{Lowering, Transform, lone_stage};

/// A stage, by its place in the program, and a global of it.
type Place = (usize, usize);

pub const ASSIGN_LOCATIONS: Transform = Transform::of_program("assign-locations", Target::gains_numbers, assign);

fn assign(stages: &mut [Lowering<'_>]) {
    if stages[0].tree.header.stage == Stage::Vertex && stages[0].needs.target.is_vulkan() {
        part_wide_inputs(&mut stages[0]);
    }
    for consumer in 0..=stages.len() {
        let mut places = consumer.checked_sub(1).map_or(Vec::new(), |producer| find(stages, producer, Storage::Out));
        let mut inputs = find(stages, consumer, Storage::In);
        let stage_at = |index: usize| stages.get(index).map(|stage| stage.tree.header.stage);
        let faces_application =
            stage_at(consumer) == Some(Stage::Vertex) || stage_at(consumer.wrapping_sub(1)) == Some(Stage::Fragment);
        let is_apart = stage_at(consumer.wrapping_sub(1)).is_none()
            || stage_at(consumer).is_none_or(|stage| stage == Stage::Compute);
        places.append(&mut inputs);
        if !faces_application {
            places.sort_by(|&a, &b| variable(stages, a).visible_name().cmp(variable(stages, b).visible_name()));
        }
        let guessed = number(stages, &places, 0);
        if is_apart
            && !faces_application
            && let Some(error) = doubt(stages, &guessed)
        {
            stages[guessed[0].0].error.get_or_insert(error);
        }
    }
    assign_to_uniforms(stages);
}

/// A `dvec3` or a `dvec4` takes one vertex attribute in OpenGL, and two in Vulkan. What lay in the second moves.
fn part_wide_inputs(Lowering { tree, needs, .. }: &mut Lowering<'_>) {
    let inputs = tree.globals.iter_mut().map(|global| &mut global.variable).filter(|own| own.storage == Storage::In);
    let mut placed: Vec<_> =
        inputs.filter_map(|own| Some((own.qualifiers.number(LayoutName::Location)?, own))).collect();
    placed.sort_by_key(|input| input.0);
    let (mut end_of_wide, mut ranges) = (0, Ranges::default());
    placed.iter().for_each(|(start, own)| ranges.reserve(*start, layout::locations(&own.ty)));
    for (start, own) in placed {
        let count = layout::locations(&own.ty);
        if start < end_of_wide {
            let (name, location) = (own.name.clone(), ranges.take(0, count));
            own.qualifiers.set(LayoutName::Location, location);
            needs.warn(
                &name,
                format!("in Vulkan the input before it takes location {start} too, so `{name}` gets {location}"),
            );
            needs.remaps.push(Remap::Location { name, storage: own.storage.into(), location });
        } else if count > layout::locations(&own.ty.with_scalar(Scalar::Float)) {
            end_of_wide = start.saturating_add(count);
        }
    }
}

fn assign_to_uniforms(stages: &mut [Lowering<'_>]) {
    let mut uniforms: Vec<Place> = (0..stages.len()).flat_map(|stage| find(stages, stage, Storage::Uniform)).collect();
    uniforms.retain(|&place| {
        let (uniform, is_vulkan) = (variable(stages, place), stages[place.0].needs.target.is_vulkan());
        !is_vulkan && uniform.block().is_none() && !uniform.ty.is_counter()
    });
    let own = lone_stage(stages).map_or(0..u32::MAX, uniform_locations_of);
    let guessed = number(stages, &uniforms, own.start);
    let is_past = |uniform: &&Variable| {
        let start = uniform.qualifiers.number(LayoutName::Location).expect("it was just given one");
        start.saturating_add(uniform_locations(&uniform.ty)) > own.end
    };
    if let Some(Variable { name, .. }) = guessed.into_iter().map(|place| variable(stages, place)).find(is_past) {
        let error = Site::Declaration(name).error(format!(
            "`{name}` is past the {} locations that this stage has for uniforms when it is compiled alone; give all \
             stages in one call, or state its location",
            own.len()
        ));
        stages[0].error.get_or_insert(error);
    }
}

/// Every device has 1,024. Vertex shaders need the most, for the matrices of a skeleton.
fn uniform_locations_of(stage: Stage) -> Range<u32> {
    match stage {
        Stage::Vertex => 0..512,
        Stage::TessellationControl => 512..576,
        Stage::TessellationEvaluation => 576..640,
        Stage::Geometry => 640..704,
        Stage::Fragment => 704..u32::MAX,
        _ => 0..u32::MAX,
    }
}

/// Why a neighbour that is compiled apart may choose other locations than those `guessed`, which are of one stage.
fn doubt(stages: &[Lowering<'_>], guessed: &[Place]) -> Option<Diagnostic> {
    let Lowering { tree, needs, .. } = &stages[guessed.first()?.0];
    if needs.target.neighbours_declare_alike {
        return None;
    }
    let used = tree.used_globals();
    let (doubted, reason) = match variable(stages, guessed[0]).storage {
        Storage::Out => (guessed.to_vec(), "the next stage may declare only some of the outputs"),
        _ => {
            let read: Vec<Place> = guessed.iter().copied().filter(|place| used[place.1]).collect();
            // With several, the stage before this one is refused.
            (Some(read).filter(|read| read.len() == 1)?, "the stage before may not declare the other inputs")
        }
    };
    let is_first = |own: &Variable| own.qualifiers.number(LayoutName::Location) == Some(0);
    let name = doubted.into_iter().map(|place| variable(stages, place)).find(|own| !is_first(own))?.visible_name();
    Some(Site::Declaration(name).error(format!(
        "`{name}` has no location, and {reason}; give both stages in one call, state its location, or pass \
         --auto-map-locations if both declare the same"
    )))
}

fn variable<'a>(stages: &'a [Lowering<'_>], (stage, global): Place) -> &'a Variable {
    &stages[stage].tree.globals[global].variable
}

fn find(stages: &[Lowering<'_>], stage: usize, storage: Storage) -> Vec<Place> {
    let places = (0..stages.get(stage).map_or(0, |stage| stage.tree.globals.len())).map(|global| (stage, global));
    places
        .filter(|&place| variable(stages, place).storage == storage && !variable(stages, place).is_built_in())
        .filter(|&place| !variable(stages, place).is_numbered_built_in())
        .collect()
}

/// Variables of one name get one location, which is the one that any of them states. Returns those that stated none.
fn number(stages: &mut [Lowering<'_>], places: &[Place], lowest: u32) -> Vec<Place> {
    let mut ranges = Ranges::default();
    let mut counts: FxHashMap<String, u32> = FxHashMap::default();
    let mut given: FxHashMap<String, (u32, Option<u32>)> = FxHashMap::default();
    let mut open = Vec::new();
    let stated = |qualifiers: &Qualifiers| qualifiers.number(LayoutName::Location);
    for &place in places {
        let own = variable(stages, place);
        let (name, count) = (own.visible_name().to_owned(), count(own, stages[place.0].tree.header.stage));
        let members = own.block().iter().flat_map(|block| &block.members).collect::<Vec<_>>();
        let mut starts = Vec::from_iter(stated(&own.qualifiers).map(|start| (start, count)));
        starts.extend(members.iter().filter_map(|m| Some((stated(&m.qualifiers)?, layout::locations(&m.ty)))));
        starts.iter().for_each(|&(start, count)| ranges.reserve(start, count));
        match starts.first() {
            Some(&(start, _)) => _ = given.insert(name.clone(), (start, own.qualifiers.number(LayoutName::Component))),
            None => open.push(place),
        }
        counts.entry(name).and_modify(|most| *most = count.max(*most)).or_insert(count);
    }
    for &(stage, global) in &open {
        let Lowering { tree, needs, .. } = &mut stages[stage];
        let own = &mut tree.globals[global].variable;
        let name = own.visible_name().to_owned();
        let (location, component) =
            *given.entry(name.clone()).or_insert_with(|| (ranges.take(lowest, counts[&name]), None));
        own.qualifiers.set(LayoutName::Location, location);
        component.inspect(|&component| own.qualifiers.set(LayoutName::Component, component));
        needs.remaps.push(Remap::Location { name, storage: own.storage.into(), location });
    }
    open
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
