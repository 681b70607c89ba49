//! What a shader can ask of its pipeline in GLSL, and cannot here. Each loss gets a warning.

use lunargoo_lang::{BuiltIn, Keyword, Language, Needs, Op, Qualifiers, Storage, Variable};
use lunargoo_tree::{Stmt, Tree};

use crate::Transform;
use crate::edit::{arithmetic, construct, float, replace_global, swizzle};

pub const DROP_LACKING_STATE: Transform = Transform::of_stage("drop-lacking-state", super::applies, |stage| {
    points(stage.tree, &mut stage.needs);
    printing(stage.tree, &mut stage.needs);
    note_exactness(stage.tree, &mut stage.needs);
});

fn statements(tree: &Tree) -> Vec<&Stmt> {
    let mut all = Vec::new();
    tree.functions.iter().flat_map(|function| &function.body).for_each(|own| own.walk(&mut |inner| all.push(inner)));
    all
}

fn points(tree: &mut Tree, needs: &mut Needs<'_>) {
    let (target, language) = (needs.target, needs.target.language);
    for index in 0..tree.globals.len() {
        let own = tree.global(index);
        match tree.globals[index].variable.built_in() {
            Some(BuiltIn::PointSize) if language != Language::Msl => {
                let is_other = |it: &&Stmt| matches!(it, Stmt::Assign(to, size) if *to == own && *size != float(1.0));
                if statements(tree).iter().any(is_other) {
                    let name = BuiltIn::PointSize.name();
                    needs.warn(name, format!("{} has no `{name}`, so a point covers one pixel", language.title()));
                }
                let qualifiers = Qualifiers::of_precision(own.precision);
                tree.globals[index].variable = Variable::new("pointSize", own.ty, Storage::Private, qualifiers);
            }
            // The picture is upside down, and so must each sprite be.
            Some(BuiltIn::PointCoord) if target.flips_y && !target.is_from_vulkan() => {
                let y = arithmetic(Op::Subtract, float(1.0), swizzle(own.clone(), &[1]));
                replace_global(tree, index, &construct(own.ty.clone(), vec![swizzle(own, &[0]), y]));
            }
            _ => {}
        }
    }
}

fn printing(tree: &mut Tree, needs: &mut Needs<'_>) {
    fn remove(list: &mut Vec<Stmt>) -> usize {
        let prints = |own: &mut Stmt| matches!(own, Stmt::Evaluate(call) if call.op() == Some(Op::DebugPrintf));
        list.extract_if(.., prints).count() + list.iter_mut().flat_map(Stmt::lists_mut).map(remove).sum::<usize>()
    }
    if tree.functions.iter_mut().map(|function| remove(&mut function.body)).sum::<usize>() > 0 {
        let name = Op::DebugPrintf.info().name;
        needs.warn(name, format!("the target has no `{name}`, so it is left out"));
    }
}

/// But in HLSL, only the position can be `invariant`.
fn note_exactness(tree: &Tree, needs: &mut Needs<'_>) {
    if needs.target.language == Language::Hlsl {
        return;
    }
    let is_precise = tree.functions.iter().flat_map(|function| &function.locals).any(|local| local.is_precise)
        || tree.variables().any(|variable| variable.qualifiers.has(Keyword::Precise));
    let is_invariant = |own: &Variable| {
        own.storage == Storage::Out && own.qualifiers.has(Keyword::Invariant) && !own.is(BuiltIn::Position)
    };
    let losses =
        [(is_precise, "precise", ""), (tree.variables().any(is_invariant), "invariant", " but for the position")];
    for (_, word, exception) in losses.into_iter().filter(|loss| loss.0) {
        let outcome = "the arithmetic is kept as written, but a driver may regroup it";
        needs.warn(word, format!("the output has no `{word}`{exception}: {outcome}"));
    }
}
