//! What is known of one colour's error, as sums that follow a choice while it changes.

use super::colour::{Colour, Rounding, Shares};
use super::graph::{FIRST_SITE, Site};

/// The tolerance in whole units, whose sums do not drift.
const WHOLE: i64 = 1 << 30;
/// How much of the tolerance a sample may take, for a choice to be made, and for it to pass the hunt. The rest is a
/// margin for the inputs that no sample was close to.
const SAMPLED: f64 = 0.87;
pub const HUNTED: f64 = 0.9;

pub struct Budget {
    tolerance: f64,
    roundings: Vec<Rounding>,
    /// For each rounding, its share in the proof, and then in each sample.
    shares: Vec<Vec<i64>>,
    /// Of the shares that count.
    sums: Vec<i64>,
    /// How many of the colour's sites are low. With none it does not move.
    lowered: i64,
}

impl Budget {
    pub fn new(colour: &Colour, proved: &Shares, tolerance: f64, low: &[bool]) -> Self {
        let lowered = colour.sites.iter().filter(|&&site| low[site]).count() as i64;
        let shares = vec![Vec::new(); proved.len()];
        let mut budget = Self { tolerance, roundings: colour.roundings.clone(), shares, sums: Vec::new(), lowered };
        budget.add(proved, low);
        budget
    }

    /// The shares of a sample.
    pub fn add(&mut self, shares: &Shares, low: &[bool]) {
        let mut sum = 0;
        for ((rounding, all), share) in self.roundings.iter().zip(&mut self.shares).zip(shares) {
            let units = ((share / self.tolerance).min(2.0) * WHOLE as f64).ceil() as i64;
            sum += units * i64::from(rounding.counts(low));
            all.push(units);
        }
        self.sums.push(sum);
    }

    pub fn is_proved(&self) -> bool {
        self.lowered == 0 || self.sums[0] <= WHOLE
    }

    pub fn holds(&self) -> bool {
        self.is_proved() || self.sums[1..].iter().all(|&sum| sum <= (WHOLE as f64 * SAMPLED) as i64)
    }

    /// The roundings whose counting depends on `site`.
    pub fn roundings_of(&self, site: Site) -> Vec<usize> {
        (0..self.roundings.len())
            .filter(|&i| [self.roundings[i].site, self.roundings[i].unless].contains(&site))
            .collect()
    }

    /// `site`, which has these roundings, has just changed in `low`.
    pub fn follow(&mut self, site: Site, roundings: &[usize], low: &[bool]) {
        self.lowered += if low[site] { 1 } else { -1 };
        for &index in roundings {
            let rounding = self.roundings[index];
            let was_low = |other: Site| low[other] != (other == site);
            let change =
                i64::from(rounding.counts(low)) - i64::from(was_low(rounding.site) && !was_low(rounding.unless));
            if change != 0 {
                self.sums.iter_mut().zip(&self.shares[index]).for_each(|(sum, share)| *sum += change * share);
            }
        }
    }

    /// The low site with the largest share of the worst sample.
    pub fn worst_site(&self, low: &[bool]) -> Option<Site> {
        let worst = (1..self.sums.len()).max_by_key(|&sample| self.sums[sample])?;
        let counted = self.roundings.iter().zip(&self.shares).filter(|(x, _)| x.site >= FIRST_SITE && x.counts(low));
        counted.max_by_key(|(_, shares)| shares[worst]).map(|(rounding, _)| rounding.site)
    }
}
