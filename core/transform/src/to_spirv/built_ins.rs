//! Built-in variables, functions and layouts that SPIR-V lacks, or that mean something else in Vulkan.

use lunargoo_lang::{BuiltIn, Constant, LayoutName, Literal, Needs, Op, Scalar, Target, Type};
use lunargoo_tree::{Expr, Tree};

use crate::Transform;
use crate::edit::{arithmetic, built_in_input, converted, replace_global, retire};

pub const SPIRV_BUILT_INS: Transform =
    Transform::of_stage("spirv-built-ins", Target::gains_numbers, |stage| rewrite(stage.tree, &mut stage.needs));

fn rewrite(tree: &mut Tree, needs: &mut Needs<'_>) {
    silence_noise(tree, needs);
    drop_pipeline_state(tree, needs);
    if !needs.target.is_vulkan() {
        return;
    }
    for index in 0..tree.globals.len() {
        let own = tree.global(index);
        let variable = &mut tree.globals[index].variable;
        match variable.built_in() {
            Some(BuiltIn::VertexId) => variable.name = BuiltIn::VertexIndex.name().into(),
            // Vulkan counts from the first instance of the draw, and OpenGL from 0.
            Some(BuiltIn::InstanceId | BuiltIn::InstanceIdArb) => {
                let [instance, base] =
                    [BuiltIn::InstanceIndex, BuiltIn::BaseInstance].map(|name| built_in_input(tree, name, Type::INT));
                replace_global(tree, index, &arithmetic(Op::Subtract, instance, base));
                retire(tree, index);
            }
            Some(BuiltIn::ViewIdOvr) => {
                let view = built_in_input(tree, BuiltIn::ViewIndex, Type::INT);
                replace_global(tree, index, &converted(view, Scalar::Uint));
                retire(tree, index);
                needs.turn_on("GL_EXT_multiview");
            }
            Some(BuiltIn::FragCoord) => {
                variable.is_redeclared = false;
                if variable.qualifiers.remove(LayoutName::OriginUpperLeft) {
                    let message = "Vulkan always counts from the first row, so the viewport must be flipped for `origin_upper_left`";
                    needs.warn("origin_upper_left", message.into());
                }
                if variable.qualifiers.remove(LayoutName::PixelCenterInteger) {
                    let half = Expr::constant(Constant::new(own.ty.clone(), [Literal::Float(0.5); 2]));
                    replace_global(tree, index, &arithmetic(Op::Subtract, own, half));
                }
            }
            _ => {}
        }
    }
}

fn silence_noise(tree: &mut Tree, needs: &mut Needs<'_>) {
    let mut found = None;
    tree.rewrite_expressions(&mut |expr| {
        if let Some(op @ (Op::Noise1 | Op::Noise2 | Op::Noise3 | Op::Noise4)) = expr.op() {
            found.get_or_insert(op.info().name);
            *expr = Expr::constant(Constant::zero(expr.ty.clone()));
        }
    });
    if let Some(name) = found {
        needs.warn(name, format!("SPIR-V has no `{name}`, so it gives 0, as it does from GLSL 4.40 on"));
    }
}

/// The blend equations and the number of views are not the shader's to state.
fn drop_pipeline_state(tree: &mut Tree, needs: &mut Needs<'_>) {
    let mut dropped = None;
    for declared in &mut tree.header.layouts {
        let is_state = |name: LayoutName| name.is_blend_equation() || name == LayoutName::NumViews;
        dropped = declared.layout.extract_if(.., |entry| is_state(entry.name)).last().or(dropped);
    }
    tree.header.layouts.retain(|declared| !declared.layout.is_empty());
    if let Some(entry) = dropped {
        needs.warn(entry.name.word(), format!("SPIR-V cannot say `{entry}`, so the application must set that state"));
    }
}
