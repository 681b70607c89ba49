//! The files that options name.

use std::fs;
use std::path::Path;

use crate::UsageError;

pub fn failure(verb: &str, path: &Path, cause: &dyn std::fmt::Display) -> UsageError {
    UsageError(format!("cannot {verb} {}: {cause}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String, UsageError> {
    let bytes = fs::File::open(path).and_then(lunargoo_driver::read_bounded);
    bytes.map(|bytes| lunargoo_driver::decode(&bytes)).map_err(|cause| failure("read", path, &cause))
}

/// An empty file is what a failed query of the device leaves, and would silently stand for the default limits.
pub fn read_limits(path: &Path) -> Result<String, UsageError> {
    let text = Some(read_text(path)?).filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| UsageError(format!("{}: the file of limits is empty", path.display())))
}
