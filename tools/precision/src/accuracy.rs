//! Checks that the output of a strict translation is never less accurate than its source.
//!
//! Both run on the same inputs. Each result of the source comes with bounds around its exact value,
//! which hold whatever a device rounds, with [`TOLERANCE`] times the error allowed at each rounding.
//! The output's rounded result, and its own bounds at the plain error, must lie within those. So
//! luck in rounding neither hides a fault nor makes one up.

use crate::evaluate::{Device, Evaluator, Stop};
use crate::number::Rounding;
use crate::{Report, Tree};

/// One step of precision costs at least 4 times the error, and from highp 8192 times.
pub const TOLERANCE: f64 = 2.0;

/// Compares the scalars that the source bounds. It does not where it overflows, or rounding could choose its path.
pub fn check(source: &Tree, output: &Tree, samples: u64) -> Report {
    let mut source = Evaluator::new(source, Device { rounding: Rounding::to_nearest(TOLERANCE), speculates: false });
    let mut output = Evaluator::new(output, Device { rounding: Rounding::to_nearest(1.0), speculates: true });
    let mut report = Report::default();
    for sample in 0..samples {
        let (allowed, found) = match (source.run(sample), output.run(sample)) {
            (Ok(allowed), Ok(found)) => (allowed, found),
            (Err(Stop::Undecided(_)), _) => continue,
            (Err(Stop::Unsupported(what)), _) | (_, Err(Stop::Unsupported(what))) => {
                report.faults.push(format!("{what} cannot be evaluated"));
                break;
            }
            (_, Err(Stop::Undecided(line))) => {
                report.faults.push(format!("sample {sample}: only in the output can rounding decide line {line}"));
                continue;
            }
        };
        for (name, allowed) in &allowed {
            for (lane, allowed) in allowed.iter().enumerate().filter(|(_, allowed)| allowed.is_bounded()) {
                let found = found[name][lane];
                report.compared += 1;
                if !allowed.contains(found) {
                    report.faults.push(format!(
                        "sample {sample}: {name}[{lane}] is in {}..{}, but in the source in {}..{}",
                        found.low, found.high, allowed.low, allowed.high
                    ));
                }
            }
        }
    }
    report
}
