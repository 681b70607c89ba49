//! What the tests share.

use std::path::Path;

use lunargoo_driver::{Compiler, Level, Options, Source, Stage};
use lunargoo_mutate::{Log, Mutant, mutate, replay};
use serde_json::Value;

/// One of each stage, and two that keep to Appendix A of ES 1.00.
pub const SHADERS: [&str; 7] =
    ["skin.vert", "levels.tesc", "waves.tese", "fan.geom", "lights.frag", "blur.frag", "sums.comp"];

pub fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path)).unwrap()
}

pub fn shader(name: &str) -> Source {
    Source::new(name, Stage::from_path(name).unwrap(), read(&format!("shaders/{name}")))
}

pub fn unoptimised() -> Compiler {
    let mut options = Options::default();
    options.level = Level::None;
    Compiler::new(options)
}

#[track_caller]
pub fn mutant(source: &Source, seed: u64, count: usize) -> Mutant {
    mutate(&unoptimised(), source, seed, count).unwrap_or_else(|error| panic!("seed {seed}: {error}"))
}

/// The steps are named `m1` and so on.
pub fn log_of(source: &Source, steps: &[Value]) -> Log {
    let named = (1..).zip(steps).map(|(number, step)| {
        let mut step = step.clone();
        step["fresh"] = format!("m{number}").into();
        serde_json::from_value(step).unwrap()
    });
    mutant(source, 0, 0).log.with_steps(named.collect())
}

#[track_caller]
pub fn replayed(source: &Source, log: &Log) -> Mutant {
    replay(&unoptimised(), source, log).unwrap_or_else(|error| panic!("{error}\n{}", log.to_json()))
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `LUNARGOO_SEEDS` gives another count.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("LUNARGOO_SEEDS").ok().and_then(|given| given.parse().ok()).unwrap_or(count)
}
