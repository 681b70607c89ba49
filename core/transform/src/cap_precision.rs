//! Writes no `highp` in a fragment shader of ES 1.00, where the user has said that the device has none.

use lunargoo_lang::{Needs, Precision, Stage};
use lunargoo_tree::Tree;

use crate::Transform;
use crate::edit::edit_members;

pub const CAP_PRECISION: Transform = Transform::of_stage(
    "cap-precision",
    |target| target.is_named() && target.version.number == 100 && target.lacks_highp,
    |stage| cap(stage.tree, &mut stage.needs),
);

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
