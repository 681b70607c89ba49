//! Back ends of your own.
//!
//! A [`BackEnd`] says in its [`Wishes`] what form it wants. [`Compiler::compile_with`] then hands it each stage as a
//! [`Shader`]: a typed tree of statements and expressions, with no basic blocks and no jumps but GLSL's.
//!
//! The tree is read through small views, which are [`Copy`]. Later releases may add variants, fields and operations,
//! so give what you do not know a [`Refusal`].

pub use lunargoo_backend_interface::{
    Array, BackEnd, Case, Expression, ExpressionKind, Function, Layout, Length, Literal, Member, Precision, Refusal,
    Scalar, Shader, Statement, Storage, Struct, Type, Variable, VariableId, Wishes,
};

use crate::{Diagnostic, Precomputation, Stage};

/// What a back end made of a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written<T> {
    /// One for each stage that was given, in pipeline order.
    pub stages: Vec<(Stage, T)>,
    /// For all stages.
    pub warnings: Vec<Diagnostic>,
    /// One for each stage, if [`Options::precompute`](crate::Options::precompute) was set.
    pub precomputations: Vec<(Stage, Precomputation)>,
}
