//! Arrays of arrays as arrays of one dimension, for targets that have none: `a[i][j]` is `a[i * n + j]`.

use std::rc::Rc;

use lunargoo_lang::{Constant, Needs, Op, Result, Site, Stage, Target, Type, Variable, feature};
use lunargoo_tree::{Expr, Kind, Stmt, Tree};

use super::edit::element_count;
use crate::Transform;

fn is_nested(ty: &Type) -> bool {
    matches!(ty, Type::Array(element, _) if matches!(**element, Type::Array(..)))
}

fn flat(ty: &Type) -> Type {
    if is_nested(ty) { Type::Array(Rc::new(ty.innermost().clone()), element_count(ty)) } else { ty.clone() }
}

pub const FLATTEN_ARRAYS: Transform =
    Transform::checked("flatten-arrays", Target::is_named, |stage| flatten(stage.tree, &mut stage.needs));

fn flatten(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    if needs.target.has(feature::ARRAYS_OF_ARRAYS) {
        let mut has_any = tree.globals.iter().any(|global| global.variable.ty.contains(&is_nested));
        tree.walk_expressions(&mut |expr| has_any |= is_nested(&expr.ty));
        _ = has_any && needs.take(feature::ARRAYS_OF_ARRAYS);
        return Ok(());
    }
    if let Some(member) = tree.structs.iter().flat_map(|fields| &fields.members).find(|member| is_nested(&member.ty)) {
        needs.require(
            feature::ARRAYS_OF_ARRAYS,
            "an array of arrays in a struct or block",
            Site::Declaration(&member.name),
        )?;
    }
    for global in tree.globals.iter_mut().filter(|global| is_nested(&global.variable.ty)) {
        flatten_global(&mut global.variable, tree.header.stage, needs)?;
        global.initializer.iter_mut().for_each(|value| value.ty = flat(&value.ty));
    }
    for function in &mut tree.functions {
        assign_rows_by_element(&mut function.body);
        let parameters = function.signature.parameters.iter_mut().map(|parameter| &mut parameter.ty);
        parameters
            .chain(function.locals.iter_mut().map(|local| &mut local.ty))
            .chain([&mut function.signature.result])
            .for_each(|ty| *ty = flat(ty));
        let has_array_values = needs.target.has(feature::ARRAY_VALUES);
        let mut builds_row = false;
        function
            .body
            .iter_mut()
            .for_each(|statement| statement.rewrite_roots(&mut |expr| *expr = rewritten(expr, &mut builds_row)));
        if builds_row && !has_array_values {
            needs.require(
                feature::ARRAY_VALUES,
                "a row of an array of arrays, as a value,",
                Site::Declaration(&function.signature.name),
            )?;
        }
    }
    Ok(())
}

fn flatten_global(variable: &mut Variable, stage: Stage, needs: &mut Needs<'_>) -> Result<()> {
    if variable.is_per_vertex(stage) || variable.block().is_some() {
        needs.require(feature::ARRAYS_OF_ARRAYS, "an array of arrays", Site::Declaration(&variable.name))?;
    }
    variable.ty = flat(&variable.ty);
    if variable.storage.is_interface() {
        needs.warn(
            &variable.name,
            format!(
                "the target has no arrays of arrays, so `{}` becomes `{}{}`",
                variable.name,
                variable.name,
                variable.ty.dimensions()
            ),
        );
    }
    Ok(())
}

fn is_row(expr: &Expr) -> bool {
    expr.kind == Kind::Index && is_nested(&expr.operands[0].ty)
}

/// A row cannot be assigned to as a whole once it is only a stretch of a longer array.
fn assign_rows_by_element(list: &mut Vec<Stmt>) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().into_iter().for_each(assign_rows_by_element);
        match statement {
            Stmt::Assign(target, value) if is_row(&target) => list
                .extend(elements(&target).into_iter().zip(elements(&value)).map(|(to, from)| Stmt::Assign(to, from))),
            _ => list.push(statement),
        }
    }
}

fn elements(array: &Expr) -> Vec<Expr> {
    if matches!(array.ty, Type::Array(..)) {
        (0..array.ty.part_count()).flat_map(|index| elements(&array.part(index))).collect()
    } else {
        vec![array.clone()]
    }
}

fn rewritten(expr: &Expr, builds_row: &mut bool) -> Expr {
    let is_array = matches!(expr.ty, Type::Array(..));
    match &expr.kind {
        Kind::Constant(constant) => {
            Expr::constant(Constant { ty: flat(&constant.ty), scalars: constant.scalars.clone() })
        }
        Kind::Index | Kind::Construct if is_array && (is_row(expr) || is_nested(&expr.ty)) => {
            *builds_row = true;
            let operands = elements(expr).iter().map(|element| rewritten(element, builds_row)).collect();
            Expr::new(Kind::Construct, flat(&expr.ty), expr.precision, operands)
        }
        Kind::Index if is_row(&expr.operands[0]) => {
            let (whole, index) = flat_index(expr, builds_row);
            whole.element(index)
        }
        kind => {
            let operands = expr.operands.iter().map(|operand| rewritten(operand, builds_row)).collect();
            Expr { kind: kind.clone(), ty: flat(&expr.ty), operands, ..*expr }
        }
    }
}

/// The whole array, and where `part` starts in it, counted in parts of its size.
fn flat_index(part: &Expr, builds_row: &mut bool) -> (Expr, Expr) {
    let (outer, mut index) = (&part.operands[0], rewritten(&part.operands[1], builds_row));
    if index.ty != Type::INT {
        index = Expr::new(Kind::Construct, Type::INT, index.precision, vec![index]);
    }
    if !is_row(outer) {
        return (rewritten(outer, builds_row), index);
    }
    let (whole, row) = flat_index(outer, builds_row);
    let int = |op: Op, left: Expr, right: Expr| {
        Expr::new(Kind::op(op), Type::INT, left.precision.max(right.precision), vec![left, right])
    };
    let length = outer.ty.part_count();
    let start = row
        .as_index()
        .map_or_else(|| int(Op::Multiply, row.clone(), Expr::index(length)), |row| Expr::index(row * length));
    (
        whole,
        start
            .as_index()
            .zip(index.as_index())
            .map_or_else(|| int(Op::Add, start.clone(), index.clone()), |(start, index)| Expr::index(start + index)),
    )
}
