//! Hands the structured form to the back ends.

use lunargoo_core::diagnostic::Result;
use lunargoo_core::structure::Program;

use crate::unit::Unit;
use crate::{Emit, Options, Output};

pub fn write(unit: &mut Unit<'_>, program: &Program, options: &Options) -> Result<Output> {
    let mut forms = std::mem::take(&mut unit.forms);
    if options.emit.contains(&Emit::Glsl) {
        let print =
            if options.obfuscate { lunargoo_backend_glsl::print_obfuscated } else { lunargoo_backend_glsl::print };
        forms.push((Emit::Glsl, print(program, &unit.target)));
    }
    let spirv = || lunargoo_backend_spirv::write(program, &unit.target, !options.obfuscate);
    let spirv = options.emit.contains(&Emit::Spirv).then(spirv).transpose()?;
    Ok(Output::new(unit, forms, spirv))
}
