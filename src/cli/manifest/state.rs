//! What the last run built, and from what, so that the next can tell what has changed.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::index::File;
use super::variants::is_within_folder;
use crate::cli::input::{self, FilesRead, hash_of_file};
use crate::cli::job::Job;
use crate::cli::messages::Message;
use crate::cli::{UsageError, files};

const NAME: &str = ".lunargoo-state.json";
const FORMAT_VERSION: u32 = 1;

/// Two builds of one version may differ, so the program's own size and date count too.
static COMPILER: LazyLock<String> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(fs::metadata).map(|file| (file.len(), file.modified().ok()));
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), program.ok())
});

#[derive(Deserialize, Serialize)]
pub struct State {
    version: u32,
    /// By the id of the variant.
    pub variants: BTreeMap<String, Record>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Record {
    /// What [`recipe`] gave.
    pub recipe: String,
    #[serde(serialize_with = "with_lossy_names")]
    pub read: FilesRead,
    pub outputs: Vec<File>,
    /// To be shown again while the variant stays as it is.
    pub warnings: Vec<Message>,
}

/// JSON has only Unicode. A name that is not comes back as another, and its variant is built again.
fn with_lossy_names<S: serde::Serializer>(read: &FilesRead, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(read.iter().map(|(path, hash)| (path.to_string_lossy(), hash)))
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
        stored.unwrap_or(Self { version: FORMAT_VERSION, variants: BTreeMap::new() })
    }

    /// Takes in the variants that were built. If that is all of them, it deletes the results that none has any more.
    pub fn update(mut self, built: BTreeMap<String, Record>, is_whole: bool, out_dir: &Path) -> Result<(), UsageError> {
        if is_whole {
            let kept: HashSet<&str> =
                built.values().flat_map(|new| &new.outputs).map(|new| new.file.as_str()).collect();
            let old = self.variants.values().flat_map(|record| &record.outputs);
            for path in old.filter(|old| !kept.contains(old.file.as_str())).filter_map(|old| intact(old, out_dir)) {
                fs::remove_file(&path).map_err(|cause| files::failure("delete", &path, &cause))?;
            }
            self.variants.clear();
        }
        self.variants.extend(built);
        files::update(&out_dir.join(NAME), serde_json::to_string(&self).expect("the state is plain data"))
    }
}
