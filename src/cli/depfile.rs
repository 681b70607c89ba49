//! `--depfile`: what each result was made from, in the format that Make and Ninja read.

use std::path::Path;

use super::input::FilesRead;
use super::{UsageError, files};

/// The rule that says that `targets` depend on the files that were found.
pub fn rule<'p>(targets: impl IntoIterator<Item = &'p Path>, read: &FilesRead) -> Result<Vec<u8>, UsageError> {
    let mut rule = targets.into_iter().map(escaped).collect::<Result<Vec<_>, _>>()?.join(&b' ');
    rule.push(b':');
    for (path, _) in read.iter().filter(|(_, hash)| hash.is_some()) {
        rule.push(b' ');
        rule.extend(escaped(path)?);
    }
    rule.push(b'\n');
    Ok(rule)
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
