//! The files that a run keeps beside its results. Each shard has its own, so that shards can share a folder.

use std::fs;
use std::path::Path;

use crate::cli::shard::Shard;

/// A name, before and after the place of the shard.
#[derive(Clone, Copy)]
pub struct OwnFile(&'static str, &'static str);

pub const INDEX: OwnFile = OwnFile("index", ".json");
pub const STATE: OwnFile = OwnFile(".lunargoo-state", ".json");
pub const JOURNAL: OwnFile = OwnFile(".lunargoo-journal", ".jsonl");

impl OwnFile {
    /// Such as `index.json` or `index.2-of-3.json`.
    pub fn name(self, shard: Option<Shard>) -> String {
        let middle = shard.map(|Shard { number, count }| format!(".{number}-of-{count}")).unwrap_or_default();
        format!("{}{middle}{}", self.0, self.1)
    }

    /// The shards that have such a file in `folder`, in order.
    pub fn shards_in(self, folder: &Path) -> Vec<Shard> {
        let shard_of = |name: &str| {
            let middle = name.strip_prefix(self.0)?.strip_suffix(self.1)?.strip_prefix('.')?;
            middle.replacen("-of-", "/", 1).parse().ok().filter(|&shard| self.name(Some(shard)) == name)
        };
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut shards: Vec<Shard> = entries.filter_map(|entry| shard_of(entry.file_name().to_str()?)).collect();
        shards.sort();
        shards
    }

    /// As [`Self::shards_in`], after `None` for a run of the whole manifest.
    pub fn runs_in(self, folder: &Path) -> impl Iterator<Item = Option<Shard>> + use<> {
        [None].into_iter().chain(self.shards_in(folder).into_iter().map(Some))
    }
}
