//! Tells whether two paths lead to one file, however they are spelled.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::input::is_standard_stream;

/// A regular file that exists. All links to it, symbolic or hard, have the same.
#[derive(Clone, PartialEq, Eq, Hash)]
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
pub struct Places(FxHashMap<OsString, PathBuf>);

impl Places {
    /// The canonical path that `path` will have once its folders are made.
    pub fn of(&mut self, path: &Path) -> PathBuf {
        self.find(path).0
    }

    /// Also gives what is there now.
    pub fn find(&mut self, path: &Path) -> (PathBuf, Option<Metadata>) {
        let mut parts = path.components();
        let place = match parts.next_back() {
            Some(Component::Normal(name)) => self.of_folder(parts.as_path()).join(name),
            Some(Component::ParentDir) => {
                let mut folder = self.of_folder(parts.as_path()).clone();
                folder.pop();
                folder
            }
            _ => Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned()),
        };
        let place = match place.symlink_metadata() {
            Ok(found) if found.is_symlink() => place.canonicalize().unwrap_or(place),
            Ok(found) => return (place, Some(found)),
            Err(_) => return (place, fs::metadata(path).ok()),
        };
        let found = fs::metadata(path).or_else(|_| fs::metadata(&place)).ok();
        (place, found)
    }

    /// The way to `path` from `folder`, which is canonical.
    pub fn name_from(&mut self, folder: &Path, path: &Path) -> String {
        let path = self.of(path);
        let shared = folder.iter().zip(&path).take_while(|(a, b)| a == b).count();
        let up = folder.iter().skip(shared).map(|_| Component::ParentDir);
        up.chain(path.components().skip(shared)).collect::<PathBuf>().to_string_lossy().into_owned()
    }

    fn of_folder(&mut self, folder: &Path) -> &PathBuf {
        if !self.0.contains_key(folder.as_os_str()) {
            let place = self.of(folder);
            self.0.insert(folder.into(), place);
        }
        &self.0[folder.as_os_str()]
    }
}
