//! The fragment shader's uniforms that the vertex shader may read, with no change to what the application does.

use lunargoo_gla::Value;
use lunargoo_lang::{Api, LayoutName, Op, Qualifiers, Storage, Type, UniformForm, Variable, layout};
use rustc_hash::FxHashMap;

use super::Pair;

/// Every vertex shader has room for 128, and its literals may take some of those.
const MAX_VECTORS: u32 = 96;

/// For each, the vertex shader's own, or `None` if it may declare one.
pub fn shared<'s>(pair: &Pair<'s>) -> FxHashMap<Value<'s>, Option<Value<'s>>> {
    let theirs = Vec::from_iter(pair.vertex.globals_of(Storage::Uniform));
    let loose = theirs.iter().filter(|(root, variable)| root.is_used() && variable.block().is_none());
    let mut vectors = loose.map(|(_, variable)| layout::locations(&variable.ty)).fold(0, u32::saturating_add);
    let mut shared = FxHashMap::default();
    for (root, own) in pair.fragment.globals_of(Storage::Uniform).filter(|(root, _)| root.is_used()) {
        let twin = theirs.iter().find(|(_, other)| is_same(pair, &own, other)).map(|twin| twin.0);
        // The initialiser would go with the fragment shader's declaration, once nothing there reads it.
        if root.initializer().is_some() && twin.and_then(Value::initializer).is_none() {
            continue;
        }
        if twin.is_some_and(Value::is_used) {
            shared.insert(root, twin);
        } else if may_add(pair, &own)
            && (twin.is_some() || is_free_name(pair, &own.name))
            && vectors.saturating_add(layout::locations(&own.ty)) <= MAX_VECTORS
        {
            vectors += layout::locations(&own.ty);
            shared.insert(root, twin);
        }
    }
    shared
}

/// Each stage may have its own range of the push constants.
fn is_same(pair: &Pair, a: &Variable, b: &Variable) -> bool {
    let is_matched = match pair.vertex.header.is_vulkan {
        true => a.qualifiers.states(LayoutName::Binding),
        // A module for OpenGL goes by its numbers, which are among the qualifiers.
        false => a.visible_name() == b.visible_name() && a.name.is_empty() == b.name.is_empty(),
    };
    // Without `highp` there, the fragment shader gets a uniform of another name.
    is_matched && !pair.target.lacks_highp && is_alike((&a.ty, &a.qualifiers), (&b.ty, &b.qualifiers))
}

fn is_alike(a: (&Type, &Qualifiers), b: (&Type, &Qualifiers)) -> bool {
    let has_like_type = match (a.0.innermost(), b.0.innermost()) {
        (Type::Struct(x), Type::Struct(y)) => {
            let mut members = x.members.iter().zip(&y.members);
            (a.0.dimensions(), x.members.len()) == (b.0.dimensions(), y.members.len())
                && members.all(|(m, n)| m.name == n.name && is_alike((&m.ty, &m.qualifiers), (&n.ty, &n.qualifiers)))
        }
        _ => a.0 == b.0,
    };
    has_like_type && a.1 == b.1
}

/// Only a loose uniform of OpenGL's GLSL is set for the whole program, whichever stages read it.
fn may_add(Pair { target, settings, .. }: &Pair, variable: &Variable) -> bool {
    let stays_loose = target.api == Api::OpenGl && target.uniforms.is_none_or(|form| form == UniformForm::Loose);
    let is_plain =
        matches!(variable.ty, Type::Vector(..) | Type::Matrix { .. }) && variable.qualifiers.layout.is_empty();
    stays_loose && is_plain && !variable.is_built_in() && !target.lacks_highp && !settings.precomputes
}

fn is_free_name(Pair { vertex, .. }: &Pair, name: &str) -> bool {
    let structs = vertex.structs();
    let mut members = structs.iter().filter(|fields| fields.is_block).flat_map(|block| &block.members);
    Op::named(name) == Op::Unknown
        && vertex.globals().iter().all(|(_, variable)| variable.name != name)
        && vertex.module().function(name).is_none()
        && structs.iter().all(|fields| fields.name() != name)
        && members.all(|member| member.name != name)
}
