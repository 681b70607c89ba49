//! Tells whether two paths lead to one file, however they are spelled.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};

use super::input::is_standard_stream;

/// A regular file that exists. All links to it, symbolic or hard, have the same.
#[derive(PartialEq, Eq, Hash)]
pub struct FileId(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] PathBuf);

impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        Self::new(path, &fs::metadata(path).ok()?)
    }

    /// `-` is the file, if any, that standard input comes from.
    pub fn of_input(path: &Path) -> Option<Self> {
        Self::of(if is_standard_stream(path) { Path::new("/dev/stdin") } else { path })
    }

    #[cfg(unix)]
    pub fn new(_: &Path, found: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        found.is_file().then(|| Self((found.dev(), found.ino())))
    }

    #[cfg(not(unix))]
    pub fn new(path: &Path, found: &Metadata) -> Option<Self> {
        path.canonicalize().ok().filter(|_| found.is_file()).map(Self)
    }
}

/// Finds where files would be written. It remembers each folder, since thousands of results may share one.
#[derive(Default)]
pub struct Places(HashMap<PathBuf, PathBuf>);

impl Places {
    /// The canonical path that `path` will have once its folders are made.
    pub fn of(&mut self, path: &Path) -> PathBuf {
        let mut parts = path.components();
        let place = match parts.next_back() {
            Some(Component::Normal(name)) => self.of_folder(parts.as_path()).join(name),
            Some(Component::ParentDir) => {
                let mut folder = self.of_folder(parts.as_path());
                folder.pop();
                folder
            }
            _ => return Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned()),
        };
        if place.is_symlink() { place.canonicalize().unwrap_or(place) } else { place }
    }

    /// The way to `path` from `folder`, which is canonical.
    pub fn name_from(&mut self, folder: &Path, path: &Path) -> String {
        let path = self.of(path);
        let shared = folder.iter().zip(&path).take_while(|(a, b)| a == b).count();
        let up = folder.iter().skip(shared).map(|_| Component::ParentDir);
        up.chain(path.components().skip(shared)).collect::<PathBuf>().to_string_lossy().into_owned()
    }

    fn of_folder(&mut self, folder: &Path) -> PathBuf {
        if let Some(known) = self.0.get(folder) {
            return known.clone();
        }
        let place = self.of(folder);
        self.0.insert(folder.to_owned(), place.clone());
        place
    }
}
