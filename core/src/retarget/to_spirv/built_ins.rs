//! Built-in variables, functions and layouts that SPIR-V lacks, or that mean something else in Vulkan.

use crate::constant::{Constant, Literal};
use crate::ops::Op;
use crate::retarget::edit::{arithmetic, built_in_input, converted, remove_layout, replace_global, retire};
use crate::retarget::needs::Needs;
use crate::structure::{Expr, Program};
use crate::types::{Scalar, Type};

pub(super) fn rewrite(program: &mut Program, needs: &mut Needs<'_>) {
    silence_noise(program, needs);
    drop_pipeline_state(program, needs);
    if !needs.target.is_vulkan() {
        return;
    }
    for index in 0..program.globals.len() {
        let own = program.global(index);
        let variable = &mut program.globals[index].variable;
        match variable.name.as_str() {
            "gl_VertexID" => variable.name = "gl_VertexIndex".into(),
            // Vulkan counts from the first instance of the draw, and OpenGL from 0.
            "gl_InstanceID" | "gl_InstanceIDARB" => {
                let [instance, base] =
                    ["gl_InstanceIndex", "gl_BaseInstance"].map(|name| built_in_input(program, name, Type::INT));
                replace_global(program, index, &arithmetic(Op::Subtract, instance, base));
                retire(program, index);
            }
            "gl_ViewID_OVR" => {
                let view = built_in_input(program, "gl_ViewIndex", Type::INT);
                replace_global(program, index, &converted(view, Scalar::Uint));
                retire(program, index);
                needs.turn_on("GL_EXT_multiview");
            }
            "gl_FragCoord" => {
                variable.is_redeclared = false;
                if remove_layout(&mut variable.qualifiers, "origin_upper_left") {
                    let message = "Vulkan always counts from the first row, so the viewport must be flipped for `origin_upper_left`";
                    needs.warn("origin_upper_left", message.into());
                }
                if remove_layout(&mut variable.qualifiers, "pixel_center_integer") {
                    let half = Expr::constant(Constant::new(own.ty.clone(), [Literal::Float(0.5); 2]));
                    replace_global(program, index, &arithmetic(Op::Subtract, own, half));
                }
            }
            _ => {}
        }
    }
}

fn silence_noise(program: &mut Program, needs: &mut Needs<'_>) {
    let mut found = None;
    program.rewrite_expressions(&mut |expr| {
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
fn drop_pipeline_state(program: &mut Program, needs: &mut Needs<'_>) {
    let mut dropped = None;
    for declared in &mut program.header.layouts {
        let is_state = |name: &str| name.starts_with("blend_support") || name == "num_views";
        dropped = declared.layout.extract_if(.., |entry| is_state(&entry.name)).last().or(dropped);
    }
    program.header.layouts.retain(|declared| !declared.layout.is_empty());
    if let Some(entry) = dropped {
        needs.warn(&entry.name, format!("SPIR-V cannot say `{entry}`, so the application must set that state"));
    }
}
