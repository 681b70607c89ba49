//! What the last run built, and from what, so that the next can tell what has changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::index::File;
use super::variants::is_within_folder;
use crate::cli::input::{self, FilesRead, hash_of_file};
use crate::cli::job::Job;
use crate::cli::messages::Message;
use crate::cli::plan::Plan;
use crate::cli::{UsageError, files};

pub const NAME: &str = ".lunargoo-state.json";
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
    /// Results that are ours to replace but in no record: they have yet to be built, or another run built them.
    #[serde(default)]
    pub claimed: BTreeSet<String>,
    /// By the id of the variant.
    pub variants: BTreeMap<String, Record>,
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
fn intact(output: &File, out_dir: &Path) -> Option<PathBuf> {
    let path = out_dir.join(&output.file);
    let is_ours =
        is_within_folder(Path::new(&output.file)) && hash_of_file(&path).is_some_and(|now| now == output.hash);
    is_ours.then_some(path)
}

impl State {
    /// One that is absent, damaged or of another version is empty, so that everything is built.
    pub fn load(out_dir: &Path) -> Self {
        let stored = fs::read(out_dir.join(NAME)).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        let stored = stored.filter(|state| state.version == FORMAT_VERSION);
        stored.unwrap_or(Self { version: FORMAT_VERSION, ..Self::default() })
    }

    /// Those that are ours to delete.
    pub fn results(&self) -> impl Iterator<Item = &File> {
        self.variants.values().filter(|record| !record.is_in_place).flat_map(|record| &record.outputs)
    }

    /// Takes in the variants that were built. If that is all of them, it deletes the results that none has any more.
    pub fn update(
        mut self,
        built: BTreeMap<String, Record>,
        is_whole: bool,
        plan: &Plan,
        out_dir: &Path,
    ) -> Result<(), UsageError> {
        let kept: HashSet<&str> = built.values().flat_map(|new| &new.outputs).map(|new| new.file.as_str()).collect();
        let dropped: Vec<File> = self.results().filter(|old| !kept.contains(old.file.as_str())).cloned().collect();
        if is_whole {
            for path in dropped.iter().filter_map(|old| intact(old, out_dir)).filter(|path| plan.can_delete(path)) {
                fs::remove_file(&path).map_err(|cause| files::failure("delete", &path, &cause))?;
            }
            self.variants.clear();
        } else {
            self.claimed.extend(dropped.into_iter().map(|old| old.file));
        }
        self.claimed.retain(|file| !kept.contains(file.as_str()) && out_dir.join(file).exists());
        self.variants.extend(built);
        self.save(out_dir)
    }

    pub fn save(&self, out_dir: &Path) -> Result<(), UsageError> {
        files::update(&out_dir.join(NAME), serde_json::to_string(self).expect("the state is plain data"))
    }
}
