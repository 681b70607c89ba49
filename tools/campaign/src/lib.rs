//! Hunts for faults of the compiler: mutates a shader, optimises the mutant, runs it beside the original, and
//! shrinks what fails.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod check;
mod reduce;

use std::convert::Infallible;

use lunargoo_driver::{Compiler, Error, Source, Translation};
use lunargoo_gl::Stage;
use lunargoo_gl::generate::{self, Dialect};
use lunargoo_mutate::Log;
use lunargoo_verify::{Promise, Settings, Verifier};

use check::{Checker, Failure, Outcome};

/// A shader to try.
pub struct Subject {
    pub source: Source,
    is_generated: bool,
    /// GLSL defines its results to the bit.
    is_exact: bool,
}

impl Subject {
    pub fn given(source: Source) -> Self {
        Self { source, is_generated: false, is_exact: false }
    }

    /// The seed also chooses the version and the stage. An odd one gives float arithmetic that is not exact.
    pub fn generated(seed: u64) -> Self {
        let (is_exact, dialect) = (seed.is_multiple_of(2), Dialect::ALL[(seed % 3) as usize]);
        let (stage, text) = match dialect {
            _ if !is_exact => generate::inexact::shader(seed),
            Dialect::Es100 => (Stage::Fragment, generate::shader(dialect, seed)),
            _ => (Stage::Compute, generate::shader(dialect, seed)),
        };
        let stage = lunargoo_driver::Stage::from_inner(stage);
        let source = Source::new(format!("generated-{seed}.{}", stage.suffix()), stage, text);
        Self { source, is_generated: true, is_exact }
    }
}

/// Where a fault lies, as far as can be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Blame {
    /// The compiler refused a valid shader, or failed on it.
    #[strum(to_string = "the compiler fails")]
    Compiler,
    /// Only the optimised shader is wrong, and the second driver does not say otherwise.
    #[strum(to_string = "the optimiser changes it")]
    Optimiser,
    /// It differs before it is optimised, and the second driver does not say otherwise. The front end, the mutator
    /// or the printer is at fault, or the original rests on a choice that GLSL leaves open.
    #[strum(to_string = "it differs even unoptimised")]
    Unoptimised,
    /// The second driver finds no difference.
    #[strum(to_string = "the drivers disagree")]
    Driver,
}

/// A fault, once it is shrunk.
#[derive(Debug)]
pub struct Finding {
    pub blame: Blame,
    pub detail: String,
    /// For a mutant: the steps that are needed, and how many there were.
    pub log: Option<(Log, usize)>,
    /// The mutant's seed.
    pub seed: Option<u64>,
    /// What the compiler was given, unless the mutant could not be printed.
    pub input: Option<String>,
    pub output: Option<String>,
}

#[derive(Debug, Default)]
pub struct Summary {
    /// Why the shader and its mutants were passed by, if they were.
    pub unjudged: Option<String>,
    /// No shader can be run on this machine.
    pub lacks_driver: bool,
    /// Those that were judged.
    pub mutants: usize,
    pub findings: Vec<Finding>,
}

/// Stands for the compiler under test, so that a test can plant a fault in it.
pub type Optimise<'c> = &'c (dyn Fn(&Source) -> Result<Translation, Error> + Sync);

pub struct Campaign<'c> {
    /// It prints the mutants, so it has the macros and includes of the run, and does not optimise.
    pub plain: &'c Compiler,
    pub optimise: Optimise<'c>,
    pub settings: Settings,
    /// In each mutant.
    pub steps: usize,
}

impl Campaign<'_> {
    /// Tries the shader as it stands, and then a mutant for each seed. The second verifier has another driver.
    pub fn run(&self, subject: &Subject, seeds: impl Iterator<Item = u64>, verifiers: &mut [Verifier; 2]) -> Summary {
        let promise = if subject.is_exact { Promise::Exact } else { self.settings.promise };
        let settings = Settings { promise, ..self.settings.clone() };
        let mut checker = Checker::new(self, &subject.source, &settings, verifiers);
        let mut summary = Summary::default();
        match checker.check_source() {
            Outcome::Passed => {}
            // A shader that is refused may just be invalid, unless we made it.
            Outcome::Failed(Failure::Compile { detail, is_fault: false }) if !subject.is_generated => {
                return Summary { unjudged: Some(detail), ..summary };
            }
            Outcome::Unjudged { reason, lacks_driver } => {
                return Summary { unjudged: Some(reason), lacks_driver, ..summary };
            }
            Outcome::Failed(failure) => {
                let mut finding = checker.explain_source(failure);
                if subject.is_generated && finding.blame != Blame::Driver {
                    finding = self.reduced(&subject.source, finding, &settings, verifiers);
                }
                return Summary { findings: vec![finding], ..summary };
            }
        }
        for seed in seeds {
            let (log, outcome) =
                checker.check_mutant(lunargoo_mutate::mutate(self.plain, &subject.source, seed, self.steps));
            summary.mutants += usize::from(!matches!(outcome, Outcome::Unjudged { .. }));
            if let (Some(log), Outcome::Failed(failure)) = (log, outcome) {
                summary.findings.push(Finding { seed: Some(seed), ..self.shrunk(&mut checker, &log, failure) });
            }
        }
        summary
    }

    fn shrunk(&self, checker: &mut Checker<'_>, log: &Log, mut failure: Failure) -> Finding {
        let with_steps = |kept: &Log, finding| Finding { log: Some((kept.clone(), log.steps.len())), ..finding };
        let whole = with_steps(log, checker.explain_mutant(log, failure.clone()));
        if whole.blame == Blame::Driver {
            return whole;
        }
        let mut check = |log: &Log| checker.check_mutant(lunargoo_mutate::replay(self.plain, checker.source, log)).1;
        let Ok(short) = lunargoo_mutate::shrink(log, |candidate| {
            Ok::<_, Infallible>(matches!(check(candidate), Outcome::Failed(found) if found.is_like(&failure)))
        });
        if let Outcome::Failed(found) = check(&short) {
            failure = found;
        }
        // Shrinking may have slid from our fault to one of the driver's.
        let finding = checker.explain_mutant(&short, failure);
        if finding.blame == Blame::Driver { whole } else { with_steps(&short, finding) }
    }

    /// With the fewest lines that still show it.
    fn reduced(&self, source: &Source, whole: Finding, settings: &Settings, verifiers: &mut [Verifier; 2]) -> Finding {
        let mut best = None;
        reduce::lines(source.text(), |text| {
            let source = Source::new(source.name(), source.stage(), text);
            let mut checker = Checker::new(self, &source, settings, verifiers);
            let finding = match checker.check_source() {
                Outcome::Failed(Failure::Compile { is_fault: false, detail }) if detail != whole.detail => {
                    return false;
                }
                Outcome::Failed(failure) => checker.explain_source(failure),
                _ => return false,
            };
            (finding.blame == whole.blame).then(|| best = Some(finding)).is_some()
        });
        best.unwrap_or(whole)
    }
}
