//! A vertex input that is an array becomes an input for each element, at the location that the element had:
//! `weights[1]` is `weights_1`. ES and the desktop below 1.50 have no such arrays.

use lunargoo_lang::{LayoutName, Needs, Qualifiers, Remap, Since, Stage, Storage, Target, Type, Variable, layout};
use lunargoo_tree::{Expr, Stmt, Tree};

use crate::edit::Path;
use crate::{Transform, names};

pub const SPLIT_ATTRIBUTES: Transform =
    Transform::of_stage("split-attributes", Target::is_named, |stage| split_all(stage.tree, &mut stage.needs));

fn split_all(tree: &mut Tree, needs: &mut Needs<'_>) {
    if tree.header.stage != Stage::Vertex || needs.target.has(Since::desktop(150)) {
        return;
    }
    for (global, is_used) in tree.used_globals().into_iter().enumerate() {
        let variable = &tree.globals[global].variable;
        if is_used && variable.storage == Storage::In && matches!(variable.ty, Type::Array(..)) {
            split(tree, global, needs);
        }
    }
}

fn split(tree: &mut Tree, global: usize, needs: &mut Needs<'_>) {
    let whole = tree.globals[global].variable.clone();
    let (name, ty) = (&whole.name, whole.ty.innermost());
    let (mut location, mut copies) = (whole.qualifiers.number(LayoutName::Location), Vec::new());
    for (element, indices) in elements(tree.global(global), Vec::new()) {
        let wanted = indices.iter().fold(name.clone(), |stem, index| names::joined(&stem, &index.to_string()));
        let mut variable = Variable { name: names::unused(tree, &wanted, needs), ty: ty.clone(), ..whole.clone() };
        location.inspect(|&location| variable.qualifiers.set(LayoutName::Location, location));
        location = location.map(|start| start.saturating_add(layout::locations(ty)));
        let from = indices.iter().fold(name.clone(), |path, index| format!("{path}[{index}]"));
        if copies.is_empty() {
            let new = &variable.name;
            needs.warn(
                name,
                format!("the target has no arrays as vertex inputs, so `{from}` becomes `{new}`, and so on"),
            );
        }
        needs.remaps.push(Remap::Variable { name: variable.name.clone(), from });
        copies.push((element, tree.add_global(variable)));
    }
    tree.rewrite_expressions(&mut |expr| {
        let path = Path::of(expr).filter(|path| path.global == global && expr.ty == *ty);
        if let Some((_, input)) = path.and_then(|path| copies.get(path.flat_index()?.as_index()? as usize)) {
            expr.clone_from(input);
        }
    });
    // What still uses it as an array gets a copy.
    let qualifiers = Qualifiers::of_precision(whole.qualifiers.precision);
    tree.globals[global].variable = Variable::new(name, whole.ty.clone(), Storage::Private, qualifiers);
    if tree.used_globals()[global] {
        let main = &mut tree.functions.last_mut().expect("there is a `main`").body;
        main.splice(0..0, copies.into_iter().map(|(element, input)| Stmt::Assign(element, input)));
    }
}

/// Over all dimensions and in order, each with its indices.
fn elements(array: Expr, indices: Vec<u32>) -> Vec<(Expr, Vec<u32>)> {
    let Type::Array(_, length) = array.ty else { return vec![(array, indices)] };
    (0..length).flat_map(|index| elements(array.part(index), [&indices[..], &[index]].concat())).collect()
}
