//! One self-contained HTML page that shows what became of each shader.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod tolerance;

use lunargoo_driver::{Compiler, Emit, Gpu, Options, Output, Source, Stage};
use serde::{Deserialize, Serialize};

/// One row of the page.
#[derive(Default, Deserialize, Serialize)]
pub struct Entry {
    name: String,
    pub verdict: String,
    pub is_failure: bool,
    pub messages: Vec<String>,
    /// In unified format.
    pub diff: String,
    stages: Vec<Panes>,
    /// Of all stages together. `None` if it was refused.
    cost: Option<Change>,
    bytes: Option<Change>,
    /// One for each GPU.
    estimates: Vec<Option<Change>>,
}

#[derive(Deserialize, Serialize)]
struct Panes {
    stage: String,
    source: String,
    top: String,
    bottom: String,
    output: String,
    /// What `--tolerance` did, if it applied.
    tolerance: String,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
struct Change {
    before: u64,
    after: u64,
}

impl Change {
    fn total(changes: impl IntoIterator<Item = Self>) -> Self {
        changes.into_iter().fold(Self::default(), |sum, change| Self {
            before: sum.before.saturating_add(change.before),
            after: sum.after.saturating_add(change.after),
        })
    }
}

impl Entry {
    /// Compiles `sources`, if there are any, for the forms that the page shows. The verdict is left to the caller.
    pub fn compile(name: &str, sources: &[Source], options: &Options) -> Self {
        let mut options = options.clone();
        let last = if options.emit.contains(&Emit::Spirv) { Emit::Spirv } else { Emit::Glsl };
        options.emit = vec![Emit::Top, Emit::Bottom, Emit::Stats, last];
        let mut entry =
            Self { name: name.to_owned(), estimates: Gpu::all().map(|_| None).collect(), ..Self::default() };
        let mut outputs = Vec::new();
        match (!sources.is_empty()).then(|| Compiler::new(options).compile(sources)) {
            Some(Ok(translation)) => {
                entry.messages = translation.warnings.iter().map(ToString::to_string).collect();
                outputs = translation.stages;
                let stats = Vec::from_iter(outputs.iter().map(stats));
                entry.cost = Some(Change::total(stats.iter().map(cost)));
                let of_gpu = |gpu| Some(Change::total(stats.iter().map(|stats| estimate(stats, gpu))));
                entry.estimates = Gpu::all().map(of_gpu).collect();
                let before = sources.iter().map(|source| source.size() as u64).sum();
                entry.bytes = Some(Change { before, after: outputs.iter().map(size).sum() });
            }
            Some(Err(error)) => entry.messages = error.diagnostics().iter().map(ToString::to_string).collect(),
            None => {}
        }
        let stages: std::collections::BTreeSet<Stage> = sources.iter().map(Source::stage).collect();
        entry.stages = stages.into_iter().map(|stage| panes(stage, sources, &outputs)).collect();
        entry
    }
}

fn panes(stage: Stage, sources: &[Source], outputs: &[Output]) -> Panes {
    let texts: Vec<&str> = sources.iter().filter(|source| source.stage() == stage).map(Source::text).collect();
    let output = outputs.iter().find(|output| output.stage() == stage);
    let text = |form| output.and_then(|output| output.text(form)).unwrap_or_default().to_owned();
    let module = output.and_then(Output::spirv).map(|words| format!("A SPIR-V module of {} words.", words.len()));
    Panes {
        stage: stage.suffix().to_owned(),
        source: texts.join("\n"),
        top: text(Emit::Top),
        bottom: text(Emit::Bottom),
        output: module.unwrap_or_else(|| text(Emit::Glsl)),
        tolerance: output.and_then(|output| tolerance::describe(stats(output))).unwrap_or_default(),
    }
}

fn stats(output: &Output) -> serde_json::Value {
    serde_json::from_str(output.text(Emit::Stats).expect("they were asked for")).expect("stats are JSON")
}

fn estimate(stats: &serde_json::Value, gpu: Gpu) -> Change {
    Change::deserialize(&stats["estimates"][<&str>::from(gpu)]).expect("stats have an estimate for each")
}

fn cost(stats: &serde_json::Value) -> Change {
    let [before, after] = ["before", "after"].map(|side| stats[side]["cost"].as_u64().expect("stats have a cost"));
    Change { before, after }
}

fn size(output: &Output) -> u64 {
    output.spirv().map_or_else(|| output.text(Emit::Glsl).unwrap_or_default().len(), size_of_val) as u64
}

/// The whole page. All text from shaders and their names is escaped.
pub fn page(title: &str, summary: &str, entries: &[Entry]) -> String {
    let mut context = tera::Context::new();
    context.insert("title", title);
    context.insert("summary", summary);
    context.insert("entries", entries);
    context.insert("cost", &Change::total(entries.iter().filter_map(|entry| entry.cost)));
    context.insert("bytes", &Change::total(entries.iter().filter_map(|entry| entry.bytes)));
    let total = |at: usize| Change::total(entries.iter().filter_map(|entry| *entry.estimates.get(at)?));
    context.insert("gpus", &Vec::from_iter(Gpu::all().map(<&str>::from)));
    context.insert("estimates", &Vec::from_iter((0..Gpu::all().count()).map(total)));
    context.insert("style", include_str!("page.css"));
    context.insert("script", include_str!("page.js"));
    let mut tera = tera::Tera::default();
    let templates = [("cells.html", include_str!("cells.html")), ("page.html", include_str!("page.html"))];
    tera.add_raw_templates(templates)
        .and_then(|()| tera.render("page.html", &context))
        .expect("the templates are valid")
}
