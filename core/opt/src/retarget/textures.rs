//! Texture functions by their old names and their new ones.

use std::cell::RefCell;

use lunargoo_gla::{Access, Builder, Callee, Cfg, Shader, Value};
use lunargoo_lang::{Dim, Handle, Image, Op, Since, Stage, Target, Type, Usage, feature};

use super::{appendix_a, choices, non_uniform};

/// What follows the sampler's kind in the old name, for the look-ups that have one.
fn old_form(op: Op) -> Option<&'static str> {
    op.info().name.strip_prefix("texture").filter(|_| op.has_old_name())
}

fn sampler(callee: &Callee) -> Option<Image> {
    callee.inputs().next().filter(|ty| !ty.is_aggregate())?.image().filter(|image| image.has_sampler())
}

/// Where this form of a look-up differs from its row.
pub(super) fn since(callee: &Callee, stage: Stage) -> Option<Since> {
    let Image { dim, is_arrayed, is_shadow, .. } = sampler(callee)?;
    if callee.op == Op::TextureOffset && dim == Dim::Dim2D && is_arrayed && is_shadow {
        return Some(Since::desktop(430).or(&["GL_EXT_texture_shadow_lod"]));
    }
    let form = old_form(callee.op)?;
    let has_bias = !form.ends_with("Lod") && !form.ends_with("Grad") && callee.parameters.len() > 2;
    let names_level = form.ends_with("Grad") || (form.ends_with("Lod") && stage != Stage::Vertex);
    match dim {
        // The extensions of ES 1.00 do not reach these.
        _ if names_level && (is_shadow || dim == Dim::Dim3D) => {
            Some(Since::both(130, 300).or(&["GL_ARB_shader_texture_lod"]))
        }
        _ if is_shadow && (has_bias || form.ends_with("Lod")) => Some(Since::both(110, 300)),
        _ if names_level => None,
        _ if form.ends_with("Lod") => Some(Since::both(130, 100).or(&["GL_ARB_shader_texture_lod"])),
        _ => Some(Since::ALWAYS),
    }
}

pub(super) fn respell(b: &Builder, target: &Target, function: Value) {
    let is_old = !target.has(feature::IN_AND_OUT);
    for call in function.instructions() {
        let Some(callee) = b.shader.callee(call).filter(|callee| callee.op != Op::Unknown) else { continue };
        let image = sampler(&callee);
        let is_shadow = image.is_some_and(|image| image.is_shadow);
        let has_other_name =
            !is_old && target.version.has(callee.op.info().since) && *callee.name != *callee.op.info().name;
        // Both extensions that bring it spell it otherwise than the core does.
        let since = callee.op.info().since;
        let is_early_query = callee.op == Op::TextureQueryLod && target.has(since) && !target.version.has(since);
        let is_renamed = is_early_query || (has_other_name && (callee.op == Op::Trunc || image.is_some()));
        let Some(form) = old_form(callee.op).or(is_renamed.then_some("")) else { continue };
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
        let old_name = format!("{}{form}{suffix}", image.map(Image::old_look_up).unwrap_or_default());
        // Only the desktop's old shadow look-ups give a vector.
        let result = if is_shadow && (old_form(callee.op).is_some() || callee.name.starts_with("shadow")) {
            callee.result.with_lanes(if is_old && !target.version.is_es() { 4 } else { 1 })
        } else {
            callee.result.clone()
        };
        let name = match () {
            () if is_early_query => "textureQueryLOD",
            () if is_old => &old_name,
            () => callee.op.info().name,
        };
        let respelled = Callee { name: name.into(), result, ..Callee::clone(&callee) };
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
pub(super) fn choose_sampler_by_select(b: &Builder, target: &Target, function: Value) {
    let takes_any_index =
        target.has(feature::DYNAMIC_HANDLES) || (allows_loop_index(target) && !target.version.is_es());
    if takes_any_index && !target.leaves_vulkan() {
        return;
    }
    let shader = b.shader;
    let indices = allows_loop_index(target).then(|| appendix_a::Indices::new(shader, &Cfg::new(function)));
    let is_refused = |index: Value, is_marked: bool| {
        let is_allowed = takes_any_index || indices.as_ref().is_some_and(|indices| indices.allows(index));
        !index.is_constant() && (!is_allowed || is_marked || non_uniform::is_non_uniform(shader, index))
    };
    let mut pending = shader.calls_in(function, is_look_up);
    pending.reverse();
    while let Some(call) = pending.pop() {
        let callee = shader.callee(call).expect("it is a look-up");
        let Some(chosen) = find_choice(shader, call.operand(0), false, &is_refused) else { continue };
        b.move_before(call);
        let made = RefCell::new(Vec::new());
        let look_up = |element: u32| {
            let handle = with_element(b, call.operand(0), &chosen, element);
            let look_up = b.call_op(&callee, &[handle].into_iter().chain(call.operands().skip(1)).collect::<Vec<_>>());
            made.borrow_mut().push(look_up);
            look_up
        };
        let handle = call.operand(0);
        call.replace_with(choices::choose(b, chosen.path[0], chosen.variable.ty.part_count(), look_up));
        erase_unused(shader, handle);
        // The other half of a combined sampler may need the same.
        pending.append(&mut made.borrow_mut());
    }
}

fn is_look_up(callee: &Callee) -> bool {
    matches!(callee.inputs().next(), Some(ty @ Type::Opaque(Handle::Image(_))) if !ty.has_usage(Usage::Storage))
        && matches!(callee.returned_type(), Type::Vector(..))
}

/// The operands of `sampler2D(t, s)`, or of `nonuniformEXT`.
fn parts_of<'c>(shader: &Shader, handle: Value<'c>) -> Vec<Value<'c>> {
    let has_parts = matches!(shader.op(handle), Some(Op::Combine | Op::NonUniform));
    handle.operands().filter(|_| has_parts).collect()
}

/// The load in `handle` whose index is refused. `is_marked` says whether `nonuniformEXT` stands around it.
fn find_choice<'c>(
    shader: &Shader,
    handle: Value<'c>,
    is_marked: bool,
    is_refused: &dyn Fn(Value<'c>, bool) -> bool,
) -> Option<Access<'c>> {
    let is_marked = is_marked || shader.is_call_of(handle, Op::NonUniform);
    let is_chosen = |load: &Access<'c>| {
        matches!(load.path[..], [index] if is_refused(index, is_marked)) && load.variable.ty.part_count() > 0
    };
    let inner =
        || parts_of(shader, handle).into_iter().find_map(|part| find_choice(shader, part, is_marked, is_refused));
    shader.access(handle).filter(is_chosen).or_else(inner)
}

fn with_element<'c>(b: &Builder<'c>, handle: Value<'c>, chosen: &Access, element: u32) -> Value<'c> {
    let parts: Vec<Value> =
        parts_of(b.shader, handle).iter().map(|&part| with_element(b, part, chosen, element)).collect();
    match b.shader.callee(handle) {
        _ if handle == chosen.call => b.load(chosen.root, &[b.index(element)], chosen.ty()),
        Some(callee) if !parts.is_empty() => b.call_op(&callee, &parts),
        _ => handle,
    }
}

fn erase_unused(shader: &Shader, handle: Value) {
    if handle.is_instruction() && !handle.is_used() {
        let parts = parts_of(shader, handle);
        handle.erase();
        parts.into_iter().for_each(|part| erase_unused(shader, part));
    }
}
