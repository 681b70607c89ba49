//! `sampler2D map` becomes the texture `map` and the sampler `map_sampler`. The sampler's binding follows from the
//! texture's, so stages that agree on the one agree on the other.
//!
//! Needs: no array of handles, no handle as a parameter, and a binding on each.
//! Guarantees: a look-up that filters is given `combine(texture, sampler)`, and any other a texture. A texture and a
//! sampler that compare depths say so in their types.

use std::collections::BTreeMap;

use lunargoo_lang::ops::spirv::{Form, Level};
use lunargoo_lang::{Handle, Image, LayoutName, Needs, Op, Remap, Result, Site, Slot, Storage, Type, Usage, Variable};
use lunargoo_tree::{Expr, Kind, Tree};
use rustc_hash::FxHashMap;

use crate::edit::retype_each;
use crate::origin::slot_of;
use crate::{Transform, names};

/// From the binding of a texture to that of its sampler. WebGPU has 1,000 bindings in a group.
pub const SAMPLER_BINDING_OFFSET: u32 = 500;

pub const SPLIT_SAMPLERS: Transform = Transform::checked("split-samplers", super::applies, |stage| {
    part_shared_bindings(stage.tree, &mut stage.needs);
    split(stage.tree, &mut stage.needs);
    state_comparisons(stage.tree, &stage.needs)
});

fn filters(call: &Expr) -> bool {
    let is_lookup = |op: Op| matches!(op.info().spirv.form, Form::Lookup(lookup) if lookup.level != Level::Fetch);
    call.op().is_some_and(|op| is_lookup(op) || op == Op::TextureQueryLod)
}

/// A module from HLSL may declare the halves of one combined descriptor as two variables.
fn part_shared_bindings(tree: &mut Tree, needs: &mut Needs<'_>) {
    let textures = tree.variables().filter(|own| own.storage == Storage::Uniform && own.ty.has_usage(Usage::Texture));
    let textures: BTreeMap<Slot, String> = textures.map(|own| (slot_of(own), own.name.clone())).collect();
    for sampler in tree.variables_mut().filter(|own| matches!(own.ty, Type::Opaque(Handle::Sampler { .. }))) {
        let slot = slot_of(sampler);
        if let Some(texture) = textures.get(&slot) {
            sampler.qualifiers.set(LayoutName::Binding, slot.binding.saturating_add(SAMPLER_BINDING_OFFSET));
            needs.remaps.push(Remap::SplitSampler { name: sampler.name.clone(), texture: texture.clone() });
        }
    }
}

fn split(tree: &mut Tree, needs: &mut Needs<'_>) {
    let mut is_filtered = vec![false; tree.globals.len()];
    tree.rewrite_expressions(&mut |expr| {
        // With no arrays of resources left, the mark means nothing.
        if expr.op() == Some(Op::NonUniform) {
            *expr = expr.operands.remove(0);
        }
        let needs_sampler = filters(expr);
        match expr.operands.first_mut() {
            Some(Expr { kind: Kind::Global(global), .. }) => is_filtered[*global] |= needs_sampler,
            Some(pair) if pair.op() == Some(Op::Combine) && !needs_sampler => *pair = pair.operands.remove(0),
            _ => {}
        }
    });
    let mut pairs: FxHashMap<usize, (Type, Expr)> = FxHashMap::default();
    let mut textures = Vec::new();
    for (index, is_filtered) in is_filtered.into_iter().enumerate() {
        let whole = tree.globals[index].variable.clone();
        let &Type::Opaque(Handle::Image(image @ Image { usage: Usage::Combined, .. })) = &whole.ty else { continue };
        textures.push((index, Type::Opaque(Handle::Image(Image { usage: Usage::Texture, ..image }))));
        if is_filtered {
            pairs.insert(index, (whole.ty.clone(), add_sampler(tree, whole, image.is_shadow, needs)));
        }
    }
    retype_each(tree, textures);
    tree.rewrite_expressions(&mut |expr| {
        if filters(expr)
            && let Kind::Global(global) = expr.operands[0].kind
            && let Some((ty, sampler)) = pairs.get(&global)
        {
            let texture = expr.operands[0].clone();
            expr.operands[0] =
                Expr::new(Kind::op(Op::Combine), ty.clone(), texture.precision, vec![texture, sampler.clone()]);
        }
    });
}

fn add_sampler(tree: &mut Tree, whole: Variable, is_shadow: bool, needs: &mut Needs<'_>) -> Expr {
    let (texture, binding) = (whole.name.clone(), slot_of(&whole).binding.saturating_add(SAMPLER_BINDING_OFFSET));
    let name = names::unused_instance(tree, &names::joined(&texture, "sampler"));
    let mut sampler = Variable { name: name.clone(), ty: Type::Opaque(Handle::Sampler { is_shadow }), ..whole };
    sampler.qualifiers.set(LayoutName::Binding, binding);
    needs.remaps.push(Remap::SplitSampler { name, texture });
    tree.add_global(sampler)
}

/// In Vulkan it is the pair that says whether depths are compared.
fn state_comparisons(tree: &mut Tree, needs: &Needs<'_>) -> Result<()> {
    let mut pairs = Vec::new();
    tree.walk_expressions(&mut |expr| pairs.extend(filters(expr).then(|| (&expr.operands[0], expr.position.0))));
    let mut compares: FxHashMap<usize, bool> = FxHashMap::default();
    for (pair, span) in pairs {
        let is_shadow = pair.ty.image().is_some_and(|image| image.is_shadow);
        for half in &pair.operands {
            if let Kind::Global(global) = half.kind
                && *compares.entry(global).or_insert(is_shadow) != is_shadow
            {
                let (name, language) = (&tree.globals[global].variable.name, needs.target.language.title());
                let message = format!(
                    "`{name}` is used both with and without a comparison, and in {language} its type says which"
                );
                return Err(Site::Code(span).error(message));
            }
        }
    }
    let mut handles = Vec::new();
    for (global, is_shadow) in compares {
        let handle = match tree.globals[global].variable.ty {
            Type::Opaque(Handle::Image(image)) => Handle::Image(Image { is_shadow, ..image }),
            Type::Opaque(Handle::Sampler { .. }) => Handle::Sampler { is_shadow },
            _ => continue,
        };
        handles.push((global, Type::Opaque(handle)));
    }
    retype_each(tree, handles);
    Ok(())
}
