//! Work on all cores, in child processes, so that a shader that kills its process takes no other with it.

mod claims;
mod job;
#[cfg(unix)]
mod pool;
#[cfg(unix)]
mod process;

pub use claims::Claim;
pub use job::{Crash, Peers, Turn};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{UsageError, parallel};

/// As [`parallel::each`], but that `work` can change no memory of the caller's, and the caller must be the only thread.
pub fn each<'j, J: Sync, T: Send + Serialize + DeserializeOwned>(
    jobs: &'j [J],
    width: Option<u16>,
    shows_progress: bool,
    work: impl Fn(&'j J) -> T + Sync,
    finish: impl FnMut(&'j J, Result<T, Crash>) + Send,
) -> Result<(), UsageError> {
    each_with_peers(jobs, width, shows_progress, |job, _| Turn::Done(work(job), None), finish)
}

/// As [`each`], for jobs that may find their work done by another.
pub fn each_with_peers<'j, J: Sync, T: Send + Serialize + DeserializeOwned>(
    jobs: &'j [J],
    width: Option<u16>,
    shows_progress: bool,
    work: impl Fn(&'j J, &Peers) -> Turn<T> + Sync,
    finish: impl FnMut(&'j J, Result<T, Crash>) + Send,
) -> Result<(), UsageError> {
    #[cfg(unix)]
    {
        let mut queue = parallel::Queue::new(jobs, shows_progress, finish);
        let take = |index, result| queue.add(index, result);
        pool::run(jobs.len(), parallel::width(width), &|index, peers: &Peers| work(&jobs[index], peers), take)
            .map_err(|cause| UsageError(format!("cannot start a process: {cause}")))
    }
    // With no `fork`, threads have to do, and each job does its own work.
    #[cfg(not(unix))]
    {
        let peers = Peers(std::sync::Arc::new(|_| Claim::Yours));
        let work = |job| match work(job, &peers) {
            Turn::Done(result, _) => Ok(result),
            Turn::Again => unreachable!("no claim is unfinished"),
        };
        parallel::each(jobs, width, shows_progress, work, finish)
    }
}
