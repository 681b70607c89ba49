//! `--emit stats`: counts of operations, and estimates for each GPU. `docs/stats.md` gives the format.

use std::collections::{BTreeMap, BTreeSet};

use lunargoo_gla::{Shader, Value};
use lunargoo_lang::{Effects, Op};
use lunargoo_opt::analysis::cost::{self, Gpu};
use lunargoo_opt::passes::tolerance::{self, Outcome, Verdict};
use serde::Serialize;

const FORMAT_VERSION: u32 = 1;

/// By the name of the operation, and then by precision.
type Counts = BTreeMap<&'static str, BTreeMap<&'static str, u64>>;

#[derive(Serialize)]
struct Report {
    version: u32,
    stage: &'static str,
    before: Side,
    after: Side,
    estimates: BTreeMap<&'static str, Estimate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tolerance: Option<Tolerance>,
}

#[derive(Serialize)]
struct Estimate {
    before: u64,
    after: u64,
}

#[derive(Serialize)]
struct Tolerance {
    evidence: &'static str,
    lowered: usize,
    /// All that any kept operation wants.
    wants: BTreeSet<String>,
    kept: Vec<Kept>,
}

#[derive(Serialize)]
struct Kept {
    operation: &'static str,
    name: Option<String>,
    line: u32,
    reason: &'static str,
    wants: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
struct Side {
    /// The estimate of scalar instructions.
    cost: u64,
    total: BTreeMap<&'static str, u64>,
    operations: Counts,
}

/// All are Bottom IR. `tidied` is the source after what any driver would do to it.
pub fn report([before, tidied]: [&Shader; 2], after: &Shader) -> String {
    let estimate = |gpu: Gpu| {
        let [before, after] = [tidied, after].map(|shader| cost::estimate(shader, gpu).round() as u64);
        (gpu.into(), Estimate { before, after })
    };
    let report = Report {
        version: FORMAT_VERSION,
        stage: after.header.stage.into(),
        before: count(before),
        after: count(after),
        estimates: Gpu::all().map(estimate).collect(),
        tolerance: tolerance::report(after).map(describe),
    };
    serde_json::to_string_pretty(&report).expect("the report is plain data") + "\n"
}

fn describe(report: tolerance::Report) -> Tolerance {
    let (lowered, kept): (Vec<_>, Vec<_>) = report.verdicts.into_iter().partition(|x| x.outcome == Outcome::Lowered);
    let wants = kept.iter().flat_map(|verdict| verdict.wants.clone()).collect();
    let describe = |Verdict { op, name, span, outcome, wants }| Kept {
        operation: op.info().name,
        name,
        line: span.line,
        reason: outcome.into(),
        wants,
    };
    let kept = kept.into_iter().map(describe).collect();
    Tolerance { evidence: report.evidence.into(), lowered: lowered.len(), wants, kept }
}

/// A function counts once for each call of it, so that inlining changes nothing.
fn count(shader: &Shader) -> Side {
    let mut calls: std::collections::HashMap<Value, u64> = [(shader.main(), 1)].into();
    let mut side = Side::default();
    for function in shader.functions_in_call_order().into_iter().rev() {
        let times = calls[&function];
        let add = |count: &mut u64| *count = count.saturating_add(times);
        for instruction in function.instructions() {
            if let Some(called) = shader.called_function(instruction) {
                add(calls.entry(called).or_default());
            }
            let is_counted = |op: &Op| {
                !matches!(op, Op::At | Op::Precise) && !matches!(op.info().effects, Effects::Marker | Effects::Access)
            };
            if let Some(op) = shader.op(instruction).filter(is_counted) {
                side.cost = side.cost.saturating_add(times.saturating_mul(cost::work(shader, instruction).into()));
                let precision = shader.precision(instruction).map_or("none", Into::into);
                add(side.total.entry(precision).or_default());
                add(side.operations.entry(op.info().name).or_default().entry(precision).or_default());
            }
        }
    }
    side
}
