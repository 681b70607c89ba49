//! Old versions have only floats as vertex inputs, so one of integers is read as that and converted.
//!
//! Needs: no unsigned arithmetic, which the middle end has refused. So what is left of `uint` can be `int`.

use lunargoo_lang::{Needs, Precision, Remap, Scalar, Target, Type};
use lunargoo_tree::{Kind, Tree};

use crate::Transform;
use crate::edit::{converted, replace_global, retype_all};

pub const FLOAT_ATTRIBUTES: Transform =
    Transform::of_stage("float-attributes", Target::is_named, |stage| convert(stage.tree, &mut stage.needs));

fn convert(tree: &mut Tree, needs: &mut Needs<'_>) {
    let mut has_unsigned = false;
    for index in 0..tree.globals.len() {
        let variable = &mut tree.globals[index].variable;
        if !needs.target.converts_input(variable, tree.header.stage) {
            continue;
        }
        let (name, from) = (variable.name.clone(), variable.ty.clone());
        variable.ty = from.with_scalar(Scalar::Float);
        // Only then does a float hold every integer of a lower precision.
        variable.qualifiers.precision = tree.header.ceiling.and(Some(Precision::High));
        let to = variable.ty.to_string();
        needs.warn(
            &name,
            format!("the target has no inputs of integers, so the application must give `{name}` as a `{to}`"),
        );
        needs.remaps.push(Remap::Retyped { name, from: from.to_string(), to });
        has_unsigned |= !from.is_signed();
        replace_global(tree, index, &converted(tree.global(index), Scalar::Int));
    }
    if has_unsigned {
        // An unused declaration keeps its type, and is left out later.
        let declared: Vec<Type> = tree.globals.iter().map(|global| global.variable.ty.clone()).collect();
        retype_all(tree, |ty| *ty = ty.with_sign(true));
        let interface =
            tree.globals.iter_mut().zip(declared).filter(|(global, _)| global.variable.storage.is_interface());
        interface.for_each(|(global, ty)| global.variable.ty = ty);
        tree.rewrite_expressions(&mut |expr| {
            if let Kind::Constant(constant) = &mut expr.kind {
                constant.ty = expr.ty.clone();
            }
        });
    }
}
