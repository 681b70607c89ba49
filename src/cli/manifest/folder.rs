//! The folder of results, which belongs to one manifest, and may hold files that are not its own.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::format::Mistake;
use super::index::{self, Listed};
use super::journal::Journal;
use super::own_files::{INDEX, JOURNAL, STATE};
use super::record::Record;
use super::state::State;
use super::variants::Variant;
use crate::cli::arguments::Batch;
use crate::cli::identity::{FileId, Places};
use crate::cli::plan::Plan;
use crate::cli::shard::Shard;
use crate::cli::{UsageError, batch, files};

pub const NOT_OURS: &str = "no run of this manifest wrote the file that is there; move it or delete it";

pub struct Folder<'a> {
    path: &'a Path,
    shard: Option<Shard>,
    pub state: State,
    /// Those of the manifest's other runs here: of other shards, or of the whole. They are only read.
    others: Vec<State>,
    pub plan: Plan,
    /// The results that earlier runs wrote, or set out to.
    ours: FxHashSet<String>,
    /// Whether the state on disk lacks something that this run is about to write.
    has_new_claims: bool,
}

pub fn taken_by(rival: &str, folder: &Path) -> UsageError {
    let reason = format!("it holds the results of {rival}; give each manifest a folder of its own");
    files::failure("write to", folder, &reason)
}

/// With no record of the owner, an index that has none of our shaders is not ours.
pub fn is_of_another_manifest<'n>(listed: &[Listed], names: impl Iterator<Item = &'n str>) -> bool {
    let names: HashSet<&str> = names.collect();
    !listed.is_empty() && !listed.iter().any(|row| names.contains(row.name.as_str()))
}

pub fn files_of(rows: &[Listed]) -> impl Iterator<Item = String> {
    rows.iter().flat_map(|row| &row.outputs).map(|output| output.file.clone())
}

impl<'a> Folder<'a> {
    /// Fails if it has the index of another manifest, or of another program.
    pub fn open(manifest: &Path, variants: &[Variant], arguments: &'a Batch) -> Result<Self, UsageError> {
        let (path, shard) = (arguments.out_dir.as_path(), arguments.shard);
        let mut plan = batch::plan(arguments)?;
        [INDEX, STATE, JOURNAL].into_iter().try_for_each(|file| plan.write(&path.join(file.name(shard))))?;

        let place = Places::default().of(path);
        let mut state = State::load(&place, shard);
        let mut others: Vec<State> =
            STATE.runs_in(&place).filter(|&run| run != shard).map(|run| State::load(&place, run)).collect();
        let mut listed = index::earlier_rows(&path.join(INDEX.name(shard)))?;
        let own_rows = listed.len();
        for run in INDEX.runs_in(&place).filter(|&run| run != shard) {
            listed.extend(index::earlier_rows(&path.join(INDEX.name(run)))?);
        }

        let name = Places::default().name_from(&place, manifest);
        let owners: Vec<&String> = others.iter().chain([&state]).filter_map(|state| state.manifest.as_ref()).collect();
        let mut rivals = owners.iter().filter_map(|owner| place.join(owner).canonicalize().ok());
        if let Some(rival) = rivals.find(|owner| FileId::of(owner) != FileId::of(manifest)) {
            return Err(taken_by(&rival.display().to_string(), path));
        }
        if owners.is_empty() && is_of_another_manifest(&listed, variants.iter().map(|it| it.subject.name.as_str())) {
            return Err(taken_by("another manifest", path));
        }

        let ours = others.iter().chain([&state]).flat_map(State::files).cloned().chain(files_of(&listed)).collect();
        let is_owner = state.manifest.as_ref() == Some(&name);
        others.retain(|other| other.manifest.as_ref() == Some(&name));
        if !is_owner {
            // They may be another manifest's. Only what is in a record is ever deleted.
            state.claimed = state.files().cloned().chain(files_of(&listed[..own_rows])).collect();
            state.variants.clear();
            (state.manifest, state.merged_from, state.is_saved) = (Some(name), None, false);
        }
        if shard.is_none() {
            // A run of the whole answers for what the shards left, too.
            for (id, record) in others.iter().flat_map(|other| &other.variants) {
                state.variants.entry(id.clone()).or_insert_with(|| {
                    state.is_saved = false;
                    record.clone()
                });
            }
        }
        Ok(Self { path, shard, state, others, plan, ours, has_new_claims: !is_owner })
    }

    /// Of each run that has built the variant here.
    pub fn records(&self, id: &str) -> impl Iterator<Item = &Arc<Record>> {
        [&self.state].into_iter().chain(&self.others).filter_map(move |state| state.variants.get(id))
    }

    /// Checks that no result replaces a file that is read, or that is someone else's. `own` are the places of
    /// the variants that this run builds. The files of the rest, which a shard may be writing now, are left alone.
    pub fn claim(&mut self, variants: &[Variant], own: &[usize]) -> Result<(), Mistake> {
        let blame =
            |variant: &Variant, error: UsageError| Mistake { bytes: variant.subject.place.clone(), message: error.0 };
        let (mut foreign, mut wanted, mut places) = (None, FxHashSet::default(), Places::default());
        for (place, variant) in variants.iter().enumerate() {
            let (inputs, settings) = (&variant.subject.inputs, &variant.subject.settings);
            for (file, form) in variant.files() {
                let path = self.path.join(&file);
                self.plan.write_forms(&path, &[form], inputs, settings).map_err(|error| blame(variant, error))?;
                if own.binary_search(&place).is_ok() && !self.ours.contains(&file) {
                    let found = FileId::of(&places.of(&path));
                    if found.is_none() {
                        self.has_new_claims |= self.state.claimed.insert(file.clone());
                    } else if !(settings.in_place && inputs.iter().any(|input| FileId::of(input) == found)) {
                        foreign.get_or_insert_with(|| blame(variant, files::failure("write", &path, &NOT_OURS)));
                    }
                }
                wanted.insert(file);
            }
        }
        for result in self.state.results().filter(|result| !wanted.contains(&result.file)) {
            self.plan.may_delete(&self.path.join(&result.file));
        }
        // Readers are counted only where a result may replace its source.
        let reads_alike =
            |one: &Variant, next: &Variant| Arc::ptr_eq(&one.subject, &next.subject) && !one.subject.settings.in_place;
        for variant in variants.chunk_by(reads_alike).map(|alike| &alike[0]) {
            let read = self.plan.read_shaders(&variant.subject.inputs, &variant.subject.settings);
            read.map_err(|error| blame(variant, error))?;
        }
        foreign.map_or(Ok(()), Err)
    }

    /// So that the next run knows its own files, even if this one is killed.
    pub fn begin(&mut self) -> Result<Journal, UsageError> {
        let path = self.path.join(JOURNAL.name(self.shard));
        if self.has_new_claims || path.symlink_metadata().is_ok() {
            self.state.save(self.path)?;
        }
        let mut journal = Journal::new(path);
        // While it is there, `merge` does not take the index of an earlier run for that of this one.
        if self.shard.is_some() {
            journal.open()?;
        }
        Ok(journal)
    }
}
