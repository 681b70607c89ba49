//! Runs two sides on a GL driver, and comes to a verdict.

mod results;
mod tolerance;

use std::cell::OnceCell;

use lunargoo_gl::Api;
use lunargoo_lang::{Scalar, Stage, Storage};
pub use results::{Comparison, Reruns, Traits, quoted};

use crate::bounds::Bounds;
use crate::compare::{Probes, Standard};
use crate::interface::Interface;
use crate::program::{self, Program};
use crate::run::{self, Failure, Fixed, Harness, Item, Run, Subject, gist};
use crate::serve::{Machine, Side};
use crate::special::Hints;
use crate::text::probe::{self, RUNAWAY, Reach};
use crate::trial::{self, Trial};
use crate::{Doubt, Precisions, Promise, Report, Request, Settings, Unit, Verdict, qualifiers};

/// Of 16 bits.
pub const HALF_ROUNDING: f64 = 1.0 / 1024.0;

pub struct Judge {
    machine: Machine,
    last: Option<(Question, Result<Original, Verdict>)>,
}

/// What decides the results of an original.
#[derive(PartialEq)]
struct Question {
    units: Vec<Unit>,
    settings: Settings,
    is_steadied: bool,
}

/// All that is known of an original.
struct Original {
    program: Program,
    interface: Interface,
    fixed: Fixed,
    hints: Hints,
    is_steadied: bool,
    /// The ordinary ones, and then the special ones. Those that run away are left out.
    trials: Vec<Trial>,
    written: Run,
    /// `None` if it is the same, or cannot be had.
    at_highp: OnceCell<Option<Run>>,
    /// For the ordinary trials.
    probes: OnceCell<Option<Probes>>,
}

/// A side that is being compared with an original.
struct Other {
    program: Program,
    interface: Interface,
    written: Run,
    at_highp: OnceCell<Option<Run>>,
}

struct Sides<'s, 'm> {
    machine: &'m mut Machine,
    original: &'s Original,
    other: &'s Other,
}

impl Judge {
    pub fn new(machine: Machine) -> Self {
        Self { machine, last: None }
    }

    pub fn judge(&mut self, request: &Request) -> Report {
        let Request { original, other, settings } = request;
        let question =
            Question { units: original.clone(), settings: settings.clone(), is_steadied: can_be_steadied(other) };
        let known = self.last.take().filter(|last| last.0 == question);
        let known = known.map_or_else(|| Original::run(&mut self.machine, &question), |last| last.1);
        match &self.last.insert((question, known)).1 {
            Ok(original) => original.judge(&mut self.machine, other, settings).unwrap_or_else(Report::from),
            Err(verdict) => verdict.clone().into(),
        }
    }
}

fn run(machine: &mut Machine, side: Side, subject: Subject<'_>, trials: &[Trial]) -> Result<Run, Failure> {
    let changed = steadied(subject);
    machine.run(side, subject.program.api(), |gl| {
        // If the driver refuses it, the fault may be in what we added.
        let harness = Harness::new(gl, Subject { program: &changed, ..subject });
        harness.or_else(|_| Harness::new(gl, subject))?.run(trials)
    })?
}

/// With zeroed locals, and if the subject asks for them, `invariant` outputs.
fn steadied(subject: Subject<'_>) -> Program {
    let (is_alone, version) = (subject.program.shaders.len() == 1, subject.original.first().header.version);
    subject.program.changed(|shader, _, text| {
        let can_be = subject.is_steadied && probe::has_invariant_outputs(shader.stage(), version);
        let invariant = can_be.then(|| probe::with_invariant_outputs(shader, text, is_alone));
        probe::with_zeroed_locals(shader, invariant.as_deref().unwrap_or(text))
    })
}

/// Both sides must be treated alike, so the original is steadied only if the other can be.
fn can_be_steadied(units: &[Unit]) -> bool {
    let can_be = |unit: &Unit, version| probe::has_invariant_outputs(unit.stage().inner(), version);
    units.iter().all(|unit| program::version_of(&unit.text).is_none_or(|version| can_be(unit, version)))
}

fn at_highp(program: &Program) -> Program {
    program.changed(|shader, _, text| probe::at_highp(shader, text))
}

/// With the most thorough probe that the driver takes. Trials that run away are left out.
///
/// If any trial is ordinary, literals are nudged as well, and of the special ones we learn only whether they end.
fn run_probes(machine: &mut Machine, subject: Subject<'_>, trials: &[Trial], farthest: Reach) -> Option<Probes> {
    let (exact, is_ordinary) = (at_highp(subject.program), trials.iter().any(|trial| trial.special.is_none()));
    Reach::FARTHEST_FIRST.into_iter().filter(|reach| *reach <= farthest).find_map(|reach| {
        let program =
            if reach >= Reach::Variables { steadied(Subject { program: &exact, ..subject }) } else { exact.clone() }
                .changed(|shader, unit, text| {
                    let nudged = (is_ordinary && reach >= Reach::Variables).then(|| probe::with_nudged_literals(text));
                    probe::probe(shader, unit, nudged.as_deref().unwrap_or(text), &run::setting_outputs(shader), reach)
                });
        let probes = machine.run(Side::Original, program.api(), |gl| {
            let (harness, mut probes) = (Harness::new(gl, Subject { program: &program, ..subject })?, Probes::new());
            for &trial in trials {
                let mut runs = trial.probes().map(|probe| harness.trial(probe));
                let first = runs.next().expect("there are several")?;
                let mark = |scalar| if scalar == Scalar::Float { RUNAWAY.to_bits() } else { RUNAWAY as u32 };
                if first.values().all(|channel| !channel.words.contains(&mark(channel.scalar))) {
                    let count = if is_ordinary && trial.special.is_some() { 0 } else { usize::MAX };
                    probes.insert(trial, std::iter::once(Ok(first)).chain(runs).take(count).collect::<Result<_, _>>()?);
                }
            }
            Ok::<_, Failure>(probes)
        });
        probes.ok()?.ok()
    })
}

impl Original {
    fn run(machine: &mut Machine, question: &Question) -> Result<Self, Verdict> {
        let &Question { ref units, ref settings, is_steadied } = question;
        let doubt = |detail: String| Verdict::Unjudged(Doubt::Original, detail);
        let program =
            Program::read(units, None).map_err(|log| doubt(format!("cannot read the original: {}", gist(&log))))?;
        if program.shaders.len() > 1 && program.last().stage() == Stage::Compute {
            return Err(doubt("a compute shader cannot run in one program with other stages".to_owned()));
        }
        let interface = Interface::of(&program, None);
        let fixed = Fixed::new(&program, &interface, settings).map_err(doubt)?;
        let hints = Hints::of(&program, &interface, Bounds::new(&program, &interface, settings));
        let mut trials = trial::all(settings, &hints);
        let subject = Subject {
            program: &program,
            interface: &interface,
            fixed: &fixed,
            original: &program,
            hints: &hints,
            is_steadied,
            colours: None,
        };
        let probes = OnceCell::new();
        if settings.promise != Promise::Exact
            && program.texts().any(|(_, text)| probe::may_run_away(text))
            && let Some(probes) = probes.get_or_init(|| run_probes(machine, subject, &trials, Reach::Indices))
        {
            trials.retain(|trial| probes.contains_key(trial));
        }
        let written = run(machine, Side::Original, subject, &trials).map_err(|failure| match failure {
            Failure::Refused(detail) => doubt(format!("the driver refuses the original: {detail}")),
            Failure::Other(detail) => doubt(format!("cannot run the original: {detail}")),
        })?;
        Ok(Self { program, interface, fixed, hints, is_steadied, trials, written, at_highp: OnceCell::new(), probes })
    }

    fn subject<'s>(&'s self, program: &'s Program, interface: &'s Interface) -> Subject<'s> {
        Subject {
            program,
            interface,
            fixed: &self.fixed,
            original: &self.program,
            hints: &self.hints,
            is_steadied: self.is_steadied,
            colours: Some(&self.written.colours),
        }
    }

    fn own_subject(&self) -> Subject<'_> {
        self.subject(&self.program, &self.interface)
    }

    fn read_other(&self, machine: &mut Machine, units: &[Unit]) -> Result<Program, Verdict> {
        let version = self.program.first().header.version;
        let program = Program::read(units, Some(version)).map_err(|log| {
            let refusal = program::versioned(units, version).into_iter().find_map(|unit| {
                let api = if program::version_of(&unit.text)?.is_es() { Api::Es } else { Api::Desktop };
                machine.run(Side::Other, api, |gl| gl.compile(unit.stage().inner(), &unit.text).err()).ok()?
            });
            let unread = || Verdict::Unjudged(Doubt::Other, format!("cannot read the other: {}", gist(&log)));
            refusal.map_or_else(unread, |error| other_failed(Failure::refused(&error)))
        })?;
        let stages = |program: &Program| program.shaders.iter().map(|shader| shader.stage()).collect::<Vec<_>>();
        if stages(&program) == stages(&self.program) {
            Ok(program)
        } else {
            Err(Verdict::Different("the stages are not the same".into()))
        }
    }

    fn judge(&self, machine: &mut Machine, units: &[Unit], settings: &Settings) -> Result<Report, Verdict> {
        let program = self.read_other(machine, units)?;
        let interface = Interface::of(&program, Some(&self.interface));
        let [old_version, new_version] = [&self.program, &program].map(|program| program.first().header.version);
        if let Some(detail) = interface.unfollowed(&self.interface) {
            return Err(Verdict::Unjudged(Doubt::Other, detail));
        }
        if let Some(difference) =
            interface.difference(&self.interface, |path| settings.precomputed.get(path).is_some()).or_else(|| {
                qualifiers::difference(&self.program, &program, &interface, settings.precisions == Precisions::Kept)
            })
        {
            return Err(Verdict::Different(difference));
        }
        let written =
            run(machine, Side::Other, self.subject(&program, &interface), &self.trials).map_err(other_failed)?;
        if let Some(difference) = self.unseen_difference(&written, !new_version.is_es() && new_version.number >= 120) {
            return Err(Verdict::Different(difference));
        }
        // ES 1.00 holds its colours at mediump, so the driver may round them on one side alone.
        let is_rounded =
            old_version != new_version && [old_version, new_version].iter().any(|version| version.number == 100);
        let rounding = if is_rounded && program.last().stage() == Stage::Fragment { HALF_ROUNDING } else { 0.0 };
        let standard = Standard {
            is_exact: settings.promise == Promise::Exact,
            rounding,
            colour_slack: settings.tolerance.map_or(0.0, f64::from),
            knows_non_finite: self.hints.knows_non_finite,
        };
        let other = Other { program, interface, written, at_highp: OnceCell::new() };
        if settings.tolerance.is_some() && other.program.last().stage() == Stage::Fragment {
            self.judge_within(machine, other, standard, settings)
        } else {
            Ok(self.judge_results(machine, &other, standard, settings))
        }
    }

    fn judge_results(&self, machine: &mut Machine, other: &Other, standard: Standard, settings: &Settings) -> Report {
        let is_es = self.program.api() == Api::Es;
        // The driver does not use every mediump that it is offered, so a faithful translation can expose more of them.
        let offers = |word| self.program.shaders.iter().any(|shader| shader.mentions(word));
        let traits = Traits {
            has_precisions: is_es,
            has_halves: is_es && ["mediump", "lowp", "sampler2D", "samplerCube"].into_iter().any(offers),
            is_regrouped: self.hints.is_regrouped,
            // Before 1.30 an integer need not have 32 bits, or wrap.
            has_short_integers: [&self.program, &other.program].iter().any(|it| it.first().header.version.number < 130),
            has_inputs: self.has_inputs(),
            has_floats: self.has_floats(),
        };
        let (written, trials, probes) = ([&self.written, &other.written], &self.trials[..], &self.probes);
        let reruns = &mut Sides { machine, original: self, other };
        Comparison { written, trials, probes, standard, settings, traits, reruns }.judge().0
    }

    /// The runs of the original and of the other in which the driver has nothing to do at 16 bits.
    fn at_highp<'s>(&'s self, machine: &mut Machine, other: &'s Other) -> [&'s Run; 2] {
        let mut exact = |side, program: &Program, interface| {
            let program = Some(program).filter(|program| program.api() == Api::Es).map(at_highp)?;
            run(machine, side, Subject { program: &program, ..self.subject(&self.program, interface) }, &self.trials)
                .ok()
        };
        let old = self.at_highp.get_or_init(|| exact(Side::Original, &self.program, &self.interface));
        let new = other.at_highp.get_or_init(|| exact(Side::Other, &other.program, &other.interface));
        [old.as_ref().unwrap_or(&self.written), new.as_ref().unwrap_or(&other.written)]
    }

    /// A difference that no result shows, since we fill blocks as the driver lays them out, and set every uniform.
    fn unseen_difference(&self, new: &Run, has_initialisers: bool) -> Option<String> {
        let moved = new.layouts.iter().find_map(|(name, is)| {
            self.written
                .layouts
                .get(name)
                .filter(|was| *was != is)
                .map(|was| format!("`{name}` is {is}, and was {was}"))
        });
        let is_close = |(a, b): (&f32, &f32)| a.to_bits() == b.to_bits() || (a - b).abs() <= 2e-4 * a.abs();
        let changed = new.initial_values.iter().find(|(key, is)| {
            has_initialisers
                && self.written.initial_values.get(key).is_some_and(|was| !was.iter().zip(*is).all(is_close))
        });
        moved.or(changed.map(|((name, _), _)| format!("`{name}` has lost or changed its initialiser")))
    }

    /// With none, a constant result is all that there is to show.
    fn has_inputs(&self) -> bool {
        let is_free = |variable: &&std::rc::Rc<lunargoo_lang::Variable>| self.fixed.elements(&variable.name).is_none();
        self.program.first().used(Storage::In).next().is_some()
            || self.program.shaders.iter().any(|shader| {
                shader.used(Storage::Uniform).chain(shader.used(Storage::Buffer)).filter(is_free).count() > 0
            })
    }

    fn has_floats(&self) -> bool {
        let is_float = |word: &str| {
            ["float", "double", "vec", "dvec", "mat", "dmat", "sampler", "image"]
                .iter()
                .any(|start| word.starts_with(start))
        };
        let has = |text| {
            crate::text::Editor::new(text)
                .runs()
                .flatten()
                .any(|token| is_float(token.text) || (token.is_number() && token.text.contains('.')))
        };
        self.program.texts().any(|(_, text)| has(text))
    }
}

impl<'s> Reruns<'s> for Sides<'s, '_> {
    fn at_highp(&mut self) -> [&'s Run; 2] {
        self.original.at_highp(self.machine, self.other)
    }

    fn probes(&mut self, trials: &[Trial], farthest: Reach) -> Option<Probes> {
        run_probes(self.machine, self.original.own_subject(), trials, farthest)
    }

    fn inputs_at(&self, trial: Trial, item: Item, index: usize) -> Option<String> {
        run::inputs_at(self.original.own_subject(), trial, item, index)
    }
}

fn other_failed(failure: Failure) -> Verdict {
    match failure {
        Failure::Refused(detail) => {
            Verdict::Different(format!("the driver takes the original, but refuses the other: {detail}"))
        }
        Failure::Other(detail) => Verdict::Unjudged(Doubt::Other, format!("cannot run the other: {detail}")),
    }
}
