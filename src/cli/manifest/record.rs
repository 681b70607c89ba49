//! What one variant was built from, and what it gave.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::index::File;
use super::variants::is_within_folder;
use crate::cli::input::{self, FilesRead};
use crate::cli::messages::Message;

/// Most variants of a shader read the same files, so they share one of these.
#[derive(PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(transparent)]
pub struct FileSet(#[serde(with = "input::files_read")] pub FilesRead);

#[derive(Clone, Deserialize, Serialize)]
pub struct Record<Read = Arc<FileSet>> {
    /// A hash of all that decides a result, apart from what the files hold.
    pub recipe: String,
    pub read: Read,
    pub outputs: Vec<File>,
    /// To be shown again while the variant stays as it is.
    pub warnings: Vec<Message>,
    /// Whether a result took the place of its source, and so must never be deleted.
    #[serde(default)]
    pub is_in_place: bool,
}

impl<Read> Record<Read> {
    pub fn with_read<Other>(self, read: Other) -> Record<Other> {
        let Self { recipe, read: _, outputs, warnings, is_in_place } = self;
        Record { recipe, read, outputs, warnings, is_in_place }
    }
}

/// Its path and its bytes, if it still holds what we wrote.
pub fn read_intact(output: &File, out_dir: &Path) -> Option<(PathBuf, Vec<u8>)> {
    let path = is_within_folder(Path::new(&output.file)).then(|| out_dir.join(&output.file))?;
    let bytes = lunargoo_driver::read_regular(&path).ok()?;
    (input::hash(&bytes) == output.hash).then_some((path, bytes))
}

/// Its path, if it still holds what we wrote.
pub fn intact(output: &File, out_dir: &Path) -> Option<PathBuf> {
    read_intact(output, out_dir).map(|(path, _)| path)
}
