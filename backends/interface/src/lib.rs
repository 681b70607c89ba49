//! What every back end implements, ours and our users'. `lunargoo::backend` shows it, less what is hidden here.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod stage;
mod views;
mod wishes;

use std::collections::BTreeMap;

use lunargoo_lang as inner;
use lunargoo_lang::Target;
use lunargoo_transform::Transform;
use lunargoo_tree::Tree;
pub use stage::Stage;
pub use views::*;
pub use wishes::Wishes;

/// Writes shaders in some language.
pub trait BackEnd {
    /// What it makes of one stage.
    type Output;

    /// The form that it wants. By default, that of the source.
    fn wishes(&self) -> Wishes {
        Wishes::default()
    }

    /// The transforms that its tree goes through, in order. By default, those of GLSL for the same target.
    #[doc(hidden)]
    fn lowering(&self) -> Option<Vec<Transform>> {
        None
    }

    /// What reflection is to say of a tree that has been through its lowering, besides what the tree says.
    #[doc(hidden)]
    fn facts(&self, _tree: &Tree, _target: &Target) -> Facts {
        Facts::default()
    }

    /// Called once for each stage, in pipeline order.
    fn write(&mut self, shader: Shader<'_>) -> Result<Self::Output, Refusal>;
}

/// Why a back end cannot write a shader. The user sees it as an error in that shader.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(#[doc(hidden)] pub inner::Diagnostic);

impl Refusal {
    /// An error about the whole shader.
    pub fn new(message: impl Into<String>) -> Self {
        Self(inner::Diagnostic::error(inner::Span::default(), message))
    }

    /// Points it at the place in the source that `expression` came from, if it came from one.
    pub fn at(self, expression: Expression<'_>) -> Self {
        Self(inner::Diagnostic { span: expression.expr.position.0, ..self.0 })
    }

    /// Points it at the first mention of `name` in the source.
    pub fn at_name(self, name: &str) -> Self {
        Self(self.0.at_token(name))
    }
}

/// Gives `back_end` one stage, which has been through its lowering.
#[doc(hidden)]
pub fn hand_over<T>(tree: &Tree, target: &Target, back_end: &mut dyn BackEnd<Output = T>) -> inner::Result<T> {
    back_end.write(Shader(&views::Form::new(tree, target))).map_err(|refusal| refusal.0)
}

/// Fields of reflection that only one back end knows.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Facts {
    pub of_stage: Fields,
    /// By the index among the globals.
    pub of_globals: BTreeMap<usize, Fields>,
}

#[doc(hidden)]
pub type Fields = BTreeMap<&'static str, serde_json::Value>;

/// What our own back ends write.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub enum Code {
    Text(String),
    Words(Vec<u32>),
}
