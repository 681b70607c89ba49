//! Cross-compiling: all the rewriting that another version of GLSL needs.
//!
//! [`rewrite_code`] works on the IR, after optimisation, so that dead code needs nothing of the
//! target. [`rewrite_interfaces`] works on the structured form, where declarations are plain data.
//! What has no exact translation is an error that names the lowest targets that have it.

mod appendix_a;
mod blocks;
mod choices;
mod code;
mod declarations;
mod edit;
mod from_vulkan;
mod handle_parameters;
mod legacy;
mod loops;
mod matching;
mod names;
mod needs;
mod nested_arrays;
mod ranges;
mod remap;
mod resources;
mod textures;
mod to_spirv;

pub(crate) use code::{expand, rewrite as rewrite_code};
pub use from_vulkan::{constant_macro, fix_sizes};
pub(crate) use handle_parameters::specialise as specialise_handle_parameters;
use needs::Needs;
pub use remap::{Remap, Slot};

use crate::diagnostic::{Diagnostic, Result};
use crate::interface::Stage;
use crate::ir::Shader;
use crate::structure::Program;
use crate::target::{Api, Target};

/// One stage, while it is being adapted.
struct Adapted<'a> {
    program: &'a mut Program,
    needs: Needs<'a>,
    error: Option<Diagnostic>,
}

/// Takes the stages of a program in pipeline order, each with its structured form and its named target.
/// Returns the warnings of each, or its error.
pub fn rewrite_interfaces(stages: Vec<(&mut Program, &Shader, &Target)>) -> Vec<Result<Vec<Diagnostic>>> {
    let (mut adapted, mut shaders) = (Vec::new(), Vec::new());
    for (program, shader, target) in stages {
        let mut needs = Needs::new(target);
        let error = code::check(shader, &mut needs).err();
        adapted.push(Adapted { program, needs, error });
        shaders.push(shader);
    }
    if adapted.iter().all(|stage| stage.needs.target.leaves_vulkan()) {
        from_vulkan::rewrite(&mut adapted);
    } else {
        // A stage that OpenGL could read as it is has no part in what the others agree on.
        adapted.chunks_mut(1).filter(|stage| stage[0].needs.target.leaves_vulkan()).for_each(from_vulkan::rewrite);
    }
    if adapted.iter().all(|stage| stage.error.is_none()) {
        matching::name_alike(&mut adapted);
        for (Adapted { program, needs, error }, shader) in adapted.iter_mut().zip(shaders) {
            *error = rewrite_stage(program, shader, needs).err();
        }
    }
    if adapted.iter().all(|stage| stage.error.is_none() && stage.needs.target.api != Api::OpenGl) {
        to_spirv::connect(&mut adapted);
    }
    adapted.into_iter().map(finish).collect()
}

fn rewrite_stage(program: &mut Program, shader: &Shader, needs: &mut Needs<'_>) -> Result<()> {
    if needs.target.version.number == 100 {
        loops::fit(program);
        needs.warnings.extend(appendix_a::check(program, shader));
    }
    legacy::rewrite(program, needs)?;
    blocks::flatten(program, needs)?;
    nested_arrays::flatten(program, needs)?;
    declarations::adapt(program, needs)?;
    if needs.target.api != Api::OpenGl {
        to_spirv::rewrite(program, needs);
    }
    Ok(())
}

fn finish(Adapted { program, mut needs, error }: Adapted<'_>) -> Result<Vec<Diagnostic>> {
    error.map_or(Ok(()), Err)?;
    names::avoid_reserved(program, &mut needs);
    program.header.version = needs.target.version;
    program.header.is_vulkan = needs.target.is_vulkan();
    program.header.states_version = true;
    program.header.extensions = needs.extensions();
    crate::structure::drop_unused_extensions(program);
    for name in needs.remaps.iter_mut().map(Remap::name_mut) {
        *name = program.renames.get(name).unwrap_or(name).clone();
    }
    program.remaps.append(&mut needs.remaps);
    Ok(needs.warnings)
}

/// The stage, if it is one of a pipeline whose others are compiled apart.
fn lone_stage(stages: &[Adapted<'_>]) -> Option<Stage> {
    if let [only] = stages { Some(only.program.header.stage).filter(|&stage| stage != Stage::Compute) } else { None }
}
