//! What a compilation gives.

use lunargoo_backend_host::{self as host, Block, Language};

use crate::{Diagnostic, Emit, Precomputation, Stage};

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
    pub(crate) precomputation: Option<Precomputation>,
    /// If host code was asked for.
    pub(crate) blocks: Option<Vec<Block>>,
}

/// `None` for a form that is not for the host.
pub fn host_language(form: Emit) -> Option<Language> {
    match form {
        Emit::HostC => Some(Language::C),
        Emit::HostRust => Some(Language::Rust),
        Emit::HostJs => Some(Language::JavaScript),
        _ => None,
    }
}

impl Output {
    pub(crate) fn new(stage: Stage, forms: Vec<(Emit, String)>) -> Self {
        Self { stage, forms, spirv: None, precomputation: None, blocks: None }
    }

    pub(crate) fn add(&mut self, form: Emit, text: String) {
        self.forms.push((form, text));
    }

    pub(crate) fn remove(&mut self, form: Emit) {
        self.forms.retain(|made| made.0 != form);
    }

    /// The optimised shader in the language of the target, if [`Emit::Glsl`] was asked for, as it is by default.
    pub fn code(&self) -> Option<&str> {
        self.text(Emit::Glsl)
    }

    /// The same as [`Self::code`], which is the better name where the target is not GLSL.
    pub fn glsl(&self) -> Option<&str> {
        self.code()
    }

    /// The words of the module, if [`Emit::Spirv`] was asked for.
    pub fn spirv(&self) -> Option<&[u32]> {
        self.spirv.as_deref()
    }

    /// What the application must compute for this stage, if [`Options::precompute`](crate::Options::precompute) was
    /// set. It has no outputs where nothing was worth moving.
    pub fn precomputation(&self) -> Option<&Precomputation> {
        self.precomputation.as_ref()
    }

    /// As [`Self::text`] for a form of host code, but the names in C start with `name` rather than with the source's.
    /// `None` for other forms, and if no host code was asked for.
    pub fn host_code(&self, form: Emit, name: &str) -> Option<String> {
        Some(host::write(host_language(form)?, name, self.blocks.as_ref()?, self.precomputation()))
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
