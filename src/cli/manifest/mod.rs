//! `lunargoo batch --manifest`

mod defines;
mod folder;
mod format;
mod index;
mod journal;
pub mod merge;
mod own_files;
mod part;
mod state;
mod variants;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use folder::Folder;
use format::Mistake;
use index::{File, Index, Row};
use lunargoo_report::Entry;
use own_files::INDEX;
use part::Part;
use serde::{Deserialize, Serialize};
use state::Record;
use variants::Variant;

use super::arguments::Batch;
use super::batch::Tally;
use super::depfile::Depfile;
use super::identity::FileId;
use super::input::{self, FilesRead};
use super::job::{self, Job};
use super::messages::{Message, Outcome};
use super::workers::{self, Crash};
use super::{Status, UsageError, files};

/// What became of a variant.
#[derive(Deserialize, Serialize)]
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
    let show = |mistake: Mistake| Outcome {
        status: Status::Usage,
        messages: vec![Message::in_file(path, text, mistake.bytes, &mistake.message)],
    };
    let variants = format::parse(text)
        .and_then(|manifest| variants::expand(&manifest, path.parent().unwrap_or(Path::new("")), arguments))
        .map_err(show)?;
    let places = match arguments.shard {
        Some(shard) => shard.select(variants.iter().map(Variant::id)),
        None => (0..variants.len()).collect(),
    };
    let mut folder = Folder::open(path, &variants, arguments)?;
    folder.claim(&variants, &places).map_err(show)?;
    folder.plan.read(path)?;
    let mut journal = folder.begin()?;

    let (mut tally, mut records, mut up_to_date) = (Tally::new(arguments), BTreeMap::new(), 0);
    let finish = |&place: &usize, built: Result<Built, Crash>| {
        let (id, input) = (variants[place].id(), &variants[place].subject.inputs[0]);
        let built = match built {
            Ok(built) => built,
            Err(crash) => return tally.add(&id, &crash.blame(input), None),
        };
        tally.add(&id, &built.outcome, built.entry);
        up_to_date += usize::from(built.was_current);
        built.record.iter().filter(|_| !built.was_current).for_each(|record| journal.add(&(&id, record)));
        records.extend(built.record.map(|record| (id, record)));
    };
    let work = |&place: &usize| refresh(&variants[place], &folder, arguments);
    workers::each(&places, arguments.jobs, arguments.build.messages.is_for_people(), work, finish)?;

    write_index(&variants, &places, &records, (path, text), arguments)?;
    let is_whole = records.len() == places.len();
    let elsewhere = (0..variants.len()).filter(|place| places.binary_search(place).is_err());
    let elsewhere: HashSet<String> = elsewhere.map(|place| variants[place].id()).collect();
    folder.state.update(records, is_whole, &elsewhere, &folder.plan, &arguments.out_dir)?;
    Ok(tally.finish(Some(up_to_date))?)
}

fn refresh(variant: &Variant, folder: &Folder<'_>, arguments: &Batch) -> Built {
    let job = Job { inputs: &variant.subject.inputs, settings: &variant.settings() };
    // Before a result may replace its source.
    let entry = arguments.report.is_some().then(|| job.describe(&variant.id()));
    let recipe = state::recipe(&job);
    let id = variant.id();
    let current = folder.records(&id).find(|record| record.is_current(&recipe, &arguments.out_dir));
    let (outcome, record) = match current.cloned().map_or_else(|| build(variant, &job, recipe, &arguments.out_dir), Ok)
    {
        Ok(record) => (Outcome::done(record.warnings.clone()), Some(record)),
        Err(failure) => (failure, None),
    };
    Built { outcome, record, was_current: current.is_some(), entry }
}

fn build(variant: &Variant, job: &Job<'_>, recipe: String, out_dir: &Path) -> Result<Record, Outcome> {
    let compiled = job.compile()?;
    let (mut staged, mut outputs) = (Vec::new(), Vec::new());
    for (_, output) in &compiled.stages {
        for &form in &job.settings.options.emit {
            let file = variant.file(output.stage(), form);
            let bytes = job::host_code(output, form, Path::new(&file)).unwrap_or_else(|| job::bytes(output, form));
            staged.push(files::stage(&out_dir.join(&file), &bytes)?);
            let (stage, form) = (output.stage().suffix().to_owned(), variant.name_of(form).to_owned());
            outputs.push(File { stage, form, file, hash: input::hash(&bytes) });
        }
    }
    let is_input = |output: &File| {
        let replaced = FileId::of(&out_dir.join(&output.file));
        job.inputs.iter().any(|input| FileId::of(input) == replaced)
    };
    let is_in_place = job.settings.in_place && outputs.iter().any(is_input);
    staged.into_iter().try_for_each(files::Staged::commit)?;
    Ok(Record { recipe, read: compiled.read, outputs, warnings: compiled.warnings, is_in_place })
}

/// The index stands for the whole build in a depfile.
fn write_index(
    variants: &[Variant],
    places: &[usize],
    records: &BTreeMap<String, Record>,
    (manifest, text): (&Path, &str),
    arguments: &Batch,
) -> Result<(), UsageError> {
    let files_of = |variant: &Variant| records.get(&variant.id()).map(|record| &record.outputs[..]);
    let rows = places.iter().map(|&place| Row::new(&variants[place], files_of(&variants[place]))).collect();
    let all_read = || records.values().flat_map(|record| record.read.clone()).collect::<FilesRead>();
    let part = arguments.shard.map(|_| Part::new((manifest, text), variants, places.to_vec(), &all_read()));
    let index = Index::new(rows, part);
    index.identical.iter().for_each(|group| arguments.build.messages.note(&format!("identical: {}", group.join(", "))));
    let path = arguments.out_dir.join(INDEX.name(arguments.shard));
    let Some(depfile) = &arguments.build.depfile else { return files::update(&path, index.to_json()) };
    let mut read = all_read();
    read.insert(manifest.to_owned(), Some(input::hash(text.as_bytes())));
    files::write(depfile, Depfile::rule(std::slice::from_ref(&path), &[manifest.to_owned()], &read)?.to_bytes())?;
    // A build tool goes by its date, so it is written even if it is the same.
    files::write(&path, index.to_json())
}
