//! Reading shaders and what they include, with a record of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use lunargoo::{Options, Source, Stage};
use lunargoo_driver::{read_bounded, read_regular};

use super::choices::STAGES;
use super::messages::Outcome;
use super::settings::Settings;
use super::{UsageError, files};

pub fn has_suffix(path: &Path, suffix: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(suffix))
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call it.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// What a source holds. A stream can be read only once, so it is remembered.
pub fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    static STREAMS: Mutex<BTreeMap<PathBuf, io::Result<Vec<u8>>>> = Mutex::new(BTreeMap::new());
    let read_file = || fs::File::open(path).and_then(read_bounded);
    if !is_standard_stream(path) && path.is_file() {
        return read_file();
    }
    let read = || if is_standard_stream(path) { read_bounded(io::stdin()) } else { read_file() };
    let mut streams = STREAMS.lock().unwrap_or_else(PoisonError::into_inner);
    let held = streams.entry(path.to_owned()).or_insert_with(read);
    held.as_ref().cloned().map_err(|cause| io::Error::new(cause.kind(), cause.to_string()))
}

pub fn hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

/// The hash of what a file holds now. `None` if it cannot be read.
pub fn hash_of_file(path: &Path) -> Option<String> {
    read_regular(path).ok().as_deref().map(hash)
}

/// Each path that was tried, with the hash of what it held. One that was absent counts too, since a new file there
/// would be included in place of the one that was.
pub type FilesRead = BTreeMap<PathBuf, Option<String>>;

/// For serde, whose paths must be Unicode.
pub mod files_read {
    use std::ffi::OsString;

    use serde::{Deserialize, Deserializer, Serializer};

    use super::FilesRead;

    /// JSON has only Unicode. A name that is not comes back from it as another, which no file has.
    pub fn serialize<S: Serializer>(read: &FilesRead, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_map(read.iter().map(|(path, hash)| (path.to_string_lossy(), hash)))
        } else {
            serializer.collect_seq(read.iter().map(|(path, hash)| (path.as_os_str(), hash)))
        }
    }

    pub fn deserialize<'d, D: Deserializer<'d>>(deserializer: D) -> Result<FilesRead, D::Error> {
        if deserializer.is_human_readable() {
            return FilesRead::deserialize(deserializer);
        }
        let pairs = Vec::<(OsString, Option<String>)>::deserialize(deserializer)?;
        Ok(pairs.into_iter().map(|(path, hash)| (path.into(), hash)).collect())
    }
}

#[derive(Clone, Default)]
pub struct Reader(Arc<Mutex<FilesRead>>);

impl Reader {
    pub fn source(&self, path: &Path, stage: Option<Stage>, entry: Option<&str>) -> Result<Source, Outcome> {
        let (name, bytes) =
            (name(path), if is_standard_stream(path) { bytes(path) } else { self.note(path, bytes(path)) });
        let bytes = bytes.map_err(|cause| match cause.kind() {
            io::ErrorKind::FileTooLarge => Outcome::refused(Path::new(&name), &cause.to_string()),
            _ => files::failure("read", path, &cause).into(),
        })?;
        if stage.is_none() && (Source::is_spirv(&bytes) || has_suffix(path, "spv")) {
            return Ok(lunargoo_settings::module(&name, &bytes, entry)?);
        }
        match stage.or(Stage::from_path(path)) {
            Some(stage) => Ok(Source::new(name, stage, bytes)),
            None => Err(UsageError(format!(
                "the name {name} gives no stage: end it in one, as in .frag, or use --stage. The stages are {STAGES}"
            ))
            .into()),
        }
    }

    /// The options of `settings`, with every `#include` going through this reader.
    pub fn options(&self, settings: &Settings) -> Options {
        self.options_under(Path::new(""), settings)
    }

    /// As [`Self::options`], with included files named from `base`.
    pub fn options_under(&self, base: &Path, settings: &Settings) -> Options {
        let (reader, base, folders) = (self.clone(), base.to_owned(), settings.folders.clone());
        let read = move |path: PathBuf| reader.note(&path, read_regular(&path));
        let mut options = settings.options.clone();
        options.set_includer(move |include| include.search_with(&folders, |path| read(base.join(path))));
        settings.files().for_each(|path| _ = self.note(path, read_regular(path)));
        options
    }

    fn note(&self, path: &Path, read: io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // If a file changes between two reads, its first hash is the one that will be found stale.
        files.entry(path.to_owned()).or_insert_with(|| read.as_deref().ok().map(hash));
        read
    }

    pub fn finish(&self) -> FilesRead {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
