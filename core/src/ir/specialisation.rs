//! Specialisation constants, whose values the application gives when it builds a pipeline.
//!
//! Each is a global of [`Storage::Specialised`], which code loads like a uniform. Where the language
//! wants a constant, as in the length of an array, an expression on them is a *derived* constant: a
//! global with a [`Formula`]. A size given by `local_size_x_id` is the constant `gl_WorkGroupSize.x`.
//!
//! A constant that has been fixed becomes a global of [`Storage::Const`]. Types and the header still
//! name it, and the structurizer puts its value in those places.

use std::rc::Rc;

use super::Shader;
use crate::constant::Constant;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::{Storage, Variable};
use crate::llvm::Value;
use crate::ops::Op;
use crate::types::Type;

pub const CONSTANT_ID: &str = "constant_id";

/// For each dimension: the constant, and the entries of the stage's layout for its default and its id.
pub const WORK_GROUP_SIZE: [(&str, &str, &str); 3] = [
    ("gl_WorkGroupSize.x", "local_size_x", "local_size_x_id"),
    ("gl_WorkGroupSize.y", "local_size_y", "local_size_y_id"),
    ("gl_WorkGroupSize.z", "local_size_z", "local_size_z_id"),
];

/// Far above what any device allows in an array or a work group.
const MAX_LENGTH: i128 = 1 << 24;

/// Operands have the types that their operation takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Literal(Constant),
    /// A specialisation constant that is declared earlier.
    Named(Rc<str>),
    /// [`Op::Index`] picks a lane, by a literal.
    Op(Op, Type, Vec<Formula>),
    /// A vector from scalars and vectors of its own scalar type, or from one scalar.
    Construct(Type, Vec<Formula>),
}

impl Formula {
    /// Calls `visit` on the name of each constant in it.
    pub fn names<'f>(&'f self, visit: &mut impl FnMut(&'f str)) {
        match self {
            Self::Literal(_) => {}
            Self::Named(name) => visit(name),
            Self::Op(_, _, operands) | Self::Construct(_, operands) => {
                operands.iter().for_each(|operand| operand.names(visit));
            }
        }
    }

    /// With the constants that have a value put in, and folded as far as it goes.
    pub fn given(&self, value_of: &dyn Fn(&str) -> Option<Constant>) -> Self {
        let (ty, operands) = match self {
            Self::Literal(_) => return self.clone(),
            Self::Named(name) => return value_of(name).map_or_else(|| self.clone(), Self::Literal),
            Self::Op(_, ty, operands) | Self::Construct(ty, operands) => (ty.clone(), operands),
        };
        let operands: Vec<Self> = operands.iter().map(|operand| operand.given(value_of)).collect();
        let values: Option<Vec<Constant>> = operands.iter().map(|operand| operand.literal().cloned()).collect();
        let folded = values.and_then(|values| match self {
            Self::Op(Op::Index, ..) => Some(values[0].part(values[1].scalars[0].int() as u32)),
            // The result of a bad shift or division is any value.
            Self::Op(op, ..) => Some(op.info().fold?.apply(&ty, &values).unwrap_or(Constant::zero(ty.clone()))),
            _ => Some(Constant::new(ty.clone(), values.iter().flat_map(|part| &part.scalars).copied().cycle())),
        });
        match (folded, self) {
            (Some(value), _) => Self::Literal(value),
            (None, Self::Op(op, ..)) => Self::Op(*op, ty, operands),
            (None, _) => Self::Construct(ty, operands),
        }
    }

    pub fn literal(&self) -> Option<&Constant> {
        if let Self::Literal(value) = self { Some(value) } else { None }
    }
}

fn constants(shader: &Shader) -> Vec<(Value, Rc<Variable>)> {
    shader.globals().into_iter().filter(|(_, variable)| variable.storage == Storage::Specialised).collect()
}

/// Gives a value to the constant `name`, to all that share its id, and to what is derived from them.
/// False if the shader has no such constant. It is an error if a length is then out of range.
pub fn fix(shader: &Shader, name: &str, value: &Constant) -> Result<bool> {
    let all = constants(shader);
    let named = all.iter().find(|(_, variable)| variable.name == name);
    let Some(id) = named.and_then(|(_, variable)| variable.qualifiers.layout(CONSTANT_ID)) else { return Ok(false) };
    settle(shader, |_, variable| {
        let is_meant = variable.qualifiers.layout(CONSTANT_ID) == Some(id);
        is_meant.then(|| Constant::new(variable.ty.clone(), value.scalars.iter().copied()))
    })?;
    Ok(true)
}

fn settle(shader: &Shader, choose: impl Fn(Value, &Variable) -> Option<Constant>) -> Result<()> {
    let mut fixed: rustc_hash::FxHashMap<String, Constant> = Default::default();
    for (root, variable) in constants(shader) {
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
