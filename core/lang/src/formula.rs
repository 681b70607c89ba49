//! What a derived specialisation constant is computed from.

use std::rc::Rc;

use crate::{Constant, LayoutName, Op, Type};

/// For each dimension: the constant, and the entries of the stage's layout for its default and its id.
pub const WORK_GROUP_SIZE: [(&str, LayoutName, LayoutName); 3] = [
    ("gl_WorkGroupSize.x", LayoutName::LocalSizeX, LayoutName::LocalSizeXId),
    ("gl_WorkGroupSize.y", LayoutName::LocalSizeY, LayoutName::LocalSizeYId),
    ("gl_WorkGroupSize.z", LayoutName::LocalSizeZ, LayoutName::LocalSizeZId),
];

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
