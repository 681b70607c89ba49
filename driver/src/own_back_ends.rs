//! The list of our own back ends.

use lunargoo_backend_glsl::{Glsl, Style};
use lunargoo_backend_interface::{BackEnd, Code};
use lunargoo_backend_spirv::Spirv;
use lunargoo_lang::Language;

use crate::{Emit, Level, Options};

pub type Own = Box<dyn BackEnd<Output = Code>>;

/// `None` for a form that is not code.
pub fn for_form(form: Emit, options: &Options) -> Option<Own> {
    Some(match form {
        Emit::Glsl => for_language(options.language(), options)?,
        Emit::Spirv => Box::new(Spirv { keeps_names: !options.obfuscate }),
        Emit::Top | Emit::Bottom | Emit::Tree | Emit::Ast | Emit::Stats | Emit::Reflect | Emit::Preprocessed => {
            return None;
        }
        Emit::HostC | Emit::HostRust | Emit::HostJs => return None,
    })
}

/// `None` if this build has left it out.
fn for_language(language: Language, options: &Options) -> Option<Own> {
    match language {
        Language::Glsl => {
            Some(Box::new(Glsl(Style { is_obfuscated: options.obfuscate, is_compact: options.level == Level::Size })))
        }
        #[cfg(feature = "naga")]
        Language::Wgsl | Language::Hlsl | Language::Msl => {
            Some(Box::new(lunargoo_backend_naga::Naga { language, keeps_names: !options.obfuscate }))
        }
        #[cfg(not(feature = "naga"))]
        Language::Wgsl | Language::Hlsl | Language::Msl => None,
    }
}

/// The one whose terms the target is described in, whichever forms are asked for.
pub fn for_target(options: &Options) -> Own {
    for_language(options.language(), &Options::default()).expect("a target that this build lacks cannot be named")
}

/// Whether the options ask for code that cannot keep an `#if`, as only GLSL can.
pub fn any_lacks_if(options: &Options) -> bool {
    options.language() != Language::Glsl
        || options.emit.iter().any(|&form| form != Emit::Glsl && for_form(form, options).is_some())
}
