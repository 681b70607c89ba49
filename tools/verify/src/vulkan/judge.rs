//! Comes to a verdict on each form of the other side, with one run of the original.

use std::cell::OnceCell;

use lunargoo_vulkan::Device;
use spirv::{Capability, Decoration, Op, StorageClass};

use super::constants::Constants;
use super::harness::Harness;
use super::module::Module;
use super::plan::Plan;
use super::{Trouble, contract, edit, probe};
use crate::compare::{Probes, Standard};
use crate::judge::{Comparison, HALF_ROUNDING, Reruns, Traits};
use crate::run::{Item, Run};
use crate::serve::{Side, announce};
use crate::text::probe::Reach;
use crate::trial::{self, Trial};
use crate::{Code, Doubt, Picture, Promise, Report, Settings, Verdict, VulkanRequest};

/// What a few operations on halves may differ by, as a share of their result.
const HALVES: f64 = 8.0 * HALF_ROUNDING;

/// All that is known of an original.
struct Original<'o> {
    device: &'o Device,
    plan: &'o Plan<'o>,
    /// Those that run away are left out.
    trials: Vec<Trial>,
    written: Run,
    at_highp: OnceCell<Option<Run>>,
    probes: OnceCell<Option<Probes>>,
}

struct Sides<'s> {
    original: &'s Original<'s>,
    other: &'s [Module],
    written: &'s Run,
    at_highp: &'s OnceCell<Option<Run>>,
}

pub fn judge(device: &Device, request: &VulkanRequest) -> Report {
    judge_forms(device, request).unwrap_or_else(|trouble| match trouble {
        Trouble::Refused(detail) => {
            Verdict::Unjudged(Doubt::Unfit, format!("the original is refused: {detail}")).into()
        }
        Trouble::Unfit(detail) => Verdict::Unjudged(Doubt::Unfit, format!("cannot run the original: {detail}")).into(),
    })
}

fn read(side: Side, codes: &[Code], settings: &Settings) -> Result<Vec<Module>, Trouble> {
    announce(side);
    let read = |code| {
        let mut module = Module::read(code)?;
        Constants::set(&mut module, settings).map(|()| module)
    };
    codes.iter().map(read).collect()
}

/// The trouble is the original's.
fn judge_forms(device: &Device, request: &VulkanRequest) -> Result<Report, Trouble> {
    let settings = &request.settings;
    let modules = read(Side::Original, &request.original, settings)?;
    let others = Vec::from_iter(request.others.iter().map(|codes| read(Side::Other, codes, settings)));
    let plan = Plan::new(&modules, &Vec::from_iter(others.iter().flatten().flatten()), settings)?;
    let original = Original::run(device, &plan, settings)?;
    let mut reports = Vec::new();
    for (codes, other) in request.others.iter().zip(others) {
        let is_module = |code: &Code| matches!(code, Code::Spirv { .. });
        let are_modules = request.original.iter().chain(codes).all(is_module);
        let mut report = other.and_then(|other| original.judge(&other, are_modules, settings)).unwrap_or_else(
            |trouble| match trouble {
                Trouble::Refused(detail) => {
                    Verdict::Different(format!("the original is taken, but the other is refused: {detail}")).into()
                }
                Trouble::Unfit(detail) => {
                    Verdict::Unjudged(Doubt::Other, format!("cannot run the other: {detail}")).into()
                }
            },
        );
        report.pictures = report.pictures.map(|pictures| pictures.map(Picture::upside_down));
        if request.others.len() > 1 && !matches!(report.verdict, Verdict::Same | Verdict::Unjudged(Doubt::Blind, _)) {
            let form = if codes.iter().all(is_module) { "SPIR-V" } else { "GLSL" };
            report.notes.push(format!("that is of the translation to {form}"));
        }
        if matches!(report.verdict, Verdict::Different(_)) {
            return Ok(report);
        }
        reports.push(report);
    }
    Ok(reports.into_iter().min_by_key(|report| report.verdict == Verdict::Same).expect("there is another side"))
}

fn run(device: &Device, plan: &Plan<'_>, side: Side, modules: &[Module], trials: &[Trial]) -> Result<Run, Trouble> {
    announce(side);
    let harness = Harness::new(device, plan, modules)?;
    let results = |&trial: &Trial| Ok((trial, harness.trial(trial)?.unwrap_or_default()));
    Ok(Run { trials: trials.iter().map(results).collect::<Result<_, Trouble>>()?, ..Run::default() })
}

/// Trials that run away are left out. If any trial is ordinary, of the special ones we learn only whether they end.
fn run_probes(device: &Device, plan: &Plan<'_>, trials: &[Trial], reach: Reach) -> Option<Probes> {
    announce(Side::Original);
    let harness = |is_poisoned| {
        let probe = |module| probe::probe(&edit::at_highp(module), is_poisoned, reach, plan.slots.watch);
        Harness::new(device, plan, &Vec::from_iter(plan.original.iter().map(probe))).ok()
    };
    let (harnesses, mut probes) = ([harness(false)?, harness(true)?], Probes::new());
    let is_ordinary = trials.iter().any(|trial| trial.special.is_none());
    for &trial in trials {
        let is_glanced_at = is_ordinary && trial.special.is_some();
        let runs = trial.probes().take(if is_glanced_at { 1 } else { usize::MAX });
        let runs = runs.map(|probe| harnesses[usize::from(probe.is_poisoned)].trial(probe));
        if let Some(results) = runs.collect::<Result<Option<Vec<_>>, _>>().ok()? {
            probes.insert(trial, if is_glanced_at { Vec::new() } else { results });
        }
    }
    Some(probes)
}

fn has_precisions(modules: &[Module]) -> bool {
    modules.iter().any(|module| module.has_decoration(Decoration::RelaxedPrecision))
}

impl<'o> Original<'o> {
    fn run(device: &'o Device, plan: &'o Plan<'o>, settings: &Settings) -> Result<Self, Trouble> {
        let (mut trials, probes) = (trial::all(settings, &plan.hints), OnceCell::new());
        if settings.promise != Promise::Exact
            && plan.original.iter().any(probe::has_loops)
            && let Some(probes) = probes.get_or_init(|| run_probes(device, plan, &trials, Reach::Indices))
        {
            trials.retain(|trial| probes.contains_key(trial));
        }
        let written = run(device, plan, Side::Original, plan.original, &trials)?;
        Ok(Self { device, plan, trials, written, at_highp: OnceCell::new(), probes })
    }

    fn judge(&self, other: &[Module], are_modules: bool, settings: &Settings) -> Result<Report, Trouble> {
        let (plan, modules) = (self.plan, self.plan.original);
        if let Some(difference) = contract::difference([modules, other], &plan.resources, are_modules)? {
            return Ok(Verdict::Different(difference).into());
        }
        let written = run(self.device, plan, Side::Other, other, &self.trials)?;
        let has_halves = |it: &Module| it.has_capability(Capability::Float16);
        let standard = Standard {
            is_exact: settings.promise == Promise::Exact,
            rounding: if modules.iter().any(has_halves) { HALVES } else { 0.0 },
            colour_slack: 0.0,
            knows_non_finite: plan.hints.knows_non_finite,
        };
        let has_floats = |it: &Module| it.code.types_global_values.iter().any(|own| own.class.opcode == Op::TypeFloat);
        let traits = Traits {
            has_precisions: has_precisions(modules),
            has_halves: has_precisions(modules),
            is_regrouped: false,
            has_short_integers: false,
            has_inputs: plan.hints.has_inputs || modules[0].used_variables(StorageClass::Input).next().is_some(),
            has_floats: modules.iter().any(has_floats),
        };
        let reruns = &mut Sides { original: self, other, written: &written, at_highp: &OnceCell::new() };
        let (written, trials, probes) = ([&self.written, &written], &self.trials[..], &self.probes);
        let (mut report, trial) = Comparison { written, trials, probes, standard, settings, traits, reruns }.judge();
        if let Some(trial) = trial {
            let values = plan.constants.values(plan.constants.variant_of(trial));
            let values = Vec::from_iter(values.map(|(_, constant, value)| format!("{} = {value}", constant.name)));
            report.notes.extend((!values.is_empty()).then(|| format!("that seed specialises {}", values.join(", "))));
        }
        Ok(report)
    }
}

impl<'s> Reruns<'s> for Sides<'s> {
    fn at_highp(&mut self) -> [&'s Run; 2] {
        let Original { device, plan, trials, .. } = self.original;
        let exact = |side, modules: &[Module]| {
            let modules = has_precisions(modules).then(|| Vec::from_iter(modules.iter().map(edit::at_highp)))?;
            run(device, plan, side, &modules, trials).ok()
        };
        let old = self.original.at_highp.get_or_init(|| exact(Side::Original, plan.original));
        let new = self.at_highp.get_or_init(|| exact(Side::Other, self.other));
        [old.as_ref().unwrap_or(&self.original.written), new.as_ref().unwrap_or(self.written)]
    }

    fn probes(&mut self, trials: &[Trial], farthest: Reach) -> Option<Probes> {
        run_probes(self.original.device, self.original.plan, trials, farthest)
    }

    fn inputs_at(&self, trial: Trial, item: Item, index: usize) -> Option<String> {
        self.original.plan.inputs_at(trial, item, index)
    }
}
