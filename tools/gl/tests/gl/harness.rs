//! Runs a job before and after the compiler, and compares.

use std::path::Path;
use std::sync::LazyLock;

use lunargoo_driver::{Compiler, Emit, Level, Options, Source};
use lunargoo_gl::{Device, Driver, Job, Outcome, Stage};
use rayon::prelude::*;

pub static LLVMPIPE: LazyLock<Device> = LazyLock::new(|| {
    let device = Device::open(Driver::Software).unwrap_or_else(|error| panic!("{error}"));
    let renderer = device.renderer().unwrap_or_else(|error| panic!("{error}"));
    assert!(renderer.starts_with("llvmpipe"), "these tests need llvmpipe, but the software renderer is {renderer}");
    device
});

pub fn translate(job: &Job, level: Level) -> Result<Job, String> {
    let mut options = Options::default();
    options.level = level;
    let compiler = Compiler::new(options);
    let mut translated = job.clone();
    for (stage, text) in &mut translated.shaders {
        let stage = lunargoo_driver::Stage::from_inner(*stage);
        let result = compiler.compile(&[Source::new("shader", stage, &*text)]).map_err(|error| error.to_string())?;
        *text = result.stages[0].text(Emit::Glsl).expect("GLSL is made by default").to_owned();
    }
    Ok(translated)
}

/// Writes the last shader where it can be looked at, and gives the path.
pub fn keep(name: &str, job: &Job) -> String {
    let (stage, text) = job.shaders.last().expect("a job has a shader");
    let suffix = if *stage == Stage::Compute { "comp" } else { "frag" };
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.{suffix}", name.replace(' ', "-")));
    std::fs::write(&path, text).expect("Cargo's folder for tests can be written");
    path.display().to_string()
}

/// One job, and how to judge its translations.
pub struct Case {
    pub name: String,
    pub job: Job,
    /// For floats, relative to the greater of 1 and the value. With none, all bits must agree.
    pub tolerance: Option<f32>,
    /// Changes each shader for the driver alone, after the compiler has seen it.
    pub adapt: fn(&str) -> String,
}

impl Case {
    pub fn exact(name: impl Into<String>, job: Job) -> Self {
        Self { name: name.into(), job, tolerance: None, adapt: str::to_owned }
    }

    fn run(&self, job: &Job) -> Result<Outcome, String> {
        let mut job = job.clone();
        job.shaders.iter_mut().for_each(|(_, text)| *text = (self.adapt)(text));
        LLVMPIPE.run(&job).map_err(|error| error.to_string())
    }

    /// Gives the outcome of the original.
    pub fn compare(&self, levels: &[Level]) -> Result<Outcome, String> {
        let blame = |problem: String| format!("{}: {problem}", keep(&self.name, &self.job));
        let before = self.run(&self.job).map_err(|error| blame(format!("the original: {error}")))?;
        for &level in levels {
            let job = translate(&self.job, level).map_err(|error| blame(format!("at {level:?}: {error}")))?;
            let problem = self.run(&job).map_or_else(Some, |after| self.difference(&before, &after));
            if let Some(problem) = problem {
                return Err(blame(format!("as {}: {problem}", keep(&format!("{} {level:?}", self.name), &job))));
            }
        }
        Ok(before)
    }

    fn difference(&self, before: &Outcome, after: &Outcome) -> Option<String> {
        let is_close = |a: u32, b: u32| {
            let (a, b) = (f32::from_bits(a), f32::from_bits(b));
            self.tolerance.is_some_and(|tolerance| (a - b).abs() <= tolerance * a.abs().max(1.0))
        };
        parts(before).zip(parts(after)).find_map(|((name, before), (_, after))| {
            let (at, (&a, &b)) =
                before.iter().zip(after).enumerate().find(|&(_, (&a, &b))| a != b && !is_close(a, b))?;
            Some(format!(
                "word {at} of {name} was {a:#x} ({:?}), and is {b:#x} ({:?})",
                f32::from_bits(a),
                f32::from_bits(b)
            ))
        })
    }
}

fn parts(outcome: &Outcome) -> impl Iterator<Item = (String, &Vec<u32>)> {
    let lists = [("buffer", &outcome.buffers), ("image", &outcome.images), ("target", &outcome.colours)];
    let named = lists
        .into_iter()
        .flat_map(|(kind, list)| list.iter().enumerate().map(move |(index, words)| (format!("{kind} {index}"), words)));
    named.chain([("the depths".to_owned(), &outcome.depth)])
}

/// Whether the words, taken `width` at a time, are not all the same.
pub fn varies(words: &[u32], width: usize) -> bool {
    words.chunks(width).any(|record| record != &words[..width])
}

/// Tries every item, so that one run shows all that fail.
pub fn check_all<T: Sync, R: Send>(items: &[T], check: impl Fn(&T) -> Result<R, String> + Send + Sync) -> Vec<R> {
    assert!(!items.is_empty(), "there is nothing to check");
    let results: Vec<_> = items.par_iter().map(check).collect();
    let failures: Vec<&str> = results.iter().filter_map(|result| result.as_ref().err()).map(String::as_str).collect();
    assert!(failures.is_empty(), "{} of {} failed:\n{}", failures.len(), items.len(), failures.join("\n"));
    results.into_iter().flatten().collect()
}

/// The seeds to try: `LUNARGOO_SEEDS` as a count or a range such as `100..200`, or else this many.
pub fn seeds(default: u64) -> Vec<u64> {
    let text = std::env::var("LUNARGOO_SEEDS").unwrap_or(default.to_string());
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    let number = |text: &str| text.parse::<u64>().expect("LUNARGOO_SEEDS is a count, or a range such as 100..200");
    (number(first)..number(end)).collect()
}

pub fn render(template: &str, context: &tera::Context) -> String {
    tera::Tera::one_off(template, context, false).unwrap_or_else(|error| panic!("{error:?}"))
}
