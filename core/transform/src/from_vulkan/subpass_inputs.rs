//! Only Vulkan has subpass inputs, so `subpassLoad(colour)` becomes `texelFetch(colour, ivec2(gl_FragCoord.xy), 0)`.

use lunargoo_lang::{BuiltIn, Dim, Image, LayoutName, Needs, Op, Remap, Scalar, Type, Usage};
use lunargoo_tree::{Expr, Kind, Tree};

use crate::Transform;
use crate::edit::{built_in_input, converted, retype_images};

pub const FETCH_SUBPASS_INPUTS: Transform = Transform::of_stage(
    "fetch-subpass-inputs",
    |target| target.leaves_vulkan() || !target.is_glsl(),
    |stage| fetch_subpass_inputs(stage.tree, &mut stage.needs),
);

fn fetch_subpass_inputs(tree: &mut Tree, needs: &mut Needs<'_>) {
    let mut has_any = false;
    for variable in tree.variables_mut() {
        if let Some(input_attachment_index) = variable.qualifiers.number(LayoutName::InputAttachmentIndex) {
            variable.qualifiers.remove(LayoutName::InputAttachmentIndex);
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
    let position = built_in_input(tree, BuiltIn::FragCoord, Type::Vector(Scalar::Float, 4));
    let (ty, precision) = (position.ty.with_lanes(2), position.precision);
    let texel = converted(Expr::new(Kind::Swizzle(vec![0, 1]), ty, precision, vec![position]), Scalar::Int);
    tree.rewrite_expressions(&mut |expr| {
        if expr.op() == Some(Op::SubpassLoad) {
            expr.kind = Kind::op(Op::TexelFetch);
            expr.operands.insert(1, texel.clone());
            // The last operand is the sample, or else the level.
            expr.operands.resize(3, Expr::index(0));
        }
    });
    retype_images(tree, |image| {
        (image.usage == Usage::Subpass).then_some(Image { usage: Usage::Combined, dim: Dim::Dim2D, ..image })
    });
}
