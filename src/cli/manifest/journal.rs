//! A line for each variant as it is built, so that a run that is killed need not build it again.
//!
//! The state takes the lines in at the end of the run, or at the start of the next. Nothing rests on them being there.

use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cli::{UsageError, files};

pub struct Journal {
    path: PathBuf,
    file: Option<File>,
}

impl Journal {
    /// It makes no file until it is opened or added to.
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None }
    }

    pub fn open(&mut self) -> Result<&mut File, UsageError> {
        let file = self.file.take().map_or_else(|| File::create_new(&self.path), Ok);
        Ok(self.file.insert(file.map_err(|cause| files::failure("write", &self.path, &cause))?))
    }

    /// A disk that refuses this will refuse the state too, and is reported then.
    pub fn add(&mut self, entry: &impl Serialize) {
        let line = serde_json::to_string(entry).expect("an entry is plain data") + "\n";
        _ = self.open().map(|file| file.write_all(line.as_bytes()));
    }
}

/// Up to any line that was cut short.
pub fn entries<T: DeserializeOwned>(path: &Path) -> impl Iterator<Item = T> + use<T> {
    let file = path.is_file().then(|| fs::File::open(path).ok()).flatten();
    let lines = file.into_iter().flat_map(|file| io::BufReader::new(file).lines());
    lines.map_while(|line| serde_json::from_str(&line.ok()?).ok())
}
