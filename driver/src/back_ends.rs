//! The list of our own back ends.

use lunargoo_backend_glsl::{Glsl, Style};
use lunargoo_backend_interface::{BackEnd, Code};
use lunargoo_backend_spirv::Spirv;

use crate::{Emit, Level, Options};

/// `None` for a form that is not code.
pub fn for_form(form: Emit, options: &Options) -> Option<Box<dyn BackEnd<Output = Code>>> {
    Some(match form {
        Emit::Glsl => {
            Box::new(Glsl(Style { is_obfuscated: options.obfuscate, is_compact: options.level == Level::Size }))
        }
        Emit::Spirv => Box::new(Spirv { keeps_names: !options.obfuscate }),
        _ => return None,
    })
}
