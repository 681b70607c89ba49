//! What the page knows of one shader or program.

use std::collections::BTreeSet;

use lunargoo_driver::{Compiler, Diagnostic, Emit, Gpu, Options, Output, Severity, Source, Stage};
use serde::{Deserialize, Serialize};

use crate::files::{File, Inclusions};
use crate::texts::Texts;
use crate::tolerance;

/// One row of the page.
#[derive(Default, Deserialize, Serialize)]
pub struct Entry {
    pub verdict: String,
    pub is_failure: bool,
    pub messages: Vec<String>,
    /// In unified format.
    pub diff: String,
    pub(crate) details: Details,
    pub(crate) texts: Texts,
}

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Details {
    name: String,
    marks: Vec<Mark>,
    stages: Vec<StageDetails>,
}

/// A message that has a line.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Mark {
    file: String,
    line: u32,
    is_warning: bool,
    message: String,
}

#[derive(Deserialize, Serialize)]
struct StageDetails {
    stage: String,
    files: Vec<File>,
    /// `None` if it was refused.
    result: Option<Translated>,
}

/// `top`, `bottom`, `glsl` and `stats` are keys of [`Texts`].
#[derive(Deserialize, Serialize)]
struct Translated {
    top: String,
    bottom: String,
    /// `None` for SPIR-V.
    glsl: Option<String>,
    stats: String,
    /// What `--tolerance` did, if it applied.
    tolerance: Option<String>,
    cost: Change,
    bytes: Change,
    /// One for each GPU.
    estimates: Vec<Change>,
}

#[derive(Deserialize, Serialize)]
struct Change {
    before: u64,
    after: u64,
}

impl Entry {
    /// Compiles `sources`, if there are any, for the forms that the page shows. The verdict is left to the caller.
    pub fn compile(name: &str, sources: &[Source], options: &Options) -> Self {
        let mut watched = options.clone();
        let last = if options.emit.contains(&Emit::Spirv) { Emit::Spirv } else { Emit::Glsl };
        watched.emit = vec![Emit::Top, Emit::Bottom, Emit::Stats, last];
        let inclusions = Inclusions::watch(&mut watched);
        let (diagnostics, outputs) = match (!sources.is_empty()).then(|| Compiler::new(watched).compile(sources)) {
            Some(Ok(translation)) => (translation.warnings, translation.stages),
            Some(Err(error)) => (error.diagnostics().to_vec(), Vec::new()),
            None => Default::default(),
        };
        let mut texts = Texts::default();
        let describe = |stage: Stage| {
            let units = Vec::from_iter(sources.iter().filter(|source| source.stage() == stage));
            let output = outputs.iter().find(|output| output.stage() == stage);
            let files = inclusions.files(&units, options.preludes(), &mut texts);
            let result = output.map(|output| Translated::new(&files, output, &mut texts));
            StageDetails { stage: stage.suffix().to_owned(), files, result }
        };
        let stages = BTreeSet::from_iter(sources.iter().map(Source::stage)).into_iter().map(describe).collect();
        let marks = diagnostics.iter().filter_map(Mark::new).collect();
        Self {
            messages: diagnostics.iter().map(ToString::to_string).collect(),
            details: Details { name: name.to_owned(), marks, stages },
            texts,
            ..Self::default()
        }
    }
}

impl Mark {
    fn new(diagnostic: &Diagnostic) -> Option<Self> {
        Some(Self {
            file: diagnostic.file().to_owned(),
            line: diagnostic.line()?,
            is_warning: diagnostic.severity() == Severity::Warning,
            message: diagnostic.message().to_owned(),
        })
    }
}

impl Translated {
    fn new(files: &[File], output: &Output, texts: &mut Texts) -> Self {
        let text = |form| output.text(form).unwrap_or_default();
        let stats: serde_json::Value = serde_json::from_str(text(Emit::Stats)).expect("stats are JSON");
        let [before, after] = ["before", "after"].map(|side| stats[side]["cost"].as_u64().expect("stats have a cost"));
        let estimate = |gpu| Change::deserialize(&stats["estimates"][<&str>::from(gpu)]).expect("each GPU has one");
        Self {
            top: texts.add(text(Emit::Top)),
            bottom: texts.add(text(Emit::Bottom)),
            glsl: output.text(Emit::Glsl).map(|glsl| texts.add(glsl)),
            stats: texts.add(&stats.to_string()),
            cost: Change { before, after },
            bytes: Change {
                before: files.iter().map(|file| file.bytes).sum(),
                after: output.spirv().map_or(text(Emit::Glsl).len(), size_of_val) as u64,
            },
            estimates: Gpu::all().map(estimate).collect(),
            tolerance: tolerance::describe(stats),
        }
    }
}
