//! Where precomputed uniforms go, and how many of them every device of the target has room for.

use std::collections::BTreeMap;
use std::rc::Rc;

use lunargoo_lang::{
    Diagnostic, Layout, LayoutName, Packing, Qualifiers, Resource, Rules, Span, Stage, Storage, Type, UniformForm,
    Variable, feature,
};
use lunargoo_opt::precompute::Request;
use lunargoo_precomputation::Precomputation;

use crate::unit::Unit;

/// The least that OpenGL, ES and Vulkan allow: vectors in a block, and blocks in a stage.
const BLOCK_VECTORS: u32 = 1024;
const BLOCKS: u64 = 12;
/// More would cost the application more to upload than they are likely to save.
const MAX_VECTORS: u32 = 256;
/// Stages that are compiled apart cannot see each other's bindings, so each has one of its own, as high as ES 3.00
/// allows.
const FIRST_BINDING: u32 = 18;
const STAGES: u32 = 6;

/// What each stage precomputes, in all the settings of its macros so far.
pub type Work = BTreeMap<crate::Stage, Precomputation>;

pub fn requests(units: &[Unit<'_>], work: &Work) -> Vec<Request> {
    let globals = units.iter().flat_map(|unit| unit.shader.globals());
    let all: Vec<Rc<Variable>> = globals.map(|(_, variable)| variable).collect();
    let request = |unit: &Unit<'_>| {
        let (target, stem) = (&unit.target, stem(unit.shader.header.stage, &all));
        let binding = needs_block(unit).then(|| free_binding(unit, &all));
        let is_gathered = target.enters_vulkan() || target.uniforms == Some(UniformForm::Block);
        let is_packed = target.uniforms == Some(UniformForm::Vec4Array);
        let room = match binding {
            _ if unit.shader.header.stage.is_ray_tracing() => 0,
            Some(binding) if binding.is_some() && has_spare_block(unit) => BLOCK_VECTORS,
            Some(_) => 0,
            None if is_gathered && !has_spare_block(unit) && std140_vectors(unit) == 0 => 0,
            None if is_gathered => share_of(BLOCK_VECTORS, units),
            None if is_packed && target.version.number == 100 => {
                share_of(least_vectors(unit), std::slice::from_ref(unit))
            }
            None if is_packed => share_of(units.iter().map(least_vectors).min().unwrap_or(0), units),
            None => least_vectors(unit).saturating_sub(packed_vectors(unit)),
        };
        let layout = |binding: u32| {
            let mut qualifiers = Qualifiers { layout: vec![Layout::word(LayoutName::Std140)], ..Qualifiers::default() };
            qualifiers.layout.extend(unit.shader.header.is_vulkan.then_some(Layout::number(LayoutName::Set, 0)));
            qualifiers.set(LayoutName::Binding, binding);
            qualifiers
        };
        Request {
            block: binding.flatten().map(|binding| (format!("{stem}Precomputed"), layout(binding))),
            block_warning: binding.flatten().and_then(|binding| doubt_binding(unit, binding, units)),
            stem,
            room: room.saturating_sub(target.flips_y.into()).min(MAX_VECTORS),
            declares_all: binding.is_some() || is_gathered || is_packed,
            takes_integers: !is_packed,
            work: work.get(&unit.stage).cloned().unwrap_or_default(),
            warnings: Vec::new(),
        }
    };
    units.iter().map(request).collect()
}

/// A shader that has been through here before has the usual one.
fn stem(stage: Stage, all: &[Rc<Variable>]) -> String {
    let members = all.iter().filter_map(|variable| variable.block()).flat_map(|block| &block.members);
    let own = all.iter().flat_map(|variable| [variable.name.as_str(), variable.visible_name()]);
    let names: Vec<&str> = own.chain(members.map(|member| member.name.as_str())).collect();
    let mut stem = format!("gla_{}", <&str>::from(stage));
    while names.iter().any(|name| name.starts_with(&stem)) {
        stem.push('x');
    }
    stem
}

fn uniforms(unit: &Unit<'_>) -> Vec<Rc<Variable>> {
    let all = unit.shader.globals_of(Storage::Uniform);
    all.filter(|(root, variable)| root.is_used() || !variable.is_built_in()).map(|(_, variable)| variable).collect()
}

/// In the output, before any are gathered.
fn is_loose(unit: &Unit<'_>, variable: &Variable) -> bool {
    match variable.block() {
        Some(_) if variable.qualifiers.states(LayoutName::PushConstant) => unit.target.splits_push_constants(),
        Some(_) => !unit.target.has(feature::UNIFORM_BLOCKS),
        None => true,
    }
}

/// Vulkan has no loose uniforms. A shader for OpenGL that keeps to Vulkan's rules may be meant for it, so it goes on
/// keeping to them. Push constants are no place for new ones: the other stages may have the bytes that follow.
fn needs_block(unit: &Unit<'_>) -> bool {
    let (target, uniforms) = (&unit.target, uniforms(unit));
    let is_bound = |variable: &Rc<Variable>| {
        variable.ty.handle().is_some()
            || (variable.block().is_some() && variable.qualifiers.states(LayoutName::Binding))
    };
    let keeps_to_vulkan = unit.shader.header.is_vulkan || uniforms.iter().all(is_bound);
    keeps_to_vulkan && target.uniforms.is_none() && (target.is_vulkan() || !target.is_named())
}

fn element_count(ty: &Type) -> u64 {
    ty.element().map_or(1, |element| element_count(element).saturating_mul(ty.part_count().max(1).into()))
}

fn has_spare_block(unit: &Unit<'_>) -> bool {
    let is_block = |own: &Rc<Variable>| own.block().is_some() && !own.qualifiers.states(LayoutName::PushConstant);
    uniforms(unit).into_iter().filter(is_block).map(|block| element_count(&block.ty)).fold(0, u64::saturating_add)
        < BLOCKS
}

fn usual_binding(unit: &Unit<'_>) -> Option<u32> {
    Some(FIRST_BINDING + unit.shader.header.stage.slot()?)
}

/// An application keeps only the usual bindings free, and a stage that is compiled alone cannot see which others are.
fn doubt_binding(unit: &Unit<'_>, binding: u32, units: &[Unit<'_>]) -> Option<Diagnostic> {
    let (usual, is_apart) = (usual_binding(unit)?, units.len() == 1 && unit.shader.header.stage != Stage::Compute);
    let message = format!(
        "binding {usual} is taken, so the precomputed block has {binding}, which another stage may use; \
         give all stages in one call"
    );
    (is_apart && binding != usual).then(|| Diagnostic::warning(Span::default(), message))
}

/// In set 0. OpenGL has no more than the lower ones.
fn free_binding(unit: &Unit<'_>, all: &[Rc<Variable>]) -> Option<u32> {
    let is_vulkan = unit.shader.header.is_vulkan;
    let takes = |variable: &Rc<Variable>, binding: u32| {
        let (qualifiers, count) = (&variable.qualifiers, if is_vulkan { 1 } else { element_count(&variable.ty) });
        let from = qualifiers.number(LayoutName::Binding).and_then(|first| binding.checked_sub(first));
        let is_in_set = qualifiers.number(LayoutName::Set).unwrap_or(0) == 0;
        Resource::of(variable).is_some() && is_in_set && from.is_some_and(|from| u64::from(from) < count)
    };
    let first = usual_binding(unit)?;
    let lower = (0..=first).rev().step_by(STAGES as usize);
    let higher = (first..).step_by(STAGES as usize).take(if is_vulkan { all.len() + 1 } else { 0 });
    lower.chain(higher).find(|&binding| !all.iter().any(|variable| takes(variable, binding)))
}

/// Of loose uniforms.
fn least_vectors(unit: &Unit<'_>) -> u32 {
    let version = unit.target.version;
    match (unit.shader.header.stage, version.number) {
        (Stage::Fragment, ..130) => 16,
        (Stage::Fragment, _) if version.is_es() => 224,
        (Stage::Compute, _) | (_, ..130) => 128,
        _ => 256,
    }
}

/// What is left to each of the stages that share one block or array.
fn share_of(vectors: u32, units: &[Unit<'_>]) -> u32 {
    units.iter().map(std140_vectors).fold(vectors, u32::saturating_sub) / units.len() as u32
}

/// At most, in whichever order they are gathered.
fn std140_vectors(unit: &Unit<'_>) -> u32 {
    let loose =
        uniforms(unit).into_iter().filter(|variable| is_loose(unit, variable) && variable.ty.handle().is_none());
    loose.map(|variable| Rules::new(Packing::Std140).size(&variable.ty).div_ceil(16)).fold(0, u32::saturating_add)
}

/// At least what appendix A of ES 1.00 packs the loose uniforms into. Browsers count samplers too.
fn packed_vectors(unit: &Unit<'_>) -> u32 {
    fn lanes(ty: &Type) -> u64 {
        match ty {
            &Type::Vector(scalar, lanes) => u64::from(lanes.next_power_of_two() * scalar.bits().div_ceil(32)),
            Type::Struct(fields) => fields.members.iter().map(|member| lanes(&member.ty)).fold(0, u64::saturating_add),
            Type::Matrix { .. } | Type::Array(..) => {
                lanes(&ty.part(0)).div_ceil(4).saturating_mul(4 * u64::from(ty.part_count()))
            }
            Type::SpecialisedArray(..) => ty.size().saturating_mul(4),
            _ => 1,
        }
    }
    let loose = uniforms(unit).into_iter().filter(|variable| is_loose(unit, variable));
    loose.map(|variable| lanes(&variable.ty)).fold(0, u64::saturating_add).div_ceil(4).try_into().unwrap_or(u32::MAX)
}
