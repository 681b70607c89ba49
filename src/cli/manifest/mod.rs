//! `lunargoo batch --manifest`

mod defines;
mod format;
mod index;
mod state;
mod variants;

use std::collections::BTreeMap;
use std::path::Path;

use index::{File, Index};
use lunargoo_report::Entry;
use state::{Record, State};
use variants::Variant;

use super::arguments::Batch;
use super::batch::Tally;
use super::input::{self, FilesRead};
use super::job::{self, Job};
use super::messages::{Message, Outcome};
use super::{Status, UsageError, depfile, files, parallel};

/// What became of a variant.
struct Built {
    outcome: Outcome,
    /// `None` if it failed.
    record: Option<Record>,
    was_current: bool,
    entry: Option<Entry>,
}

pub fn run(path: &Path, arguments: &Batch) -> Result<Status, Outcome> {
    // A mistake on the command line is not to be blamed on an entry.
    arguments.compile.settings()?;
    let text = &files::read_text(path)?;
    let variants = format::parse(text)
        .and_then(|manifest| variants::expand(&manifest, path.parent().unwrap_or(Path::new("")), arguments))
        .map_err(|mistake| Outcome {
            status: Status::Usage,
            messages: vec![Message::in_file(path, text, mistake.bytes, &mistake.message)],
        })?;

    let (state, messages) = (State::load(&arguments.out_dir), arguments.build.messages);
    let (mut tally, mut records, mut up_to_date) = (Tally::new(arguments), BTreeMap::new(), 0);
    let finish = |variant: &Variant, built: Built| {
        tally.add(&variant.id(), &built.outcome, built.entry);
        records.extend(built.record.map(|record| (variant.id(), record)));
        up_to_date += usize::from(built.was_current);
    };
    let work = |variant| refresh(variant, &state, arguments);
    parallel::each(&variants, arguments.jobs, messages.is_for_people(), work, finish)?;

    write_index(&variants, &records, (path, text), arguments)?;
    let is_whole = records.len() == variants.len();
    state.update(records, is_whole, &arguments.out_dir)?;
    Ok(tally.finish(Some(up_to_date))?)
}

fn refresh(variant: &Variant, state: &State, arguments: &Batch) -> Built {
    let job = Job { inputs: &variant.subject.inputs, settings: &variant.settings() };
    let recipe = state::recipe(&job);
    let current = state.variants.get(&variant.id()).filter(|record| record.is_current(&recipe, &arguments.out_dir));
    let (outcome, record) = match current.cloned().map_or_else(|| build(variant, &job, recipe, &arguments.out_dir), Ok)
    {
        Ok(record) => (Outcome::done(record.warnings.clone()), Some(record)),
        Err(failure) => (failure, None),
    };
    let entry = arguments.report.is_some().then(|| job.describe(&variant.id(), &outcome));
    Built { outcome, record, was_current: current.is_some(), entry }
}

fn build(variant: &Variant, job: &Job<'_>, recipe: String, out_dir: &Path) -> Result<Record, Outcome> {
    let compiled = job.compile()?;
    let (mut staged, mut outputs) = (Vec::new(), Vec::new());
    for (_, output) in &compiled.stages {
        for &form in &job.settings.options.emit {
            let (file, bytes) = (variant.file(output.stage(), form), job::bytes(output, form));
            staged.push(files::stage(&out_dir.join(&file), &bytes)?);
            let (stage, form) = (output.stage().suffix().to_owned(), variants::spelling(form).0.to_owned());
            outputs.push(File { stage, form, file, hash: input::hash(&bytes) });
        }
    }
    staged.into_iter().try_for_each(files::Staged::commit)?;
    Ok(Record { recipe, read: compiled.read, outputs, warnings: compiled.warnings })
}

/// The index stands for the whole build in a depfile.
fn write_index(
    variants: &[Variant],
    records: &BTreeMap<String, Record>,
    (manifest, text): (&Path, &str),
    arguments: &Batch,
) -> Result<(), UsageError> {
    let files_of = |variant: &Variant| records.get(&variant.id()).map(|record| &record.outputs[..]);
    let index = Index::new(variants.iter().map(|variant| (variant, files_of(variant))));
    index.identical.iter().for_each(|group| arguments.build.messages.note(&format!("identical: {}", group.join(", "))));
    let path = arguments.out_dir.join(index::NAME);
    let Some(depfile) = &arguments.build.depfile else { return files::update(&path, index.to_json()) };
    let mut read: FilesRead = records.values().flat_map(|record| record.read.clone()).collect();
    read.insert(manifest.to_owned(), Some(input::hash(text.as_bytes())));
    files::write(depfile, depfile::rule([path.as_path()], &read)?)?;
    // A build tool goes by its date, so it is written even if it is the same.
    files::write(&path, index.to_json())
}
