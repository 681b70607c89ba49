//! What the last run built, and from what, so that the next can tell what has changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::index::File;
use super::journal;
use super::own_files::{JOURNAL, STATE};
use super::variants::is_within_folder;
use crate::cli::input::{self, FilesRead, hash_of_file};
use crate::cli::job::Job;
use crate::cli::messages::Message;
use crate::cli::plan::Plan;
use crate::cli::shard::Shard;
use crate::cli::{UsageError, files};

const FORMAT_VERSION: u32 = 1;

/// Two builds of one version may differ, so the program's own size and date count too.
static COMPILER: LazyLock<String> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(fs::metadata).map(|file| (file.len(), file.modified().ok()));
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), program.ok())
});

#[derive(Default, Deserialize, Serialize)]
pub struct State {
    version: u32,
    /// The manifest that the folder belongs to, by its path from there, so that the two can move together.
    #[serde(default)]
    pub manifest: Option<String>,
    /// The name of the manifest's file, where shards were merged, and its place is not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged_from: Option<String>,
    /// Results that are ours to replace but in no record: they have yet to be built, or another run built them.
    #[serde(default)]
    pub claimed: BTreeSet<String>,
    /// By the id of the variant.
    pub variants: BTreeMap<String, Record>,
    /// Whose state it is, which the name of its file says.
    #[serde(skip)]
    shard: Option<Shard>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Record {
    /// What [`recipe`] gave.
    pub recipe: String,
    #[serde(with = "input::files_read")]
    pub read: FilesRead,
    pub outputs: Vec<File>,
    /// To be shown again while the variant stays as it is.
    pub warnings: Vec<Message>,
    /// Whether a result took the place of its source, and so must never be deleted.
    #[serde(default)]
    pub is_in_place: bool,
}

/// A hash of all that decides a result, apart from what the files hold.
pub fn recipe(job: &Job<'_>) -> String {
    input::hash(format!("{} {:?} {:?}", *COMPILER, job.inputs, job.settings).as_bytes())
}

impl Record {
    pub fn is_current(&self, recipe: &str, out_dir: &Path) -> bool {
        self.recipe == recipe
            && self.read.iter().all(|(path, hash)| hash_of_file(path) == *hash)
            && self.outputs.iter().all(|output| intact(output, out_dir).is_some())
    }
}

/// Its path, if it still holds what we wrote.
pub fn intact(output: &File, out_dir: &Path) -> Option<PathBuf> {
    let path = out_dir.join(&output.file);
    let is_ours =
        is_within_folder(Path::new(&output.file)) && hash_of_file(&path).is_some_and(|now| now == output.hash);
    is_ours.then_some(path)
}

impl State {
    /// One that is absent, damaged or of another version is empty, so that everything is built.
    pub fn load(out_dir: &Path, shard: Option<Shard>) -> Self {
        let bytes = fs::read(out_dir.join(STATE.name(shard))).ok();
        let stored = bytes.and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        let Some(mut state) = stored.filter(|state| state.version == FORMAT_VERSION) else {
            return Self { version: FORMAT_VERSION, shard, ..Self::default() };
        };
        for (id, record) in journal::entries(&out_dir.join(JOURNAL.name(shard))) {
            let earlier = state.variants.insert(id, record).filter(|earlier| !earlier.is_in_place);
            state.claimed.extend(earlier.into_iter().flat_map(|earlier| earlier.outputs).map(|output| output.file));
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
        mut self,
        built: BTreeMap<String, Record>,
        is_whole: bool,
        elsewhere: &HashSet<String>,
        plan: &Plan,
        out_dir: &Path,
    ) -> Result<(), UsageError> {
        let (moved, own) = self.variants.into_iter().partition::<BTreeMap<_, _>, _>(|(id, _)| elsewhere.contains(id));
        self.variants = own;
        let kept: HashSet<&str> = built.values().flat_map(|new| &new.outputs).map(|new| new.file.as_str()).collect();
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
        self.variants.extend(built.into_iter().chain(moved));
        self.save(out_dir)
    }

    /// It has taken in the journal, which therefore goes.
    pub fn save(&self, out_dir: &Path) -> Result<(), UsageError> {
        let text = serde_json::to_string(self).expect("the state is plain data");
        files::update(&out_dir.join(STATE.name(self.shard)), text)?;
        files::delete(&out_dir.join(JOURNAL.name(self.shard)))
    }
}
