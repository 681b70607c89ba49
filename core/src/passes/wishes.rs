//! Gives a back end the form that it asked for.

use super::Session;
use crate::diagnostic::Result;

pub fn grant(_s: &Session<'_>) -> Result<()> {
    Ok(())
}
