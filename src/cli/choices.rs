//! How the library's choices are spelled on the command line and in manifests.

use clap::ValueEnum;
use lunargoo::{Emit, FloatMode, Level};

#[derive(Clone, Copy, Debug, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Glsl,
    Spirv,
    Reflect,
    Stats,
    Top,
    Bottom,
    Tree,
    Ast,
    Preprocessed,
}

impl From<Form> for Emit {
    fn from(form: Form) -> Self {
        match form {
            Form::Glsl => Self::Glsl,
            Form::Spirv => Self::Spirv,
            Form::Reflect => Self::Reflect,
            Form::Stats => Self::Stats,
            Form::Top => Self::Top,
            Form::Bottom => Self::Bottom,
            Form::Tree => Self::Tree,
            Form::Ast => Self::Ast,
            Form::Preprocessed => Self::Preprocessed,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Effort {
    #[value(name = "0")]
    None,
    #[value(name = "1")]
    Basic,
    #[value(name = "2")]
    Speed,
    #[value(name = "s")]
    Size,
}

impl From<Effort> for Level {
    fn from(effort: Effort) -> Self {
        match effort {
            Effort::None => Self::None,
            Effort::Basic => Self::Basic,
            Effort::Speed => Self::Speed,
            Effort::Size => Self::Size,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Float {
    Strict,
    Relaxed,
    Fast,
}

impl From<Float> for FloatMode {
    fn from(float: Float) -> Self {
        match float {
            Float::Strict => Self::Strict,
            Float::Relaxed => Self::Relaxed,
            Float::Fast => Self::Fast,
        }
    }
}
