//! Vulkan's built-in variables and functions, in OpenGL's terms.

use lunargoo_lang::built_in::stand_in;
use lunargoo_lang::{BuiltIn, LayoutName, Needs, Op, Qualifiers, Remap, Storage, Target, Type, Variable};
use lunargoo_tree::{Expr, Stmt, Tree};

use crate::edit::{arithmetic, built_in_input, highp, replace_global, retire};
use crate::{Transform, names};

pub const OPENGL_BUILT_INS: Transform =
    Transform::of_stage("opengl-built-ins", Target::leaves_vulkan, |stage| rewrite(stage.tree, &mut stage.needs));

fn rewrite(tree: &mut Tree, needs: &mut Needs<'_>) {
    let (mut base, has_base) = (None, has_base_instance(tree, needs));
    for (index, is_used) in tree.used_globals().into_iter().enumerate() {
        let variable = &mut tree.globals[index].variable;
        match variable.built_in() {
            Some(BuiltIn::VertexIndex) => variable.name = BuiltIn::VertexId.name().into(),
            Some(BuiltIn::InstanceIndex) if is_used => {
                variable.name = BuiltIn::InstanceId.name().into();
                let base = base.get_or_insert_with(|| base_instance(tree, needs)).clone();
                replace_global(tree, index, &arithmetic(Op::Add, tree.global(index), base));
            }
            Some(BuiltIn::BaseInstance) if is_used && !has_base => {
                let base = base.get_or_insert_with(|| base_instance(tree, needs));
                replace_global(tree, index, base);
                retire(tree, index);
            }
            // Both APIs count from the first row in memory, which Vulkan calls the top and OpenGL the bottom.
            Some(BuiltIn::FragCoord) => {
                variable.is_redeclared = false;
                variable.qualifiers.remove(LayoutName::OriginUpperLeft);
            }
            _ => {}
        }
    }
    if tree.functions.iter_mut().fold(false, |found, function| remove_prints(&mut function.body) | found) {
        needs.warn("debugPrintfEXT", "only Vulkan has `debugPrintfEXT`, so its calls are left out".into());
    }
}

fn has_base_instance(tree: &Tree, needs: &Needs<'_>) -> bool {
    BuiltIn::BaseInstance.since(tree.header.stage).is_some_and(|since| needs.target.has(since))
}

/// Vulkan counts from the first instance of the draw, and OpenGL from 0.
fn base_instance(tree: &mut Tree, needs: &mut Needs<'_>) -> Expr {
    if has_base_instance(tree, needs) {
        return built_in_input(tree, BuiltIn::BaseInstance, Type::INT);
    }
    let own = BuiltIn::BaseInstance.name();
    let name = names::unused(tree, &stand_in(own), needs);
    let message = format!("the target has no `{own}`, so a draw with a first instance must set `{name}`");
    needs.warn(BuiltIn::InstanceIndex.name(), message);
    needs.remaps.push(Remap::Variable { name: name.clone(), from: own.into() });
    tree.add_global(Variable::new(&name, Type::INT, Storage::Uniform, Qualifiers::of_precision(highp(tree))))
}

fn remove_prints(list: &mut Vec<Stmt>) -> bool {
    let count = list.len();
    list.retain(|statement| !matches!(statement, Stmt::Evaluate(call) if call.op() == Some(Op::DebugPrintf)));
    let found = list.len() < count;
    list.iter_mut().flat_map(Stmt::lists_mut).fold(found, |found, inner| remove_prints(inner) | found)
}
