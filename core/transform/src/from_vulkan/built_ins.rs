//! Vulkan's built-in variables and functions, in OpenGL's terms.

use lunargoo_lang::{
    BuiltIn, Layout, LayoutName, Needs, Op, Result, Scalar, Since, Site, Stage, StageLayout, Storage, Target, Type,
};
use lunargoo_tree::{Stmt, Tree};

use crate::Transform;
use crate::edit::{arithmetic, built_in_input, converted, replace_global, retire};

/// One for each eye.
const VIEWS: u32 = 2;

pub const OPENGL_BUILT_INS: Transform =
    Transform::checked("opengl-built-ins", Target::leaves_vulkan, |stage| rewrite(stage.tree, &mut stage.needs));

fn rewrite(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    for (index, is_used) in tree.used_globals().into_iter().enumerate() {
        let variable = &mut tree.globals[index].variable;
        match variable.built_in() {
            Some(BuiltIn::VertexIndex) => variable.name = BuiltIn::VertexId.name().into(),
            // Vulkan counts from the first instance of the draw, and OpenGL from 0.
            Some(BuiltIn::InstanceIndex) if is_used => {
                variable.name = BuiltIn::InstanceId.name().into();
                let base = built_in_input(tree, BuiltIn::BaseInstance, Type::INT);
                replace_global(tree, index, &arithmetic(Op::Add, tree.global(index), base));
            }
            Some(BuiltIn::ViewIndex) if is_used => use_view_id(tree, index, needs)?,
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
    Ok(())
}

/// Each draw is for all the views, whose number a shader for OpenGL must state.
fn use_view_id(tree: &mut Tree, global: usize, needs: &mut Needs<'_>) -> Result<()> {
    let (from, since) = (BuiltIn::ViewIndex.name(), Since::extension(&["GL_OVR_multiview2"]));
    needs.require(since, &format!("`{from}`"), Site::Declaration(from))?;
    let view = built_in_input(tree, BuiltIn::ViewIdOvr, Type::UINT);
    replace_global(tree, global, &converted(view, Scalar::Int));
    retire(tree, global);
    if tree.header.stage == Stage::Vertex {
        needs.warn(from, format!("the source does not say how many views there are, so the output states {VIEWS}"));
        let layout = vec![Layout::number(LayoutName::NumViews, VIEWS)];
        tree.header.layouts.push(StageLayout { storage: Storage::In, layout });
    }
    Ok(())
}

fn remove_prints(list: &mut Vec<Stmt>) -> bool {
    let count = list.len();
    list.retain(|statement| !matches!(statement, Stmt::Evaluate(call) if call.op() == Some(Op::DebugPrintf)));
    let found = list.len() < count;
    list.iter_mut().flat_map(Stmt::lists_mut).fold(found, |found, inner| remove_prints(inner) | found)
}
