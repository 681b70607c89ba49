//! Changes to the tree that only make its text shorter.

use std::collections::BTreeMap;

use lunargoo_lang::{Effects, Op, Scalar, Stage, Storage, Type};
use lunargoo_tree::{Expr, Function, Global, Kind, Local, Stmt, Tree};

use crate::Transform;

/// With `has_short_names`, a long name of the interface that is read often gets a local copy.
pub const SHORTEN: Transform = Transform::of_stage("shorten", |_| true, |stage| run(stage.tree, false));
/// For a printer that gives all it can a short name.
pub const SHORTEN_OBFUSCATED: Transform =
    Transform::of_stage("shorten-obfuscated", |_| true, |stage| run(stage.tree, true));

fn run(tree: &mut Tree, has_short_names: bool) {
    tree.rewrite_expressions(&mut flatten_constructor);
    for function in &mut tree.functions {
        let mut mentions = vec![0; function.locals.len()];
        for statement in &function.body {
            statement.walk_expressions(&mut |expr| {
                if let Kind::Local(local) = expr.kind {
                    mentions[local] += 1;
                }
            });
        }
        shorten_list(&mut function.body, &function.locals, &mut mentions);
        if has_short_names {
            copy_long_names(function, &tree.globals, tree.header.stage);
        }
    }
}

/// `mat2(vec2(a, b), vec2(0.0, 1.0))` is `mat2(a, b, 0.0, 1.0)`.
fn flatten_constructor(expr: &mut Expr) {
    if expr.kind != Kind::Construct || !expr.ty.is_matrix() || expr.operands.len() == 1 {
        return;
    }
    let open = |column: Expr| match &column.kind {
        Kind::Constant(constant) if column.ty.lanes() > 1 => {
            (0..column.ty.lanes()).map(|lane| Expr::constant(constant.part(lane))).collect()
        }
        Kind::Construct if column.operands.len() > 1 => column.operands,
        _ => vec![column],
    };
    expr.operands = std::mem::take(&mut expr.operands).into_iter().flat_map(open).collect();
}

fn shorten_list(list: &mut Vec<Stmt>, locals: &[Local], mentions: &mut [u32]) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().into_iter().for_each(|inner| shorten_list(inner, locals, mentions));
        if let Some(choice) = as_choice(&statement) {
            statement = choice;
            if let Stmt::Assign(Expr { kind: Kind::Local(local), .. }, _) = statement {
                mentions[local] -= 1;
            }
        }
        match (list.last_mut(), &mut statement) {
            // `float x; x = a;`
            (Some(Stmt::Declare(local, start @ None)), Stmt::Assign(target, value))
                if target.kind == Kind::Local(*local) && !value.mentions(&target.kind) =>
            {
                mentions[*local] -= 1;
                *start = Some(value.clone());
            }
            // `float x = a; y = x;`
            (Some(Stmt::Declare(local, Some(start))), Stmt::Assign(target, value))
                if value.kind == Kind::Local(*local)
                    && mentions[*local] == 1
                    && !locals[*local].is_precise
                    && start.op() == Some(Op::Select)
                    && target.precision == value.precision
                    && matches!(target.kind, Kind::Global(_) | Kind::Local(_)) =>
            {
                *value = start.clone();
                *list.last_mut().expect("it was matched") = statement;
            }
            _ => list.push(statement),
        }
    }
}

/// `if (c) x = a; else x = b;` is `x = c ? a : b;`, which also runs one side only.
fn as_choice(statement: &Stmt) -> Option<Stmt> {
    let Stmt::If(condition, then, otherwise, None) = statement else { return None };
    let ([Stmt::Assign(target, a)], [Stmt::Assign(other, b)]) = (&then[..], &otherwise[..]) else { return None };
    // Neither side may lend the other a precision, or have an effect.
    let is_plain = |side: &Expr| {
        let is_pure = side
            .op()
            .is_none_or(|op| matches!(op.info().effects, Effects::Pure | Effects::Fetch | Effects::Derivative));
        is_pure
            && !matches!(side.kind, Kind::Call(_))
            && !matches!(side.op(), Some(Op::Modf | Op::Frexp | Op::AddCarry | Op::SubtractBorrow))
            && (side.precision == target.precision || matches!(side.kind, Kind::Constant(_)))
    };
    let is_variable = matches!(target.kind, Kind::Local(_) | Kind::Global(_)) && matches!(target.ty, Type::Vector(..));
    (target == other && is_variable && is_plain(a) && is_plain(b)).then(|| {
        let operands = vec![condition.clone(), a.clone(), b.clone()];
        Stmt::Assign(target.clone(), Expr { kind: Kind::op(Op::Select), operands, ..target.clone() })
    })
}

fn copy_long_names(function: &mut Function, globals: &[Global], stage: Stage) {
    let mut reads: BTreeMap<usize, usize> = BTreeMap::new();
    let (mut needs_variables, mut indexed) = (false, Vec::new());
    for statement in &function.body {
        statement.walk_expressions(&mut |expr| match &expr.kind {
            Kind::Global(global) => *reads.entry(*global).or_default() += 1,
            // ES 1.00 lets only a uniform be indexed freely.
            Kind::Index if expr.operands[1].as_index().is_none() => indexed.push(expr.root().kind.clone()),
            Kind::Op(op, _) => {
                needs_variables |=
                    matches!(op, Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset)
            }
            _ => {}
        });
    }
    for (global, count) in
        reads.into_iter().rev().filter(|&(global, _)| !needs_variables && !indexed.contains(&Kind::Global(global)))
    {
        let variable = &globals[global].variable;
        // Integers may be indices or bounds, of which old versions ask more.
        let is_value = matches!(variable.storage, Storage::In | Storage::Uniform)
            && !variable.is_changing_input(stage)
            && matches!(variable.ty, Type::Vector(..) | Type::Matrix { .. })
            && variable.ty.scalar() == Some(Scalar::Float);
        let declaration = variable.name.len()
            + if variable.qualifiers.precision.is_some() { "highp vec4 a=;" } else { "vec4 a=;" }.len();
        if !is_value || count * variable.name.len().saturating_sub(1) <= declaration {
            continue;
        }
        let copy = Local::new(None, variable.ty.clone(), variable.qualifiers.precision);
        let (index, name) = (function.locals.len(), Expr::local(function.locals.len(), &copy));
        function.locals.push(copy);
        fn rename(expr: &mut Expr, global: usize, name: &Expr) {
            if expr.kind == Kind::Global(global) {
                *expr = name.clone();
            }
            expr.operands.iter_mut().for_each(|operand| rename(operand, global, name));
        }
        function.body.iter_mut().for_each(|statement| statement.rewrite_roots(&mut |root| rename(root, global, &name)));
        function.body.insert(0, Stmt::Declare(index, Some(Expr { kind: Kind::Global(global), ..name })));
    }
}
