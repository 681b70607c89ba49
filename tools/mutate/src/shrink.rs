//! Delta debugging, after Zeller and Hildebrandt, "Simplifying and Isolating Failure-Inducing Input" (2002).

use crate::Log;

/// A subsequence of `log` that is still interesting, and is not once any one step is dropped from it.
/// `log` itself is taken to be interesting. The first error of `is_interesting` ends the search.
pub fn shrink<E>(log: &Log, mut is_interesting: impl FnMut(&Log) -> Result<bool, E>) -> Result<Log, E> {
    let steps = minimise(log.steps.clone(), |steps| is_interesting(&log.with_steps(steps.to_vec())))?;
    Ok(log.with_steps(steps))
}

/// Drops ever shorter runs of items. It works from the end, since later steps depend on earlier ones.
fn minimise<T: Clone, E>(mut items: Vec<T>, mut test: impl FnMut(&[T]) -> Result<bool, E>) -> Result<Vec<T>, E> {
    let mut run = items.len();
    while !items.is_empty() {
        let (before, mut end) = (items.len(), items.len());
        while end > 0 {
            let start = end.saturating_sub(run);
            let rest = [&items[..start], &items[end..]].concat();
            if test(&rest)? {
                items = rest;
            }
            end = start;
        }
        if run == 1 && items.len() == before {
            break;
        }
        run = run.min(items.len()).div_ceil(2);
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    #[test]
    fn a_few_needed_items_are_found_in_few_tests() {
        let mut tests = 0;
        let found = minimise((0..1000).collect(), |items| {
            tests += 1;
            Ok::<_, Infallible>([3, 500, 998].iter().all(|needed| items.contains(needed)))
        });
        assert_eq!(found, Ok(vec![3, 500, 998]));
        assert!(tests < 80, "{tests} tests");
    }

    #[test]
    fn no_one_item_can_be_dropped_even_if_the_test_is_erratic() {
        for seed in 0..200 {
            let all: Vec<u8> = (0..30).collect();
            let passes = |items: &[u8]| items == all || crc32fast::hash(&[items, &[seed]].concat()).is_multiple_of(5);
            let Ok(found) = minimise(all.clone(), |items| Ok::<_, Infallible>(passes(items)));
            assert!(passes(&found));
            assert!((0..found.len()).all(|index| !passes(&[&found[..index], &found[index + 1..]].concat())));
        }
    }

    #[test]
    fn an_error_ends_the_search() {
        assert_eq!(minimise(vec![1, 2], |_| Err("no such command")), Err("no such command"));
    }
}
