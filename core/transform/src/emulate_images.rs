//! Textures and images of a kind that the target lacks become 2D ones.
//!
//! | Kind | Its 2D stand-in |
//! | --- | --- |
//! | 1D | has one row, which is read at its middle |
//! | rectangle | is read at the coordinates divided by its size |
//! | external | is read alike |

use lunargoo_lang::ops::spirv::{Form, Level};
use lunargoo_lang::{Constant, Dim, Image, Literal, Needs, Op, Remap, Result, Scalar, Since, Site, Type, Usage};
use lunargoo_tree::{Expr, Kind, Tree};

use crate::Transform;
use crate::edit::{arithmetic, construct, converted, retype_images, swizzle};

const SHADOW_LEVELS: Since = Since::extension(&["GL_EXT_texture_shadow_lod"]);

pub const EMULATE_IMAGES: Transform = Transform::checked(
    "emulate-images",
    |target| target.is_named() || !target.is_glsl(),
    |stage| emulate(stage.tree, &mut stage.needs),
);

fn emulate(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    let target = needs.target;
    let declared = tree.globals.iter().map(|global| (&global.variable.name, &global.variable.ty));
    let members = tree.structs.iter().flat_map(|fields| &fields.members).map(|member| (&member.name, &member.ty));
    for (name, ty) in declared.chain(members) {
        if let Some((from, to)) =
            ty.image().and_then(|from| Some((from.to_string(), target.stand_in(from)?.to_string())))
        {
            needs.warn(name, format!("the target has no `{from}`, so `{name}` gets the type `{to}`"));
            needs.remaps.push(Remap::Retyped { name: name.clone(), from, to });
        }
    }
    let (mut unusual, mut sparse) = (None, None);
    tree.rewrite_expressions(&mut |expr| {
        let first = expr.operands.first().and_then(|handle| handle.ty.image());
        let (Some(op), Some(image)) = (expr.op(), first.filter(|&image| target.stand_in(image).is_some())) else {
            return;
        };
        if expr.ty.contains_opaque() {
            return;
        }
        if matches!(op.info().spirv.form, Form::Lookup(look_up) if look_up.is_sparse) {
            sparse.get_or_insert((op, image, expr.position.0));
        }
        // For an array of 2D depth textures these take an extension.
        let has_no_form =
            !matches!(op, Op::TextureGrad | Op::TextureGradOffset | Op::TextureSize) && expr.operands.len() > 2;
        if image.is_arrayed && image.is_shadow && has_no_form {
            unusual.get_or_insert((op, image, expr.position.0));
        }
        match image.dim {
            Dim::Dim1D => add_row(expr, op, image),
            Dim::DimRect if image.has_sampler() => normalise(expr, op),
            _ => {}
        }
    });
    if let Some((op, image, span)) = sparse {
        return Err(needs.refuse(&format!("`{}` on a `{image}`", op.info().name), Site::Code(span)));
    }
    retype_images(tree, |image| target.stand_in(image));
    unusual.map_or(Ok(()), |(op, image, span)| {
        needs.require(SHADOW_LEVELS, &format!("this form of `{}` on a `{image}`", op.info().name), Site::Code(span))
    })
}

fn number(scalar: Scalar, value: f64) -> Expr {
    Expr::constant(Constant::splat(Type::Vector(scalar, 1), Literal::Float(value)))
}

/// `value` with `y` as its second lane. With `has_gap` that lane was unused, and else the rest move up.
fn with_second_lane(value: Expr, y: Expr, has_gap: bool) -> Expr {
    let lanes = value.ty.lanes();
    let rest = (1 + u32::from(has_gap)..lanes).collect::<Vec<_>>();
    let (ty, x) = (
        value.ty.with_lanes(2 + rest.len() as u32),
        if lanes == 1 { value.clone() } else { swizzle(value.clone(), &[0]) },
    );
    construct(ty, [x, y].into_iter().chain((!rest.is_empty()).then(|| swizzle(value, &rest))).collect())
}

fn add_row(call: &mut Expr, op: Op, image: Image) {
    if let Kind::Op(_, spelling) = &mut call.kind {
        *spelling = spelling.replace("1D", "2D").into();
    }
    if matches!(op, Op::TextureSize | Op::ImageSize) {
        let lanes: &[u32] = if image.is_arrayed { &[0, 2] } else { &[0] };
        *call = swizzle(Expr { ty: call.ty.with_lanes(lanes.len() as u32 + 1), ..call.clone() }, lanes);
        return;
    }
    let Some(place) = call.operands.get(1).cloned() else { return };
    let (scalar, lanes) = (place.ty.scalar().expect("coordinates are numbers"), place.ty.lanes());
    let look_up = if let Form::Lookup(look_up) = op.info().spirv.form { Some(look_up) } else { None };
    let middle = number(scalar, if scalar.is_float() { 0.5 } else { 0.0 });
    call.operands[1] = if look_up.is_some_and(|look_up| look_up.is_projective) {
        // The look-up would divide the row too, and no row survives a divisor of 0 or infinity.
        if let Kind::Op(op, spelling) = &mut call.kind {
            (*op, *spelling) = (Op::named(&op.info().name.replace("Proj", "")), spelling.replace("Proj", "").into());
        }
        let divided =
            |lane| arithmetic(Op::Divide, swizzle(place.clone(), &[lane]), swizzle(place.clone(), &[lanes - 1]));
        let parts = Vec::from_iter([divided(0), middle].into_iter().chain(image.is_shadow.then(|| divided(2))));
        construct(place.ty.with_lanes(parts.len() as u32), parts)
    } else {
        with_second_lane(place, middle, lanes == 3 && !image.is_arrayed)
    };
    let Some(look_up) = look_up.filter(|_| image.usage != Usage::Storage) else { return };
    // The gradients or the level, and then any offset.
    let (gradients, offset) = match look_up.level {
        Level::Gradients => (2..4, 4),
        Level::Implicit | Level::Gather => (0..0, 2),
        Level::Explicit | Level::Fetch => (0..0, 3),
    };
    for at in gradients.chain((look_up.offsets > 0).then_some(offset)) {
        let step = call.operands[at].clone();
        call.operands[at] = match &step.kind {
            Kind::Constant(known) => {
                Expr::constant(Constant::new(step.ty.with_lanes(2), [known.scalars[0], Literal::Int(0)]))
            }
            _ => with_second_lane(step.clone(), number(step.ty.scalar().expect("it is a number"), 0.0), false),
        };
    }
}

fn normalise(call: &mut Expr, op: Op) {
    call.kind = Kind::op(op);
    let in_texels = match op {
        Op::TextureSize => return call.operands.push(Expr::index(0)),
        Op::TexelFetch | Op::TexelFetchOffset => return call.operands.insert(2, Expr::index(0)),
        Op::TextureGrad | Op::TextureProjGrad | Op::TextureGradOffset | Op::TextureProjGradOffset => 1..4,
        _ => 1..2,
    };
    let size = Expr::new(
        Kind::op(Op::TextureSize),
        Type::Vector(Scalar::Int, 2),
        None,
        vec![call.operands[0].clone(), Expr::index(0)],
    );
    for operand in &mut call.operands[in_texels] {
        // A depth to compare with and a divisor follow the coordinates, and stay as they are.
        let one = number(Scalar::Float, 1.0);
        let scale = match operand.ty.lanes() {
            2 => converted(size.clone(), Scalar::Float),
            lanes => construct(operand.ty.clone(), [vec![size.clone()], vec![one; lanes as usize - 2]].concat()),
        };
        *operand = arithmetic(Op::Divide, operand.clone(), scale);
    }
}
