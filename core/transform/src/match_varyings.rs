//! An input and an output that only their location matches get one name, where the target cannot say that location.
//! A stage that is compiled alone cannot know the other's name, so there both are named after the location.
//! The other may also have been read as Vulkan's, so its blocks and structs are split as they are there.

use lunargoo_lang::{LayoutName, Stage, Storage, Target, Type, Variable, language};

use super::{Lowering, names};
use crate::split_struct_varyings::split_structs;
use crate::split_varying_blocks::split_blocks;
use crate::{Transform, lone_stage};

fn location(variable: &Variable, storage: Storage) -> Option<u32> {
    variable
        .qualifiers
        .number(LayoutName::Location)
        .filter(|_| variable.storage == storage && variable.block().is_none())
}

pub const MATCH_VARYINGS: Transform = Transform::of_program("match-varyings", Target::is_named, name_alike);

fn name_alike(stages: &mut [Lowering<'_>]) {
    let is_alone = lone_stage(stages).is_some() && !stages[0].needs.target.neighbours_declare_alike;
    if (is_alone || stages.windows(2).any(rests_on_layout)) && !stages[0].needs.target.is_vulkan() {
        for Lowering { tree, needs, .. } in &mut *stages {
            split_blocks(tree, needs);
            split_structs(tree, needs, &mut Default::default(), |own, _| own.qualifiers.states(LayoutName::Location));
        }
    }
    if is_alone {
        name_by_location(&mut stages[0], Stage::Fragment, true);
    }
    for index in 1..stages.len() {
        let ([.., producer], [consumer, ..]) = stages.split_at_mut(index) else { continue };
        for input in 0..consumer.tree.globals.len() {
            let (read, stage) = (&consumer.tree.globals[input].variable, consumer.tree.header.stage);
            let is_lost =
                !consumer.needs.target.has(language::layout(LayoutName::Location, Storage::In, &read.ty, stage));
            let Some(place) = location(read, Storage::In).filter(|_| is_lost) else { continue };
            let mut outputs = producer.tree.globals.iter().map(|global| &global.variable);
            let Some(output) = outputs.position(|written| location(written, Storage::Out) == Some(place)) else {
                continue;
            };
            // The output keeps its name if it can, since transform feedback finds it by that.
            let mut name = producer.tree.globals[output].variable.name.clone();
            if name != read.name && names::unused_instance(consumer.tree, &name) != name {
                name = format!("gla_{}{place}", <&str>::from(stage));
            }
            for (Lowering { tree, needs, .. }, global) in [(&mut *producer, output), (&mut *consumer, input)] {
                let old = std::mem::replace(&mut tree.globals[global].variable.name, name.clone());
                if old != name {
                    needs.record_rename(&old, &name);
                }
            }
        }
    }
}

/// Whether structs or blocks at one location differ in their names, which only Vulkan allows. Each stage by itself may
/// still be valid for OpenGL.
fn rests_on_layout(pair: &[Lowering<'_>]) -> bool {
    let placed = |own: &Variable, storage: Storage| {
        let Type::Struct(fields) = own.ty.innermost() else { return None };
        let names = Vec::from_iter(fields.members.iter().map(|member| member.name.clone()));
        let place = own.qualifiers.number(LayoutName::Location).filter(|_| own.storage == storage)?;
        Some((place, fields.name().to_owned(), names))
    };
    pair[0].tree.variables().filter_map(|own| placed(own, Storage::Out)).any(|output| {
        let mut inputs = pair[1].tree.variables().filter_map(|own| placed(own, Storage::In));
        inputs.any(|input| input.0 == output.0 && input != output)
    })
}

/// The name also says which stage reads it, since a stage between two others has both an input and an output there.
pub(crate) fn name_by_location(Lowering { tree, needs, .. }: &mut Lowering<'_>, consumer: Stage, is_first: bool) {
    let stage = tree.header.stage;
    for index in 0..tree.globals.len() {
        let variable = &tree.globals[index].variable;
        let has_locations =
            needs.target.has(language::layout(LayoutName::Location, variable.storage, &variable.ty, stage));
        let location = variable.qualifiers.number(LayoutName::Location);
        let Some(location) =
            location.filter(|_| variable.is_varying(stage) && variable.block().is_none() && !has_locations)
        else {
            continue;
        };
        let stem = match if variable.storage == Storage::In { stage } else { consumer } {
            Stage::TessellationControl => "gla_ControlInput",
            Stage::TessellationEvaluation => "gla_EvaluationInput",
            Stage::Geometry => "gla_GeometryInput",
            _ => "gla_Varying",
        };
        let (name, from) = (names::unused(tree, &format!("{stem}{location}"), needs), variable.name.clone());
        if is_first && variable.storage == Storage::In && stage != Stage::Fragment {
            needs.warn(
                &from,
                format!("`{from}` becomes `{name}`, which the stage before it has only if they are compiled together"),
            );
        }
        let variable = &mut tree.globals[index].variable;
        variable.name.clone_from(&name);
        variable.qualifiers.remove(LayoutName::Location);
        needs.record_rename(&from, &name);
    }
}
