//! What passes between stages is matched by location in Vulkan, whatever its names.
//!
//! OpenGL matches blocks by name, so they become plain variables. Where the target cannot give those a location,
//! each is named after the one that it had.

use crate::interface::{Keyword, Stage, Storage, Variable};
use crate::layout;
use crate::retarget::edit::{element_count, layout_value, remove_layout, set_layout};
use crate::retarget::needs::Needs;
use crate::retarget::{Adapted, Remap, blocks, names};
use crate::structure::Program;
use crate::target::language;
use crate::types::Type;

fn is_varying(variable: &Variable, stage: Stage) -> bool {
    let is_between = match variable.storage {
        Storage::In => stage != Stage::Vertex,
        Storage::Out => stage != Stage::Fragment,
        _ => false,
    };
    is_between && !variable.is_built_in()
}

pub(super) fn split_blocks(program: &mut Program, needs: &mut Needs<'_>) {
    let stage = program.header.stage;
    for index in 0..program.globals.len() {
        let variable = program.globals[index].variable.clone();
        let is_captured = variable.qualifiers.layout.iter().any(|e| e.name.starts_with("xfb") || e.name == "stream");
        let Some(block) = variable.block().filter(|_| is_varying(&variable, stage) && !is_captured) else { continue };
        let copies =
            element_count(&if variable.is_per_vertex(stage) { variable.ty.part(0) } else { variable.ty.clone() });
        let mut next = layout_value(&variable.qualifiers, "location").unwrap_or(0);
        for (global, member) in blocks::split(program, index, needs).zip(&block.members) {
            let plain = &mut program.globals[global].variable;
            let location = layout_value(&member.qualifiers, "location").unwrap_or(next);
            next = location.saturating_add(layout::locations(&member.ty).saturating_mul(copies));
            set_layout(&mut plain.qualifiers, "location", location);
            plain.qualifiers.layout.extend(member.qualifiers.layout("component").cloned());
            let from = format!("{}.{}", block.name(), member.name);
            needs.remaps.push(Remap::Variable { name: plain.name.clone(), from });
        }
    }
}

pub(super) fn connect(stages: &mut [Adapted<'_>]) {
    for index in 0..stages.len() {
        let (earlier, [stage, later @ ..]) = stages.split_at_mut(index) else { unreachable!("the index is in range") };
        match later.first() {
            Some(next) if next.program.header.stage != Stage::Compute => follow_consumer(stage, next.program),
            _ => make_integers_flat(stage.program),
        }
        let consumer = later.first().map(|next| next.program.header.stage).filter(|&next| next != Stage::Compute);
        name_by_location(stage, consumer.unwrap_or(Stage::Fragment), earlier.is_empty());
    }
}

/// In Vulkan the fragment shader alone says how an input is interpolated. Old versions want both sides to.
fn follow_consumer(Adapted { program, needs, .. }: &mut Adapted<'_>, consumer: &Program) {
    let place = |v: &Variable| ["location", "component"].map(|name| layout_value(&v.qualifiers, name).unwrap_or(0));
    let of_one_vertex = |v: &Variable, stage: Stage| if v.is_per_vertex(stage) { v.ty.part(0) } else { v.ty.clone() };
    let interpolates = |keyword: &Keyword| (Keyword::Smooth..=Keyword::Sample).contains(keyword);
    let (stage, next) = (program.header.stage, consumer.header.stage);
    let variables = program.globals.iter_mut().map(|global| &mut global.variable);
    for output in variables.filter(|variable| variable.storage == Storage::Out && is_varying(variable, stage)) {
        let mut inputs = consumer.globals.iter().map(|global| &global.variable);
        let Some(input) = inputs.find(|v| v.storage == Storage::In && is_varying(v, next) && place(v) == place(output))
        else {
            continue;
        };
        output.qualifiers.keywords.retain(|keyword| !interpolates(keyword));
        input
            .qualifiers
            .keywords
            .iter()
            .filter(|k| interpolates(k))
            .for_each(|&keyword| output.qualifiers.add(keyword));
        let (written, read) = (of_one_vertex(output, stage), of_one_vertex(input, next));
        if written.to_string() != read.to_string() {
            let message = format!("the next stage reads `{}` as another type, which OpenGL will not link", output.name);
            needs.warn(&output.name, message);
        }
    }
}

fn make_integers_flat(program: &mut Program) {
    let stage = program.header.stage;
    for variable in program.globals.iter_mut().map(|global| &mut global.variable) {
        let is_interpolated = variable.storage == Storage::Out && stage != Stage::TessellationControl;
        if is_interpolated && is_varying(variable, stage) && variable.ty.contains(&Type::is_integer) {
            variable.qualifiers.add(Keyword::Flat);
        }
    }
}

/// The name also says which stage reads it, since a stage between two others has both an input and an output there.
fn name_by_location(Adapted { program, needs, .. }: &mut Adapted<'_>, consumer: Stage, is_first: bool) {
    let stage = program.header.stage;
    for index in 0..program.globals.len() {
        let variable = &program.globals[index].variable;
        let has_locations = needs.target.has(language::layout("location", variable.storage, &variable.ty, stage));
        let location = layout_value(&variable.qualifiers, "location");
        let Some(location) = location.filter(|_| is_varying(variable, stage) && !has_locations) else { continue };
        let stem = match if variable.storage == Storage::In { stage } else { consumer } {
            Stage::TessellationControl => "gla_ControlInput",
            Stage::TessellationEvaluation => "gla_EvaluationInput",
            Stage::Geometry => "gla_GeometryInput",
            _ => "gla_Varying",
        };
        let (name, from) = (names::unused(program, &format!("{stem}{location}"), needs), variable.name.clone());
        if is_first && variable.storage == Storage::In && stage != Stage::Fragment {
            needs.warn(
                &from,
                format!("`{from}` becomes `{name}`, which the stage before it has only if they are compiled together"),
            );
        }
        let variable = &mut program.globals[index].variable;
        variable.name.clone_from(&name);
        remove_layout(&mut variable.qualifiers, "location");
        needs.record_rename(&from, &name);
    }
}
