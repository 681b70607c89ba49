//! Adapts a program to its target.

use lunargoo_core::ir::Shader;
use lunargoo_core::retarget;
use lunargoo_core::structure::Program;
use lunargoo_core::target::Target;

use crate::unit::{self, Unit};
use crate::{Error, Options};

/// The language to write `shader` in.
pub fn target(shader: &Shader, options: &Options) -> Target {
    options.target.map_or_else(|| shader.target(), |named| Target::named(&shader.header, named.0))
}

/// `programs` has the structured form of each unit.
pub fn adapt_interfaces(units: &mut [Unit<'_>], programs: &mut [Program], _options: &Options) -> Result<(), Error> {
    let mut programs = programs.iter_mut();
    let adapted = unit::each(units, |unit| {
        let program = programs.next().expect("each unit has one");
        if unit.target.is_named() {
            unit.warnings.extend(retarget::rewrite_interface(program, &unit.shader, &unit.target)?);
        }
        Ok(())
    });
    adapted.map(drop)
}
