//! Measures how far the other side's precisions move its colours.
//!
//! It is first judged at highp, as any translation is, which settles what GLSL leaves open and what rounding flips. All
//! that then changes when it runs as written is the work of 16 bits, and no single value of that may be too far off.

use std::cell::OnceCell;

use lunargoo_gl::Api;
use lunargoo_lang::Stage;

use super::{Original, Other, Question, at_highp, run, run_probes};
use crate::compare::{self, Expectations, OUTLIERS, Standard};
use crate::run::{Channel, DEPTH, Item, Run, discarding_out_of_range, inputs_at};
use crate::serve::{Machine, Side};
use crate::text::probe::Reach;
use crate::trial::Trial;
use crate::{Doubt, Precisions, Report, Settings, Unit, Verdict, pictures};

/// If each operation is rounded to 16 bits, it gives whole numbers.
const ROUNDING_TEST: &str = "#version 300 es
    precision mediump float; in vec2 v; out highp float c;
    void main() { float large = v.y + 1024.0; c = (v.x + large) - large; }";

/// A few units in the last place of 32 bits, as a share of the value. Any translation may move it that far.
const LAST_PLACES: f64 = 4.0 * f32::EPSILON as f64;

/// One output in one trial.
struct Measured<'r> {
    name: &'r str,
    trial: Trial,
    old: &'r Channel,
    new: &'r Channel,
    /// The most that the original's own precisions move it.
    own: f64,
    /// For each value that counts: how far it is off, and how far it may be.
    errors: Vec<Option<(f64, f64)>>,
}

impl Measured<'_> {
    fn excesses(&self) -> impl Iterator<Item = (usize, f64)> {
        let is_over = |(index, error): (usize, &Option<(f64, f64)>)| error.filter(|e| e.0 > e.1).map(|e| (index, e.0));
        self.errors.iter().enumerate().filter_map(is_over)
    }

    fn largest(&self) -> f64 {
        self.errors.iter().flatten().map(|error| error.0).fold(0.0, f64::max)
    }

    fn count(&self) -> usize {
        self.errors.iter().flatten().count()
    }
}

/// What is measured against the original at highp.
struct Runs<'r> {
    old_written: &'r Run,
    new_exact: &'r Run,
    new_written: &'r Run,
    /// It has drawn only the pixels whose inputs lie within their ranges.
    in_range: Option<&'r Run>,
}

impl<'r> Runs<'r> {
    fn measure(&self, expected: &Expectations<'r>, tolerance: f64) -> Vec<Measured<'r>> {
        let all = expected.0.iter().flat_map(|(&name, trials)| trials.iter().map(move |one| (name, one)));
        let measured = all.filter_map(|(name, one)| {
            let like = |run| compare::find(run, one.trial, name).filter(|found| found.len() == one.channel.len());
            let (old, written, exact, new) =
                (one.channel, like(self.old_written)?, like(self.new_exact)?, like(self.new_written)?);
            let gap = |a: &Channel, b: &Channel, index| (a.get(index) - b.get(index)).abs().min(f64::INFINITY);
            let drawn = self.in_range.filter(|_| old.item == Item::Pixel);
            let depths = drawn.and_then(|run| compare::find(run, one.trial, DEPTH));
            let slack = if compare::is_colour(name, old) { tolerance } else { 0.0 };
            let counts = |&(index, rounding): &(usize, f64)| {
                let is_in_range = depths.is_none_or(|depths| depths.get(index / old.width) != 1.0);
                is_in_range && gap(old, exact, index) <= rounding + slack && written.get(index).is_finite()
            };
            let counted: Vec<(usize, f64)> = one.live().filter(counts).collect();
            let own = counted.iter().map(|&(index, _)| gap(old, written, index)).fold(0.0, f64::max);
            let mut errors = vec![None; old.len()];
            for (index, rounding) in counted {
                let error = gap(old, new, index).min(gap(written, new, index));
                // A huge value is far off by its last place at 32 bits, which is not what is measured.
                let is_rounding = error <= LAST_PLACES * old.get(index).abs()
                    || (error <= rounding && new.get(index) == exact.get(index));
                let allowed = if slack > 0.0 { slack + LAST_PLACES * old.get(index).abs() } else { rounding };
                errors[index] = Some((if is_rounding { 0.0 } else { error }, allowed + own));
            }
            Some(Measured { name, trial: one.trial, old, new, own, errors })
        });
        measured.collect()
    }
}

fn rounds_to_16_bits(machine: &mut Machine) -> bool {
    let settings = Settings { trials: 1, has_special_inputs: false, ..Settings::default() };
    let units = vec![Unit::new(lunargoo_driver::Stage::Fragment, ROUNDING_TEST)];
    Original::run(machine, &Question { units, settings, is_steadied: true }).is_ok_and(|test| {
        let mut results = test.written.trials.values().filter_map(|results| results.get("c"));
        results.next().is_some_and(|c| (0..c.len()).all(|index| c.get(index).fract() == 0.0))
    })
}

impl Original {
    pub(super) fn judge_within(
        &self,
        machine: &mut Machine,
        mut other: Other,
        standard: Standard,
        settings: &Settings,
    ) -> Result<Report, Verdict> {
        let unmeasured = |why: &str| Verdict::Unjudged(Doubt::Blind, format!("nothing was measured at 16 bits: {why}"));
        self.at_highp(machine, &other);
        let is_es = other.program.api() == Api::Es;
        let written = match other.at_highp.take().flatten() {
            Some(exact) => Some(std::mem::replace(&mut other.written, exact)),
            None if is_es => return Err(unmeasured("the driver cannot run the other at highp")),
            None => None,
        };
        other.at_highp = OnceCell::from(None);
        let mut report = self.judge_results(machine, &other, standard, settings);
        if report.verdict != Verdict::Same {
            return Ok(report);
        }
        if settings.precisions == Precisions::Lost {
            return Err(unmeasured("the other has no translation for ES, and desktop GL ignores mediump"));
        }
        if is_es && !rounds_to_16_bits(machine) {
            return Err(unmeasured("the driver runs mediump at 32 bits; llvmpipe rounds it on a CPU with F16C"));
        }
        report.notes.extend((!is_es).then(|| "desktop GLSL has no mediump, so all of it ran at 32 bits".to_owned()));

        let [old, new_exact] = self.at_highp(machine, &other);
        let in_range = self.run_in_range(machine)?;
        let new_written = written.as_ref().unwrap_or(new_exact);
        let is_idle = is_es && new_written.trials == new_exact.trials;
        report
            .notes
            .extend(is_idle.then(|| "the other gives the same at highp, so 16 bits changed nothing".to_owned()));
        let runs = Runs { old_written: &self.written, new_exact, new_written, in_range: in_range.as_ref() };
        let (tolerance, standard) = (standard.colour_slack, Standard { colour_slack: 0.0, ..standard });
        let trials = Vec::from_iter(self.trials.iter().copied().filter(|&trial| !standard.is_lenient(trial)));
        let mut all = runs.measure(&Expectations::new(old, &trials, None, standard), tolerance);

        // What the original leaves undefined, or cannot hold steady even at 32 bits, does not count.
        let mut failed = Vec::from_iter(all.iter().filter(|one| one.excesses().next().is_some()).map(|one| one.trial));
        failed.sort();
        failed.dedup();
        let (ordinary, special): (Vec<_>, Vec<_>) = failed.iter().partition(|trial| trial.special.is_none());
        let subject = self.own_subject();
        let groups = [(ordinary, Reach::Indices), (special, Reach::Clamps)].into_iter().filter(|own| !own.0.is_empty());
        let probes: compare::Probes =
            groups.filter_map(|(trials, reach)| run_probes(machine, subject, &trials, reach)).flatten().collect();
        all.retain(|one| !probes.contains_key(&one.trial));
        all.extend(runs.measure(&Expectations::new(old, &failed, Some(&probes), standard), tolerance));
        self.report_errors(report, &all, tolerance, settings).ok_or_else(|| {
            unmeasured(if in_range.is_some() {
                "no pixel had its inputs within their ranges"
            } else {
                "it has no colour"
            })
        })
    }

    /// In a whole program the fragment shader's inputs are not ours to choose, and may break their ranges.
    fn run_in_range(&self, machine: &mut Machine) -> Result<Option<Run>, Verdict> {
        if self.program.shaders.len() == 1 || self.hints.bounds.is_empty() {
            return Ok(None);
        }
        let program = at_highp(&self.program).changed(|shader, _, text| match shader.stage() {
            Stage::Fragment => discarding_out_of_range(shader, text, &self.hints.bounds),
            _ => text.to_owned(),
        });
        let subject = crate::run::Subject { program: &program, ..self.own_subject() };
        let failed = |_| Verdict::Unjudged(Doubt::Original, "cannot tell which pixels have inputs in range".to_owned());
        run(machine, Side::Original, subject, &self.trials).map(Some).map_err(failed)
    }

    /// `None` if no colour counted.
    fn report_errors(
        &self,
        mut report: Report,
        all: &[Measured<'_>],
        tolerance: f64,
        settings: &Settings,
    ) -> Option<Report> {
        let colours = || all.iter().filter(|one| compare::is_colour(one.name, one.old) && one.count() > 0);
        let worst = colours().max_by(|a, b| a.largest().total_cmp(&b.largest()))?;
        let (own, total) =
            (colours().map(|one| one.own).fold(0.0, f64::max), colours().map(Measured::count).sum::<usize>());
        let mut line = format!("the largest error is {:.2e}, in {total} values", worst.largest());
        line.extend((own > 0.0).then(|| format!("; the original's own precisions cause up to {own:.2e}")));
        report.notes.insert(0, line);

        let excesses = || all.iter().flat_map(|one| one.excesses().map(move |(index, error)| (one, index, error)));
        let count = excesses().count();
        // An original that is this rough has comparisons that any other rounding flips.
        let is_excused = own > tolerance && count as f64 <= OUTLIERS * total as f64;
        let mut shown = worst;
        if let Some((one, index, error)) = excesses().max_by(|a, b| a.2.total_cmp(&b.2)) {
            let detail = format!(
                "{} is over the tolerance in {count} values, by an error of up to {:?}: {}",
                super::quoted(one.name),
                error as f32,
                compare::change(one.trial, one.old, index, one.new.get(index))
            );
            if is_excused {
                report.notes.push(format!("taken for the original's own rounding: {detail}"));
            } else {
                let subject = self.own_subject();
                let inputs = inputs_at(subject, one.trial, one.old.item, index / one.old.width);
                report.notes.extend(inputs.map(|inputs| format!("there, {inputs}")));
                report.verdict = Verdict::Different(detail);
                shown = if one.old.item == Item::Pixel { one } else { worst };
            }
        }
        let share =
            |index: usize| shown.errors[index].map(|(error, allowed)| if error > 0.0 { error / allowed } else { 0.0 });
        report.pictures = settings.wants_pictures.then(|| pictures::of_errors(shown.old, shown.new, share));
        Some(report)
    }
}
