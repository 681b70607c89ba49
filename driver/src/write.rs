//! Our own back ends, behind the interface that all back ends have.
//!
//! They read the structured form itself, not its views, since they are released with it.

use lunargoo_backend_glsl::Style;
use lunargoo_core::diagnostic::Result;
use lunargoo_core::passes::Settings;
use lunargoo_core::structure::Program;

use crate::backend::{self, BackEnd, Refusal, Shader};
use crate::listing::Listing;
use crate::unit::Unit;
use crate::{Emit, Options, Output, kept};

struct Glsl<'o>(&'o Options);

impl BackEnd for Glsl<'_> {
    type Output = String;

    fn write(&mut self, Shader(form): Shader<'_>) -> std::result::Result<String, Refusal> {
        let style = Style { is_obfuscated: self.0.obfuscate, is_compact: self.0.level == crate::Level::Size };
        Ok(lunargoo_backend_glsl::print_in(form.program, form.target, style))
    }
}

struct Spirv<'o>(&'o Options);

impl BackEnd for Spirv<'_> {
    type Output = Vec<u32>;

    fn write(&mut self, Shader(form): Shader<'_>) -> std::result::Result<Vec<u32>, Refusal> {
        lunargoo_backend_spirv::write(form.program, form.target, !self.0.obfuscate).map_err(Refusal)
    }
}

/// Those of the options, with the wishes of each back end that they ask for.
pub fn settings(options: &Options) -> Settings {
    let mut settings = options.settings();
    for (form, wishes) in [(Emit::Glsl, Glsl(options).wishes()), (Emit::Spirv, Spirv(options).wishes())] {
        if options.emit.contains(&form) {
            wishes.add_to(&mut settings).expect("our back ends name rows of the table");
        }
    }
    settings
}

/// The GLSL is not yet text, since that of other settings may join it.
pub fn write(unit: &mut Unit<'_>, program: &Program, options: &Options) -> Result<(Output, Option<Listing>)> {
    let listing = options.emit.contains(&Emit::Glsl).then(|| -> Result<_> {
        let text = backend::hand_over(unit, program, &mut Glsl(options))?;
        Ok(Listing::of_printed(&text, &unit.notes, &kept::declarations(unit, program)?))
    });
    let listing = listing.transpose()?;
    let spirv = options.emit.contains(&Emit::Spirv).then(|| backend::hand_over(unit, program, &mut Spirv(options)));
    Ok((Output::new(unit.stage, std::mem::take(&mut unit.forms), spirv.transpose()?), listing))
}
