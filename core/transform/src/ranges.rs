//! Hands out locations and bindings.

use std::ops::Range;

#[derive(Default)]
pub(super) struct Ranges {
    taken: Vec<Range<u32>>,
}

impl Ranges {
    pub fn reserve(&mut self, start: u32, count: u32) {
        self.taken.push(start..start.saturating_add(count));
    }

    pub fn is_free(&self, start: u32, count: u32) -> bool {
        self.taken.iter().all(|taken| taken.end <= start || start.saturating_add(count) <= taken.start)
    }

    /// The first `count` in a row that are free, from `lowest` on.
    pub fn take(&mut self, lowest: u32, count: u32) -> u32 {
        self.taken.sort_by_key(|taken| taken.start);
        let mut start = lowest;
        for taken in &self.taken {
            if taken.start < start.saturating_add(count) {
                start = start.max(taken.end);
            }
        }
        self.reserve(start, count);
        start
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_used_only_by_what_fits() {
        let mut ranges = Ranges::default();
        ranges.reserve(6, 1);
        ranges.reserve(2, 1);
        assert_eq!([4, 2, 3, 1].map(|count| ranges.take(0, count)), [7, 0, 3, 11]);
    }
}
