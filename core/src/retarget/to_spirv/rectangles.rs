//! Vulkan has no rectangle or external textures. They become 2D textures, whose coordinates run from 0 to 1.
//!
//! Needs: none of them in a struct.

use crate::constant::{Constant, Literal};
use crate::ops::Op;
use crate::retarget::Remap;
use crate::retarget::edit::{arithmetic, construct, converted, handle_name, rename_handles};
use crate::retarget::needs::Needs;
use crate::structure::{Expr, Kind, Program};
use crate::types::{Scalar, Type};

fn ordinary(name: &str) -> Option<String> {
    Some(name.replace("2DRect", "2D").replace("ExternalOES", "2D")).filter(|new| new != name)
}

pub(super) fn make_ordinary(program: &mut Program, needs: &mut Needs<'_>) {
    for variable in program.globals.iter().map(|global| &global.variable) {
        if let Some((from, to)) = handle_name(&variable.ty).and_then(|from| Some((from.to_owned(), ordinary(from)?))) {
            needs.warn(&variable.name, format!("Vulkan has no `{from}`, so `{}` gets the type `{to}`", variable.name));
            needs.remaps.push(Remap::Retyped { name: variable.name.clone(), from, to });
        }
    }
    program.rewrite_expressions(&mut |expr| {
        let first = expr.operands.first().and_then(|handle| handle_name(&handle.ty));
        if let Some(op) = expr.op().filter(|_| first.is_some_and(|name| name.contains("sampler2DRect"))) {
            adapt_look_up(expr, op);
        }
    });
    rename_handles(program, ordinary);
}

fn adapt_look_up(call: &mut Expr, op: Op) {
    let in_texels = match op {
        Op::TextureSize => return call.operands.push(Expr::index(0)),
        Op::TexelFetch | Op::TexelFetchOffset => return call.operands.insert(2, Expr::index(0)),
        Op::TextureGrad | Op::TextureProjGrad | Op::TextureGradOffset | Op::TextureProjGradOffset => 1..4,
        _ => 1..2,
    };
    let size = Expr {
        kind: Kind::op(Op::TextureSize),
        ty: Type::Vector(Scalar::Int, 2),
        precision: None,
        operands: vec![call.operands[0].clone(), Expr::index(0)],
    };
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
