//! OpenGL has no separate textures and samplers.
//!
//! Each pair that the code combines becomes one sampler: `sampler2D(maps[i], linear)` is `maps_linear[i]`.
//!
//! Needs: none of them is a parameter.

use std::collections::BTreeMap;
use std::rc::Rc;

use lunargoo_lang::{Handle, Image, Needs, Op, Qualifiers, Remap, Result, Site, Target, Type, Usage, Variable};
use lunargoo_tree::{Expr, Kind, Tree};

use crate::edit::{Path, element_count, retire};
use crate::origin::{Origin, Origins, slot_of};
use crate::{Transform, names};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    texture: usize,
    /// With the element of an array of samplers, if that is constant. One that is not makes a dimension.
    sampler: Option<(usize, Option<u32>)>,
    ty: Image,
}

impl Pair {
    /// With the path into the variable that the pair becomes.
    fn of(handle: &Expr) -> Option<(Self, Path)> {
        if handle.op() != Some(Op::Combine) {
            let image = handle.ty.image().filter(|image| image.usage == Usage::Texture && !handle.ty.is_aggregate())?;
            let path = Path::of(handle)?;
            return Some((
                Self { texture: path.global, sampler: None, ty: Image { usage: Usage::Combined, ..image } },
                path,
            ));
        }
        let (mut path, sampler) = (Path::of(&handle.operands[0])?, Path::of(&handle.operands[1])?);
        let element = sampler.flat_index().and_then(|index| index.as_index());
        path.indices.extend(sampler.indices.into_iter().filter(|_| element.is_none()));
        Some((Self { texture: path.global, sampler: Some((sampler.global, element)), ty: handle.ty.image()? }, path))
    }
}

/// Calls `rewrite` on each handle that an operation reads through.
fn rewrite_handles(tree: &mut Tree, mut rewrite: impl FnMut(&mut Expr)) {
    tree.rewrite_expressions(&mut |expr| {
        if expr.op().is_some_and(|op| op != Op::Combine) || matches!(expr.kind, Kind::Call(_)) {
            expr.operands.iter_mut().for_each(&mut rewrite);
        }
    });
}

pub const COMBINE_SAMPLERS: Transform = Transform::checked("combine-samplers", Target::leaves_vulkan, |stage| {
    combine(stage.tree, &mut stage.origins, &mut stage.needs)
});

fn combine(tree: &mut Tree, origins: &mut Origins, needs: &mut Needs<'_>) -> Result<()> {
    let mut pairs = Vec::new();
    rewrite_handles(tree, |handle| pairs.extend(Pair::of(handle).map(|found| found.0)));
    // A texture that is only fetched from needs no variable of its own if it has one with a sampler.
    pairs.sort_by_key(|pair| pair.sampler.is_none());
    let mut combined: BTreeMap<Pair, Expr> = BTreeMap::new();
    for pair in pairs {
        let texture_type = &tree.globals[pair.texture].variable.ty;
        let serves = |(known, variable): &(&Pair, &Expr)| {
            (known.texture, &known.ty) == (pair.texture, &pair.ty)
                && (known.sampler == pair.sampler
                    || (pair.sampler.is_none() && variable.ty.dimensions() == texture_type.dimensions()))
        };
        let variable = match combined.iter().find(serves) {
            Some((_, variable)) => variable.clone(),
            None => declare(tree, &pair, origins, needs)?,
        };
        combined.insert(pair, variable);
    }
    rewrite_handles(tree, |handle| {
        if let Some((pair, path)) = Pair::of(handle) {
            *handle = path.flat_index().map_or_else(|| combined[&pair].clone(), |index| combined[&pair].element(index));
        }
    });
    for index in 0..tree.globals.len() {
        let ty = &tree.globals[index].variable.ty;
        if ty.handle().is_some_and(Handle::is_only_in_vulkan) && !ty.has_usage(Usage::Subpass) {
            retire(tree, index);
        }
    }
    Ok(())
}

fn declare(tree: &mut Tree, pair: &Pair, origins: &mut Origins, needs: &mut Needs<'_>) -> Result<Expr> {
    let texture = tree.globals[pair.texture].variable.clone();
    let sampler = pair.sampler.map(|(global, element)| (tree.globals[global].variable.clone(), element));
    let varying_sampler = sampler.iter().filter(|(_, element)| element.is_none()).map(|(variable, _)| variable);
    let arrays: Vec<&Variable> =
        [&texture].into_iter().chain(varying_sampler).filter(|v| v.ty.is_aggregate()).collect();
    if let Some(open) = arrays.iter().find(|array| element_count(&array.ty) == 0) {
        return Err(needs.refuse("an array of resources with no length", Site::Declaration(&open.name)));
    }
    let count = arrays.iter().map(|array| element_count(&array.ty)).reduce(u32::saturating_mul);
    let element = Type::Opaque(Handle::Image(pair.ty));
    let ty = count.map_or(element.clone(), |count| Type::Array(Rc::new(element), count));
    let name = match &sampler {
        Some((sampler, element)) => {
            let number = element.map(|element| element.to_string()).unwrap_or_default();
            names::unused(tree, &(names::joined(&texture.name, &sampler.name) + &number), needs)
        }
        None => texture.name.clone(),
    };
    let label = |(sampler, element): &(Variable, Option<u32>)| {
        element.map_or(sampler.name.clone(), |element| format!("{}[{element}]", sampler.name))
    };
    let remap = Remap::CombinedSampler {
        name: name.clone(),
        texture: texture.name.clone(),
        sampler: sampler.as_ref().map(label),
    };
    needs.remaps.push(remap);
    let sampler = sampler.map(|(sampler, element)| (slot_of(&sampler), element, pair.ty.is_shadow));
    origins.insert(tree.globals.len(), Origin::Descriptor { slot: slot_of(&texture), sampler });
    let qualifiers = Qualifiers::of_precision(texture.qualifiers.precision);
    Ok(tree.add_global(Variable { name, ty, qualifiers, ..texture }))
}
