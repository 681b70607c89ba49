//! Variants that differ only in their macros, and that the preprocessor makes the same of, are translated once.
//!
//! When a variant has been preprocessed for the first time, it claims a key made of the transcript. The first to do so
//! goes on, and leaves its result with a digest of each [`Reading`] that it needed. A later one repeats those with its own
//! macros, and takes the result if all agree. Where one does not, that digest leads to another key. So a variant only
//! repeats readings, and reads files, that it would have come to alone.

use std::collections::HashSet;
use std::panic;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use lunargoo::{Emit, Options, Source};
use lunargoo_driver::{Reading, transcribe};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::index::File;
use super::record;
use super::variants::Variant;
use crate::cli::Status;
use crate::cli::messages::Outcome;
use crate::cli::workers::{Claim, Peers};

/// What variants must have in common to share a result, besides their transcripts and their sources.
pub type Family = (u128, Option<String>);

/// `None` if each must be translated: the names in C follow the result's path, and a source may be replaced.
pub fn family(variant: &Variant) -> Option<Family> {
    let settings = &variant.subject.settings;
    let is_apart = settings.in_place || settings.options.emit.contains(&Emit::HostC);
    (!is_apart).then(|| (variant.subject.digest, variant.target.map(|target| target.to_string())))
}

/// Those that several of `variants` are in. One that is alone need not look for another.
pub fn families<'v>(variants: impl Iterator<Item = &'v Variant>) -> HashSet<Family> {
    let mut sizes = FxHashMap::<Family, usize>::default();
    variants.filter_map(family).for_each(|family| *sizes.entry(family).or_default() += 1);
    sizes.into_iter().filter(|&(_, size)| size > 1).map(|(family, _)| family).collect()
}

/// What the variant that was translated leaves for the others. Its results stay on disk.
#[derive(Deserialize, Serialize)]
struct Legacy<O = Outcome> {
    readings: Vec<(Reading, u128)>,
    outcome: O,
    outputs: Vec<File>,
}

/// Why a compilation was cut short.
pub enum Found {
    /// Another variant's outcome, and the suffix of the stage and the bytes of each of its results.
    Twin(Outcome, Vec<(String, Vec<u8>)>),
    /// One that may be the same is being translated, so this one will be tried again after it.
    Unfinished,
}

/// Watches one compilation.
#[derive(Clone, Default)]
pub struct Watch(Arc<Mutex<Seen>>);

#[derive(Default)]
struct Seen {
    /// Each with the digest of its transcript, in order, and with no repeats.
    readings: Vec<(Reading, u128)>,
    known: HashSet<Reading>,
    found: Option<Found>,
}

impl Watch {
    /// Has a compilation with `options` end early, with a fault that means nothing, if [`Self::found`] has an answer.
    pub fn attach(&self, options: &mut Options, sources: &[Source], family: Family, peers: &Peers, out_dir: &Path) {
        let (sources, peers, out_dir) = (sources.to_vec(), peers.clone(), out_dir.to_owned());
        let (watch, search) = (self.clone(), Search { family, sources, options: options.clone(), peers, out_dir });
        options.set_witness(move |reading, transcript| {
            let digest = xxh3_128(&transcript);
            if watch.add(reading, digest) == Some(0)
                && let Some(found) = search.run(digest)
            {
                watch.seen().found = Some(found);
                panic::resume_unwind(Box::new(()));
            }
        });
    }

    pub fn found(&self) -> Option<Found> {
        self.seen().found.take()
    }

    /// For a variant that was translated, or refused. After a fault, or a file error, each tries for itself.
    pub fn legacy(&self, outcome: &Outcome, outputs: &[File]) -> Option<Vec<u8>> {
        let legacy = Legacy { readings: std::mem::take(&mut self.seen().readings), outcome, outputs: outputs.to_vec() };
        (outcome.status <= Status::Refused && !legacy.readings.is_empty()).then(|| encoded(&legacy))
    }

    /// Its place, if it is new.
    fn add(&self, reading: &Reading, digest: u128) -> Option<usize> {
        let mut seen = self.seen();
        seen.known.insert(reading.clone()).then(|| {
            seen.readings.push((reading.clone(), digest));
            seen.readings.len() - 1
        })
    }

    fn seen(&self) -> std::sync::MutexGuard<'_, Seen> {
        self.0.lock().expect("nothing that holds it panics")
    }
}

struct Search {
    family: Family,
    sources: Vec<Source>,
    options: Options,
    peers: Peers,
    out_dir: PathBuf,
}

impl Search {
    /// `first` is the digest of the first reading. `None` if this variant must be translated.
    fn run(&self, first: u128) -> Option<Found> {
        let texts: Vec<u128> = self.sources.iter().map(|source| xxh3_128(source.bytes())).collect();
        let (mut key, mut checked) = (xxh3_128(&encoded(&(&self.family, texts, first))), 1);
        loop {
            let other: Legacy = match self.peers.claim(key) {
                Claim::Unfinished => return Some(Found::Unfinished),
                Claim::Yours => return None,
                Claim::Finished(legacy) => postcard::from_bytes(&legacy).expect("this program wrote it"),
            };
            let difference = other.readings.iter().enumerate().skip(checked).find_map(|(place, (reading, theirs))| {
                let own = xxh3_128(&transcribe(&self.sources, &self.options, reading));
                (own != *theirs).then_some((place, own))
            });
            let Some((place, own)) = difference else {
                let result =
                    |output: &File| Some((output.stage.clone(), record::read_intact(output, &self.out_dir)?.1));
                return Some(Found::Twin(other.outcome, other.outputs.iter().map(result).collect::<Option<_>>()?));
            };
            (key, checked) = (xxh3_128(&encoded(&(key, place, own))), place + 1);
        }
    }
}

fn encoded(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("it is plain data")
}
