//! `lunargoo shrink`

use super::{Status, UsageError};

#[derive(Debug, clap::Args)]
pub struct Shrink {}

pub fn run(_arguments: &Shrink) -> Result<Status, UsageError> {
    Err(UsageError("`shrink` is not built yet".into()))
}
