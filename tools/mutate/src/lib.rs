//! Transformations of Top IR that keep a shader's meaning, after Donaldson and others, "Test-Case Reduction and
//! Deduplication Almost for Free with Transformation-Based Compiler Testing" (2021).
//!
//! A [`Step`] names what it changes and what it makes, and checks for itself that it is safe. So any subsequence
//! of a [`Log`] gives an equivalent shader, and [`shrink()`] needs to know nothing about shaders.
//!
//! This crate is internal to lunargoo, and has no stable API. The format of logs is stable.

mod dice;
mod edit;
mod fragile;
mod log;
mod names;
mod probe;
mod region;
mod shrink;
mod signs;
mod slots;
mod steps;
mod subject;
mod survey;

pub use log::{Log, LogError};
use lunargoo_driver::{Compiler, Emit, Internals, Source, Translation};
use lunargoo_gla::verify;
pub use shrink::shrink;
pub use steps::Step;
use subject::Subject;

/// A shader that computes what its source does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mutant {
    /// What the compiler made of the changed Top IR, with its own options.
    pub translation: Translation,
    /// [`replay`] makes the same mutant of it.
    pub log: Log,
    /// The fresh names of the steps that did not apply, as happens once steps before them are dropped.
    pub skipped: Vec<String>,
}

impl Mutant {
    /// Empty if the compiler was not asked for GLSL.
    pub fn glsl(&self) -> &str {
        self.translation.stages[0].text(Emit::Glsl).unwrap_or_default()
    }
}

/// Why there is no mutant.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source or its mutant was refused, or the compiler has a fault.
    #[error("{error}")]
    Compile {
        error: lunargoo_driver::Error,
        /// The steps so far, from which a fault can be shrunk.
        log: Box<Log>,
    },
    #[error(transparent)]
    Log(#[from] LogError),
}

/// Applies `count` steps that `seed` chooses, or fewer if the shader has no place for any.
pub fn mutate(compiler: &Compiler, source: &Source, seed: u64, count: usize) -> Result<Mutant, Error> {
    let mut log = Log::new(source, seed);
    let result = compile(compiler, source, |subject| {
        let mut dice = dice::Dice::new(subject, seed);
        for number in 1..=count {
            let Some(step) = Step::choose(subject, &mut dice, format!("m{number}")) else { break };
            log.steps.push(step.clone());
            step.apply(subject);
        }
    });
    finish(result, log, Vec::new())
}

/// Applies each step of `log` that applies when its turn comes.
pub fn replay(compiler: &Compiler, source: &Source, log: &Log) -> Result<Mutant, Error> {
    log.check(source)?;
    let (mut skipped, mut misfit) = (Vec::new(), None);
    let result = compile(compiler, source, |subject| {
        misfit = log.steps.iter().find_map(|step| {
            let name = step.names().into_iter().find(|name| !subject.names.could_have(name))?;
            Some(LogError::Missing { step: step.fresh().to_owned(), name: name.to_string() })
        });
        for step in log.steps.iter().filter(|_| misfit.is_none()) {
            if !step.apply(subject) {
                skipped.push(step.fresh().to_owned());
            }
        }
    });
    misfit.map_or_else(|| finish(result, log.clone(), skipped), |misfit| Err(misfit.into()))
}

type Compiled = Result<Translation, lunargoo_driver::Error>;

fn compile(compiler: &Compiler, source: &Source, mut change: impl FnMut(&mut Subject)) -> Compiled {
    compiler.compile_transformed(std::slice::from_ref(source), |shader| {
        // The calls of subroutines have a fixed form, so no step has a place there.
        if shader.header.subroutines.is_empty() {
            change(&mut Subject::new(shader));
        }
        verify::top(shader)
    })
}

fn finish(result: Compiled, log: Log, skipped: Vec<String>) -> Result<Mutant, Error> {
    match result {
        Ok(translation) => Ok(Mutant { translation, log, skipped }),
        Err(error) => Err(Error::Compile { error, log: Box::new(log) }),
    }
}
