//! Vulkan's built-in variables and functions, in OpenGL's terms.

use crate::interface::{Qualifiers, Storage, Variable};
use crate::ops::Op;
use crate::retarget::edit::{arithmetic, built_in_input, highp, remove_layout, replace_global, retire};
use crate::retarget::needs::Needs;
use crate::retarget::{Remap, names};
use crate::structure::{Expr, Program, Stmt};
use crate::target::language;
use crate::types::Type;

pub(super) fn rewrite(program: &mut Program, needs: &mut Needs<'_>) {
    let (mut base, has_base) = (None, has_base_instance(program, needs));
    for (index, is_used) in program.used_globals().into_iter().enumerate() {
        let variable = &mut program.globals[index].variable;
        match variable.name.as_str() {
            "gl_VertexIndex" => variable.name = "gl_VertexID".into(),
            "gl_InstanceIndex" if is_used => {
                variable.name = "gl_InstanceID".into();
                let base = base.get_or_insert_with(|| base_instance(program, needs)).clone();
                replace_global(program, index, &arithmetic(Op::Add, program.global(index), base));
            }
            "gl_BaseInstance" if is_used && !has_base => {
                let base = base.get_or_insert_with(|| base_instance(program, needs));
                replace_global(program, index, base);
                retire(program, index);
            }
            // Both APIs count from the first row in memory, which Vulkan calls the top and OpenGL the bottom.
            "gl_FragCoord" => {
                variable.is_redeclared = false;
                remove_layout(&mut variable.qualifiers, "origin_upper_left");
            }
            _ => {}
        }
    }
    if program.functions.iter_mut().fold(false, |found, function| remove_prints(&mut function.body) | found) {
        needs.warn("debugPrintfEXT", "only Vulkan has `debugPrintfEXT`, so its calls are left out".into());
    }
}

fn has_base_instance(program: &Program, needs: &Needs<'_>) -> bool {
    language::built_in_variable("gl_BaseInstance", program.header.stage).is_some_and(|since| needs.target.has(since))
}

/// Vulkan counts from the first instance of the draw, and OpenGL from 0.
fn base_instance(program: &mut Program, needs: &mut Needs<'_>) -> Expr {
    if has_base_instance(program, needs) {
        return built_in_input(program, "gl_BaseInstance", Type::INT);
    }
    let name = names::unused(program, "gla_BaseInstance", needs);
    let message = format!("the target has no `gl_BaseInstance`, so a draw with a first instance must set `{name}`");
    needs.warn("gl_InstanceIndex", message);
    needs.remaps.push(Remap::Variable { name: name.clone(), from: "gl_BaseInstance".into() });
    program.add_global(Variable::new(&name, Type::INT, Storage::Uniform, Qualifiers::of_precision(highp(program))))
}

fn remove_prints(list: &mut Vec<Stmt>) -> bool {
    let count = list.len();
    list.retain(|statement| !matches!(statement, Stmt::Evaluate(call) if call.op() == Some(Op::DebugPrintf)));
    let found = list.len() < count;
    list.iter_mut().flat_map(Stmt::lists_mut).fold(found, |found, inner| remove_prints(inner) | found)
}
