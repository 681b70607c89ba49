//! What an application relies on, and no result need show. The other side may declare less.

use lunargoo_lang::Stage;
use lunargoo_vulkan::DescriptorType as Kind;
use spirv::{BuiltIn, Decoration, ExecutionMode, StorageClass};

use super::Trouble;
use super::constants::Constants;
use super::module::{Module, ids};
use super::neighbours::TESSELLATION_MODES;
use super::resources::{self, Resources};
use super::varyings::{self, Varying};
use crate::judge::quoted;

/// They follow from the code, or are compared in another form.
const DERIVED_MODES: [ExecutionMode; 5] = [
    ExecutionMode::DepthReplacing,
    ExecutionMode::StencilRefReplacingEXT,
    ExecutionMode::LocalSize,
    ExecutionMode::LocalSizeId,
    ExecutionMode::FPFastMathDefault,
];

/// The first way in which `other` breaks the contract of `original`. GLSL cannot say all that a module can, so less is
/// asked unless `are_modules` says that both were given as such.
pub fn difference(
    [original, other]: [&[Module]; 2],
    resources: &Resources,
    are_modules: bool,
) -> Result<Option<String>, Trouble> {
    let mut found = constants(original, other);
    for (index, (old, new)) in original.iter().zip(other).enumerate() {
        if are_modules && old.entry_name() != new.entry_name() {
            found =
                found.or(Some(format!("the entry point is `{}`, and was `{}`", new.entry_name(), old.entry_name())));
        }
        found = found.or(descriptors(new, resources)?).or(modes(old, new, are_modules));
        let ends = [(StorageClass::Input, index == 0), (StorageClass::Output, index + 1 == original.len())];
        for (class, _) in ends.into_iter().filter(|end| end.1) {
            let was = varyings::of(old, class)?;
            found = found.or(varyings::of(new, class)?.iter().find_map(|is| varying([old, new], &was, is)));
        }
    }
    Ok(found)
}

fn descriptors(new: &Module, resources: &Resources) -> Result<Option<String>, Trouble> {
    for variable in new.variables().filter(|variable| new.is_used(variable.id)) {
        let name = resources::name_of(new, variable);
        if variable.class == StorageClass::PushConstant && resources.pushed_bytes() == 0 {
            return Ok(Some(format!("`{name}` is not in the original")));
        }
        let Some((is, _)) = resources::declared(new, variable)? else { continue };
        let place = format!("`{name}`, at set {} and binding {},", is.slot.0, is.slot.1);
        let Some(known) = resources.descriptors.get(&is.slot) else {
            return Ok(Some(format!("{place} is not in the original")));
        };
        let was = &known.declared;
        let is_half =
            was.kind == Kind::COMBINED_IMAGE_SAMPLER && matches!(is.kind, Kind::SAMPLER | Kind::SAMPLED_IMAGE);
        if is.kind != was.kind && !is_half {
            return Ok(Some(format!("{place} is a {:?}, and was a {:?}", is.kind, was.kind)));
        }
        if is.count > known.names.len() {
            return Ok(Some(format!("{place} has {} elements, and had {}", is.count, was.count)));
        }
        if is.image.is_some_and(|image| Some(image) != was.image) || is.attachment != was.attachment {
            return Ok(Some(format!("{place} is another kind of image than it was")));
        }
    }
    Ok(None)
}

fn constants(original: &[Module], other: &[Module]) -> Option<String> {
    original.iter().zip(other).find_map(|(old, new)| {
        let [was, is] = [old, new].map(|module| Constants::of(std::slice::from_ref(module)).0);
        is.iter().find_map(|(number, is)| match was.get(number) {
            None => Some(format!("the specialisation constant {number} is not in the original")),
            Some(was) if was.scalar.bits() != is.scalar.bits() || was.scalar.is_float() != is.scalar.is_float() => {
                Some(format!("{} has another type than it had", quoted(&was.name)))
            }
            Some(was) if was.default.to_bits() != is.default.to_bits() && was.scalar == is.scalar => {
                Some(format!("{} is {} by default, and was {}", quoted(&was.name), is.default, was.default))
            }
            Some(_) => None,
        })
    })
}

fn modes(old: &Module, new: &Module, are_modules: bool) -> Option<String> {
    let stated = |module: &Module| {
        let is_compared = |(mode, values): &(ExecutionMode, Vec<u32>)| {
            // In GLSL each tessellation stage has its own, and the evaluation shader has defaults.
            let is_shared = match module.stage {
                Stage::TessellationControl => TESSELLATION_MODES.concat().contains(mode),
                Stage::TessellationEvaluation => {
                    TESSELLATION_MODES.concat().contains(mode) || *mode == ExecutionMode::OutputVertices
                }
                _ => false,
            };
            !DERIVED_MODES.contains(mode)
                && (are_modules || !is_shared)
                && (*mode, &values[..]) != (ExecutionMode::Invocations, &[1])
        };
        let shown = |(mode, values): (ExecutionMode, Vec<u32>)| {
            values.iter().fold(format!("{mode:?}"), |text, value| format!("{text} {value}"))
        };
        Vec::from_iter(module.modes().filter(is_compared).chain(work_group(module)).map(shown))
    };
    let (was, is) = (stated(old), stated(new));
    let lost = was.iter().find(|mode| !is.contains(mode)).map(|mode| format!("the execution mode `{mode}` is lost"));
    lost.or(is.iter().find(|mode| !was.contains(mode)).map(|mode| format!("the execution mode `{mode}` is new")))
}

/// In whichever of its three forms it is stated.
fn work_group(module: &Module) -> Option<(ExecutionMode, Vec<u32>)> {
    let is_size = |id| module.built_in((id, None)) == Some(BuiltIn::WorkgroupSize);
    let constant = module.code.types_global_values.iter().find(|global| global.result_id.is_some_and(is_size));
    let constant = constant.map(|size| ids(size).map(|id| module.integer(id).unwrap_or(0) as u32).collect());
    let stated = || module.modes().find(|own| matches!(own.0, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId));
    let size = constant.or_else(|| Some(stated()?.1)).filter(|_| module.stage.has_work_groups());
    size.map(|size| (ExecutionMode::LocalSize, size))
}

fn varying([old, new]: [&Module; 2], original: &[Varying], is: &Varying) -> Option<String> {
    let index = |module, varying: &Varying| varying.decoration(module, Decoration::Index).unwrap_or(0);
    let Some(was) = original.iter().find(|was| was.place == is.place && index(old, was) == index(new, is)) else {
        // A block of built-ins that is copied whole uses all its members.
        let is_stray = is.is_used && !is.is_built_in();
        return is_stray.then(|| format!("{}, at {}, is not in the original", quoted(&is.name), is.place));
    };
    let name = quoted(&was.name);
    if was.ty != is.ty && !is.is_built_in() {
        let [is, was] = [is, was].map(|own| lunargoo_lang::Type::Vector(own.ty.scalar, own.ty.rows as u32));
        return Some(format!("{name} is a {is}, and was a {was}"));
    }
    let is_input = is.variable.class == StorageClass::Input;
    let counts = |qualifier: &&Decoration| match qualifier {
        Decoration::Invariant => !is_input && was.has(Decoration::Invariant),
        _ if is.is_built_in() => false,
        Decoration::Patch | Decoration::PerPrimitiveEXT => true,
        // Only the fragment shader says how its inputs are interpolated.
        _ => is_input && new.stage == Stage::Fragment && was.ty.scalar.is_float() && was.is_used,
    };
    let changed = was.qualifiers.iter().chain(&is.qualifiers).filter(counts).find(|&&own| was.has(own) != is.has(own));
    if let Some(&qualifier) = changed {
        return Some(format!("{name} has {} `{qualifier:?}`", if was.has(qualifier) { "lost" } else { "gained" }));
    }
    let feedback = |module, own: &Varying| {
        let offset = own.decoration(module, Decoration::Offset).filter(|_| !is_input);
        offset.map(|offset| (offset, own.decoration(module, Decoration::XfbBuffer)))
    };
    let stream = |module, own: &Varying| own.decoration(module, Decoration::Stream).unwrap_or(0);
    (feedback(old, was) != feedback(new, is) || stream(old, was) != stream(new, is))
        .then(|| format!("{name} goes elsewhere in transform feedback"))
}
