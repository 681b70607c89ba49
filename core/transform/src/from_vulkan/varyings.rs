//! What passes between stages is matched by location in Vulkan, whatever its names.
//!
//! OpenGL matches blocks by name, so they become plain variables. Where the target cannot give those a location,
//! each is named after the one that it had.

use lunargoo_lang::{Keyword, LayoutName, Needs, Remap, Stage, Storage, Target, Type, Variable, language, layout};
use lunargoo_tree::Tree;

use crate::edit::element_count;
use crate::{Lowering, Transform, flatten_blocks, names};

fn is_varying(variable: &Variable, stage: Stage) -> bool {
    let is_between = match variable.storage {
        Storage::In => stage != Stage::Vertex,
        Storage::Out => stage != Stage::Fragment,
        _ => false,
    };
    is_between && !variable.is_built_in()
}

pub const SPLIT_VARYING_BLOCKS: Transform =
    Transform::of_stage("split-varying-blocks", Target::leaves_vulkan, |stage| {
        split_blocks(stage.tree, &mut stage.needs)
    });

fn split_blocks(tree: &mut Tree, needs: &mut Needs<'_>) {
    let stage = tree.header.stage;
    for index in 0..tree.globals.len() {
        let variable = tree.globals[index].variable.clone();
        let is_captured =
            variable.qualifiers.layout.iter().any(|e| e.name.is_feedback() || e.name == LayoutName::Stream);
        let Some(block) = variable.block().filter(|_| is_varying(&variable, stage) && !is_captured) else { continue };
        let copies =
            element_count(&if variable.is_per_vertex(stage) { variable.ty.part(0) } else { variable.ty.clone() });
        let mut next = variable.qualifiers.number(LayoutName::Location).unwrap_or(0);
        for (global, member) in flatten_blocks::split(tree, index, needs).zip(&block.members) {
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
        match later.first() {
            Some(next) if next.tree.header.stage != Stage::Compute => follow_consumer(stage, next.tree),
            _ => make_integers_flat(stage.tree),
        }
        let consumer = later.first().map(|next| next.tree.header.stage).filter(|&next| next != Stage::Compute);
        name_by_location(stage, consumer.unwrap_or(Stage::Fragment), earlier.is_empty());
    }
}

/// In Vulkan the fragment shader alone says how an input is interpolated. Old versions want both sides to.
fn follow_consumer(Lowering { tree, needs, .. }: &mut Lowering<'_>, consumer: &Tree) {
    let place =
        |v: &Variable| [LayoutName::Location, LayoutName::Component].map(|name| v.qualifiers.number(name).unwrap_or(0));
    let of_one_vertex = |v: &Variable, stage: Stage| if v.is_per_vertex(stage) { v.ty.part(0) } else { v.ty.clone() };
    let interpolates = |keyword: &Keyword| (Keyword::Smooth..=Keyword::Sample).contains(keyword);
    let (stage, next) = (tree.header.stage, consumer.header.stage);
    let variables = tree.variables_mut();
    for output in variables.filter(|variable| variable.storage == Storage::Out && is_varying(variable, stage)) {
        let mut inputs = consumer.variables();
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

fn make_integers_flat(tree: &mut Tree) {
    let stage = tree.header.stage;
    for variable in tree.variables_mut() {
        let is_interpolated = variable.storage == Storage::Out && stage != Stage::TessellationControl;
        if is_interpolated && is_varying(variable, stage) && variable.ty.contains(&Type::is_integer) {
            variable.qualifiers.add(Keyword::Flat);
        }
    }
}

/// The name also says which stage reads it, since a stage between two others has both an input and an output there.
fn name_by_location(Lowering { tree, needs, .. }: &mut Lowering<'_>, consumer: Stage, is_first: bool) {
    let stage = tree.header.stage;
    for index in 0..tree.globals.len() {
        let variable = &tree.globals[index].variable;
        let has_locations =
            needs.target.has(language::layout(LayoutName::Location, variable.storage, &variable.ty, stage));
        let location = variable.qualifiers.number(LayoutName::Location);
        let Some(location) = location.filter(|_| is_varying(variable, stage) && !has_locations) else { continue };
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
