//! `--emit reflect`: the interface of the shader that is written, as JSON.

mod format;
mod items;
mod layouts;

use std::collections::HashSet;

use format::{Item, Precomputed, Report, StageLayout};
use items::Describer;
use lunargoo_backend_host::Block;
use lunargoo_backend_interface::Facts;
use lunargoo_lang::{Api, Handle, LayoutName, Result, Storage, Type, Usage, Variable};
use lunargoo_tree::{Kind, Tree};

use crate::unit::Unit;

/// `tree` has been adapted to its target.
pub fn report(unit: &Unit<'_>, tree: &Tree, facts: Facts) -> Result<String> {
    Ok(serde_json::to_string_pretty(&describe(unit, tree, facts)?).expect("the report is plain data") + "\n")
}

/// What host code has types for.
pub fn blocks(unit: &Unit<'_>, tree: &Tree) -> Result<Vec<Block>> {
    Ok(layouts::blocks(&describe(unit, tree, Facts::default())?))
}

fn describe(unit: &Unit<'_>, tree: &Tree, mut facts: Facts) -> Result<Report> {
    let (header, target) = (&tree.header, &unit.target);
    let stage_layout = header
        .layouts
        .iter()
        .map(|declared| StageLayout { storage: declared.storage.into(), layout: items::layout(&declared.layout) });
    let mut report = Report {
        version: format::VERSION,
        stage: header.stage.into(),
        language: if target.is_glsl() { header.version.to_string() } else { target.language.word().to_owned() },
        api: target.language.api().unwrap_or(if target.api == Api::Vulkan { "vulkan" } else { "opengl" }),
        facts: facts.of_stage,
        extensions: header
            .extensions
            .iter()
            .filter(|_| target.is_glsl())
            .map(|extension| extension.name.clone())
            .collect(),
        stage_layout: stage_layout.collect(),
        remaps: tree.remaps.clone(),
        ..Report::default()
    };
    let (mut describer, used_members) = (Describer::new(tree, unit.target.api), used_members(tree));
    for (index, (global, is_used)) in tree.globals.iter().zip(tree.used_globals()).enumerate() {
        let variable = &global.variable;
        let is_declared = is_used || !variable.is_built_in() || variable.is_redeclared || is_settable(variable);
        let Some(list) = list_for(variable, &mut report).filter(|_| is_declared) else { continue };
        // Types and the stage's layout use constants too, so the code alone does not tell.
        let used = (variable.storage != Storage::Specialised).then_some(is_used);
        let facts = facts.of_globals.remove(&index).unwrap_or_default();
        let mut item = Item { used, facts, ..describer.global(global)? };
        if variable.block().is_some() {
            (0..).zip(&mut item.members).for_each(|(n, member)| member.used = Some(used_members.contains(&(index, n))));
        }
        list.push(item);
    }
    report.renames = describer.renames;
    if let Some(work) = &unit.precomputation {
        report.precomputed.extend(work.outputs().iter().enumerate().map(|(index, output)| Precomputed {
            name: output.name.clone(),
            ty: output.type_name(),
            from: work.inputs_of(index).map(|input| input.name.clone()).collect(),
        }));
    }
    Ok(report)
}

fn is_settable(variable: &Variable) -> bool {
    variable.storage == Storage::Specialised && variable.formula.is_none() && !variable.is_limit()
}

/// `None` for what the application has no part in.
fn list_for<'r>(variable: &Variable, report: &'r mut Report) -> Option<&'r mut Vec<Item>> {
    Some(match (variable.storage, variable.ty.innermost()) {
        (Storage::In, _) => &mut report.inputs,
        (Storage::Out | Storage::InOut, _) => &mut report.outputs,
        (Storage::Buffer, _) if variable.is_referenced() => &mut report.referenced_blocks,
        (Storage::Buffer, _) if variable.is_shader_record() => &mut report.shader_records,
        (Storage::Buffer, _) => &mut report.storage_blocks,
        (Storage::Uniform, _) if variable.qualifiers.states(LayoutName::PushConstant) => &mut report.push_constants,
        (Storage::Uniform, _) if variable.block().is_some() => &mut report.uniform_blocks,
        (Storage::Uniform, Type::Opaque(Handle::Counter)) => &mut report.atomic_counters,
        (Storage::Uniform, Type::Opaque(Handle::AccelerationStructure)) => &mut report.acceleration_structures,
        (Storage::Uniform, ty) if ty.has_usage(Usage::Texture) => &mut report.textures,
        (Storage::Uniform, ty) if ty.has_usage(Usage::Storage) => &mut report.images,
        (Storage::Uniform, ty) if ty.has_usage(Usage::Subpass) => &mut report.subpass_inputs,
        (Storage::Uniform, Type::Opaque(_)) => &mut report.samplers,
        (Storage::Uniform, _) => &mut report.uniforms,
        (storage, _) if storage.is_payload() => &mut report.payloads,
        _ if is_settable(variable) => &mut report.specialisation_constants,
        _ => return None,
    })
}

/// The index of a block among the globals, with that of a member. A block is never used whole.
fn used_members(tree: &Tree) -> HashSet<(usize, u32)> {
    let mut used = HashSet::new();
    tree.walk_expressions(&mut |expr| {
        if let (Kind::Member(member), Some(whole)) = (&expr.kind, expr.operands.first())
            && matches!(&whole.ty, Type::Struct(fields) if fields.is_block)
            && let Kind::Global(block) = whole.root().kind
        {
            used.insert((block, *member));
        }
    });
    used
}
