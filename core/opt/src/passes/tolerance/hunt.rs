//! Searches for the inputs on which a colour's bound is largest.
//!
//! Random inputs would miss a highlight or a narrow band. So the hunt first keeps, for each value in the shader, the
//! inputs that made it least and greatest, and for each rounding those that gave it the largest share, and breeds from
//! these, as a fuzzer does from coverage. It then climbs from the best of them to the worst case of a given choice.
//! A peak with flat ground all around it shows only in intervals, so it also narrows the ranges down to one point.

use std::rc::Rc;

use super::colour::{Colour, Shares};
use super::dice::Dice;
use super::interval::Interval;

/// A colour with more inputs would get too thin a search.
const MAX_INPUTS: usize = 256;
const CLIMBERS: usize = 4;
/// How often each range is cut in two.
const CUTS: usize = 20;
/// How many of the samples that break the limit are worth telling.
const MAX_FINDS: usize = 12;
/// What stands for the end of a range that has none.
const FAR: f64 = 1e6;

struct Sample {
    inputs: Vec<f64>,
    shares: Shares,
}

pub struct Hunt {
    dice: Dice,
    samples: Vec<Rc<Sample>>,
    /// The proved share of each rounding that no sample has shown to reach the colour, and else 0.
    unseen: Shares,
    /// How many samples one climb takes.
    effort: usize,
}

impl Hunt {
    pub fn suits(colour: &Colour) -> bool {
        (1..=MAX_INPUTS).contains(&colour.inputs.len())
    }

    /// `source` is the choice that changes nothing.
    pub fn explore(colour: &mut Colour, proved: &Shares, source: &[bool]) -> Self {
        let effort = (8 * colour.inputs.len()).clamp(48, 384);
        let mut hunt = Self { dice: Dice::default(), samples: Vec::new(), unseen: vec![0.0; proved.len()], effort };
        let mut records: Vec<(f64, Rc<Sample>)> = Vec::new();
        for trial in 0..8 * effort {
            let inputs = match trial {
                0 => colour.inputs.iter().map(|range| range.high.min(FAR).max(range.low)).collect(),
                _ if trial < effort => hunt.scatter(colour),
                _ => {
                    let parent = hunt.dice.below(records.len());
                    hunt.vary(colour, &records[parent].1.inputs)
                }
            };
            let sample = hunt.take(colour, inputs, source);
            let extremes = colour.values.iter().flat_map(|value| [value.high, -value.low]);
            for (index, score) in sample.shares.iter().copied().chain(extremes).enumerate() {
                match records.get_mut(index) {
                    Some(record) if score > record.0 => *record = (score, Rc::clone(&sample)),
                    Some(_) => {}
                    None => records.push((score, Rc::clone(&sample))),
                }
            }
        }
        for (index, (share, sample)) in records.into_iter().take(proved.len()).enumerate() {
            hunt.unseen[index] = if share > 0.0 { 0.0 } else { proved[index] };
            if !hunt.samples.iter().any(|known| Rc::ptr_eq(known, &sample)) {
                hunt.samples.push(sample);
            }
        }
        hunt
    }

    /// The shares on inputs where `low` moves the colour by more than `limit`. It tries harder before it finds none.
    pub fn find(&mut self, colour: &mut Colour, low: &[bool], limit: f64) -> Vec<Shares> {
        for (effort, descents) in [(self.effort / 2, 0), (4 * self.effort, 2)] {
            for _ in 0..descents {
                let inputs = self.descend(colour, low);
                let top = self.climb(colour, &inputs, low, self.effort);
                self.samples.push(top);
            }
            for (_, start) in self.ranked(colour, low).into_iter().take(CLIMBERS) {
                let top = self.climb(colour, &start.inputs, low, effort);
                self.samples.push(top);
            }
            let finds = self.ranked(colour, low).into_iter().take_while(|(total, _)| *total > limit).take(MAX_FINDS);
            let finds: Vec<Shares> = finds.map(|(_, sample)| self.shares(&sample)).collect();
            if !finds.is_empty() {
                return finds;
            }
        }
        Vec::new()
    }

    fn shares(&self, sample: &Sample) -> Shares {
        sample.shares.iter().zip(&self.unseen).map(|(share, unseen)| share.max(*unseen)).collect()
    }

    /// The worst first.
    fn ranked(&self, colour: &Colour, low: &[bool]) -> Vec<(f64, Rc<Sample>)> {
        let score = |sample: &Rc<Sample>| (colour.total(&self.shares(sample), low), Rc::clone(sample));
        let mut ranked = Vec::from_iter(self.samples.iter().map(score));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Climbers that start from one peak would only find it again.
        ranked.dedup_by_key(|(total, _)| *total);
        ranked
    }

    /// Cuts each range in turn, and keeps the part with the larger bound.
    fn descend(&mut self, colour: &mut Colour, low: &[bool]) -> Vec<f64> {
        let near =
            |range: &Interval| if range.is_bounded() { *range } else { range.within(Interval::around_zero(FAR)) };
        let mut ranges: Vec<Interval> = colour.inputs.iter().map(near).collect();
        let first = self.dice.below(ranges.len());
        for turn in first..first + CUTS * ranges.len() {
            let index = turn % ranges.len();
            let Interval { low: start, high: end } = ranges[index];
            let cut = start + (end - start) * (0.4 + 0.2 * self.dice.fraction());
            let parts = [Interval::new(start, cut), Interval::new(cut, end)];
            let [below, above] = parts.map(|part| {
                ranges[index] = part;
                let shares = colour.bound(ranges.iter().copied(), low);
                colour.total(&shares, low)
            });
            ranges[index] = parts[if below == above { self.dice.below(2) } else { usize::from(above > below) }];
        }
        ranges.iter().map(|range| range.high).collect()
    }

    fn climb(&mut self, colour: &mut Colour, start: &[f64], low: &[bool], effort: usize) -> Rc<Sample> {
        let mut best = self.take(colour, start.to_vec(), low);
        let mut height = colour.total(&best.shares, low);
        for _ in 0..effort {
            let inputs = self.vary(colour, &best.inputs);
            let sample = self.take(colour, inputs, low);
            let total = colour.total(&sample.shares, low);
            if total >= height {
                (best, height) = (sample, total);
            }
        }
        best
    }

    fn take(&self, colour: &mut Colour, inputs: Vec<f64>, low: &[bool]) -> Rc<Sample> {
        Rc::new(Sample { shares: colour.bound(inputs.iter().copied().map(Interval::at), low), inputs })
    }

    /// Fresh inputs, of which some share is at the top of their ranges, where colours are brightest.
    fn scatter(&mut self, colour: &Colour) -> Vec<f64> {
        let share = self.dice.fraction();
        let pick = |&range: &Interval| {
            if self.dice.fraction() < share { range.high.min(FAR).max(range.low) } else { self.draw(range, 0.0) }
        };
        colour.inputs.iter().map(pick).collect()
    }

    fn vary(&mut self, colour: &Colour, parent: &[f64]) -> Vec<f64> {
        let mut inputs = parent.to_vec();
        for _ in 0..1 << self.dice.below(3) {
            let (to, from) = (self.dice.below(inputs.len()), self.dice.below(inputs.len()));
            // The lanes of a vector are neighbours.
            let lanes = if self.dice.below(4) == 0 { 3 } else { 1 };
            let (kind, scale) = (self.dice.below(12), self.scale(12));
            for (index, range) in colour.inputs.iter().enumerate().skip(to).take(lanes) {
                let value = match kind {
                    0 => parent[(from + index - to) % parent.len()],
                    1 => parent[index] * scale,
                    _ => self.draw(*range, parent[index]),
                };
                inputs[index] = value.clamp(range.low, range.high);
            }
        }
        inputs
    }

    /// An end of the range, zero, any number in it, or one near `old`.
    fn draw(&mut self, range: Interval, old: f64) -> f64 {
        let (low, high) = match range.is_bounded() {
            true => (range.low, range.high),
            false => (-FAR * self.scale(30), FAR * self.scale(30)),
        };
        let value = match self.dice.below(10) {
            0 => low,
            1 | 2 => high,
            3 => 0.0,
            4 | 5 => low + (high - low) * self.dice.fraction(),
            _ => old + (high - low) * self.scale(10) * (self.dice.fraction() - 0.5),
        };
        value.clamp(range.low, range.high)
    }

    /// One of so many powers of a half, from 1 down.
    fn scale(&mut self, count: usize) -> f64 {
        1.0 / f64::from(1_u32 << self.dice.below(count))
    }
}
