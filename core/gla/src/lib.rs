//! Top IR and Bottom IR over LLVM. [`ir`] says what is legal in them, builds them and verifies them.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod cache;
mod cfg;
pub mod ir;
#[allow(unsafe_code)]
pub mod llvm;
pub mod specialised_blocks;

pub use cache::{Cache, cached};
pub use cfg::{Cfg, Graph, Loop, reachable};
pub use ir::{
    Access, AccessKind, Behaviour, Builder, Callee, Memory, Native, Operand, Passing, Shader, Typed, float_in_lane,
    source_name, specialisation, trace_lane, trace_moves, verify,
};
pub use llvm::{Attribute, Block, FloatPredicate, IntPredicate, Memo, Opcode, Pass, Ty, Value, ValueId};
