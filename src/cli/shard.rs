//! `batch --shard K/N`: which of the jobs are this machine's.

use std::fmt;
use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    pub count: u32,
    /// From 1.
    pub number: u32,
}

impl Shard {
    /// The places of its jobs among all, in order. `names` tell the jobs apart, and are the same on every machine.
    ///
    /// The jobs are cut into equal runs in the order of their hashes. That spreads a dear shader's variants over all
    /// shards, and one job more or less moves at most one other across each cut, so that earlier results stay of use.
    pub fn select(self, names: impl Iterator<Item = impl AsRef<[u8]>>) -> Vec<usize> {
        let mut order: Vec<(u64, usize)> = names.map(|name| xxh3_64(name.as_ref())).zip(0..).collect();
        order.sort_unstable();
        let cut = |shards: u32| (order.len() as u64 * u64::from(shards)).div_ceil(self.count.into()) as usize;
        let mut places: Vec<usize> = order[cut(self.number - 1)..cut(self.number)].iter().map(|job| job.1).collect();
        places.sort_unstable();
        places
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read =
            |(number, count): (&str, &str)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(read).filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("write it as K/N, with K from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(jobs: usize, count: u32) -> Vec<Vec<usize>> {
        (1..=count).map(|number| Shard { number, count }.select((0..jobs).map(|job| job.to_string()))).collect()
    }

    #[test]
    fn each_job_is_in_one_of_equal_shards() {
        for (jobs, count) in (0..40).flat_map(|jobs| (1..8).map(move |count| (jobs, count))) {
            let shards = split(jobs, count);
            assert!(shards.iter().all(|shard| shard.len().abs_diff(shards[0].len()) <= 1));
            let mut all = shards.concat();
            all.sort_unstable();
            assert_eq!(all, Vec::from_iter(0..jobs));
        }
    }

    #[test]
    fn one_more_job_moves_few_others() {
        let pairs = split(300, 4).into_iter().zip(split(301, 4));
        let moved: usize = pairs.map(|(old, new)| old.iter().filter(|job| !new.contains(job)).count()).sum();
        assert!(moved <= 3, "{moved}");
    }
}
