//! `--depfile`: what each result was made from, in the format that Make and Ninja read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::input::FilesRead;
use super::{UsageError, files};

#[derive(Default, Deserialize, Serialize)]
pub struct Depfile {
    rules: Vec<u8>,
    /// Each gets an empty rule, or Make would stop when the file is deleted along with its `#include`.
    indirect: BTreeSet<Vec<u8>>,
}

impl Depfile {
    /// Says that `targets` depend on the files that were found. `named` are the command's own inputs among them.
    pub fn rule(targets: &[PathBuf], named: &[PathBuf], read: &FilesRead) -> Result<Self, UsageError> {
        let mut rules = targets.iter().map(|path| escaped(path)).collect::<Result<Vec<_>, _>>()?.join(&b' ');
        let mut indirect = BTreeSet::new();
        rules.push(b':');
        for (path, _) in read.iter().filter(|(_, hash)| hash.is_some()) {
            let name = escaped(path)?;
            rules.push(b' ');
            rules.extend(&name);
            indirect.extend((!named.contains(path)).then_some(name));
        }
        rules.push(b'\n');
        Ok(Self { rules, indirect })
    }

    pub fn append(&mut self, other: Self) {
        self.rules.extend(other.rules);
        self.indirect.extend(other.indirect);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let empty_rules = self.indirect.iter().flat_map(|name| name.iter().chain(b":\n"));
        self.rules.iter().chain(empty_rules).copied().collect()
    }
}

/// Make would take what follows `;` or a line end for a command, and the two tools share no way to quote those.
fn escaped(path: &Path) -> Result<Vec<u8>, UsageError> {
    let name = path.as_os_str().as_encoded_bytes();
    if name.iter().any(|byte| byte.is_ascii_control() || b";|".contains(byte)) || name.ends_with(b"\\") {
        return Err(files::failure("list", path, &"a depfile cannot hold this name"));
    }
    let mut text = Vec::new();
    for (index, &byte) in name.iter().enumerate() {
        let is_drive = cfg!(windows) && index == 1;
        match byte {
            b'$' => text.push(b'$'),
            b':' if is_drive => {}
            b' ' | b'#' | b':' => {
                // Backslashes are themselves, except before one of these.
                let before = name[..index].iter().rev().take_while(|&&byte| byte == b'\\').count();
                text.extend(std::iter::repeat_n(b'\\', before + 1));
            }
            _ => {}
        }
        text.push(byte);
    }
    Ok(text)
}
