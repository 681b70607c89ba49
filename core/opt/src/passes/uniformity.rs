//! Keeps an index the same for all invocations where GLSL demands that: into samplers, images and blocks.
//!
//! ```text
//! for (int i = 0; i < 4; i++) if (i == id) { c = textureLod(maps[i], p, 0.0); break; }
//! ```
//!
//! Here `i` is uniform only inside the loop, and `id` is not, though they are equal. So such a use is convergent, and
//! no value may stand for another on the word of a comparison.

use lunargoo_gla::{Attribute, Shader, Value};
use lunargoo_lang::{Effects, Op};

use super::Session;

/// Tells LLVM what [`Shader::behaviour`] tells our own passes. An index that has turned constant is set free again.
pub(super) fn mark(s: &Session, function: Value) -> bool {
    let convergent = Attribute::Named("convergent");
    for call in function.instructions().into_iter().filter(|i| i.called().is_some()) {
        if s.shader.needs_uniform_index(call) {
            call.add_attribute(convergent);
        } else {
            call.remove_attribute(convergent);
        }
    }
    false
}

/// Whether any variable is one whose index must be uniform.
pub(super) fn may_matter(shader: &Shader) -> bool {
    shader.globals().iter().any(|(_, variable)| shader.has_uniform_indices(variable))
}

/// Whether it matters which of two equal values is used. LLVM's value numbering takes either.
pub(super) fn matters(s: &Session) -> bool {
    let shader = s.shader;
    let is_collective = shader.calls_any(|callee| callee.op.info().effects == Effects::Collective);
    // WebGL 1 takes a loop's counter as an index, and nothing that is equal to it.
    let needs_counters = !s.target.general_loops;
    let is_bound_to_index = |call: Value| {
        let is_dynamic = || shader.access(call).is_some_and(|access| access.constant_path().is_none());
        shader.needs_uniform_index(call) || (needs_counters && (is_dynamic() || shader.is_call_of(call, Op::Index)))
    };
    let mut instructions = shader.instructions();
    is_collective || ((needs_counters || may_matter(shader)) && instructions.any(is_bound_to_index))
}
