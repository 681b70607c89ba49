//! What GLSL can say and SPIR-V cannot. glslang ends the process on some of it, so it is refused beforehand.

use lunargoo_gla::Shader;
use lunargoo_lang::ops::spirv::Form;
use lunargoo_lang::{Diagnostic, Op, Result, Span, feature};

/// `shader` is the Top IR of a GLSL shader.
pub fn check_expressible(shader: &Shader) -> Result<()> {
    let refusal = |span: Span, name: &str| {
        Err(Diagnostic::error(span, format!("`{name}` cannot go through SPIR-V; leave out -V")).at_token(name))
    };
    if let Some(extension) = shader.target().extension_for(feature::BINDLESS) {
        return refusal(Span::default(), extension);
    }
    for call in shader.instructions() {
        let Some(callee) = shader.callee(call) else { continue };
        if callee.op.info().spirv.form == Form::Missing && (callee.op.is_function() || callee.op == Op::Unknown) {
            return refusal(call.span(), &callee.name);
        }
    }
    Ok(())
}
