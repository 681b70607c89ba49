//! `index.json`, which leads from a variant to its files.

use std::collections::{BTreeMap, HashMap};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::variants::Variant;

pub const NAME: &str = "index.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Index<'a> {
    version: u32,
    variants: Vec<Row<'a>>,
    /// The groups of variants whose files hold the same bytes.
    pub identical: Vec<Vec<String>>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: String,
    name: &'a str,
    target: Option<String>,
    defines: BTreeMap<&'a str, &'a str>,
    failed: bool,
    outputs: &'a [File],
    same_as: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct File {
    pub stage: String,
    pub form: String,
    /// From the folder of results.
    pub file: String,
    pub hash: String,
}

/// A variant in the index of an earlier run.
#[derive(Deserialize)]
pub struct Listed {
    pub name: String,
    pub outputs: Vec<File>,
}

/// `None` if lunargoo did not write it.
pub fn parse(bytes: &[u8]) -> Option<Vec<Listed>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Stored {
        version: u32,
        variants: Vec<Listed>,
        #[serde(rename = "identical")]
        _identical: IgnoredAny,
    }
    let index = serde_json::from_slice::<Stored>(bytes).ok()?;
    (index.version == FORMAT_VERSION).then_some(index.variants)
}

impl<'a> Index<'a> {
    /// A variant that failed has no files.
    pub fn new(variants: impl IntoIterator<Item = (&'a Variant, Option<&'a [File]>)>) -> Self {
        let (mut rows, mut groups, mut by_content) = (Vec::new(), Vec::<Vec<String>>::new(), HashMap::new());
        for (variant, files) in variants {
            let same_as = files.and_then(|files| {
                let content: Vec<_> = files.iter().map(|file| (&file.stage, &file.form, &file.hash)).collect();
                let group = *by_content.entry(content).or_insert_with(|| {
                    groups.push(Vec::new());
                    groups.len() - 1
                });
                let first = groups[group].first().cloned();
                groups[group].push(variant.id());
                first
            });
            let defines = variant.defines.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_deref()?)));
            rows.push(Row {
                id: variant.id(),
                name: &variant.subject.name,
                target: variant.target.map(|target| target.to_string()),
                defines: defines.collect(),
                failed: files.is_none(),
                outputs: files.unwrap_or_default(),
                same_as,
            });
        }
        groups.retain(|group| group.len() > 1);
        Self { version: FORMAT_VERSION, variants: rows, identical: groups }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the index is plain data") + "\n"
    }
}
