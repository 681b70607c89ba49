//! Work on all cores, in child processes, so that a shader that kills its process takes no other with it.

#[cfg(unix)]
mod pool;
#[cfg(unix)]
mod process;

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::messages::{Message, Outcome, Severity};
use super::{Status, UsageError, parallel};

/// How the process that was doing a job ended.
pub struct Crash {
    ending: String,
    /// On standard error.
    said: Option<String>,
}

impl Crash {
    pub fn blame(&self, shader: &Path) -> Outcome {
        let said = self.said.iter().flat_map(|said| said.lines()).map(|line| format!("; {line}"));
        let text = format!("the process that was translating it ended with {}{}", self.ending, String::from_iter(said));
        Outcome { status: Status::Fault, messages: vec![Message::about_file(Severity::Fault, shader, &text)] }
    }
}

/// As [`parallel::each`], but that `work` can change no memory of the caller's, and the caller must be the only thread.
pub fn each<'j, J: Sync, T: Send + Serialize + DeserializeOwned>(
    jobs: &'j [J],
    width: Option<u16>,
    shows_progress: bool,
    work: impl Fn(&'j J) -> T + Sync,
    finish: impl FnMut(&'j J, Result<T, Crash>) + Send,
) -> Result<(), UsageError> {
    #[cfg(unix)]
    {
        let mut queue = parallel::Queue::new(jobs, shows_progress, finish);
        let take = |index, result| queue.add(index, result);
        pool::run(jobs.len(), parallel::width(width), &|index| work(&jobs[index]), take)
            .map_err(|cause| UsageError(format!("cannot start a process: {cause}")))
    }
    // With no `fork`, threads have to do.
    #[cfg(not(unix))]
    parallel::each(jobs, width, shows_progress, |job| Ok(work(job)), finish)
}
