//! A manifest as it is written. `docs/manifests.md` describes it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use serde::Deserialize;
use toml::{Spanned, Value};

const FORMAT_VERSION: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    version: i64,
    /// What every entry shares.
    #[serde(default)]
    pub all: Entry,
    #[serde(default)]
    pub shader: Vec<Spanned<Entry>>,
    #[serde(default)]
    pub program: Vec<Spanned<Entry>>,
}

pub type List<T> = Spanned<Vec<T>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: Option<Spanned<String>>,
    pub file: Option<Spanned<PathBuf>>,
    pub files: Option<List<Spanned<PathBuf>>>,
    pub targets: Option<List<Spanned<String>>>,
    pub emit: Option<List<Spanned<String>>>,
    pub defines: Option<List<BTreeMap<Spanned<String>, Spanned<Value>>>>,
    #[serde(default)]
    pub axes: BTreeMap<Spanned<String>, List<Spanned<Value>>>,
    #[serde(default)]
    pub include: Vec<PathBuf>,
    pub options: Option<Spanned<String>>,
}

/// What is wrong with some bytes of the manifest.
pub struct Mistake {
    pub bytes: Range<usize>,
    pub message: String,
}

impl Mistake {
    pub fn at<T>(place: &Spanned<T>, message: impl ToString) -> Self {
        Self { bytes: place.span(), message: message.to_string() }
    }
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self { bytes: error.span().unwrap_or_default(), message: error.message().to_owned() }
    }
}

pub fn parse(text: &str) -> Result<Manifest, Mistake> {
    let parsed = toml::from_str::<Manifest>(text);
    if parsed.as_ref().is_ok_and(|manifest| manifest.version == FORMAT_VERSION) {
        return Ok(parsed?);
    }
    // A wrong version is the first mistake, since a later one may have keys that this one lacks.
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<Spanned<i64>>,
    }
    match toml::from_str::<Versioned>(text)?.version {
        None => Err(Mistake { bytes: 0..0, message: format!("a manifest starts with `version = {FORMAT_VERSION}`") }),
        Some(version) if *version.get_ref() != FORMAT_VERSION => {
            Err(Mistake::at(&version, format!("this lunargoo reads only manifests of version {FORMAT_VERSION}")))
        }
        Some(_) => Ok(parsed?),
    }
}

/// An empty list would silently leave out every variant.
pub fn items<T>(list: &List<T>) -> Result<&[T], Mistake> {
    if list.get_ref().is_empty() { Err(Mistake::at(list, "this list is empty")) } else { Ok(list.get_ref()) }
}
