//! Makes a variable of each constant table, which `main` fills before all else.

use lunargoo_lang::{Constant, Storage};
use lunargoo_tree::{Expr, Stmt, Tree};

use crate::Transform;

pub const FILL_TABLES: Transform =
    Transform::of_stage("fill-tables", |target| !target.constructs_arrays(), |stage| fill_tables(stage.tree));

fn fill_tables(tree: &mut Tree) {
    fn fill(target: Expr, value: Constant, into: &mut Vec<Stmt>) {
        match value.ty.contains_array() {
            true => (0..value.ty.part_count()).for_each(|index| fill(target.part(index), value.part(index), into)),
            false => into.push(Stmt::Assign(target, Expr::constant(value))),
        }
    }
    let mut stores = Vec::new();
    for (index, is_used) in tree.used_globals().into_iter().enumerate() {
        let global = &mut tree.globals[index];
        let is_own = matches!(global.variable.storage, Storage::Const | Storage::Private);
        if let Some(table) = global.initializer.take_if(|table| is_own && is_used && table.ty.contains_array()) {
            global.variable.storage = Storage::Private;
            fill(tree.global(index), table, &mut stores);
        }
    }
    tree.functions.last_mut().expect("there is a `main`").body.splice(..0, stores);
}
