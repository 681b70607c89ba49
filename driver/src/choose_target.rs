//! Chooses the target of each stage.

use lunargoo_gla::Shader;
use lunargoo_lang as inner;
use lunargoo_lang::{Api, NamedTarget, Target, UniformForm};

use crate::{Emit, Options};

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
    target.lacks_highp = options.lacks_highp();
    for name in &options.extensions {
        // WebGL and many lists leave the prefix out.
        target.allow(&format!("GL_{}", name.trim_start_matches("GL_")));
    }
    target.vulkan_version = options.target.and_then(|named| named.2);
    target.avoided = options.avoided;
    (target.flips_y, target.clip_depth, target.uniforms) = (options.flip_y, options.clip_depth, options.uniforms);
    target.language = options.language();
    if !target.is_glsl() {
        // They have neither loose uniforms nor push constants.
        target.uniforms.get_or_insert(UniformForm::Block);
    }
    target
}

/// One run has one target, which for SPIR-V is in the terms of 4.60.
pub fn check_one_language(target: &Target, options: &Options) -> inner::Result<()> {
    match options.target {
        Some(named) if options.emit.contains(&Emit::Spirv) && !target.is_glsl() => {
            let message = format!("the target {named} is no SPIR-V, so a module needs a run of its own");
            Err(inner::Diagnostic::error(inner::Span::default(), message))
        }
        Some(named) if options.emit.contains(&Emit::Glsl) && named.0.version != target.version && target.is_named() => {
            let message = format!("SPIR-V is for OpenGL 4.6, so GLSL for the target {named} needs a run of its own");
            Err(inner::Diagnostic::error(inner::Span::default(), message))
        }
        _ => Ok(()),
    }
}
