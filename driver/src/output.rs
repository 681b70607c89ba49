//! What a compilation gives.

use crate::{Diagnostic, Emit, Stage};

/// What became of a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    /// One for each stage that was given, in pipeline order.
    pub stages: Vec<Output>,
    /// For all stages.
    pub warnings: Vec<Diagnostic>,
}

impl Translation {
    /// What became of one stage, if it was given.
    pub fn stage(&self, stage: Stage) -> Option<&Output> {
        self.stages.iter().find(|output| output.stage == stage)
    }
}

/// What became of one stage.
#[derive(Clone, Debug)]
pub struct Output {
    stage: Stage,
    forms: Vec<(Emit, String)>,
    pub(crate) spirv: Option<Vec<u32>>,
}

impl Output {
    pub(crate) fn new(stage: Stage, forms: Vec<(Emit, String)>) -> Self {
        Self { stage, forms, spirv: None }
    }

    pub(crate) fn add(&mut self, form: Emit, text: String) {
        self.forms.push((form, text));
    }

    /// The optimised shader, if [`Emit::Glsl`] was asked for.
    pub fn glsl(&self) -> Option<&str> {
        self.text(Emit::Glsl)
    }

    /// The words of the module, if [`Emit::Spirv`] was asked for.
    pub fn spirv(&self) -> Option<&[u32]> {
        self.spirv.as_deref()
    }

    /// The stage that it is for.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// One of the forms that [`Options::emit`](crate::Options::emit) asked for.
    pub fn text(&self, form: Emit) -> Option<&str> {
        self.forms.iter().find(|made| made.0 == form).map(|made| made.1.as_str())
    }
}
