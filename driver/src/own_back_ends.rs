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
        Emit::Top | Emit::Bottom | Emit::Tree | Emit::Ast | Emit::Stats | Emit::Reflect | Emit::Preprocessed => {
            return None;
        }
        Emit::HostC | Emit::HostRust | Emit::HostJs => return None,
    })
}

/// Whether the options ask for code that cannot keep an `#if`, as only GLSL can.
pub fn any_lacks_if(options: &Options) -> bool {
    options.emit.iter().any(|&form| form != Emit::Glsl && for_form(form, options).is_some())
}
