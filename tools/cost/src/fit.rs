//! Robust least squares on relative errors, with no price below zero.

use lunargoo_opt::analysis::cost::{Unit, Units};
use strum::EnumCount;

pub type Prices = [f32; Unit::COUNT];

#[derive(Clone, Copy)]
pub struct Sample {
    pub units: Units,
    pub measured: f32,
}

impl Sample {
    /// The estimate over the measure.
    pub fn ratio(&self, prices: &Prices) -> f32 {
        self.units.0.iter().zip(prices).map(|(count, price)| count * price).sum::<f32>() / self.measured
    }
}

/// Coordinate descent from `prices`. A shader that is far off counts for little, since a driver has seen something in it
/// that no price tells, such as a specialisation constant. Those `kept`, and those that no sample has, stay.
pub fn fit(samples: &[Sample], mut prices: Prices, kept: &[Unit]) -> Prices {
    const ROUNDS: usize = 400;
    const USUAL_ERROR: f32 = 0.1;
    let free = (0..Unit::COUNT).filter(|&unit| kept.iter().all(|&own| own as usize != unit));
    for unit in free.cycle().take(ROUNDS * Unit::COUNT) {
        let (mut slope, mut curvature) = (0.0, f32::MIN_POSITIVE);
        for sample in samples {
            let (share, error) = (sample.units.0[unit] / sample.measured, 1.0 - sample.ratio(&prices));
            let weight = share / (1.0 + (error / USUAL_ERROR).powi(2));
            (slope, curvature) = (slope + weight * error, curvature + weight * share);
        }
        prices[unit] = (prices[unit] + slope / curvature).max(0.0);
    }
    prices
}

/// The relative errors that half of the ratios, and nine in ten, stay within.
pub fn errors(ratios: impl IntoIterator<Item = f32>) -> [f32; 2] {
    let mut errors: Vec<f32> = ratios.into_iter().map(|ratio| (ratio - 1.0).abs()).collect();
    errors.sort_by(f32::total_cmp);
    [5, 9].map(|tenths| errors.get(errors.len() * tenths / 10).copied().unwrap_or(f32::NAN))
}

#[test]
fn finds_the_prices_despite_an_outlier_and_none_below_zero() {
    let sample = |n: u32| {
        let (plain, slow, branches) = ((n % 7 + 9) as f32, (n % 5) as f32, (n % 3) as f32);
        let units = Unit::Plain * plain + Unit::Slow * slow + Unit::Branch * branches;
        Sample { units, measured: if n == 50 { 1.0 } else { plain + 4.0 * slow - 0.01 * branches } }
    };
    let prices = fit(&Vec::from_iter((0..105).map(sample)), [2.0; Unit::COUNT], &[]);
    let found = [Unit::Plain, Unit::Slow, Unit::Branch].map(|unit| (prices[unit as usize] * 10.0).round());
    assert_eq!(found, [10.0, 40.0, 0.0]);
}
