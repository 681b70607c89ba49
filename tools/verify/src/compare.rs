//! Decides whether two runs agree.
//!
//! The original's probes say how far each value can move with no program at fault. A value that moves a lot, or
//! is not finite, is ignored; the rest must match within a tolerance that grows with that movement.
//!
//! Special inputs are meant to lie on thresholds, where any nudge moves a value. There a value counts if the original
//! is steady just above its inputs and steady just below, however those two differ.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::run::{Channel, DEPTH, Item, Results, Run, SIDE};
use crate::special::Kind;
use crate::text::probe::POISON;
use crate::trial::Trial;

const RELATIVE: f64 = 2e-4;
/// Times the typical size of the output, taken as at least [`SMALLEST_SCALE`].
const ABSOLUTE: f64 = 1e-4;
const SMALLEST_SCALE: f64 = 0.01;
/// The tolerance that is added for each unit that the probes moved a value.
const SPREAD_GAIN: f64 = 16.0;
/// A value that the probes move by more than this share is ignored.
const UNSTABLE: f64 = 0.01;
const HUGE: f64 = 1e30;
/// The share of an output's values that may differ, for comparisons that rounding flips.
pub const OUTLIERS: f64 = 0.002;
/// How much larger than the original's the other's error at 16 bits may be.
const HALF_GAIN: f64 = 16.0;

/// With special inputs, the share of a component's values that may be unsteady before the rest are steady by chance.
const CHAOTIC: f64 = 0.125;
/// A share of the steady values is taken as if at least one in this many were steady.
const MAX_THINNING: usize = 64;

/// For each trial, the results of its [`Trial::probes`].
pub type Probes = BTreeMap<Trial, Vec<Results>>;

/// What is asked of the other side.
#[derive(Clone, Copy)]
pub struct Standard {
    /// Nothing is tolerated.
    pub is_exact: bool,
    /// A further share of a float's size that it may be off by.
    pub rounding: f64,
    /// A further distance that a colour may be off by.
    pub colour_slack: f64,
    /// The original tests for NaN or infinity.
    pub knows_non_finite: bool,
}

impl Standard {
    /// Whether a result need only stay finite, since its inputs are not and the original does not care.
    pub fn is_lenient(self, trial: Trial) -> bool {
        trial.special == Some(Kind::NonFinite) && !self.knows_non_finite
    }
}

/// One output of the original in one trial.
pub struct Expected<'r> {
    pub trial: Trial,
    pub channel: &'r Channel,
    /// Empty if the original has not been probed.
    probes: Vec<&'r Channel>,
    /// The share of a float's size that it may always be off by. With 0, it must be equal.
    relative: f64,
    slack: f64,
    /// Any finite value will do.
    is_lenient: bool,
    scale: OnceCell<f64>,
    /// For each component.
    is_chaotic: OnceCell<Vec<bool>>,
}

impl Expected<'_> {
    /// The median size of what was written, within bounds.
    fn scale(&self) -> f64 {
        *self.scale.get_or_init(|| {
            let written = (0..self.channel.len()).filter(|&index| self.channel.was_written(index));
            let sizes = written.map(|index| self.channel.get(index).abs()).filter(|size| size.is_normal());
            median(sizes.collect()).clamp(SMALLEST_SCALE, 1.0)
        })
    }

    /// How far the probes move a value. It may be NaN.
    fn spread(&self, index: usize) -> f64 {
        let gap = |a: &Channel, b: &Channel| (a.get(index) - b.get(index)).abs();
        // NaN sorts last.
        let widest = match self.probes[..] {
            [poisoned, zeroed, up, higher, down, lower] => {
                let gaps = [gap(self.channel, poisoned), gap(self.channel, zeroed), gap(up, higher), gap(down, lower)];
                gaps.into_iter().max_by(f64::total_cmp)
            }
            _ => self.probes.iter().map(|probe| gap(self.channel, probe)).max_by(f64::total_cmp),
        };
        widest.unwrap_or(0.0)
    }

    fn is_chaotic(&self, component: usize) -> bool {
        let [_, _, up, higher, down, lower] = self.probes[..] else { return false };
        let jumps = |a: f64, b: f64| (a - b).abs() > UNSTABLE * (a.abs() + self.scale());
        let is_unsteady = |&at: &usize| jumps(up.get(at), higher.get(at)) || jumps(down.get(at), lower.get(at));
        let is_chaotic = |component: usize| {
            let own = (component..self.channel.len()).step_by(self.channel.width);
            let written = own.filter(|&index| self.channel.was_written(index));
            written.clone().filter(is_unsteady).count() as f64 > CHAOTIC * written.count() as f64
        };
        self.is_chaotic.get_or_init(|| (0..self.channel.width).map(is_chaotic).collect())[component]
    }

    /// `None` where the value is to be ignored.
    pub fn tolerance(&self, index: usize) -> Option<f64> {
        if self.is_chaotic(index % self.channel.width) {
            return None;
        }
        let value = self.channel.get(index);
        let (size, spread) = (value.abs(), self.spread(index));
        if !self.channel.scalar.is_float() || self.relative == 0.0 {
            return (spread == 0.0).then_some(0.0);
        }
        // An output that is not written can hold what a probe left behind.
        let is_unwritten = self.probes.first().is_some_and(|probe| probe.get(index) == f64::from(POISON));
        let is_stable = spread <= UNSTABLE * (size + self.scale()) && size < HUGE && !is_unwritten;
        // The least rounding can take a narrow image to its next value.
        let step = if let Item::Texel(format) = self.channel.item { format.step(value) } else { 0.0 };
        is_stable.then(|| step + self.slack + self.relative * size + ABSOLUTE * self.scale() + SPREAD_GAIN * spread)
    }

    /// How far `new` is off, if that is too far.
    fn error(&self, new: &Channel, index: usize) -> Option<f64> {
        let (was, is) = (self.channel.get(index), new.get(index));
        if was == is || (self.is_lenient && is.is_finite()) {
            return None;
        }
        let error = if is.is_nan() { f64::INFINITY } else { (was - is).abs() };
        (error > self.tolerance(index)?).then_some(error)
    }

    /// The values of `new` that are too far off.
    fn errors(&self, new: &Channel) -> impl Iterator<Item = usize> {
        (0..new.len()).filter(move |&index| self.error(new, index).is_some())
    }

    /// The values that count and that the shader wrote, each with its tolerance.
    pub fn live(&self) -> impl Iterator<Item = (usize, f64)> {
        let is_untouched = self.channel.before.as_ref() == Some(&self.channel.words);
        let written =
            (0..if is_untouched { 0 } else { self.channel.len() }).filter(|&index| self.channel.was_written(index));
        written.filter_map(|index| Some((index, self.tolerance(index)?)))
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// How an output departs from what was expected.
pub struct Departure {
    pub output: String,
    /// The one that shows it best.
    pub trial: Trial,
    /// The pixel, vertex or element that does.
    pub place: Option<(Item, usize)>,
    pub detail: String,
    /// Of the values that count.
    pub share: f64,
}

/// All that the original wrote, by output.
pub struct Expectations<'r>(pub BTreeMap<&'r str, Vec<Expected<'r>>>);

impl<'r> Expectations<'r> {
    /// With probes, only those of `trials` that have some.
    pub fn new(run: &'r Run, trials: &[Trial], probes: Option<&'r Probes>, standard: Standard) -> Self {
        let relative = if standard.is_exact { 0.0 } else { RELATIVE + standard.rounding };
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (&trial, results) in trials.iter().filter_map(|trial| run.trials.get_key_value(trial)) {
            let is_lenient = standard.is_lenient(trial);
            for (name, channel) in results {
                let like =
                    |results: &'r Results| results.get(name).filter(|probe| probe.words.len() == channel.words.len());
                let own = probes.map_or(Some(Vec::new()), |probes| probes.get(&trial)?.iter().map(like).collect());
                if let Some(probes) = own {
                    let (scale, is_chaotic) = Default::default();
                    let slack = if is_colour(name, channel) { standard.colour_slack } else { 0.0 };
                    let expected = Expected { trial, channel, probes, relative, slack, is_lenient, scale, is_chaotic };
                    all.entry(name.as_str()).or_default().push(expected);
                }
            }
        }
        Self(all)
    }

    /// Why agreeing with the original would show nothing, if it would not.
    pub fn blindness(&self, has_inputs: bool) -> Option<&'static str> {
        let varies = |trials: &Vec<Expected<'_>>| {
            let mut first = [None; 16];
            trials.iter().any(|one| {
                one.live().any(|(index, tolerance)| {
                    let value = one.channel.get(index);
                    !has_inputs || (*first[index % one.channel.width].get_or_insert(value) - value).abs() > tolerance
                })
            })
        };
        if self.0.values().any(varies) {
            None
        } else if self.0.is_empty() {
            Some("it has no output, or loops for ever in every trial")
        } else if self.0.values().flatten().any(|one| one.live().next().is_some()) {
            Some("what it writes is the same for every input that was tried")
        } else {
            Some("nothing that it writes is defined, finite and repeatable")
        }
    }

    /// The outputs, other than memory, of which no value counted. An array is one output.
    pub fn unseen(&self) -> BTreeSet<&'r str> {
        let is_unseen = |one: &Expected<'_>| !one.channel.item.is_in_memory() && one.live().next().is_none();
        let (unseen, seen): (Vec<_>, Vec<_>) = self.0.iter().partition(|(_, trials)| trials.iter().all(is_unseen));
        let [unseen, seen] =
            [unseen, seen].map(|rows| BTreeSet::from_iter(rows.iter().filter_map(|row| row.0.split('[').next())));
        unseen.into_iter().filter(|name| *name != DEPTH && !seen.contains(name)).collect()
    }

    /// The outputs of which the probes have left some written values, but under half. Each has that share.
    pub fn thin(&self) -> impl Iterator<Item = (&'r str, f64)> {
        self.0.iter().filter(|(_, trials)| !trials[0].probes.is_empty()).filter_map(|(&name, trials)| {
            let written = |one: &Expected<'_>| (0..one.channel.len()).filter(|&at| one.channel.was_written(at)).count();
            let live = trials.iter().map(|one| one.live().count()).sum::<usize>();
            let share = live as f64 / trials.iter().map(written).sum::<usize>() as f64;
            (live > 0 && share < 0.5).then_some((name, share))
        })
    }

    /// The trials in which `new` does not match.
    pub fn failed_trials(&self, new: &Run) -> Vec<Trial> {
        self.trials_with(new, |one, new| one.errors(new).next().is_some())
    }

    /// Those in which more of it fails than chance would explain, where rounding is known to flip comparisons.
    pub fn widely_failed_trials(&self, new: &Run) -> Vec<Trial> {
        self.trials_with(new, |one, new| {
            // Where nearly all are unsteady, the few that are left may be steady by chance.
            let steady = one.live().count().max(one.channel.len() / MAX_THINNING);
            one.errors(new).count() as f64 > CHAOTIC * steady as f64
        })
    }

    /// Those in which a finite value has become NaN or infinite.
    pub fn spoilt_trials(&self, new: &Run) -> Vec<Trial> {
        self.trials_with(new, |one, new| one.errors(new).any(|at| !new.get(at).is_finite()))
    }

    /// Also those in which an output has gone, or has another length.
    fn trials_with(&self, new: &Run, is_wrong: impl Fn(&Expected<'_>, &Channel) -> bool) -> Vec<Trial> {
        let has_failed = |name: &str, one: &Expected<'_>| match find(new, one.trial, name) {
            Some(new) if new.words == one.channel.words => false,
            Some(new) if new.len() == one.channel.len() => is_wrong(one, new),
            Some(_) => !one.is_lenient,
            None => one.live().next().is_some(),
        };
        let all = self.0.iter().flat_map(|(name, trials)| trials.iter().filter(|one| has_failed(name, one)));
        BTreeSet::from_iter(all.map(|one| one.trial)).into_iter().collect()
    }

    /// For each output that does not match.
    pub fn departures(&self, new: &Run) -> Vec<Departure> {
        let strays = new.trials.iter().filter(|(trial, _)| trial.special.is_none()).flat_map(|(&trial, results)| {
            let is_stray = |(name, channel): &(&String, &Channel)| {
                let is_written = channel.before.as_ref().is_some_and(|before| *before != channel.words);
                channel.item.is_in_memory() && is_written && !self.0.is_empty() && !self.0.contains_key(name.as_str())
            };
            let detail = || "is written, and was not".to_owned();
            results.iter().filter(is_stray).map(move |(name, _)| Departure {
                output: name.clone(),
                trial,
                place: None,
                detail: detail(),
                share: 1.0,
            })
        });
        self.0.iter().filter_map(|(name, trials)| departure(name, trials, new)).chain(strays.take(1)).collect()
    }

    /// `old` and `new` each have a run at highp and a run as written. An error up to `floor` is always allowed.
    pub fn lost_precision(&self, old: [&Run; 2], new: [&Run; 2], floor: f64) -> Option<Departure> {
        self.0.iter().find_map(|(&name, trials)| {
            if trials.iter().all(|one| find(new[0], one.trial, name) == find(new[1], one.trial, name)) {
                return None;
            }
            let mut errors = half_errors(name, trials, old).into_iter().zip(half_errors(name, trials, new));
            let (was, is) = errors.find(|(was, is)| *is > HALF_GAIN * was + floor)?;
            let detail = format!("has lost precision: its median error against highp is {is:.2e}, and was {was:.2e}");
            Some(Departure { output: name.to_owned(), trial: trials[0].trial, place: None, detail, share: 1.0 })
        })
    }
}

pub fn is_colour(name: &str, channel: &Channel) -> bool {
    channel.item == Item::Pixel && channel.scalar.is_float() && name != DEPTH
}

pub fn find<'r>(run: &'r Run, trial: Trial, name: &str) -> Option<&'r Channel> {
    run.trials.get(&trial)?.get(name)
}

fn departure(name: &str, trials: &[Expected<'_>], new: &Run) -> Option<Departure> {
    let whole = |trial, detail| Some(Departure { output: name.to_owned(), trial, place: None, detail, share: 1.0 });
    // The largest error, and where it is.
    let (mut count, mut worst) = (0, None::<(f64, &Expected<'_>, usize, f64)>);
    for one in trials {
        let Some(channel) = find(new, one.trial, name) else {
            if one.live().next().is_some() {
                return whole(one.trial, "is no longer written".to_owned());
            }
            continue;
        };
        if channel.words.len() != one.channel.words.len() {
            let [is, was] = [channel, one.channel].map(|channel| channel.len() / channel.width);
            return whole(one.trial, format!("has {is} items with {}, and had {was}", one.trial));
        }
        if channel.words == one.channel.words {
            continue;
        }
        for index in 0..channel.len() {
            if let Some(error) = one.error(channel, index) {
                count += 1;
                worst = worst.filter(|worst| worst.0 >= error).or(Some((error, one, index, channel.get(index))));
            }
        }
    }
    let (error, one, index, is) = worst?;
    let total = trials.iter().map(|one| one.live().count()).sum::<usize>().max(count);
    let (item, shown) = (index / one.channel.width, shown(one.channel, error));
    let detail = format!(
        "differs in {count} of {total} values, by up to {shown}: {}",
        change(one.trial, one.channel, index, is)
    );
    Some(Departure {
        output: name.to_owned(),
        trial: one.trial,
        place: Some((one.channel.item, item)),
        detail,
        share: count as f64 / total as f64,
    })
}

fn shown(channel: &Channel, value: f64) -> String {
    if channel.scalar == lunargoo_lang::Scalar::Float { format!("{:?}", value as f32) } else { value.to_string() }
}

/// Says where a value of `old` is, and that it has become `is`.
pub fn change(trial: Trial, old: &Channel, index: usize, is: f64) -> String {
    let (item, component) = (index / old.width, index % old.width);
    let place = match old.item {
        Item::Pixel => format!("pixel ({}, {})", item % usize::from(SIDE), item / usize::from(SIDE)),
        Item::Vertex => format!("vertex {item}"),
        Item::Element => format!("element {item}"),
        Item::Texel(_) => format!("texel {item}"),
    };
    let [is, was] = [is, old.get(index)].map(|value| shown(old, value));
    format!("with {trial}, component {component} of {place} is {is}, and was {was}")
}

/// For each component, the median relative error that the shader's own precisions cause.
fn half_errors(name: &str, trials: &[Expected<'_>], [exact, written]: [&Run; 2]) -> Vec<f64> {
    let mut errors = vec![Vec::new(); trials[0].channel.width];
    for one in trials {
        let like = |run| find(run, one.trial, name).filter(|channel| channel.words.len() == one.channel.words.len());
        let Some((exact, written)) = like(exact).zip(like(written)) else { continue };
        for (index, _) in one.live() {
            let error = (written.get(index) - exact.get(index)).abs() / (exact.get(index).abs() + one.scale());
            errors[index % one.channel.width].push(error.min(1.0));
        }
    }
    errors.into_iter().map(median).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first `count` values of a picture are `value`, and the rest do not count.
    fn run(trial: Trial, count: usize, value: f32) -> Run {
        let words = (0..4096).map(|at| if at < count { value } else { f32::NAN }.to_bits()).collect();
        let scalar = lunargoo_lang::Scalar::Float;
        let channel = Channel { scalar, width: 4, item: Item::Pixel, words, before: None };
        let (colours, layouts, initial_values) = Default::default();
        Run { trials: [(trial, [("colour".to_owned(), channel)].into())].into(), colours, layouts, initial_values }
    }

    #[test]
    fn a_lone_steady_value_is_no_wide_failure() {
        let trial = Trial::new(0, Some(Kind::NonFinite));
        let standard = Standard { is_exact: false, rounding: 0.0, colour_slack: 0.0, knows_non_finite: true };
        for (count, failures) in [(1, 0), (16, 1)] {
            let old = run(trial, count, 1.0);
            let expected = Expectations::new(&old, &[trial], None, standard);
            assert_eq!(expected.widely_failed_trials(&run(trial, count, 2.0)).len(), failures);
        }
    }
}
