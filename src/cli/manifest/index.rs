//! `index.json`, which leads from a variant to its files.

use std::fs;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::defines::{self, Defines};
use super::part::Part;
use super::variants::Variant;
use crate::cli::identity::Places;
use crate::cli::{UsageError, files};

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Index<R = Row> {
    version: u32,
    pub variants: Vec<R>,
    /// The groups of variants whose files hold the same bytes.
    pub identical: Vec<Vec<String>>,
    /// Only in the index of a shard.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Part>,
}

#[derive(Deserialize, Serialize)]
pub struct Row {
    #[serde(default)]
    pub id: String,
    pub name: String,
    target: Option<String>,
    #[serde(default, with = "defines::as_map")]
    defines: Defines,
    #[serde(default)]
    pub failed: bool,
    pub outputs: Vec<File>,
    same_as: Option<String>,
}

/// As much of a [`Row`] as says whose the results are.
#[derive(Deserialize)]
pub struct Listed {
    pub name: String,
    pub outputs: Box<[File]>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct File {
    pub stage: String,
    pub form: String,
    /// From the folder of results.
    pub file: String,
    pub hash: String,
}

impl Row {
    /// A variant that failed has no files.
    pub fn new(variant: &Variant, files: Option<&[File]>) -> Self {
        Self {
            id: variant.id().to_owned(),
            name: variant.subject.name.clone(),
            target: variant.target.map(|target| target.to_string()),
            defines: variant.defines.clone(),
            failed: files.is_none(),
            outputs: files.unwrap_or_default().to_vec(),
            same_as: None,
        }
    }
}

impl Index {
    /// Finds which of `rows` are the same.
    pub fn new(mut rows: Vec<Row>, shard: Option<Part>) -> Self {
        let (mut groups, mut by_content) = (Vec::<Vec<String>>::new(), FxHashMap::default());
        for Row { id, outputs, same_as, .. } in rows.iter_mut().filter(|row| !row.failed) {
            let content: Vec<_> = outputs.iter().map(|file| (&file.stage, &file.form, &file.hash)).collect();
            let group = *by_content.entry(content).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            *same_as = groups[group].first().cloned();
            groups[group].push(id.clone());
        }
        groups.retain(|group| group.len() > 1);
        Self { version: FORMAT_VERSION, variants: rows, identical: groups, shard }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the index is plain data") + "\n"
    }
}

impl<R: DeserializeOwned> Index<R> {
    /// `None` if lunargoo did not write it.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        serde_json::from_str::<Self>(str::from_utf8(bytes).ok()?).ok().filter(|index| index.version == FORMAT_VERSION)
    }
}

/// Those of an earlier run, in a folder that is about to be written to. Fails if the file is someone else's.
pub fn earlier_rows(name: &Path) -> Result<Vec<Listed>, UsageError> {
    let path = Places::default().of(name);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let bytes = path.is_file().then(|| fs::read(&path)).transpose();
    let bytes = bytes.map_err(|cause| files::failure("read", name, &cause))?;
    let reason = "the file that is there is no index of lunargoo's; move it, or use another --out-dir";
    let index = bytes.as_deref().and_then(Index::parse).ok_or_else(|| files::failure("write", name, &reason))?;
    Ok(index.variants)
}
