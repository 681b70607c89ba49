//! `lunargoo batch --manifest`

mod build;
mod defines;
mod folder;
mod format;
mod freshness;
mod index;
mod journal;
pub mod merge;
mod own_files;
mod part;
mod record;
mod sharing;
mod state;
mod variants;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use build::Built;
use folder::Folder;
use format::Mistake;
use index::{Index, Row};
use journal::Journal;
use own_files::INDEX;
use part::Part;
use record::Record;
use variants::Variant;

use super::arguments::Batch;
use super::batch::Tally;
use super::depfile::Depfile;
use super::input::{self, FilesRead};
use super::messages::{Message, Outcome};
use super::workers::{self, Crash, Peers, Turn};
use super::{Status, UsageError, files};

/// For each variant of this run. One that has failed, or has yet to be built, has none.
type Records = Vec<Option<Arc<Record>>>;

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
    let journal = folder.begin()?;

    let own: Vec<&Variant> = places.iter().map(|&place| &variants[place]).collect();
    let (current, mut tally) = (freshness::current(&own, &folder, arguments), Tally::new(arguments));
    let records = refresh(&own, &current, journal, &mut tally, arguments)?;
    let up_to_date = current.iter().zip(&records).filter(|(old, new)| old.is_some() && new.is_some()).count();

    write_index(&variants, &places, &records, (path, text), arguments)?;
    let built: Vec<_> = own.iter().zip(&records).filter_map(|(it, record)| Some((it.id(), record.as_ref()?))).collect();
    let elsewhere = (0..variants.len()).filter(|place| places.binary_search(place).is_err());
    let elsewhere: HashSet<&str> = elsewhere.map(|place| variants[place].id()).collect();
    folder.state.update(&built, built.len() == own.len(), &elsewhere, &folder.plan, &arguments.out_dir)?;
    Ok(tally.finish(Some(up_to_date))?)
}

/// Builds those of `variants` that are not `current`, and tells `tally` of all, in their order.
fn refresh(
    variants: &[&Variant],
    current: &Records,
    mut journal: Journal,
    tally: &mut Tally<'_>,
    arguments: &Batch,
) -> Result<Records, UsageError> {
    let is_stale = |&place: &usize| current[place].is_none();
    let jobs: Vec<usize> = (0..variants.len()).filter(|place| is_stale(place) || arguments.report.is_some()).collect();
    let families = sharing::families((0..variants.len()).filter(is_stale).map(|place| variants[place]));
    let work = |&place: &usize, peers: &Peers| match &current[place] {
        Some(record) => Turn::Done(build::describe(variants[place], record), None),
        None => {
            let family = sharing::family(variants[place]).filter(|family| families.contains(family));
            build::run(variants[place], family, peers, arguments)
        }
    };

    let (mut records, mut file_sets, mut shared) = (Records::new(), HashSet::new(), 0);
    let keep_until = |end: usize, records: &mut Records, tally: &mut Tally<'_>| {
        for place in records.len()..end {
            let warnings = current[place].iter().flat_map(|record| record.warnings.clone()).collect();
            tally.add(variants[place].id(), &Outcome::done(warnings), None);
            records.push(current[place].clone());
        }
    };
    let finish = |&place: &usize, built: Result<Built, Crash>| {
        keep_until(place, &mut records, tally);
        let (id, input) = (variants[place].id(), &variants[place].subject.inputs[0]);
        let Built { outcome, mut record, is_shared, entry } =
            built.unwrap_or_else(|crash| Built::failed(crash.blame(input)));
        tally.add(id, &outcome, entry);
        shared += usize::from(is_shared);
        if let Some(record) = &mut record {
            journal.add(&(id, &record));
            file_sets.insert(Arc::clone(&record.read));
            record.read = Arc::clone(file_sets.get(&record.read).expect("it has been put there"));
        }
        let kept = current[place].clone().filter(|_| outcome.status == Status::Done);
        records.push(record.map(Arc::new).or(kept));
    };
    workers::each_with_peers(&jobs, arguments.jobs, arguments.build.messages.is_for_people(), work, finish)?;
    keep_until(variants.len(), &mut records, tally);
    if shared > 0 {
        let note = format!("shared: {shared} had the tokens of another variant, and took its result");
        arguments.build.messages.note(&note);
    }
    Ok(records)
}

/// The index stands for the whole build in a depfile.
fn write_index(
    variants: &[Variant],
    places: &[usize],
    records: &Records,
    (manifest, text): (&Path, &str),
    arguments: &Batch,
) -> Result<(), UsageError> {
    let files = records.iter().map(|record| record.as_ref().map(|record| &record.outputs[..]));
    let rows = places.iter().zip(files).map(|(&place, files)| Row::new(&variants[place], files)).collect();
    let all_read = || {
        let mut seen = HashSet::new();
        let sets = records.iter().flatten().map(|record| &record.read).filter(|read| seen.insert(Arc::as_ptr(read)));
        sets.flat_map(|read| read.0.clone()).collect::<FilesRead>()
    };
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
