//! The options as text. The command line, manifests and the C API all read them here, so each has every option.
//!
//! This crate is internal to lunargoo, and has no stable API.

pub mod choices;
pub mod files;
pub mod settings;

use std::ffi::OsString;

use lunargoo_driver::{Error, Source};

/// Wrong usage, or a file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// LunarGOO spelled `--target 300es` as `-300es`.
pub fn with_targets_spelled_out(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut are_options = true;
    let spell = |word: OsString| {
        are_options &= word != "--";
        let version = word
            .to_str()
            .and_then(|word| word.strip_prefix('-'))
            .filter(|rest| are_options && rest.starts_with(|c: char| c.is_ascii_digit()));
        version.map(|version| format!("--target={version}").into()).unwrap_or(word)
    };
    words.into_iter().map(spell).collect()
}

/// A SPIR-V module whose stage was not given: the entry point of `--entry`, or else all of them.
pub fn module(name: &str, bytes: &[u8], entry: Option<&str>) -> Result<Source, Error> {
    if entry.is_some() { Source::spirv(name, bytes, entry) } else { Source::whole_module(name, bytes) }
}
