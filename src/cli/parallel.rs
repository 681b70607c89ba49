//! Work on all cores, whose results are taken in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lunargoo_driver::deep_stack::{self, DeepStack};

use super::UsageError;

/// Does `work` on each of `jobs`, with `threads` at once or else one for each core.
///
/// `finish` gets the results in the order of the jobs, as soon as they are ready, so that what it prints does not
/// depend on the threads and results do not pile up. A bar is drawn if `shows_progress`, on a terminal.
pub fn each<'j, J: Sync, T: Send>(
    jobs: &'j [J],
    threads: Option<u16>,
    shows_progress: bool,
    work: impl Fn(&'j J) -> T + Sync,
    finish: impl FnMut(&'j J, T) + Send,
) -> Result<(), UsageError> {
    let threads = jobs.len().clamp(1, width(threads)).min(most_threads());
    let started = AtomicUsize::new(0);
    let queue = Mutex::new(Queue::new(jobs, shows_progress, finish));
    let serve = || {
        loop {
            let index = started.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(index) else { break };
            let result = work(job);
            queue.lock().unwrap_or_else(PoisonError::into_inner).add(index, result);
        }
    };
    thread::scope(|scope| {
        // The tools recurse as deep as the compiler does, and so do GL drivers.
        let start =
            || DeepStack::take().and_then(|stack| thread::Builder::new().spawn_scoped(scope, move || stack.run(serve)));
        start().map_err(|cause| UsageError(format!("cannot start a thread: {cause}")))?;
        // Under a limit on threads, those that can start do all the work.
        _ = (1..threads).try_for_each(|_| start().map(drop));
        Ok(())
    })
}

/// Cuts many small jobs into a run for each thread, and joins the results of those. No thread is left when it returns.
pub fn in_runs<J: Sync, T: Send>(jobs: &[J], threads: Option<u16>, work: impl Fn(&[J]) -> Vec<T> + Sync) -> Vec<T> {
    const SHORTEST_RUN: usize = 256;
    let (mut runs, work) = (jobs.chunks(jobs.len().div_ceil(width(threads)).max(SHORTEST_RUN)), &work);
    let first = runs.next().unwrap_or_default();
    thread::scope(|scope| {
        let others: Vec<_> =
            runs.map(|run| (run, thread::Builder::new().spawn_scoped(scope, move || work(run)))).collect();
        let mut results = work(first);
        for (run, thread) in others {
            // Under a limit on threads, this one does the rest.
            let joined = thread.map_or_else(|_| Ok(work(run)), |thread| thread.join());
            results.extend(joined.unwrap_or_else(|cause| std::panic::resume_unwind(cause)));
        }
        results
    })
}

/// How many jobs to do at once.
pub fn width(wanted: Option<u16>) -> usize {
    wanted.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from)
}

/// Takes results in any order, and hands them on in that of the jobs.
pub struct Queue<'j, J, T, F> {
    jobs: &'j [J],
    finished: usize,
    waiting: BTreeMap<usize, T>,
    finish: F,
    progress: ProgressBar,
}

impl<'j, J, T, F: FnMut(&'j J, T)> Queue<'j, J, T, F> {
    pub fn new(jobs: &'j [J], shows_progress: bool, finish: F) -> Self {
        let style =
            ProgressStyle::with_template("{bar:40} {pos}/{len} shaders, {eta} left").expect("the template is valid");
        let progress =
            if shows_progress { ProgressBar::new(jobs.len() as u64).with_style(style) } else { ProgressBar::hidden() };
        let progress = progress.with_finish(ProgressFinish::AndClear);
        Self { jobs, finished: 0, waiting: BTreeMap::new(), finish, progress }
    }

    pub fn add(&mut self, index: usize, result: T) {
        self.progress.inc(1);
        self.waiting.insert(index, result);
        while let Some(result) = self.waiting.remove(&self.finished) {
            self.progress.suspend(|| (self.finish)(&self.jobs[self.finished], result));
            self.finished += 1;
        }
    }
}

/// Under a limit on memory, stacks must leave the heap at least as much as one of them takes.
fn most_threads() -> usize {
    let stacks = memory_limit().and_then(|bytes| usize::try_from(bytes / deep_stack::BYTES as u64).ok());
    stacks.map_or(usize::MAX, |stacks| stacks.saturating_sub(1).max(1))
}

#[cfg(target_os = "linux")]
fn memory_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::Data, Resource::As].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(target_os = "linux"))]
fn memory_limit() -> Option<u64> {
    None
}
