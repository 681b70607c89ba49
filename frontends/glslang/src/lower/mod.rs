//! Lowers glslang's tree to Top IR.

mod calls;
mod construct;
mod expressions;
mod function;
mod globals;
mod header;
mod places;
mod qualifiers;
mod statements;
mod types;

use lunargoo_core::diagnostic::Result;
use lunargoo_core::interface::Stage;
use lunargoo_core::ir::Shader;

use crate::ast::{Kind, Node, Program};

pub fn lower(program: &Program, stage: Stage) -> Result<Shader> {
    let mut shader = Shader::new(header::header(program, stage));
    let types = types::Types::new(&shader, program);
    let globals = globals::Globals::declare(&shader, program, &types)?;
    let (functions, initialisers): (Vec<&Node>, Vec<&Node>) =
        program.root.iter().partition(|node| matches!(node.kind, Kind::Function(_)));
    let unit = function::Unit::new(&shader, program, &types, &globals, &functions)?;
    for node in functions {
        unit.define(node, &initialisers)?;
    }
    shader.record_static_use();
    shader.module.finish_scopes();
    Ok(shader)
}
