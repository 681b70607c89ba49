//! `lunargoo mutate`

use super::{Status, UsageError};

#[derive(Debug, clap::Args)]
pub struct Mutate {}

pub fn run(_arguments: &Mutate) -> Result<Status, UsageError> {
    Err(UsageError("`mutate` is not built yet".into()))
}
