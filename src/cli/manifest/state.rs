//! What the last run built, and from what, so that the next can tell what has changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::index::File;
use super::journal;
use super::own_files::{JOURNAL, STATE};
use super::record::{FileSet, Record, intact};
use crate::cli::plan::Plan;
use crate::cli::shard::Shard;
use crate::cli::{UsageError, files};

const FORMAT_VERSION: u32 = 2;

#[derive(Default)]
pub struct State {
    /// The manifest that the folder belongs to, by its path from there, so that the two can move together.
    pub manifest: Option<String>,
    /// The name of the manifest's file, where shards were merged, and its place is not known.
    pub merged_from: Option<String>,
    /// Results that are ours to replace but in no record: they have yet to be built, or another run built them.
    pub claimed: BTreeSet<String>,
    /// By the id of the variant.
    pub variants: BTreeMap<String, Arc<Record>>,
    /// Whether its file says all of this. Whoever changes the rest clears it.
    pub is_saved: bool,
    /// Whose state it is, which the name of its file says.
    shard: Option<Shard>,
}

/// In version 1 each record has the files that were read. In version 2 it has their place in `file_sets`.
#[derive(Deserialize, Serialize)]
struct Stored<Read> {
    version: u32,
    #[serde(default)]
    manifest: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    merged_from: Option<String>,
    #[serde(default)]
    claimed: BTreeSet<String>,
    #[serde(default)]
    file_sets: Vec<Arc<FileSet>>,
    variants: BTreeMap<String, Record<Read>>,
}

impl<Read> Stored<Read> {
    fn into_state(self, find: impl Fn(&Read, &[Arc<FileSet>]) -> Option<Arc<FileSet>>) -> Option<State> {
        let Self { version, manifest, merged_from, claimed, file_sets, variants } = self;
        let whole = |(id, record): (String, Record<Read>)| {
            find(&record.read, &file_sets).map(|read| (id, Arc::new(record.with_read(read))))
        };
        let (variants, is_saved) = (variants.into_iter().map(whole).collect::<Option<_>>()?, version == FORMAT_VERSION);
        Some(State { manifest, merged_from, claimed, variants, is_saved, shard: None })
    }
}

fn parse(text: &str) -> Option<State> {
    match serde_json::from_str::<Stored<usize>>(text) {
        Ok(stored) if stored.version == FORMAT_VERSION => stored.into_state(|&place, sets| sets.get(place).cloned()),
        _ => {
            let stored =
                serde_json::from_str::<Stored<Arc<FileSet>>>(text).ok().filter(|stored| stored.version == 1)?;
            stored.into_state(|read, _| Some(read.clone()))
        }
    }
}

impl State {
    /// One that is absent, damaged or of another version is empty, so that everything is built.
    pub fn load(out_dir: &Path, shard: Option<Shard>) -> Self {
        let text = fs::read_to_string(out_dir.join(STATE.name(shard))).ok();
        let Some(mut state) = text.and_then(|text| parse(&text)) else { return Self { shard, ..Self::default() } };
        for (id, record) in journal::entries(&out_dir.join(JOURNAL.name(shard))) {
            state.is_saved = false;
            let earlier = state.variants.insert(id, record).filter(|earlier| !earlier.is_in_place);
            state.claimed.extend(earlier.iter().flat_map(|earlier| &earlier.outputs).map(|output| output.file.clone()));
        }
        Self { shard, ..state }
    }

    /// The files that it may replace.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.results().map(|result| &result.file).chain(&self.claimed)
    }

    /// Those that are ours to delete.
    pub fn results(&self) -> impl Iterator<Item = &File> {
        self.variants.values().filter(|record| !record.is_in_place).flat_map(|record| &record.outputs)
    }

    /// Takes in the variants that were built. If that is all of them, it deletes the results that none has any more.
    ///
    /// It keeps the records of the variants that are now `elsewhere`, in another shard, which may yet want their files.
    pub fn update(
        &mut self,
        built: &[(&str, &Arc<Record>)],
        is_whole: bool,
        elsewhere: &HashSet<&str>,
        plan: &Plan,
        out_dir: &Path,
    ) -> Result<(), UsageError> {
        let is_moved = |id: &String| elsewhere.contains(id.as_str());
        let is_known = |&(id, new): &(&str, _)| self.variants.get(id).is_some_and(|old| Arc::ptr_eq(old, new));
        let own_count = self.variants.keys().filter(|id| !is_moved(id)).count();
        if self.is_saved && self.claimed.is_empty() && own_count == built.len() && built.iter().all(is_known) {
            return files::delete(&out_dir.join(JOURNAL.name(self.shard)));
        }

        let (moved, own) =
            std::mem::take(&mut self.variants).into_iter().partition::<BTreeMap<_, _>, _>(|(id, _)| is_moved(id));
        self.variants = own;
        let kept: HashSet<&str> = built.iter().flat_map(|(_, new)| &new.outputs).map(|new| new.file.as_str()).collect();
        let dropped: Vec<File> = self.results().filter(|old| !kept.contains(old.file.as_str())).cloned().collect();
        if is_whole {
            for path in dropped.iter().filter_map(|old| intact(old, out_dir)).filter(|path| plan.can_delete(path)) {
                files::delete(&path)?;
            }
            self.variants.clear();
        } else {
            self.claimed.extend(dropped.into_iter().map(|old| old.file));
        }
        self.claimed.retain(|file| !kept.contains(file.as_str()) && out_dir.join(file).exists());
        self.variants.extend(built.iter().map(|&(id, record)| (id.to_owned(), record.clone())).chain(moved));
        self.save(out_dir)
    }

    /// It has taken in the journal, which therefore goes.
    pub fn save(&mut self, out_dir: &Path) -> Result<(), UsageError> {
        let (mut file_sets, mut places) = (Vec::new(), FxHashMap::default());
        let variants = self.variants.iter().map(|(id, record)| {
            let place = *places.entry(&record.read).or_insert_with(|| {
                file_sets.push(record.read.clone());
                file_sets.len() - 1
            });
            (id.clone(), Record::clone(record).with_read(place))
        });
        let (variants, claimed) = (variants.collect(), self.claimed.clone());
        let (manifest, merged_from) = (self.manifest.clone(), self.merged_from.clone());
        let stored = Stored { version: FORMAT_VERSION, manifest, merged_from, claimed, file_sets, variants };
        let text = serde_json::to_string(&stored).expect("the state is plain data");
        files::update(&out_dir.join(STATE.name(self.shard)), text)?;
        self.is_saved = true;
        files::delete(&out_dir.join(JOURNAL.name(self.shard)))
    }
}
