//! Chooses the cheapest sites to lower that every colour's budget has room for.
//!
//! It is a knapsack whose prices and weights depend on the neighbours, so it is annealed, with whole regions as moves.

use lunargoo_gla::reachable;

use super::budget::Budget;
use super::colour::Colour;
use super::dice::Dice;
use super::graph::{FIRST_SITE, Site};
use super::prices::Prices;
use crate::analysis::cost::Gpu;

const MOVES_FOR_EACH_SITE: usize = 200;
const MAX_MOVES: usize = 60_000;
/// In instructions. At first a move may cost up to this much.
const HEAT: f32 = 2.0;
/// Breaks ties in favour of highp, which has no error and needs no temporary.
const RELUCTANCE: f32 = 1.0 / 64.0;
/// A smaller gain is as likely to be lost to something that the prices do not know.
const LEAST_GAIN: f32 = 1.25;

pub struct Choice {
    pub low: Vec<bool>,
    /// One for each colour.
    pub budgets: Vec<Budget>,
    /// For each site, the colours that it reaches, and its roundings there.
    reach: Vec<Vec<(usize, Vec<usize>)>>,
    prices: Prices,
    dice: Dice,
}

impl Choice {
    pub fn new(low: Vec<bool>, colours: &[Colour], budgets: Vec<Budget>, prices: Prices) -> Self {
        let mut reach = vec![Vec::new(); low.len()];
        for (index, (colour, budget)) in colours.iter().zip(&budgets).enumerate() {
            colour.sites.iter().for_each(|&site| reach[site].push((index, budget.roundings_of(site))));
        }
        Self { low, budgets, reach, prices, dice: Dice::default() }
    }

    /// Makes it a good choice among the `allowed` sites, which must include those that are low.
    pub fn improve(&mut self, allowed: &[bool]) {
        self.repair();
        self.anneal(allowed);
        self.drop_losses();
        self.repair();
    }

    pub fn clear(&mut self) {
        self.flip(&self.lowered());
    }

    pub fn lowered(&self) -> Vec<Site> {
        (FIRST_SITE..self.low.len()).filter(|&site| self.low[site]).collect()
    }

    fn flip(&mut self, sites: &[Site]) {
        for &site in sites {
            self.low[site] = !self.low[site];
            for (colour, roundings) in &self.reach[site] {
                self.budgets[*colour].follow(site, roundings, &self.low);
            }
        }
    }

    /// What flipping them would cost on these GPUs.
    fn price_of(prices: &Prices, low: &mut [bool], sites: &[Site], gpus: &[Gpu]) -> f32 {
        let price = sites.iter().map(|&site| prices.flip(site, low, gpus)).sum();
        sites.iter().for_each(|&site| low[site] = !low[site]);
        price
    }

    fn repair(&mut self) {
        while let Some(colour) = self.budgets.iter().position(|budget| !budget.holds()) {
            let reaches = |&site: &Site| self.reach[site].iter().any(|reached| reached.0 == colour);
            let site = self.budgets[colour].worst_site(&self.low).or_else(|| self.lowered().into_iter().find(reaches));
            self.flip(&[site.expect("a colour with no low site does not move")]);
        }
    }

    fn anneal(&mut self, allowed: &[bool]) {
        let sites = Vec::from_iter((FIRST_SITE..allowed.len()).filter(|&site| allowed[site]));
        let moves = (MOVES_FOR_EACH_SITE * sites.len()).min(MAX_MOVES);
        let (mut best, mut above_best) = (self.low.clone(), 0.0);
        for left in (0..moves).rev() {
            let start = sites[self.dice.below(sites.len())];
            let region = self.grow(start, allowed);
            let price = Self::price_of(&self.prices, &mut self.low, &region, &self.prices.gpus)
                + region.len() as f32 * if self.low[start] { -RELUCTANCE } else { RELUCTANCE };
            if price > HEAT * (left as f32 / moves as f32) * self.dice.fraction() as f32 {
                continue;
            }
            self.flip(&region);
            let reached = region.iter().flat_map(|&site| &self.reach[site]);
            if !reached.into_iter().all(|&(colour, _)| self.budgets[colour].holds()) {
                self.flip(&region);
                continue;
            }
            above_best += price;
            if above_best < 0.0 {
                (best, above_best) = (self.low.clone(), 0.0);
            }
        }
        self.flip(&Vec::from_iter(sites.into_iter().filter(|&site| self.low[site] != best[site])));
    }

    /// Some sites around `start` that have its precision.
    fn grow(&mut self, start: Site, allowed: &[bool]) -> Vec<Site> {
        let (mut region, most) = (vec![start], 1 << self.dice.below(6));
        for _ in 0..self.dice.below(most) {
            let around = &self.prices.neighbours[region[self.dice.below(region.len())]];
            let next = around.get(self.dice.below(around.len())).copied();
            let fits = |&next: &Site| allowed[next] && self.low[next] == self.low[start] && !region.contains(&next);
            if let Some(next) = next.filter(fits) {
                region.push(next);
            }
        }
        region
    }

    /// Raises each region again that is dearer on some GPU, or clearly cheaper on none.
    fn drop_losses(&mut self) {
        let mut is_judged = vec![false; self.low.len()];
        for site in self.lowered() {
            if is_judged[site] {
                continue;
            }
            let around = |site: Site| self.prices.neighbours[site].iter().filter(|&&next| self.low[next]);
            let mut region = Vec::from_iter(reachable(vec![site], |site, more| more.extend(around(site))));
            region.sort_unstable();
            region.iter().for_each(|&site| is_judged[site] = true);
            let gain = |&gpu| Self::price_of(&self.prices, &mut self.low, &region, &[gpu]);
            let gains: Vec<f32> = self.prices.gpus.iter().map(gain).collect();
            if gains.iter().any(|&gain| gain < -RELUCTANCE) || gains.iter().all(|&gain| gain < LEAST_GAIN) {
                self.flip(&region);
            }
        }
    }
}
