//! How `#include` finds its files.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use crate::{Source, Stage};

/// One `#include` line, which the callback of [`Options::set_includer`](crate::Options::set_includer) answers.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Include<'a> {
    /// As it is written, with no quotation marks or brackets.
    pub name: &'a str,
    /// The name of the [`Source`] or the [`Included`] that the line is in.
    pub from: &'a str,
    /// Whether it is `<name>` rather than `"name"`.
    pub is_system: bool,
}

/// The answer to an [`Include`].
#[derive(Clone, Debug)]
pub struct Included {
    name: String,
    text: Vec<u8>,
}

impl Included {
    /// `name` is for messages, and tells one file from another. `text` is decoded as that of a [`Source`] is.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Include<'_> {
    /// Reads the file from disk: `"name"` from beside the file that includes it, and else from the first of
    /// `folders` that has it.
    pub fn search(&self, folders: &[PathBuf]) -> io::Result<Included> {
        self.search_with(folders, read_regular)
    }

    /// As [`Self::search`], with `read` called for each path that is tried. It passes one by with
    /// [`io::ErrorKind::NotFound`].
    pub fn search_with(
        &self,
        folders: &[PathBuf],
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> io::Result<Included> {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
        let beside = Path::new(self.from).parent().filter(|_| !self.is_system);
        let folders: Vec<&Path> = beside.into_iter().chain(folders.iter().map(PathBuf::as_path)).collect();
        for path in folders.iter().map(|folder| simplified(&folder.join(self.name))) {
            match read(&path) {
                Ok(text) => return Ok(Included::new(path.display().to_string(), text)),
                Err(cause) if matches!(cause.kind(), NotFound | IsADirectory | NotADirectory) => {}
                Err(cause) => return Err(io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))),
            }
        }
        let folders: Vec<String> = folders.iter().map(|folder| simplified(folder).display().to_string()).collect();
        let reason = match &folders[..] {
            [] => "no folder to search was given".to_owned(),
            _ => format!("there is no such file in {}", folders.join(", ")),
        };
        Err(io::Error::new(NotFound, reason))
    }
}

/// Without `.` and `..` where that names the same file, so that one file has one name.
fn simplified(path: &Path) -> PathBuf {
    let mut simple = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if simple.file_name().is_some() && !simple.is_symlink() => _ = simple.pop(),
            _ => simple.push(part),
        }
    }
    if simple.as_os_str().is_empty() { ".".into() } else { simple }
}

/// Stops where even UTF-16 is past the front end's limit of 16 MiB, so that a huge file is refused unread.
pub fn read_bounded(reader: impl io::Read) -> io::Result<Vec<u8>> {
    read_expecting(reader, 8 << 10)
}

/// With room for `size` bytes from the start, one call reads them and one more finds the end.
fn read_expecting(reader: impl io::Read, size: u64) -> io::Result<Vec<u8>> {
    const MAX_BYTES: u64 = 33 << 20;
    let mut bytes = Vec::with_capacity(size.min(MAX_BYTES) as usize + 32);
    io::Read::read_to_end(&mut reader.take(MAX_BYTES), &mut bytes)?;
    if bytes.len() as u64 == MAX_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "the file is larger than the limit of 16 MiB"));
    }
    Ok(bytes)
}

/// As [`read_bounded`], for a path that a shader chose. A device or a pipe might never end.
pub fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        found if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        found if found.is_file() => read_expecting(fs::File::open(path)?, found.len()),
        _ => Err(io::Error::other("it is no regular file")),
    }
}

type Callback = dyn Fn(&Include<'_>) -> io::Result<Included> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Includer(pub Option<Arc<Callback>>);

impl Includer {
    /// The file for `#include "name"`, or for `<name>` if `is_system`, in the source named `from`. Else the message.
    pub fn find(&self, name: &str, from: &str, is_system: bool, stage: Stage) -> Result<Source, String> {
        let found = match &self.0 {
            Some(callback) => callback(&Include { name, from, is_system }),
            None => Err(io::Error::other("the options have no includer")),
        };
        let found = found.map_err(|cause| format!("cannot include `{name}`: {cause}"))?;
        Ok(Source::new(found.name, stage, found.text))
    }
}

impl fmt::Debug for Includer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "a callback" } else { "none" })
    }
}
