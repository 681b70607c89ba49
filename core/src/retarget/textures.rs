//! Texture functions by their old names and their new ones.

use super::{appendix_a, choices};
use crate::analysis::Cfg;
use crate::interface::Stage;
use crate::ir::{Builder, Callee};
use crate::llvm::Value;
use crate::ops::Op;
use crate::target::{Since, Target, feature};
use crate::types::Type;

/// What follows the sampler's kind in the old name, for the look-ups that have one.
fn old_form(op: Op) -> Option<&'static str> {
    let has_one = matches!(
        op,
        Op::Texture | Op::TextureProj | Op::TextureLod | Op::TextureProjLod | Op::TextureGrad | Op::TextureProjGrad
    );
    op.info().name.strip_prefix("texture").filter(|_| has_one)
}

/// The shape of the sampler, such as `2DArray`, and whether it is a shadow sampler.
fn sampler(callee: &Callee) -> Option<(&str, bool)> {
    let Type::Opaque(name) = callee.inputs().next()? else { return None };
    let shape = name.split_once("sampler")?.1;
    Some((shape.trim_end_matches("Shadow"), shape.ends_with("Shadow")))
}

/// Where this form of a look-up differs from its row.
pub(super) fn since(callee: &Callee, stage: Stage) -> Option<Since> {
    if callee.op == Op::TextureOffset && sampler(callee) == Some(("2DArray", true)) {
        return Some(Since::desktop(430));
    }
    let (form, (shape, is_shadow)) = (old_form(callee.op)?, sampler(callee)?);
    let has_bias = !form.ends_with("Lod") && !form.ends_with("Grad") && callee.parameters.len() > 2;
    let names_level = form.ends_with("Grad") || (form.ends_with("Lod") && stage != Stage::Vertex);
    match shape {
        // The extensions of ES 1.00 do not reach these.
        _ if names_level && (is_shadow || shape == "3D") => {
            Some(Since::both(130, 300).or(&["GL_ARB_shader_texture_lod"]))
        }
        _ if is_shadow && (has_bias || form.ends_with("Lod")) => Some(Since::both(110, 300)),
        _ if names_level => None,
        _ if form.ends_with("Lod") => Some(Since::both(130, 100).or(&["GL_ARB_shader_texture_lod"])),
        _ => Some(Since::ALWAYS),
    }
}

pub(super) fn respell(b: &Builder<'_>, target: &Target, function: Value) {
    let is_old = !target.has(feature::IN_AND_OUT);
    for call in function.instructions() {
        let Some(callee) = b.shader.callee(call) else { continue };
        let (Some(form), Some((shape, is_shadow))) = (old_form(callee.op), sampler(&callee)) else { continue };
        let suffix = match target.version.is_es() {
            true if is_shadow
                || form.ends_with("Grad")
                || (form.ends_with("Lod") && b.shader.header.stage != Stage::Vertex) =>
            {
                "EXT"
            }
            false if form.ends_with("Grad") => "ARB",
            _ => "",
        };
        let old_name = format!(
            "{}{}{form}{suffix}",
            if is_shadow { "shadow" } else { "texture" },
            shape.replace("ExternalOES", "2D")
        );
        // Only the desktop's old shadow look-ups give a vector.
        let result = if is_shadow {
            callee.result.with_lanes(if is_old && !target.version.is_es() { 4 } else { 1 })
        } else {
            callee.result.clone()
        };
        let respelled = Callee {
            name: if is_old { old_name.into() } else { callee.op.info().name.into() },
            result,
            ..Callee::clone(&callee)
        };
        b.move_before(call);
        let value = b.call_op(&respelled, &call.operands().collect::<Vec<_>>());
        call.replace_with(match (callee.result.lanes(), respelled.result.lanes()) {
            (1, 4) => b.extract(value, 0),
            // As with the default depth texture mode, luminance.
            (4, 1) => b.insert(b.splat(value, 4), 3, value.ty().float(1.0)),
            _ => value,
        });
    }
}

/// The old versions take a loop's index where later ones want a constant.
pub(super) fn allows_loop_index(target: &Target) -> bool {
    !target.has(feature::IN_AND_OUT)
}

/// `texture(s[i], p)` becomes a look-up in each element, and a choice between their results.
pub(super) fn choose_sampler_by_select(b: &Builder<'_>, target: &Target, function: Value) {
    if target.has(feature::DYNAMIC_HANDLES) || (allows_loop_index(target) && !target.version.is_es()) {
        return;
    }
    let indices = allows_loop_index(target).then(|| appendix_a::Indices::new(b.shader, &Cfg::new(function)));
    let is_allowed =
        |index: Value| index.is_constant() || indices.as_ref().is_some_and(|indices| indices.allows(index));
    for call in function.instructions() {
        let Some(callee) = b
            .shader
            .callee(call)
            .filter(|callee| sampler(callee).is_some() && matches!(callee.returned_type(), Type::Vector(..)))
        else {
            continue;
        };
        let Some(handle) =
            b.shader.access(call.operand(0)).filter(|handle| matches!(handle.path[..], [index] if !is_allowed(index)))
        else {
            continue;
        };
        b.move_before(call);
        let look_up = |element: u32| {
            let operands =
                [b.load(handle.root, &[b.index(element)], handle.ty())].into_iter().chain(call.operands().skip(1));
            b.call_op(&callee, &operands.collect::<Vec<_>>())
        };
        call.replace_with(choices::choose(b, handle.path[0], handle.variable.ty.part_count(), look_up));
    }
}
