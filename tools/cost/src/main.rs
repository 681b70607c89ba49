//! Fits one GPU's prices to what a judge measured. `docs/internals/costs.md` has the method.

mod fit;

use std::error::Error;
use std::path::Path;

use fit::{Prices, Sample};
use lunargoo_driver::{Compiler, Gpu, Internals, Source, Stage};
use lunargoo_opt::analysis::cost::{self, Unit};
use strum::IntoEnumIterator;

const USAGE: &str = "usage: lunargoo-cost GPU FITTED [UNSEEN...]
Each file is what a judge printed with --per-shader, for lunargoo with no options.";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, fitted, unseen @ ..] = &arguments[..] else { return Err(USAGE.into()) };
    let gpu = Gpu::all().find(|&gpu| <&str>::from(gpu) == name).ok_or(USAGE)?;
    let model: Prices = std::array::from_fn(|at| Unit::iter().nth(at).map_or(0.0, |unit| gpu.model().price_of(unit)));
    // Sums over whole shaders do not tell these apart from other units, or the judge does not see them.
    let kept: &[Unit] = if gpu == Gpu::Amd { &[Unit::Branch] } else { &[Unit::Conversion, Unit::Varying] };
    let prices = fit::fit(&read(gpu, fitted)?, model, kept);
    let row = Unit::iter().zip(prices).map(|(unit, price)| format!("{}: {price:.2}", <&str>::from(unit)));
    println!("{}", row.collect::<Vec<_>>().join(", "));

    for path in [fitted].into_iter().chain(unseen) {
        let samples = read(gpu, path)?;
        for (whose, prices) in [("these prices", &prices), ("the model's", &model)] {
            let [half, most] =
                fit::errors(samples.iter().map(|sample| sample.ratio(prices))).map(|error| error * 100.0);
            println!(
                "{path}, {} shaders, {whose}: half within {half:.0}%, nine in ten within {most:.0}%",
                samples.len()
            );
        }
    }
    Ok(())
}

fn read(gpu: Gpu, path: &str) -> Result<Vec<Sample>, Box<dyn Error>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    Ok(text.lines().filter_map(|line| sample(gpu, line)).collect())
}

/// The judges guess the trips of a loop that the driver keeps, so such shaders are left out.
fn sample(gpu: Gpu, line: &str) -> Option<Sample> {
    let [path, _, output] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
    let (measured, figures) = output.split_once(" (")?;
    let loops = figures.split(['/', ')']).nth(if gpu == Gpu::Amd { 2 } else { 3 });
    let measured = measured.parse().ok().filter(|&cost| cost > 0.0 && loops == Some("0"))?;
    let text = lunargoo_driver::decode(&std::fs::read(path).ok()?);
    let source = Source::new(path, Stage::from_path(Path::new(path))?, text);
    let (shader, _) = Compiler::default().inspect(&[source]).ok()?.pop()?;
    // The judge for phones counts both sides of every branch.
    let skips = |is_uniform| if gpu == Gpu::Amd { gpu.model().skips(is_uniform) } else { 0.0 };
    Some(Sample { units: cost::count(&shader, gpu.model(), &skips), measured })
}
