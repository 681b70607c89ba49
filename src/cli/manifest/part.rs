//! What a shard's index says of its place in the whole, so that only shards of one build are merged.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use lunargoo::{Source, Stage};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::variants::Variant;
use crate::cli::identity::Places;
use crate::cli::includes;
use crate::cli::input::{self, FilesRead};
use crate::cli::settings::Settings;

/// It has no absolute path and no date, since each shard may have a machine of its own.
#[derive(Deserialize, Serialize)]
pub struct Part {
    /// The name of its file.
    pub manifest: String,
    /// A hash of the manifest, the options, the version of lunargoo, and what the sources of all shards hold.
    pub build: String,
    /// Where each of the shard's variants stands among all.
    pub places: Vec<usize>,
    /// The hash of each of those sources and of each file that was read, by its path from the manifest.
    pub sources: BTreeMap<String, String>,
}

impl Part {
    pub fn new((manifest, text): (&Path, &str), all: &[Variant], places: Vec<usize>, read: &FilesRead) -> Self {
        let mut build = Xxh3::new();
        build.update(format!("{} {text}", env!("CARGO_PKG_VERSION")).as_bytes());
        let (mut digests, mut hashes) = (HashMap::new(), FilesRead::new());
        for variants in all.chunk_by(|one, next| Arc::ptr_eq(&one.subject, &next.subject)) {
            let (inputs, settings) = (&variants[0].subject.inputs, &variants[0].subject.settings);
            build.update(format!("{:?} {:?}", settings.options.without_preludes(), settings.stage).as_bytes());
            // Paths differ between machines, so preludes and folders to search count by the texts that they give.
            settings.options.preludes().iter().for_each(|it| build.update(input::hash(it.bytes()).as_bytes()));
            // Another shard may have replaced a source that is translated in place.
            for input in inputs.iter().filter(|_| !settings.in_place) {
                let key = (input, &settings.folders, &settings.preludes);
                let hash = digests.entry(key).or_insert_with(|| digest(input, settings, &mut hashes));
                build.update(hash.as_bytes());
            }
        }
        hashes.extend(read.clone());
        let mut paths = Places::default();
        let folder = paths.of(manifest.parent().unwrap_or(Path::new("")));
        let sources = hashes.iter().filter_map(|(path, hash)| Some((paths.name_from(&folder, path), hash.clone()?)));
        Self {
            manifest: manifest.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            build: format!("{:032x}", build.digest128()),
            places,
            sources: sources.collect(),
        }
    }
}

/// A hash of the shader, and of each file that it may include, whatever its macros are. Those files join `hashes`.
fn digest(path: &Path, settings: &Settings, hashes: &mut FilesRead) -> String {
    let Some(bytes) = path.is_file().then(|| input::bytes(path).ok()).flatten() else { return String::new() };
    let source = Source::new(input::name(path), Stage::Fragment, bytes);
    let files = includes::named_by(source, settings, Path::new("")).into_iter().chain([path.to_owned()]);
    // In an order that does not depend on how paths are spelled.
    let found: BTreeSet<String> =
        files.filter_map(|file| hashes.entry(file).or_insert_with_key(|it| input::hash_of_file(it)).clone()).collect();
    input::hash(String::from_iter(found).as_bytes())
}
