//! Adapts a program to its target.

use lunargoo_core::diagnostic as inner;
use lunargoo_core::ir::Shader;
use lunargoo_core::retarget::{self, Remap};
use lunargoo_core::specialised_blocks;
use lunargoo_core::structure::Program;
use lunargoo_core::target::{Api, NamedTarget, Target};

use crate::unit::{self, Unit};
use crate::{Emit, Error, Options};

/// Whether GLSL that is valid for both APIs is read as Vulkan's. A module is for one API, and few are for OpenGL.
pub fn prefers_vulkan(options: &Options) -> bool {
    options.target.is_none() && options.emit.contains(&Emit::Spirv)
}

/// The language that the options ask for, or `None` for the source's own.
pub fn named_target(options: &Options, source_is_vulkan: bool) -> Option<NamedTarget> {
    let named = options.target.map(|target| target.0);
    match named.map(|named| named.api) {
        None | Some(Api::Vulkan) if source_is_vulkan => None,
        None | Some(Api::OpenGl) if options.emit.contains(&Emit::Spirv) => Some(NamedTarget::OPENGL_SPIRV),
        _ => named,
    }
}

/// The language to write `shader` in.
pub fn target(shader: &Shader, options: &Options) -> Target {
    let named = named_target(options, shader.header.is_vulkan);
    let mut target = named.map_or_else(|| shader.target(), |named| Target::named(&shader.header, named));
    target.neighbours_declare_alike = options.auto_map_locations;
    target.avoided = options.avoided;
    target
}

/// Changes Top IR where the target needs that before optimisation. Returns the record of it, for the structured form.
pub fn prepare(unit: &mut Unit<'_>) -> inner::Result<Vec<Remap>> {
    let (remaps, warnings): (Vec<_>, Vec<_>) = retarget::fix_sizes(&unit.shader, &unit.target)?.into_iter().unzip();
    unit.warnings.extend(warnings);
    specialised_blocks::check(&unit.shader)?;
    Ok(remaps)
}

/// `programs` has the structured form of each unit.
pub fn adapt_interfaces(units: &mut [Unit<'_>], programs: &mut [Program], options: &Options) -> Result<(), Error> {
    unit::each(&mut units[..1], |unit| check_one_language(unit, options))?;
    let named = units.iter().zip(programs).filter(|(unit, _)| unit.target.is_named());
    let stages = named.map(|(unit, program)| (program, &unit.shader, &unit.target));
    let mut results = retarget::rewrite_interfaces(stages.collect()).into_iter();
    let reported = unit::each(units, |unit| {
        if unit.target.is_named() {
            unit.warnings.extend(results.next().expect("each has a result")?);
        }
        Ok(())
    });
    reported.map(drop)
}

/// One run makes one structured form, which for SPIR-V is in the terms of 4.60.
fn check_one_language(unit: &Unit<'_>, options: &Options) -> inner::Result<()> {
    match options.target {
        Some(named)
            if options.emit.contains(&Emit::Glsl)
                && named.0.version != unit.target.version
                && unit.target.is_named() =>
        {
            let message = format!("SPIR-V is for OpenGL 4.6, so GLSL for the target {named} needs a run of its own");
            Err(inner::Diagnostic::error(inner::Span::default(), message))
        }
        _ => Ok(()),
    }
}
