//! The tree: one stage as typed statements and expressions, which back ends lower and print.
//! `docs/internals/tree.md` says what is legal in it.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod expr;
mod specialised;
mod stmt;
mod text;
mod tree;
mod validate;

pub use expr::{Expr, Kind, Local, Position};
pub use stmt::{Case, Loop, Stmt, ends_in_jump};
pub use tree::{File, Function, Global, Tree};
