//! What a job can ask and say, and how it may end.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::claims::Claim;
use crate::cli::Status;
use crate::cli::messages::{Message, Outcome, Severity};

/// The other jobs of the run.
#[derive(Clone)]
pub struct Peers(pub(super) Arc<dyn Fn(u128) -> Claim + Send + Sync>);

impl Peers {
    /// `key` stands for work that other jobs may need too. A job claims no more once it is told [`Claim::Yours`].
    pub fn claim(&self, key: u128) -> Claim {
        (self.0)(key)
    }
}

#[derive(Deserialize, Serialize)]
pub enum Turn<T> {
    /// With what it leaves to those that claim the key which it won.
    Done(T, Option<Vec<u8>>),
    /// Only after [`Claim::Unfinished`].
    Again,
}

/// How the process that was doing a job ended.
pub struct Crash {
    pub(super) ending: String,
    /// On standard error.
    pub(super) said: Option<String>,
}

impl Crash {
    pub fn blame(&self, shader: &Path) -> Outcome {
        let said = self.said.iter().flat_map(|said| said.lines()).map(|line| format!("; {line}"));
        let text = format!("the process that was translating it ended with {}{}", self.ending, String::from_iter(said));
        Outcome { status: Status::Fault, messages: vec![Message::about_file(Severity::Fault, shader, &text)] }
    }
}
