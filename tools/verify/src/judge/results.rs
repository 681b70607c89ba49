//! Comes to a verdict on results with as few runs as it can, since a driver is slow to compile each.
//!
//! Most translations match the original as both stand. Only if they do not are both run again at highp, and only
//! if they still do not is the original probed, to learn which of its results it has no claim to.
//! That is done for the ordinary inputs, and if they show no difference, for the special ones.

use std::cell::OnceCell;

use crate::compare::{Departure, Expectations, OUTLIERS, Probes, Standard};
use crate::run::{Item, Run};
use crate::special::Kind;
use crate::text::probe::Reach;
use crate::trial::Trial;
use crate::{Doubt, Promise, Report, Settings, Verdict, pictures};

/// The error that is always allowed where the original has mediump or lowp values, and where it has none.
const HALF_FLOOR: f64 = 1.0 / 128.0;
const FULL_FLOOR: f64 = 1.0 / 65536.0;
/// What a driver's own regrouping may do where special inputs make terms cancel.
const REGROUPING: f64 = 0.01;

/// What the judgement may ask of the API that ran the two sides.
pub trait Reruns<'r> {
    /// The runs of the original and of the other in which the driver has nothing to do at 16 bits.
    fn at_highp(&mut self) -> [&'r Run; 2];

    /// Of the original. Trials that run away are left out.
    fn probes(&mut self, trials: &[Trial], farthest: Reach) -> Option<Probes>;

    /// Says what the inputs were at a pixel, vertex or element.
    fn inputs_at(&self, trial: Trial, item: Item, index: usize) -> Option<String>;
}

/// What is known of the original.
pub struct Traits {
    /// As it is written, the driver may run some of it at 16 bits.
    pub has_precisions: bool,
    /// It offers the driver such values.
    pub has_halves: bool,
    /// The driver cannot be kept from regrouping its arithmetic.
    pub is_regrouped: bool,
    /// On one side an integer need not have 32 bits.
    pub has_short_integers: bool,
    /// With none, a constant result is all that there is to show.
    pub has_inputs: bool,
    pub has_floats: bool,
}

pub struct Comparison<'r, 'a> {
    /// Of the original and of the other.
    pub written: [&'r Run; 2],
    /// The ordinary ones, and then the special ones.
    pub trials: &'r [Trial],
    /// For the ordinary trials.
    pub probes: &'r OnceCell<Option<Probes>>,
    pub standard: Standard,
    pub settings: &'r Settings,
    pub traits: Traits,
    pub reruns: &'a mut dyn Reruns<'r>,
}

/// With the trial that shows a difference.
type Judged = (Report, Option<Trial>);

impl<'r> Comparison<'r, '_> {
    pub fn judge(mut self) -> Judged {
        let judged = self.judge_ordinary();
        let is_blind = match judged.0.verdict {
            Verdict::Different(_) => return judged,
            Verdict::Same => false,
            Verdict::Unjudged(..) => true,
        };
        self.judge_special(is_blind).unwrap_or(judged)
    }

    fn ordinary_trials(&self) -> &'r [Trial] {
        &self.trials[..self.trials.partition_point(|trial| trial.special.is_none())]
    }

    fn judge_ordinary(&mut self) -> Judged {
        let (trials, standard, [was, is]) = (self.ordinary_trials(), self.standard, self.written);
        let expect = |run, probes| Expectations::new(run, trials, probes, standard);
        let expected = expect(was, self.probes.get().and_then(Option::as_ref).filter(|_| !self.traits.has_precisions));
        let departures = expected.departures(is);
        if departures.is_empty() || standard.is_exact {
            return self.report(&expected, is, departures);
        }
        let [old, new] = self.reruns.at_highp();
        let floor = if self.traits.has_halves { HALF_FLOOR } else { FULL_FLOOR + standard.rounding };
        let departures_from = |expected: &Expectations<'_>| {
            let mut departures = expected.departures(new);
            departures.extend(expected.lost_precision([old, was], [new, is], floor));
            departures
        };
        let expected = expect(old, self.probes.get().and_then(Option::as_ref));
        let departures = departures_from(&expected);
        if departures.is_empty() || self.probes.get().is_some() {
            return self.report(&expected, new, departures);
        }
        let probes = self.probes.get_or_init(|| self.reruns.probes(trials, Reach::Indices));
        let expected = expect(old, probes.as_ref());
        self.report(&expected, new, departures_from(&expected))
    }

    /// `None` if they add nothing. `is_blind` says that the ordinary inputs showed nothing.
    fn judge_special(&mut self, is_blind: bool) -> Option<Judged> {
        let (standard, [was, is]) = (self.standard, self.written);
        let standard = if self.traits.is_regrouped { Standard { rounding: REGROUPING, ..standard } } else { standard };
        let is_fair =
            |trial: &&Trial| trial.special.is_some_and(|kind| kind != Kind::Bits || !self.traits.has_short_integers);
        let trials: Vec<Trial> = self.trials.iter().filter(is_fair).copied().collect();
        let expected = Expectations::new(was, &trials, None, standard);
        let failed = expected.failed_trials(is);
        if standard.is_exact || failed.is_empty() {
            let is_news = !failed.is_empty() || (is_blind && expected.blindness(self.traits.has_inputs).is_none());
            return is_news.then(|| self.report(&expected, is, expected.departures(is)));
        }
        let [old, new] = self.reruns.at_highp();
        let failed = Expectations::new(old, &failed, None, standard).failed_trials(new);
        // Where a clamp rids the original of a NaN of its own making, the other may give any number, but not the NaN.
        let spoilt = Expectations::new(old, &failed, None, standard).spoilt_trials(new);
        let (guarded, rest): (Vec<_>, Vec<_>) =
            failed.iter().partition(|&&trial| spoilt.contains(&trial) && !standard.is_lenient(trial));
        let groups =
            [(guarded, Reach::Approximations), (rest, Reach::Clamps)].into_iter().filter(|group| !group.0.is_empty());
        let probes = groups.filter_map(|(trials, reach)| self.reruns.probes(&trials, reach)).flatten().collect();
        let probed = Expectations::new(old, &failed, Some(&probes), standard);
        let has_flips = !Expectations::new(old, self.ordinary_trials(), None, standard).failed_trials(new).is_empty();
        let failed = if has_flips { probed.widely_failed_trials(new) } else { probed.failed_trials(new) };
        let expected = Expectations::new(old, &failed, Some(&probes), standard);
        (!failed.is_empty()).then(|| self.report(&expected, new, expected.departures(new)))
    }

    fn report(&self, expected: &Expectations<'_>, new: &Run, departures: Vec<Departure>) -> Judged {
        let settings = self.settings;
        // Only floats round, so with none nothing can flip. Special inputs are there to find what flips.
        let allowance = if settings.promise == Promise::Exact || !self.traits.has_floats { 0.0 } else { OUTLIERS };
        let is_fault = |found: &Departure| found.share > allowance || found.trial.special.is_some();
        let (faults, outliers): (Vec<_>, Vec<_>) = departures.into_iter().partition(is_fault);
        let described = |found: &Departure| format!("{} {}", quoted(&found.output), found.detail);
        let pictures = settings.wants_pictures.then(|| pictures::of(expected, new, faults.first())).flatten();
        let mut notes = Vec::new();
        let verdict = match (faults.first(), expected.blindness(self.traits.has_inputs)) {
            (Some(first), _) => {
                let place = first.place.filter(|_| first.trial.special.is_some());
                let inputs = place.and_then(|(item, index)| self.reruns.inputs_at(first.trial, item, index));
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
        (Report { verdict, notes, pictures }, faults.first().map(|fault| fault.trial))
    }
}

pub fn quoted(name: &str) -> String {
    if name.contains(' ') { name.to_owned() } else { format!("`{name}`") }
}
