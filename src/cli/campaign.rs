//! `lunargoo campaign`

use super::{Status, UsageError};

#[derive(Debug, clap::Args)]
pub struct Campaign {}

pub fn run(_arguments: &Campaign) -> Result<Status, UsageError> {
    Err(UsageError("`campaign` is not built yet".into()))
}
