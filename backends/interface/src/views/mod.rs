//! The tree as other people's back ends read it, which stays the same from release to release.

mod code;
mod shader;
mod types;

pub use code::{Case, Expression, ExpressionKind, Literal, Statement};
pub(crate) use shader::Form;
pub use shader::{Function, Layout, Shader, Storage, Variable, VariableId};
pub use types::{Array, Cooperative, Length, Member, Precision, Scalar, Struct, Type};
