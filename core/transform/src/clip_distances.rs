//! Clipping by the application's planes, for a target that says it in another way than the source.

use std::rc::Rc;

use lunargoo_lang::{BuiltIn, Needs, Op, Qualifiers, Result, Scalar, Site, Storage, Target, Type, Variable};
use lunargoo_tree::{Expr, Kind, Stmt, Tree};

use crate::edit::{before_outputs_leave, highp, retype};
use crate::{Transform, constant_indices};

/// Every target with clip distances has this many.
const PLANES: u32 = 8;

/// `gl_ClipVertex` becomes its distance from each of `gl_ClipPlane`, which is what OpenGL clips by.
pub const CLIP_VERTEX: Transform =
    Transform::checked("clip-vertex", Target::is_named, |stage| measure(stage.tree, &mut stage.needs));

/// The arrays of distances take their lengths from `gl_PerVertex`, and have none where the output does not redeclare it.
/// They can then be used only an element at a time, at constant indices.
pub const SIZE_DISTANCES: Transform =
    Transform::checked("size-distances", Target::is_named, |stage| size(stage.tree, &stage.needs));

fn measure(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    let found = tree.globals.iter().position(|global| global.variable.is(BuiltIn::ClipVertex));
    let Some(vertex) = found.filter(|&at| !needs.target.has_fixed_function() && tree.used_globals()[at]) else {
        return Ok(());
    };
    let name = BuiltIn::ClipVertex.name();
    let since = BuiltIn::ClipDistance.since(tree.header.stage).expect("a stage with the one has the other");
    needs.require(since, &format!("`{name}`"), Site::Declaration(name))?;
    needs.warn(name, format!("the target has no `{name}`, so the output writes its distance from each clip plane"));
    let (point, precision) = (Type::Vector(Scalar::Float, 4), highp(tree));
    tree.globals[vertex].variable =
        Variable::new("clipVertex", point.clone(), Storage::Private, Qualifiers::of_precision(precision));
    let planes = built_in_array(tree, "gl_ClipPlane", point, Storage::Uniform);
    let distances = built_in_array(tree, BuiltIn::ClipDistance.name(), Type::FLOAT, Storage::Out);
    let distance = |index: u32| {
        let operands = vec![tree.global(vertex), planes.part(index)];
        Stmt::Assign(distances.part(index), Expr::new(Kind::op(Op::Dot), Type::FLOAT, precision, operands))
    };
    let statements = Vec::from_iter((0..PLANES).map(distance));
    before_outputs_leave(tree, &statements);
    Ok(())
}

/// With an element for each plane. It is added if the shader has not used it.
fn built_in_array(tree: &mut Tree, name: &str, element: Type, storage: Storage) -> Expr {
    let ty = Type::Array(Rc::new(element), PLANES);
    let Some(known) = tree.globals.iter().position(|global| global.variable.name == name) else {
        return tree.add_global(Variable::new(name, ty, storage, Qualifiers::of_precision(highp(tree))));
    };
    retype(tree, known, ty);
    tree.global(known)
}

fn is_distances(name: &str) -> bool {
    matches!(BuiltIn::named(name), Some(BuiltIn::ClipDistance | BuiltIn::CullDistance))
}

fn size(tree: &mut Tree, needs: &Needs<'_>) -> Result<()> {
    // One that is a variable of its own can say its length.
    for global in 0..tree.globals.len() {
        let variable = &tree.globals[global].variable;
        let is_in_block = |block: &Variable| {
            block.is_redeclared && block.name.is_empty() && block.is_built_in() && block.storage == variable.storage
        };
        if is_distances(&variable.name) && !tree.variables().any(is_in_block) && needs_length(tree, global) {
            tree.globals[global].variable.is_redeclared = true;
        }
    }
    // Those of `gl_in` and `gl_out` cannot.
    let is_implicit = Vec::from_iter(tree.globals.iter().map(|global| !global.variable.is_redeclared));
    let is_unsized = |array: &Expr| match (&array.kind, array.operands.first().map(|whole| &whole.ty)) {
        (Kind::Member(member), Some(Type::Struct(block))) => {
            is_distances(&block.members[*member as usize].name)
                && matches!(array.root().kind, Kind::Global(global) if is_implicit[global])
        }
        _ => false,
    };
    tree.functions.iter_mut().for_each(|function| by_elements(&mut function.body, &is_unsized));
    constant_indices::choose_elements(tree, needs, &|element| is_unsized(&element.operands[0]))
}

/// Whether any use is not at a constant index.
fn needs_length(tree: &Tree, global: usize) -> bool {
    let mut others = 0;
    tree.walk_expressions(&mut |expr| {
        let is_element = expr.kind == Kind::Index && expr.operands[0].kind == Kind::Global(global);
        others += i32::from(expr.kind == Kind::Global(global));
        others -= i32::from(is_element && expr.operands[1].as_index().is_some());
    });
    others > 0
}

/// Leaves no use of such an array as a whole.
fn by_elements(list: &mut Vec<Stmt>, is_unsized: &dyn Fn(&Expr) -> bool) {
    fn read(expr: &mut Expr, is_unsized: &dyn Fn(&Expr) -> bool) {
        if is_unsized(expr) {
            let elements = (0..expr.ty.part_count()).map(|index| expr.part(index)).collect();
            *expr = Expr::new(Kind::Construct, expr.ty.clone(), expr.precision, elements);
        }
        let is_element = expr.kind == Kind::Index && is_unsized(&expr.operands[0]);
        expr.operands.iter_mut().skip(is_element.into()).for_each(|operand| read(operand, is_unsized));
    }
    for mut statement in std::mem::take(list) {
        statement.lists_mut().into_iter().for_each(|inner| by_elements(inner, is_unsized));
        match statement {
            Stmt::Assign(to, from) if is_unsized(&to) || is_unsized(&from) => {
                list.extend((0..to.ty.part_count()).map(|index| Stmt::Assign(to.part(index), from.part(index))));
            }
            _ => {
                statement.expressions_mut().for_each(|root| read(root, is_unsized));
                list.push(statement);
            }
        }
    }
}
