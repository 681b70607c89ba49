//! One variant, from its sources to its files. This runs in a worker.

use std::path::Path;
use std::sync::Arc;

use lunargoo::{Emit, Stage};
use lunargoo_report::Entry;
use serde::{Deserialize, Serialize};

use super::freshness;
use super::index::File;
use super::record::{FileSet, Record};
use super::sharing::{Family, Found, Watch};
use super::variants::Variant;
use crate::cli::arguments::Batch;
use crate::cli::identity::FileId;
use crate::cli::input::{self, Reader};
use crate::cli::job::{self, Job};
use crate::cli::messages::Outcome;
use crate::cli::workers::{Peers, Turn};
use crate::cli::{Status, UsageError, files};

/// What became of a variant.
#[derive(Deserialize, Serialize)]
pub struct Built {
    pub outcome: Outcome,
    /// `None` if it failed, or was up to date.
    pub record: Option<Record>,
    /// Whether it took the outcome of another.
    pub is_shared: bool,
    pub entry: Option<Entry>,
}

impl Built {
    pub fn failed(outcome: Outcome) -> Self {
        Self { outcome, record: None, is_shared: false, entry: None }
    }
}

type Results = Vec<(Stage, Emit, Vec<u8>)>;

/// One that is up to date, for the report.
pub fn describe(variant: &Variant, record: &Record) -> Built {
    let entry = Job { inputs: &variant.subject.inputs, settings: &variant.settings() }.describe(variant.id());
    Built { outcome: Outcome::done(record.warnings.clone()), record: None, is_shared: false, entry: Some(entry) }
}

/// With a `family`, it may take the results of another variant in that.
pub fn run(variant: &Variant, family: Option<Family>, peers: &Peers, arguments: &Batch) -> Turn<Built> {
    let job = Job { inputs: &variant.subject.inputs, settings: &variant.settings() };
    let (reader, watch, forms) = (Reader::default(), Watch::default(), &job.settings.options.emit);
    let compiled = job.compile_with(&reader, |options, sources| {
        family.into_iter().for_each(|family| watch.attach(options, sources, family, peers, &arguments.out_dir));
    });
    let (found, mut results) = (watch.found(), Results::new());
    let is_shared = found.is_some();
    let (outcome, read) = match (found, compiled) {
        (Some(Found::Unfinished), _) => return Turn::Again,
        (Some(Found::Twin(outcome, copies)), _) => {
            for ((stage, bytes), &form) in copies.into_iter().zip(forms.iter().cycle()) {
                results.push((Stage::from_suffix(&stage).expect("it was made from a stage"), form, bytes));
            }
            (outcome, reader.finish())
        }
        (None, Ok(compiled)) => {
            for ((_, output), &form) in compiled.stages.iter().flat_map(|stage| forms.iter().map(move |it| (stage, it)))
            {
                let host_code = job::host_code(output, form, Path::new(&variant.file(output.stage(), form)));
                results.push((output.stage(), form, host_code.unwrap_or_else(|| job::bytes(output, form))));
            }
            (Outcome::done(compiled.warnings), compiled.read)
        }
        (None, Err(failure)) => (failure, reader.finish()),
    };
    // Before a result may replace its source.
    let entry = arguments.report.is_some().then(|| job.describe(variant.id()));
    let (outcome, record) = match (outcome.status == Status::Done).then(|| write(variant, results, &arguments.out_dir))
    {
        Some(Ok((outputs, is_in_place))) => {
            let (recipe, read, warnings) =
                (freshness::recipe(variant), Arc::new(FileSet(read)), outcome.messages.clone());
            (outcome, Some(Record { recipe, read, outputs, warnings, is_in_place }))
        }
        Some(Err(error)) => (error.into(), None),
        None => (outcome, None),
    };
    let outputs = record.as_ref().map_or(&[][..], |record| &record.outputs);
    let legacy = watch.legacy(&outcome, outputs).filter(|_| !is_shared);
    Turn::Done(Built { outcome, record, is_shared, entry }, legacy)
}

/// Also says whether one took the place of a source.
fn write(variant: &Variant, results: Results, out_dir: &Path) -> Result<(Vec<File>, bool), UsageError> {
    let (mut staged, mut outputs) = (Vec::new(), Vec::new());
    for (stage, form, bytes) in results {
        let file = variant.file(stage, form);
        staged.push(files::stage(&out_dir.join(&file), &bytes)?);
        let (stage, form) = (stage.suffix().to_owned(), variant.name_of(form).to_owned());
        outputs.push(File { stage, form, file, hash: input::hash(&bytes) });
    }
    let is_input = |output: &File| {
        let replaced = FileId::of(&out_dir.join(&output.file));
        variant.subject.inputs.iter().any(|input| FileId::of(input) == replaced)
    };
    let is_in_place = variant.subject.settings.in_place && outputs.iter().any(is_input);
    staged.into_iter().try_for_each(files::Staged::commit)?;
    Ok((outputs, is_in_place))
}
