//! `lunargoo verify`

use super::{Status, UsageError};

#[derive(Debug, clap::Args)]
pub struct Verify {}

pub fn run(_arguments: &Verify) -> Result<Status, UsageError> {
    Err(UsageError("`verify` is not built yet".into()))
}
