//! Writes no `highp` in a fragment shader of ES 1.00, where the user has said that the device has none.
//!
//! Stages must give a uniform one precision. Lowering the vertex shader's too would move vertices, so they part ways.

use lunargoo_lang::{Needs, Precision, Stage, Storage, Type, Variable};
use lunargoo_tree::Tree;

use crate::edit::edit_members;
use crate::{Lowering, Transform, names};

pub const CAP_PRECISION: Transform = Transform::of_program(
    "cap-precision",
    |target| target.is_named() && target.version.number == 100 && target.lacks_highp,
    |stages| {
        part_uniforms(stages);
        stages.iter_mut().for_each(|stage| cap(stage.tree, &mut stage.needs));
    },
);

fn part_uniforms(stages: &mut [Lowering<'_>]) {
    let [vertex, Lowering { tree, needs, .. }] = stages else { return };
    let has_high_member = |ty: &Type| matches!(ty, Type::Struct(own) if own.members.iter().any(|m| m.qualifiers.precision == Some(Precision::High)));
    for index in 0..tree.globals.len() {
        let own = &tree.globals[index].variable;
        let is_high = own.qualifiers.precision == Some(Precision::High) || own.ty.contains(&has_high_member);
        let is_namesake = |other: &Variable| other.storage == Storage::Uniform && other.name == own.name;
        if is_high && is_namesake(own) && !own.is_built_in() && vertex.tree.variables().any(is_namesake) {
            let (old, wanted) = (own.name.clone(), names::joined(&own.name, "frag"));
            let new = names::unused_instance(tree, &names::unused_instance(vertex.tree, &wanted));
            needs.warn(
                &old,
                format!("`{old}` is `highp` only in the vertex shader, so the application must set `{new}` too"),
            );
            needs.record_rename(&old, &new);
            tree.globals[index].variable.name = new;
        }
    }
}

fn lower(precision: &mut Option<Precision>) {
    *precision = (*precision).min(Some(Precision::Medium));
}

fn cap(tree: &mut Tree, needs: &mut Needs<'_>) {
    if tree.header.stage != Stage::Fragment {
        return;
    }
    let mut declared = tree.globals.iter().map(|global| &global.variable).filter(|variable| !variable.is_built_in());
    if let Some(first) = declared.find(|variable| variable.qualifiers.precision == Some(Precision::High)) {
        let name = &first.name;
        needs.warn(name, format!("the device has no `highp`, so `{name}` and all like it become `mediump`"));
    }
    lower(&mut tree.header.ceiling);
    tree.globals.iter_mut().for_each(|global| lower(&mut global.variable.qualifiers.precision));
    for fields in tree.structs.clone() {
        edit_members(tree, &fields.key, |member| lower(&mut member.qualifiers.precision));
    }
    for function in &mut tree.functions {
        lower(&mut function.signature.precision);
        function.signature.parameters.iter_mut().for_each(|parameter| lower(&mut parameter.qualifiers.precision));
        function.locals.iter_mut().for_each(|local| lower(&mut local.precision));
    }
    tree.rewrite_expressions(&mut |expr| lower(&mut expr.precision));
}
