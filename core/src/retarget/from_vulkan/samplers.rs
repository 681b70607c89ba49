//! OpenGL has no separate textures and samplers, and no subpass inputs.
//!
//! Each pair that the code combines becomes one sampler: `sampler2D(maps[i], linear)` is `maps_linear[i]`.
//!
//! Needs: none of them is a parameter.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Origin, Origins, slot_of};
use crate::diagnostic::Result;
use crate::interface::{Qualifiers, Variable};
use crate::ops::Op;
use crate::retarget::edit::{Path, built_in_input, converted, element_count, handle_name, layout_value};
use crate::retarget::edit::{remove_layout, rename_handles, retire};
use crate::retarget::needs::{Needs, Site};
use crate::retarget::{Remap, names};
use crate::structure::{Expr, Kind, Program};
use crate::target::language;
use crate::types::{Scalar, Type};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    texture: usize,
    /// With the element of an array of samplers, if that is constant. One that is not makes a dimension.
    sampler: Option<(usize, Option<u32>)>,
    ty: String,
}

impl Pair {
    /// With the path into the variable that the pair becomes.
    fn of(handle: &Expr) -> Option<(Self, Path)> {
        if handle.op() != Some(Op::Combine) {
            let name = handle_name(&handle.ty).filter(|name| name.contains("texture") && !handle.ty.is_aggregate())?;
            let path = Path::of(handle)?;
            return Some((Self { texture: path.global, sampler: None, ty: name.replace("texture", "sampler") }, path));
        }
        let (mut path, sampler) = (Path::of(&handle.operands[0])?, Path::of(&handle.operands[1])?);
        let element = sampler.flat_index().and_then(|index| index.as_index());
        path.indices.extend(sampler.indices.into_iter().filter(|_| element.is_none()));
        Some((Self { texture: path.global, sampler: Some((sampler.global, element)), ty: handle.ty.to_string() }, path))
    }
}

/// Calls `rewrite` on each handle that an operation reads through.
fn rewrite_handles(program: &mut Program, mut rewrite: impl FnMut(&mut Expr)) {
    program.rewrite_expressions(&mut |expr| {
        if expr.op().is_some_and(|op| op != Op::Combine) || matches!(expr.kind, Kind::Call(_)) {
            expr.operands.iter_mut().for_each(&mut rewrite);
        }
    });
}

pub(super) fn combine(program: &mut Program, origins: &mut Origins, needs: &mut Needs<'_>) -> Result<()> {
    let mut pairs = Vec::new();
    rewrite_handles(program, |handle| pairs.extend(Pair::of(handle).map(|found| found.0)));
    // A texture that is only fetched from needs no variable of its own if it has one with a sampler.
    pairs.sort_by_key(|pair| pair.sampler.is_none());
    let mut combined: BTreeMap<Pair, Expr> = BTreeMap::new();
    for pair in pairs {
        let texture_type = &program.globals[pair.texture].variable.ty;
        let serves = |(known, variable): &(&Pair, &Expr)| {
            (known.texture, &known.ty) == (pair.texture, &pair.ty)
                && (known.sampler == pair.sampler
                    || (pair.sampler.is_none() && variable.ty.dimensions() == texture_type.dimensions()))
        };
        let variable = match combined.iter().find(serves) {
            Some((_, variable)) => variable.clone(),
            None => declare(program, &pair, origins, needs)?,
        };
        combined.insert(pair, variable);
    }
    rewrite_handles(program, |handle| {
        if let Some((pair, path)) = Pair::of(handle) {
            *handle = path.flat_index().map_or_else(|| combined[&pair].clone(), |index| combined[&pair].element(index));
        }
    });
    for index in 0..program.globals.len() {
        let name = handle_name(&program.globals[index].variable.ty);
        if name.is_some_and(|name| language::is_vulkan_handle(name) && !name.contains("subpassInput")) {
            retire(program, index);
        }
    }
    Ok(())
}

fn declare(program: &mut Program, pair: &Pair, origins: &mut Origins, needs: &mut Needs<'_>) -> Result<Expr> {
    let texture = program.globals[pair.texture].variable.clone();
    let sampler = pair.sampler.map(|(global, element)| (program.globals[global].variable.clone(), element));
    let varying_sampler = sampler.iter().filter(|(_, element)| element.is_none()).map(|(variable, _)| variable);
    let arrays: Vec<&Variable> =
        [&texture].into_iter().chain(varying_sampler).filter(|v| v.ty.is_aggregate()).collect();
    if let Some(open) = arrays.iter().find(|array| element_count(&array.ty) == 0) {
        return Err(needs.refuse("an array of resources with no length", Site::Declaration(&open.name)));
    }
    let count = arrays.iter().map(|array| element_count(&array.ty)).reduce(u32::saturating_mul);
    let element = Type::Opaque(pair.ty.as_str().into());
    let ty = count.map_or(element.clone(), |count| Type::Array(Rc::new(element), count));
    let name = match &sampler {
        Some((sampler, element)) => {
            let number = element.map(|element| element.to_string()).unwrap_or_default();
            names::unused(program, &(names::joined(&texture.name, &sampler.name) + &number), needs)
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
    let sampler = sampler.map(|(sampler, element)| (slot_of(&sampler), element, pair.ty.ends_with("Shadow")));
    origins.insert(program.globals.len(), Origin::Descriptor { slot: slot_of(&texture), sampler });
    let qualifiers = Qualifiers::of_precision(texture.qualifiers.precision);
    Ok(program.add_global(Variable { name, ty, qualifiers, ..texture }))
}

/// `subpassLoad(colour)` becomes `texelFetch(colour, ivec2(gl_FragCoord.xy), 0)`.
pub(super) fn fetch_subpass_inputs(program: &mut Program, needs: &mut Needs<'_>) {
    let mut has_any = false;
    for variable in program.globals.iter_mut().map(|global| &mut global.variable) {
        if let Some(input_attachment_index) = layout_value(&variable.qualifiers, "input_attachment_index") {
            remove_layout(&mut variable.qualifiers, "input_attachment_index");
            let name = variable.name.clone();
            needs.warn(
                &name,
                format!("the target has no subpass inputs, so the application must bind `{name}` as a texture"),
            );
            needs.remaps.push(Remap::SubpassInput { name, input_attachment_index });
            has_any = true;
        }
    }
    if !has_any {
        return;
    }
    let position = built_in_input(program, "gl_FragCoord", Type::Vector(Scalar::Float, 4));
    let (ty, precision) = (position.ty.with_lanes(2), position.precision);
    let texel =
        converted(Expr { kind: Kind::Swizzle(vec![0, 1]), ty, precision, operands: vec![position] }, Scalar::Int);
    program.rewrite_expressions(&mut |expr| {
        if expr.op() == Some(Op::SubpassLoad) {
            expr.kind = Kind::op(Op::TexelFetch);
            expr.operands.insert(1, texel.clone());
            // The last operand is the sample, or else the level.
            expr.operands.resize(3, Expr::index(0));
        }
    });
    rename_handles(program, |name| name.contains("subpassInput").then(|| name.replace("subpassInput", "sampler2D")));
}
