//! Lowers glslang's tree to Top IR.

mod calls;
mod construct;
mod cooperative;
mod expressions;
mod forms;
mod function;
mod globals;
mod header;
mod intrinsics;
mod offsets;
mod places;
mod qualifiers;
mod rays;
mod specialised;
mod statements;
mod types;
mod unset;

use lunargoo_gla::Shader;
use lunargoo_lang::{Api, NamedTarget, Result, Stage};

use crate::ast::{Kind, Node, Program};

/// For output in the shader's own version.
pub fn lower(program: &Program, stage: Stage) -> Result<Shader> {
    lower_for(program, stage, None, false)
}

/// Precision is kept only if the target has it, and desktop GLSL is all highp. For Vulkan and SPIR-V it is so only
/// if the middle end `may_lower_precision`, and else has none.
pub fn lower_for(
    program: &Program,
    stage: Stage,
    target: Option<NamedTarget>,
    may_lower_precision: bool,
) -> Result<Shader> {
    header::check_subroutines(program, target)?;
    let shader = Shader::new(header::header(program, stage, target, may_lower_precision));
    header::check_extensions(&shader.header)?;
    intrinsics::check_modes(program)?;
    if target.is_some_and(|target| target.api != Api::OpenGl) {
        header::check_stage_layouts(&shader.header)?;
    }
    let types = types::Types::new(&shader, program, target.map(|target| target.version));
    let globals = globals::Globals::declare(&shader, program, &types)?;
    let (functions, initialisers): (Vec<&Node>, Vec<&Node>) =
        program.root.iter().partition(|node| matches!(node.kind, Kind::Function(_)));
    let unit = function::Unit::new(&shader, program, &types, &globals, &functions)?;
    for node in functions {
        unit.define(node, &initialisers)?;
    }
    shader.record_static_use();
    Ok(shader)
}
