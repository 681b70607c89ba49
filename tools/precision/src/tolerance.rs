//! Measures how far the colours of a translation with a tolerance lie from those of its source.

use crate::Tree;
use crate::evaluate::{Device, Evaluator, Stop};
use crate::number::Rounding;

/// The largest distance, for inputs from 0 to 1, on a device that rounds to the nearest and on one that truncates.
///
/// Texels then lie between -1 and 2.
pub fn largest_error(source: &Tree, output: &Tree, samples: u64) -> Result<f64, String> {
    let mut largest: f64 = 0.0;
    for truncates in [false, true] {
        let device = Device { rounding: Rounding { slack: 0.0, truncates }, speculates: true };
        let [mut source, mut output] = [source, output].map(|tree| Evaluator::new(tree, device));
        (source.draw, output.draw) = (draw, draw);
        for sample in 0..samples {
            let (wanted, found) = match (source.run(sample), output.run(sample)) {
                (Err(Stop::Undecided(_)), _) => continue,
                (Ok(wanted), Ok(found)) => (wanted, found),
                (Err(stop), _) | (_, Err(stop)) => return Err(format!("sample {sample}: {stop:?}")),
            };
            let lanes = wanted.iter().flat_map(|(name, wanted)| wanted.iter().zip(&found[name]));
            for (wanted, found) in lanes.filter(|(wanted, _)| wanted.is_bounded()) {
                let error = if found.is_bounded() { (found.rounded - wanted.rounded).abs() } else { f64::INFINITY };
                largest = largest.max(error);
            }
        }
    }
    Ok(largest)
}

/// Errors are largest where products are, and where a tiny number is lost.
fn draw(random: &mut fastrand::Rng) -> f64 {
    match random.u8(..8) {
        0 => random.f64().powi(16),
        1..4 => random.f64(),
        _ => 1.0 - random.f64() / 32.0,
    }
}
