//! What a shard's index says of its place in the whole, so that only shards of one build are merged.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::variants::Variant;
use crate::cli::identity::Places;
use crate::cli::input::FilesRead;

/// It has no absolute path and no date, since each shard may have a machine of its own.
#[derive(Deserialize, Serialize)]
pub struct Part {
    /// The name of its file.
    pub manifest: String,
    /// A hash of the manifest, the options and the version of lunargoo.
    pub build: String,
    /// Where each of the shard's variants stands among all.
    pub places: Vec<usize>,
    /// The hash of each file that was read, by its path from the manifest.
    pub sources: BTreeMap<String, String>,
}

impl Part {
    pub fn new((manifest, text): (&Path, &str), all: &[Variant], places: Vec<usize>, read: &FilesRead) -> Self {
        let mut build = Xxh3::new();
        build.update(format!("{} {text}", env!("CARGO_PKG_VERSION")).as_bytes());
        for variants in all.chunk_by(|one, next| Arc::ptr_eq(&one.subject, &next.subject)) {
            let settings = &variants[0].subject.settings;
            // The name of a prelude is a path. What it holds is among the sources.
            let preludes = settings.preludes.len();
            build.update(
                format!("{:?} {:?} {preludes}", settings.options.without_preludes(), settings.stage).as_bytes(),
            );
        }
        let mut paths = Places::default();
        let folder = paths.of(manifest.parent().unwrap_or(Path::new("")));
        let sources = read.iter().filter_map(|(path, hash)| Some((paths.name_from(&folder, path), hash.clone()?)));
        Self {
            manifest: manifest.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            build: format!("{:032x}", build.digest128()),
            places,
            sources: sources.collect(),
        }
    }
}
