//! What an expression or a variable of the tree has become in the module.

use std::rc::Rc;

use lunargoo_lang::Type;
use lunargoo_tree::Expr;
use naga::{Expression, Handle};

use crate::layouts::Shape;

#[derive(Clone)]
pub struct Value {
    pub handle: Handle<Expression>,
    pub ty: Type,
}

/// Of a variable.
#[derive(Clone)]
pub enum Home {
    /// It never changes.
    Value(Value),
    Place(Place),
    Global(Handle<naga::GlobalVariable>, Rc<Shape>),
    /// A texture, a sampler or an image.
    Handle(Handle<naga::GlobalVariable>),
    Constant(Handle<naga::Constant>),
    Override(Handle<naga::Override>),
    /// It is computed wherever it is named.
    Derived(Expr),
}

#[derive(Clone)]
pub struct Place {
    pub pointer: Handle<Expression>,
    pub ty: Type,
    pub shape: Rc<Shape>,
    /// For a column of a matrix that is stored by rows. The pointer is then still that of the matrix.
    pub column: Option<Index>,
}

impl Place {
    pub fn plain(pointer: Handle<Expression>, ty: &Type) -> Self {
        Self { pointer, ty: ty.clone(), shape: Shape::Plain.into(), column: None }
    }
}

#[derive(Clone, Copy)]
pub enum Index {
    Known(u32),
    Computed(Handle<Expression>),
}
