//! The middle end: Top IR to Bottom IR, for one stage or for a linked program.
//!
//! This crate is internal to lunargoo, and has no stable API.

pub mod analysis;
mod expand;
mod link;
pub mod passes;
pub mod precompute;
pub mod retarget;
pub mod uniforms;

use analysis::fragile::{Need, Needs, OutputNeeds};
use link::{Result, backward, forward, interfaces, move_up};
use lunargoo_gla::{Shader, Value};
use lunargoo_lang::{Diagnostic, Target};
use passes::{Level, Optimisation, Pipeline, Settings};
use precompute::Precomputer;

/// Turns Top IR into verified Bottom IR, in place. Several stages are a whole program, in pipeline order, and `kept`
/// names outputs that must stay whole. `requests` has one for each stage if they are to precompute, and else none.
pub fn optimise(
    stages: &[(&Shader, &Target)],
    settings: &Settings,
    kept: &[String],
    requests: &mut [precompute::Request],
) -> Result<()> {
    let shaders: Vec<&Shader> = stages.iter().map(|stage| stage.0).collect();
    let controls_floats = shaders.iter().any(|shader| shader.header.intrinsics.controls_floats());
    let settings = &if controls_floats { settings.under_float_controls() } else { settings.clone() };
    interfaces::check_decorations(&shaders)?;
    interfaces::check_uniforms(&shaders)?;
    interfaces::check_kept(&shaders, kept)?;
    let boundary = |later: usize| {
        interfaces::Boundary::new(shaders[later - 1], shaders[later], kept).map_err(|error| (later, error))
    };
    let mut boundaries: Vec<_> = (1..stages.len()).map(boundary).collect::<Result<_>>()?;
    let pipelines: Vec<Pipeline<'_>> =
        stages.iter().map(|&(shader, target)| Pipeline::new(shader, target.capabilities(), settings)).collect();
    let in_stage = |index: usize| move |error: Diagnostic| (index, error);
    let is_wanted = settings.wants(Optimisation::CrossStage);

    let mut requests = requests.iter_mut().filter(|_| settings.level != Level::None && !controls_floats);
    let mut precomputers = Vec::new();
    for (index, pipeline) in pipelines.iter().enumerate() {
        pipeline.prepare().map_err(in_stage(index))?;
        if let Some(request) = requests.next() {
            if request.inline(shaders[index]) {
                pipeline.prepare().map_err(in_stage(index))?;
            }
            precomputers.push(Precomputer::start(shaders[index], settings, request));
        }
        pipeline.simplify().map_err(in_stage(index))?;
        if is_wanted && index > 0 && forward::run(&boundaries[index - 1]) {
            pipeline.simplify().map_err(in_stage(index))?;
        }
    }
    // Variables come and go, so each change needs a new boundary.
    let simplify_both = |index: usize| {
        (index..index + 2).try_for_each(|stage| pipelines[stage].simplify().map_err(in_stage(stage)))?;
        boundary(index + 1)
    };
    let trim = |index: usize, boundary| {
        let tolerant = tolerant_outputs(&boundary, &pipelines[index + 1].needs());
        let is_freer = !tolerant.is_empty();
        pipelines[index].set_output_needs(tolerant);
        if backward::run(&boundary) || is_freer { simplify_both(index) } else { Ok(boundary) }
    };
    let moves_fragile = settings.allows_unsafe(Optimisation::MoveUpFragile);
    let moving =
        move_up::Settings { gpus: settings.gpus().collect(), moves_fragile, precomputes: settings.precomputes };
    for index in (0..boundaries.len()).rev().filter(|_| is_wanted) {
        let mut trimmed = trim(index, boundaries.remove(index))?;
        let (pair, needs) = ([stages[index], stages[index + 1]], || pipelines[index + 1].needs());
        if settings.moves_up() && move_up::run(&trimmed, pair, needs, &moving) {
            trimmed = trim(index, simplify_both(index)?)?;
        }
        boundaries.insert(index, trimmed);
    }
    for (index, precomputer) in precomputers.into_iter().enumerate() {
        let magnified = boundaries.get(index).map_or(Vec::new(), |next| magnified_outputs(next, shaders[index + 1]));
        if precomputer.finish(&magnified) {
            pipelines[index].simplify().map_err(in_stage(index))?;
        }
    }
    (0..stages.len()).try_for_each(|index| pipelines[index].finish(stages[index].1).map_err(in_stage(index)))
}

/// Interpolation is a sum whose terms may cancel, so an input that is only magnified needs every bit.
fn tolerant_outputs(boundary: &interfaces::Boundary, later: &Needs) -> OutputNeeds {
    let is_tolerant = |input: &interfaces::End| later.of(input.root) == Need::Tolerant;
    let tolerant = boundary.varyings.iter().filter(|varying| varying.input.as_ref().is_some_and(is_tolerant));
    tolerant.map(|varying| (varying.output.variable.visible_name().to_owned(), Need::Tolerant)).collect()
}

/// Those whose last bits can show in the `later` stage.
fn magnified_outputs<'s>(boundary: &interfaces::Boundary<'s>, later: &'s Shader) -> Vec<Value<'s>> {
    let magnified = precompute::Magnified::find(later, &[], false);
    let is_read_so = |varying: &&interfaces::Varying| varying.input.as_ref().is_some_and(|end| magnified.has(end.root));
    boundary.varyings.iter().filter(is_read_so).map(|varying| varying.output.root).collect()
}
