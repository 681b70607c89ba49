//! Reading shaders, and writing results whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use lunargoo::{Source, Stage};
use tempfile::NamedTempFile;

use super::UsageError;

pub fn failure(verb: &str, path: &Path, cause: &dyn std::fmt::Display) -> UsageError {
    UsageError(format!("cannot {verb} {}: {cause}", path.display()))
}

pub fn read(path: &Path, stage: Option<Stage>) -> Result<Source, UsageError> {
    let is_standard_input = path == Path::new("-");
    let mut bytes = Vec::new();
    let read = if is_standard_input {
        io::stdin().read_to_end(&mut bytes)
    } else {
        fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    read.map_err(|cause| failure("read", path, &cause))?;
    let name = if is_standard_input { "<stdin>".to_owned() } else { path.display().to_string() };
    let unknown = || {
        UsageError(format!(
            "the name {name} gives no stage: end it in .vert, .tesc, .tese, .geom, .frag or .comp, or use --stage"
        ))
    };
    Ok(Source::new(&name, stage.or(Stage::from_path(path)).ok_or_else(unknown)?, bytes))
}

/// A result that is on disk, but not yet under its name.
pub enum Staged {
    Beside(NamedTempFile, PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Direct(PathBuf, Vec<u8>),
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
    let write = || -> io::Result<Staged> {
        // A link keeps pointing where it did.
        let target = if existing.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().prefix(".lunargoo").make_in(folder, |name| fs::File::create_new(name))?;
        file.write_all(text)?;
        existing.iter().try_for_each(|found| file.as_file().set_permissions(found.permissions()))?;
        Ok(Staged::Beside(file, target))
    };
    write().map_err(|cause| failure("write", path, &cause))
}

impl Staged {
    pub fn commit(self) -> Result<(), UsageError> {
        match self {
            Self::Beside(file, path) => {
                file.persist(&path).map(drop).map_err(|cause| failure("write", &path, &cause.error))
            }
            Self::Direct(path, text) => fs::write(&path, text).map_err(|cause| failure("write", &path, &cause)),
        }
    }
}

/// A reader that has gone away is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), UsageError> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_ref()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(UsageError(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}
