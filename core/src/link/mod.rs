//! Optimises across the stages of a whole program.
//!
//! Constants and duplicates go forwards, from the first stage to the last. Then what nothing reads
//! goes backwards, with the code behind it. The inputs of the first stage and the outputs of the last
//! are the application's, and stay.

mod backward;
mod forward;
mod interfaces;

use crate::analysis::fragile::{Need, Needs, OutputNeeds};
use crate::diagnostic::Diagnostic;
use crate::ir::Shader;
use crate::passes::{Optimisation, Pipeline, Settings};
use crate::target::Target;

/// An error, and the place in the program of the stage that it is about.
pub type Result<T> = std::result::Result<T, (usize, Diagnostic)>;

/// As [`crate::passes::run`], for stages in pipeline order. `kept` names outputs that must stay whole.
pub fn run(stages: &[(&Shader, &Target)], settings: &Settings, kept: &[String]) -> Result<()> {
    let shaders: Vec<&Shader> = stages.iter().map(|stage| stage.0).collect();
    interfaces::check_uniforms(&shaders)?;
    interfaces::check_kept(&shaders, kept)?;
    let boundary = |later: usize| {
        interfaces::Boundary::new(shaders[later - 1], shaders[later], kept).map_err(|error| (later, error))
    };
    let boundaries: Vec<_> = (1..stages.len()).map(boundary).collect::<Result<_>>()?;
    let pipelines: Vec<Pipeline<'_>> =
        stages.iter().map(|&(shader, target)| Pipeline::new(shader, target, settings)).collect();
    let in_stage = |index: usize| move |error: Diagnostic| (index, error);
    let is_wanted = settings.wants(Optimisation::CrossStage);

    for (index, pipeline) in pipelines.iter().enumerate() {
        pipeline.prepare().map_err(in_stage(index))?;
        pipeline.simplify().map_err(in_stage(index))?;
        if is_wanted && index > 0 && forward::run(&boundaries[index - 1]) {
            pipeline.simplify().map_err(in_stage(index))?;
        }
    }
    for (index, boundary) in boundaries.iter().enumerate().rev().filter(|_| is_wanted) {
        let tolerant = tolerant_outputs(boundary, &pipelines[index + 1].needs());
        let is_freer = !tolerant.is_empty();
        pipelines[index].set_output_needs(tolerant);
        if backward::run(boundary) || is_freer {
            pipelines[index].simplify().map_err(in_stage(index))?;
            pipelines[index + 1].simplify().map_err(in_stage(index + 1))?;
        }
    }
    pipelines.iter().enumerate().try_for_each(|(index, pipeline)| pipeline.finish().map_err(in_stage(index)))
}

/// Interpolation is a sum whose terms may cancel, so an input that is only magnified needs every bit.
fn tolerant_outputs(boundary: &interfaces::Boundary<'_>, later: &Needs) -> OutputNeeds {
    let is_tolerant = |input: &interfaces::End<'_>| later.of(input.root) == Need::Tolerant;
    let tolerant = boundary.varyings.iter().filter(|varying| varying.input.as_ref().is_some_and(is_tolerant));
    tolerant.map(|varying| (varying.output.variable.visible_name().to_owned(), Need::Tolerant)).collect()
}
