//! Comes to a verdict with as few runs as it can, since the driver is slow to compile each.
//!
//! Most translations match the original as both stand. Only if they do not are both run again at highp, and only
//! if they still do not is the original probed, to learn which of its results it has no claim to.
//! That is done for the ordinary inputs, and if they show no difference, for the special ones.

mod tolerance;

use std::cell::OnceCell;

use lunargoo_gl::Api;
use lunargoo_lang::{Scalar, Stage, Storage};

use crate::bounds::Bounds;
use crate::compare::{Departure, Expectations, OUTLIERS, Probes, Standard};
use crate::interface::Interface;
use crate::program::{self, Program};
use crate::run::{self, Failure, Fixed, Harness, Run, Subject, gist};
use crate::serve::{Machine, Side};
use crate::special::{Hints, Kind};
use crate::text::probe::{self, RUNAWAY, Reach};
use crate::trial::{self, Trial};
use crate::{Doubt, Precisions, Promise, Report, Request, Settings, Unit, Verdict, pictures, qualifiers};

/// The error that is always allowed where the original has mediump or lowp values, and where it has none.
const HALF_FLOOR: f64 = 1.0 / 128.0;
const FULL_FLOOR: f64 = 1.0 / 65536.0;
/// Of 16 bits.
const HALF_ROUNDING: f64 = 1.0 / 1024.0;
/// What a driver's own regrouping may do where special inputs make terms cancel.
const REGROUPING: f64 = 0.01;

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
        let report = self.judge_ordinary(machine, other, standard, settings);
        let is_blind = match report.verdict {
            Verdict::Different(_) => return report,
            Verdict::Same => false,
            Verdict::Unjudged(..) => true,
        };
        self.judge_special(machine, other, standard, is_blind, settings).unwrap_or(report)
    }

    fn ordinary_trials(&self) -> &[Trial] {
        &self.trials[..self.trials.partition_point(|trial| trial.special.is_none())]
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

    fn judge_ordinary(&self, machine: &mut Machine, other: &Other, standard: Standard, settings: &Settings) -> Report {
        let (trials, is_es) = (self.ordinary_trials(), self.program.api() == Api::Es);
        let expect = |run, probes| Expectations::new(run, trials, probes, standard);
        let expected = expect(&self.written, self.probes.get().and_then(Option::as_ref).filter(|_| !is_es));
        let departures = expected.departures(&other.written);
        if departures.is_empty() || standard.is_exact {
            return self.report(&expected, &other.written, departures, settings);
        }
        let [old, new] = self.at_highp(machine, other);
        // The driver does not use every mediump that it is offered, so a faithful translation can expose more of them.
        let offers = |word| self.program.shaders.iter().any(|shader| shader.mentions(word));
        let is_half = is_es && ["mediump", "lowp", "sampler2D", "samplerCube"].into_iter().any(offers);
        let floor = if is_half { HALF_FLOOR } else { FULL_FLOOR + standard.rounding };
        let departures_from = |expected: &Expectations<'_>| {
            let mut departures = expected.departures(new);
            departures.extend(expected.lost_precision([old, &self.written], [new, &other.written], floor));
            departures
        };
        let expected = expect(old, self.probes.get().and_then(Option::as_ref));
        let departures = departures_from(&expected);
        if departures.is_empty() || self.probes.get().is_some() {
            return self.report(&expected, new, departures, settings);
        }
        let probes = self
            .probes
            .get_or_init(|| run_probes(machine, self.subject(&self.program, &self.interface), trials, Reach::Indices));
        let expected = expect(old, probes.as_ref());
        self.report(&expected, new, departures_from(&expected), settings)
    }

    /// `None` if they add nothing. `is_blind` says that the ordinary inputs showed nothing.
    fn judge_special(
        &self,
        machine: &mut Machine,
        other: &Other,
        standard: Standard,
        is_blind: bool,
        settings: &Settings,
    ) -> Option<Report> {
        let standard = if self.hints.is_regrouped { Standard { rounding: REGROUPING, ..standard } } else { standard };
        // Before 1.30 an integer need not have 32 bits, or wrap.
        let is_old = [&self.program, &other.program].iter().any(|side| side.first().header.version.number < 130);
        let is_fair = |trial: &&Trial| trial.special.is_some_and(|kind| kind != Kind::Bits || !is_old);
        let trials: Vec<Trial> = self.trials.iter().filter(is_fair).copied().collect();
        let expected = Expectations::new(&self.written, &trials, None, standard);
        let failed = expected.failed_trials(&other.written);
        if standard.is_exact || failed.is_empty() {
            let is_news = !failed.is_empty() || (is_blind && expected.blindness(self.has_inputs()).is_none());
            return is_news
                .then(|| self.report(&expected, &other.written, expected.departures(&other.written), settings));
        }
        let [old, new] = self.at_highp(machine, other);
        let failed = Expectations::new(old, &failed, None, standard).failed_trials(new);
        let subject = self.subject(&self.program, &self.interface);
        // Where a clamp rids the original of a NaN of its own making, the other may give any number, but not the NaN.
        let spoilt = Expectations::new(old, &failed, None, standard).spoilt_trials(new);
        let (guarded, rest): (Vec<_>, Vec<_>) =
            failed.iter().partition(|&&trial| spoilt.contains(&trial) && !standard.is_lenient(trial));
        let groups =
            [(guarded, Reach::Approximations), (rest, Reach::Clamps)].into_iter().filter(|group| !group.0.is_empty());
        let probes =
            groups.filter_map(|(trials, reach)| run_probes(machine, subject, &trials, reach)).flatten().collect();
        let probed = Expectations::new(old, &failed, Some(&probes), standard);
        let has_flips = !Expectations::new(old, self.ordinary_trials(), None, standard).failed_trials(new).is_empty();
        let failed = if has_flips { probed.widely_failed_trials(new) } else { probed.failed_trials(new) };
        let expected = Expectations::new(old, &failed, Some(&probes), standard);
        (!failed.is_empty()).then(|| self.report(&expected, new, expected.departures(new), settings))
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

    fn report(
        &self,
        expected: &Expectations<'_>,
        new: &Run,
        departures: Vec<Departure>,
        settings: &Settings,
    ) -> Report {
        // Only floats round, so with none nothing can flip. Special inputs are there to find what flips.
        let allowance = if settings.promise == Promise::Exact || !self.has_floats() { 0.0 } else { OUTLIERS };
        let is_fault = |found: &Departure| found.share > allowance || found.trial.special.is_some();
        let (faults, outliers): (Vec<_>, Vec<_>) = departures.into_iter().partition(is_fault);
        let described = |found: &Departure| format!("{} {}", quoted(&found.output), found.detail);
        let pictures = settings.wants_pictures.then(|| pictures::of(expected, new, faults.first())).flatten();
        let mut notes = Vec::new();
        let verdict = match (faults.first(), expected.blindness(self.has_inputs())) {
            (Some(first), _) => {
                let place = first.place.filter(|_| first.trial.special.is_some());
                let subject = self.subject(&self.program, &self.interface);
                let inputs = place.and_then(|(item, index)| run::inputs_at(subject, first.trial, item, index));
                notes.extend(inputs.map(|inputs| format!("there, {inputs}")));
                notes.extend(faults[1..].iter().map(described));
                Verdict::Different(described(first))
            }
            (None, Some(reason)) => Verdict::Unjudged(Doubt::Blind, format!("the original shows nothing: {reason}")),
            (None, None) => {
                notes.extend(
                    outliers
                        .iter()
                        .map(|found| format!("taken for comparisons that rounding has flipped: {}", described(found))),
                );
                let unseen: Vec<String> = expected.unseen().into_iter().map(quoted).collect();
                notes.extend(
                    (!unseen.is_empty()).then(|| format!("no value was defined and steady for {}", unseen.join(", "))),
                );
                notes.extend(expected.thin().map(|(name, share)| {
                    format!("only {:.0}% of the values were defined and steady for {}", share * 100.0, quoted(name))
                }));
                Verdict::Same
            }
        };
        Report { verdict, notes, pictures }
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

fn quoted(name: &str) -> String {
    if name.contains(' ') { name.to_owned() } else { format!("`{name}`") }
}

fn other_failed(failure: Failure) -> Verdict {
    match failure {
        Failure::Refused(detail) => {
            Verdict::Different(format!("the driver takes the original, but refuses the other: {detail}"))
        }
        Failure::Other(detail) => Verdict::Unjudged(Doubt::Other, format!("cannot run the other: {detail}")),
    }
}
