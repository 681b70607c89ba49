//! Which variants are up to date. Only what files hold counts, never their dates.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use rustc_hash::FxHashMap;

use super::folder::Folder;
use super::record::{self, FileSet, Record};
use super::variants::Variant;
use crate::cli::arguments::Batch;
use crate::cli::{input, parallel};

/// Two builds of one version may differ, so the program's own size and date count too.
static COMPILER: LazyLock<String> = LazyLock::new(|| {
    let program = env::current_exe().and_then(fs::metadata).map(|file| (file.len(), file.modified().ok()));
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), program.ok())
});

/// For [`Record::recipe`]. The id has the target in it.
pub fn recipe(variant: &Variant) -> String {
    let parts = (&*COMPILER, variant.subject.digest, variant.id(), &variant.defines);
    input::hash(&postcard::to_extend(&parts, Vec::with_capacity(512)).expect("they are plain data"))
}

/// The record of each variant that is up to date.
pub fn current(variants: &[&Variant], folder: &Folder<'_>, arguments: &Batch) -> Vec<Option<Arc<Record>>> {
    parallel::in_runs(variants, arguments.jobs, |variants| {
        let mut sources = Sources::default();
        let current = |variant: &&Variant| {
            let recipe = recipe(variant);
            let found = folder.records(variant.id()).find(|record| {
                record.recipe == recipe
                    && sources.are_unchanged(&record.read)
                    && record.outputs.iter().all(|output| record::intact(output, &arguments.out_dir).is_some())
            });
            found.cloned()
        };
        variants.iter().map(current).collect()
    })
}

/// Thousands of variants may read one file.
#[derive(Default)]
struct Sources<'r> {
    hashes: FxHashMap<&'r Path, Option<String>>,
    unchanged: FxHashMap<*const FileSet, bool>,
}

impl<'r> Sources<'r> {
    fn are_unchanged(&mut self, read: &'r FileSet) -> bool {
        *self.unchanged.entry(read).or_insert_with(|| {
            read.0
                .iter()
                .all(|(path, hash)| self.hashes.entry(path).or_insert_with(|| input::hash_of_file(path)) == hash)
        })
    }
}
