//! Which job does the work that several need, and which wait for it.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

/// The answer to a job that claims a key.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub enum Claim {
    /// It must do the work itself: it is the first, or the first left nothing.
    Yours,
    /// The first is still at work. If this job asks for another turn, it gets one after that.
    Unfinished,
    /// What the first left.
    Finished(Vec<u8>),
}

enum Work {
    /// With the jobs that wait for it.
    Unfinished(Vec<usize>),
    Finished(Option<Vec<u8>>),
}

#[derive(Default)]
pub struct Claims {
    work: HashMap<u128, Work>,
    /// The key that each job in hand has won.
    won: HashMap<usize, u128>,
    /// The key that each job in hand has found unfinished.
    awaited: HashMap<usize, u128>,
    ready: BTreeSet<usize>,
}

impl Claims {
    pub fn claim(&mut self, job: usize, key: u128) -> Claim {
        match self.work.get(&key) {
            Some(Work::Finished(legacy)) => legacy.clone().map_or(Claim::Yours, Claim::Finished),
            Some(Work::Unfinished(_)) => {
                self.awaited.insert(job, key);
                Claim::Unfinished
            }
            None => {
                self.work.insert(key, Work::Unfinished(Vec::new()));
                self.won.insert(job, key);
                Claim::Yours
            }
        }
    }

    /// For each job that has ended, also by a crash.
    pub fn finish(&mut self, job: usize, legacy: Option<Vec<u8>>) {
        self.awaited.remove(&job);
        if let Some(key) = self.won.remove(&job)
            && let Some(Work::Unfinished(waiting)) = self.work.insert(key, Work::Finished(legacy))
        {
            self.ready.extend(waiting);
        }
    }

    pub fn postpone(&mut self, job: usize) {
        match self.awaited.remove(&job).and_then(|key| self.work.get_mut(&key)) {
            Some(Work::Unfinished(waiting)) => waiting.push(job),
            _ => _ = self.ready.insert(job),
        }
    }

    /// A job that was postponed, and need wait no longer.
    pub fn next_ready(&mut self) -> Option<usize> {
        self.ready.pop_first()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_waits_is_ready_whichever_ends_first() {
        let mut claims = Claims::default();
        assert_eq!([0, 1, 2].map(|job| claims.claim(job, 7)), [Claim::Yours, Claim::Unfinished, Claim::Unfinished]);
        claims.postpone(1);
        assert_eq!(claims.next_ready(), None);
        claims.finish(0, Some(vec![5]));
        claims.postpone(2);
        assert_eq!([(); 3].map(|()| claims.next_ready()), [Some(1), Some(2), None]);
        assert_eq!(claims.claim(1, 7), Claim::Finished(vec![5]));
    }

    #[test]
    fn after_a_crash_each_job_does_its_own_work() {
        let mut claims = Claims::default();
        assert_eq!([0, 1].map(|job| claims.claim(job, 7)), [Claim::Yours, Claim::Unfinished]);
        claims.postpone(1);
        claims.finish(0, None);
        assert_eq!(claims.next_ready(), Some(1));
        assert_eq!([1, 2].map(|job| claims.claim(job, 7)), [Claim::Yours, Claim::Yours]);
    }
}
