//! Vulkan has no rectangle or external textures. They become 2D textures, whose coordinates run from 0 to 1.
//!
//! Needs: none of them in a struct.

use lunargoo_lang::{Constant, Dim, Image, Literal, Needs, Op, Remap, Scalar, Target, Type, Usage};
use lunargoo_tree::{Expr, Kind, Tree};

use crate::Transform;
use crate::edit::{arithmetic, construct, converted, retype_images};

fn ordinary(image: Image) -> Option<Image> {
    let usage = if image.usage == Usage::External { Usage::Combined } else { image.usage };
    (image.dim == Dim::DimRect || usage != image.usage).then_some(Image { usage, dim: Dim::Dim2D, ..image })
}

pub const LOWER_RECTANGLES: Transform =
    Transform::of_stage("lower-rectangles", Target::enters_vulkan, |stage| make_ordinary(stage.tree, &mut stage.needs));

fn make_ordinary(tree: &mut Tree, needs: &mut Needs<'_>) {
    for variable in tree.variables() {
        if let Some((from, to)) =
            variable.ty.image().and_then(|from| Some((from.to_string(), ordinary(from)?.to_string())))
        {
            needs.warn(&variable.name, format!("Vulkan has no `{from}`, so `{}` gets the type `{to}`", variable.name));
            needs.remaps.push(Remap::Retyped { name: variable.name.clone(), from, to });
        }
    }
    tree.rewrite_expressions(&mut |expr| {
        let first = expr.operands.first().and_then(|handle| handle.ty.image());
        if let Some(op) =
            expr.op().filter(|_| first.is_some_and(|image| image.has_sampler() && image.dim == Dim::DimRect))
        {
            adapt_look_up(expr, op);
        }
    });
    retype_images(tree, ordinary);
}

fn adapt_look_up(call: &mut Expr, op: Op) {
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
        let one = Expr::constant(Constant::splat(Type::FLOAT, Literal::Float(1.0)));
        let scale = match operand.ty.lanes() {
            2 => converted(size.clone(), Scalar::Float),
            lanes => construct(operand.ty.clone(), [vec![size.clone()], vec![one; lanes as usize - 2]].concat()),
        };
        *operand = arithmetic(Op::Divide, operand.clone(), scale);
    }
}
