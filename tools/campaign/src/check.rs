//! Optimises one form of a shader, judges the result, and says whose fault a failure is.

use std::collections::HashMap;

use lunargoo_driver::{Error, Source};
use lunargoo_mutate::{Log, Mutant};
use lunargoo_verify::{Doubt, Request, Settings, Unit, Verdict, Verifier};

use crate::{Blame, Campaign, Finding};

#[derive(Clone)]
pub enum Outcome {
    Passed,
    Unjudged { reason: String, lacks_driver: bool },
    Failed(Failure),
}

#[derive(Clone)]
pub enum Failure {
    Compile {
        detail: String,
        is_fault: bool,
    },
    /// It differs, or the driver could run only the original.
    Run {
        detail: String,
        output: String,
    },
}

impl Failure {
    fn of(error: &Error) -> Self {
        let last = error.diagnostics().last().map(|diagnostic| diagnostic.render(false)).unwrap_or_default();
        Self::Compile { detail: last.lines().next().unwrap_or_default().to_owned(), is_fault: error.is_fault() }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Compile { is_fault, .. }, Self::Compile { is_fault: other, .. }) => is_fault == other,
            (Self::Run { .. }, Self::Run { .. }) => true,
            _ => false,
        }
    }
}

pub struct Checker<'c> {
    campaign: &'c Campaign<'c>,
    pub source: &'c Source,
    request: Request,
    verifiers: &'c mut [Verifier; 2],
    /// By the optimised text, since the optimiser undoes many mutations.
    known: HashMap<String, Outcome>,
}

impl<'c> Checker<'c> {
    pub fn new(
        campaign: &'c Campaign<'c>,
        source: &'c Source,
        settings: &Settings,
        verifiers: &'c mut [Verifier; 2],
    ) -> Self {
        let original = vec![Unit::prepared(source, campaign.plain.options())];
        let request = Request { original, other: Vec::new(), settings: settings.clone() };
        Self { campaign, source, request, verifiers, known: HashMap::new() }
    }

    pub fn check_source(&mut self) -> Outcome {
        self.check(self.source)
    }

    /// Also gives its log.
    pub fn check_mutant(&mut self, mutant: Result<Mutant, lunargoo_mutate::Error>) -> (Option<Log>, Outcome) {
        match mutant {
            Ok(mutant) => {
                let outcome = self.check(&Source::new(self.source.name(), self.source.stage(), mutant.glsl()));
                (Some(mutant.log), outcome)
            }
            Err(lunargoo_mutate::Error::Compile { error, log }) => (Some(*log), Outcome::Failed(Failure::of(&error))),
            Err(error) => (None, Outcome::Unjudged { reason: error.to_string(), lacks_driver: false }),
        }
    }

    fn check(&mut self, input: &Source) -> Outcome {
        let output = match (self.campaign.optimise)(input) {
            Ok(translation) => Unit::all_of(&translation).remove(0).text,
            Err(error) => return Outcome::Failed(Failure::of(&error)),
        };
        if let Some(known) = self.known.get(&output) {
            return known.clone();
        }
        let outcome = match self.verdict(0, &output) {
            Verdict::Same => Outcome::Passed,
            Verdict::Different(detail) | Verdict::Unjudged(Doubt::Other, detail) => {
                Outcome::Failed(Failure::Run { detail, output: output.clone() })
            }
            Verdict::Unjudged(doubt, reason) => Outcome::Unjudged { reason, lacks_driver: doubt == Doubt::NoDriver },
        };
        self.known.insert(output, outcome.clone());
        outcome
    }

    fn verdict(&mut self, driver: usize, text: &str) -> Verdict {
        self.request.other = vec![Unit::new(self.source.stage(), text)];
        self.verifiers[driver].compare(&self.request).verdict
    }

    pub fn explain_source(&mut self, failure: Failure) -> Finding {
        let translation = self.campaign.plain.compile(std::slice::from_ref(self.source)).ok();
        let unoptimised = translation.map(|translation| Unit::all_of(&translation).remove(0).text);
        Finding { input: Some(self.source.text().to_owned()), ..self.explain(unoptimised, failure) }
    }

    pub fn explain_mutant(&mut self, log: &Log, failure: Failure) -> Finding {
        let mutant = lunargoo_mutate::replay(self.campaign.plain, self.source, log).ok();
        self.explain(mutant.map(|mutant| mutant.glsl().to_owned()), failure)
    }

    fn explain(&mut self, unoptimised: Option<String>, failure: Failure) -> Finding {
        let (blame, detail, output) = match failure {
            Failure::Compile { detail, .. } => (Blame::Compiler, detail, None),
            Failure::Run { detail, output } => {
                let blame = if self.verdict(1, &output) == Verdict::Same {
                    Blame::Driver
                } else if unoptimised.as_ref().is_some_and(|text| self.verdict(0, text) == Verdict::Same) {
                    Blame::Optimiser
                } else {
                    Blame::Unoptimised
                };
                (blame, detail, Some(output))
            }
        };
        Finding { blame, detail, log: None, seed: None, input: unoptimised, output }
    }
}
