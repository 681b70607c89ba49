//! What the code may change, and where it names a global.

use lunargoo_lang::{Direction, Effects};
use lunargoo_tree::{Expr, Function, Kind, Stmt, Tree};

/// Calls `visit` on each place that `function` assigns, passes out, or gives to an operation that writes.
pub fn each_written<'t>(tree: &'t Tree, function: &'t Function, visit: &mut impl FnMut(&'t Expr)) {
    for statement in &function.body {
        statement.walk(&mut |inner| {
            if let Stmt::Assign(target, _) = inner {
                visit(target);
            }
        });
        statement.walk_expressions(&mut |expr| match &expr.kind {
            Kind::Call(callee) => {
                let passed = tree.functions[*callee].signature.parameters.iter().zip(&expr.operands);
                passed.filter(|(own, _)| own.direction != Direction::In).for_each(|(_, place)| visit(place));
            }
            Kind::Op(op, _) if op.info().effects == Effects::Write => {
                expr.operands.iter().take(1).for_each(&mut *visit)
            }
            _ => {}
        });
    }
}

/// Whether any code may change each global.
pub fn written_globals(tree: &Tree) -> Vec<bool> {
    let mut written = vec![false; tree.globals.len()];
    for function in &tree.functions {
        each_written(tree, function, &mut |place| {
            if let Kind::Global(global) = place.root().kind {
                written[global] = true;
            }
        });
    }
    written
}

/// Whether any function but `main` names each global.
pub fn globals_outside_main(tree: &Tree) -> Vec<bool> {
    let mut named = vec![false; tree.globals.len()];
    for statement in tree.functions.iter().rev().skip(1).flat_map(|function| &function.body) {
        statement.walk_expressions(&mut |expr| {
            if let Kind::Global(global) = expr.kind {
                named[global] = true;
            }
        });
    }
    named
}
