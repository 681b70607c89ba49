//! In OpenGL, all invocations must choose the same element of an array of resources.
//!
//! Needs: each look-up through such an index has become a choice between the look-ups in all elements.

use lunargoo_gla::{Shader, Value};
use lunargoo_lang::{Diagnostic, Op, Resource, Result, Target};

/// Whether `index` is marked, or is computed from one that is.
pub fn is_non_uniform(shader: &Shader, index: Value) -> bool {
    let (mut pending, mut seen) = (vec![index], rustc_hash::FxHashSet::default());
    while let Some(value) = pending.pop() {
        if shader.is_call_of(value, Op::NonUniform) {
            return true;
        }
        if value.is_instruction() {
            pending.extend(value.operands().filter(|&operand| seen.insert(operand)));
        }
    }
    false
}

pub fn remove(shader: &Shader, target: &Target, function: Value) -> Result<()> {
    let marks = shader.calls_in(function, |callee| callee.op == Op::NonUniform);
    if marks.is_empty() {
        return Ok(());
    }
    for instruction in function.instructions() {
        let is_live = instruction.is_used() || shader.behaviour(instruction).writes;
        let Some(access) = shader.access(instruction).filter(|_| is_live) else { continue };
        let is_chosen = access.variable.ty.element().is_some() && Resource::of(&access.variable).is_some();
        let index = access.path.first().filter(|index| is_chosen && !index.is_constant());
        if index.is_some_and(|&index| is_non_uniform(shader, index) || is_marked_handle(shader, instruction)) {
            let what = format!("a `nonuniformEXT` index into `{}`", access.variable.name);
            let message = format!("{what} cannot be translated for the target {target}");
            return Err(Diagnostic::error(instruction.span(), message));
        }
    }
    marks.into_iter().for_each(|mark| mark.replace_with(mark.operand(0)));
    Ok(())
}

fn is_marked_handle(shader: &Shader, handle: Value) -> bool {
    shader.glsl_type(handle.ty()).is_some_and(|ty| ty.contains_opaque())
        && handle.users().any(|user| shader.is_call_of(user, Op::NonUniform) || is_marked_handle(shader, user))
}
