//! Specialisation constants, whose values the application gives when it builds a pipeline.
//!
//! Each is a global of [`Storage::Specialised`], which code loads like a uniform. Where the language
//! wants a constant, as in the length of an array, an expression on them is a *derived* constant: a
//! global with a [`Formula`](lunargoo_lang::Formula). A size given by `local_size_x_id` is the constant `gl_WorkGroupSize.x`.
//!
//! A constant that has been fixed becomes a global of [`Storage::Const`]. Types and the header still
//! name it, and the structurizer puts its value in those places.

use std::rc::Rc;

use lunargoo_lang::{Constant, Diagnostic, LayoutName, Result, Span, Storage, Variable};

use super::Shader;
use crate::llvm::Value;

/// Far above what any device allows in an array or a work group.
const MAX_LENGTH: i128 = 1 << 24;

/// Gives a value to the constant `name`, to all that share its id, and to what is derived from them.
/// False if the shader has no such constant. It is an error if a length is then out of range.
pub fn fix(shader: &Shader, name: &str, value: &Constant) -> Result<bool> {
    let named = shader.globals_of(Storage::Specialised).find(|(_, variable)| variable.name == name);
    let Some(id) = named.as_ref().and_then(|(_, variable)| variable.qualifiers.layout(LayoutName::ConstantId)) else {
        return Ok(false);
    };
    settle(shader, |_, variable| {
        let is_meant = variable.qualifiers.layout(LayoutName::ConstantId) == Some(id);
        is_meant.then(|| Constant::new(variable.ty.clone(), value.scalars.iter().copied()))
    })?;
    Ok(true)
}

fn settle<'c>(shader: &'c Shader, choose: impl Fn(Value<'c>, &Variable) -> Option<Constant>) -> Result<()> {
    let mut fixed: rustc_hash::FxHashMap<String, Constant> = Default::default();
    for (root, variable) in shader.globals_of(Storage::Specialised) {
        let formula = variable.formula.as_ref().map(|formula| formula.given(&|name| fixed.get(name).cloned()));
        let value = match &formula {
            Some(formula) => formula.literal().cloned(),
            None => choose(root, &variable),
        };
        let Some(value) = value else {
            shader.describe_variable(root, &Variable { formula: formula.map(Rc::new), ..Variable::clone(&variable) });
            continue;
        };
        let is_length = variable.is_built_in() || shader.is_length(&variable.name);
        if is_length && !(1..=MAX_LENGTH).contains(&value.scalars[0].int()) {
            let message = format!("`{}` would be {value}, but as a size it is from 1 to {MAX_LENGTH}", variable.name);
            return Err(Diagnostic::error(Span::default(), message));
        }
        for load in shader.accesses(root) {
            let part = load.constant_path().into_iter().flatten().fold(value.clone(), |whole, lane| whole.part(lane));
            load.call.replace_with(shader.llvm_constant(&part));
        }
        shader.delete(root);
        let kept = Variable::new(&variable.name, variable.ty.clone(), Storage::Const, Default::default());
        shader.add_global(&kept, Some(&value));
        fixed.insert(kept.name, value);
    }
    Ok(())
}
