//! Writing results whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use lunargoo::{Source, Stage};
pub use lunargoo_settings::files::{failure, read_text};
use tempfile::NamedTempFile;

use super::UsageError;
use super::input::Reader;

/// For a command that has no use for a record of what was read.
pub fn read(path: &Path, stage: Option<Stage>) -> Result<Source, UsageError> {
    read_entry(path, stage, None)
}

/// `entry` chooses among the entry points of a module.
pub fn read_entry(path: &Path, stage: Option<Stage>, entry: Option<&str>) -> Result<Source, UsageError> {
    Reader::default().source(path, stage, entry).map_err(|outcome| {
        let texts: Vec<&str> = outcome.messages.iter().map(|message| message.rendered.as_str()).collect();
        UsageError(texts.join("\n").trim_start_matches("error: ").to_owned())
    })
}

/// A result that is on disk, but not yet under its name.
pub enum Staged {
    /// In a file with no name, which vanishes if we are killed.
    Unnamed(fs::File, PathBuf),
    Beside(NamedTempFile, PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Direct(PathBuf, Vec<u8>),
}

pub fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<(), UsageError> {
    stage(path, text)?.commit()
}

/// Leaves the file, and its date, alone if it holds `text` already.
pub fn update(path: &Path, text: String) -> Result<(), UsageError> {
    if path.is_file() && fs::read(path).is_ok_and(|old| old == text.as_bytes()) { Ok(()) } else { write(path, text) }
}

/// It may be gone already.
pub fn delete(path: &Path) -> Result<(), UsageError> {
    match fs::remove_file(path) {
        Err(cause) if path.symlink_metadata().is_ok() => Err(failure("delete", path, &cause)),
        _ => Ok(()),
    }
}

pub fn stage(path: &Path, text: impl AsRef<[u8]>) -> Result<Staged, UsageError> {
    let text = text.as_ref();
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| found.is_dir()) {
        return Err(failure("write", path, &"it is a folder"));
    }
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return Ok(Staged::Direct(path.to_owned(), text.to_owned()));
    }
    let fill = |mut file: &fs::File| {
        file.write_all(text)?;
        existing.iter().try_for_each(|found| file.set_permissions(found.permissions()))
    };
    let write = || -> io::Result<Staged> {
        // A link keeps pointing where it did.
        let target = if existing.is_some() && path.is_symlink() { fs::canonicalize(path)? } else { path.to_owned() };
        let folder = folder_of(&target);
        let file = match unnamed::create(folder) {
            None => fs::create_dir_all(folder).map(|()| unnamed::create(folder))?,
            file => file,
        };
        if let Some(file) = file {
            return fill(&file).map(|()| Staged::Unnamed(file, target));
        }
        let file = beside(&target, |name| fs::File::create_new(name))?;
        fill(file.as_file()).map(|()| Staged::Beside(file, target))
    };
    write().map_err(|cause| failure("write", path, &cause))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn beside<F>(path: &Path, create: impl FnMut(&Path) -> io::Result<F>) -> io::Result<NamedTempFile<F>> {
    tempfile::Builder::new().prefix(".lunargoo").make_in(folder_of(path), create)
}

impl Staged {
    pub fn commit(self) -> Result<(), UsageError> {
        let (result, path) = match self {
            Self::Unnamed(file, path) => {
                // A link cannot replace a file, but a rename can.
                let replace = |_| Ok(beside(&path, |name| unnamed::link(&file, name))?.persist(&path)?);
                (unnamed::link(&file, &path).or_else(replace), path)
            }
            Self::Beside(file, path) => (file.persist(&path).map(drop).map_err(Into::into), path),
            Self::Direct(path, text) => (unless_closed(fs::write(&path, text)), path),
        };
        result.map_err(|cause| failure("write", &path, &cause))
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;
    use std::sync::OnceLock;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{Path, PathBuf, fs, io};

    /// `None` where the file system has no such files, or `/proc` is not there to name them by.
    pub fn create(folder: &Path) -> Option<fs::File> {
        static HAS_HANDLES: OnceLock<bool> = OnceLock::new();
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?.into();
        HAS_HANDLES.get_or_init(|| handle(&file).exists()).then_some(file)
    }

    pub fn link(file: &fs::File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &fs::File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{Path, fs, io};

    pub fn create(_: &Path) -> Option<fs::File> {
        None
    }

    pub fn link(_: &fs::File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub fn print(text: impl AsRef<[u8]>) -> Result<(), UsageError> {
    let mut out = io::stdout().lock();
    unless_closed(out.write_all(text.as_ref()).and_then(|()| out.flush()))
        .map_err(|cause| UsageError(format!("cannot write to standard output: {cause}")))
}

/// A reader that has gone away is no error.
fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|cause| if cause.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(cause) })
}
