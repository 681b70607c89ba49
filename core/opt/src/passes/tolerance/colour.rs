//! Bounds on how far one lane of a colour can move.
//!
//! A pass forwards finds for each step an interval that holds its exact value and all that rounding can make of it. A
//! pass backwards finds how much of a change there reaches the colour, by the mean value theorem. That times the step's
//! own error is its share, and the shares add up to a bound, as in Solovyev and others, "Rigorous Estimation of
//! Floating-Point Round-off Errors with Symbolic Taylor Expansions".
//!
//! With whole ranges for inputs the bound is a proof. With numbers it holds for those, however a GPU rounds.

use std::collections::BTreeMap;

use lunargoo_gla::reachable;
use rustc_hash::FxHashMap;

use super::graph::{FIRST_SITE, Graph, HIGH, Id, LOW, Site};
use super::interval::Interval;
use super::step::Step;

/// A source of error. It counts if `site` is low and `unless` is not, as a conversion needs none from a low value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rounding {
    pub site: Site,
    pub unless: Site,
}

impl Rounding {
    pub fn counts(self, low: &[bool]) -> bool {
        low[self.site] && !low[self.unless]
    }
}

/// How far each rounding can move the colour, whether it counts or not.
pub type Shares = Vec<f64>;

struct Node {
    step: Step,
    operands: [usize; 3],
    site: Site,
    /// Something that may be lowered reaches it. The source's own roundings count from there on, since a changed
    /// operand makes them fall otherwise.
    can_change: bool,
    rounding: Option<usize>,
}

pub struct Colour {
    /// All that leads to it. It is the last.
    nodes: Vec<Node>,
    pub inputs: Vec<Interval>,
    pub roundings: Vec<Rounding>,
    /// The sites that reach it, of those that may be lowered.
    pub sites: Vec<Site>,
    /// As [`super::graph::Node::wants`], of all its nodes.
    pub wants: u64,
    /// Of each node, as of the last bound.
    pub values: Vec<Interval>,
}

impl Colour {
    pub fn new(graph: &Graph, root: Id, allowed: &[bool]) -> Self {
        let mut ids = Vec::from_iter(reachable(vec![root], |id, more| more.extend(graph.nodes[id].operands())));
        ids.sort_unstable();
        let (mut nodes, mut inputs, mut wants) = (Vec::<Node>::new(), Vec::new(), 0);
        let (mut places, mut roundings) = (FxHashMap::default(), BTreeMap::new());
        for id in ids {
            let from = &graph.nodes[id];
            let site = if allowed[from.site] { from.site } else { HIGH };
            let operands = from.operands.map(|operand| places.get(&operand).copied().unwrap_or(0));
            if from.step == Step::Convert && site == HIGH {
                places.insert(id, operands[0]);
                continue;
            }
            let can_change =
                site >= FIRST_SITE || operands[..from.operands().len()].iter().any(|&x| nodes[x].can_change);
            let rounding = (can_change && site != HIGH && from.step.rounds()).then(|| {
                // A driver need not round a mediump input until 16-bit arithmetic takes it.
                let source =
                    Some(graph.nodes[from.operands[0]].site).filter(|&x| from.step == Step::Convert && x != LOW);
                let count = roundings.len();
                *roundings.entry(Rounding { site, unless: source.unwrap_or(HIGH) }).or_insert(count)
            });
            if let Step::Input(range) = from.step {
                inputs.push(range);
            }
            wants |= from.wants;
            places.insert(id, nodes.len());
            nodes.push(Node { step: from.step, operands, site, can_change, rounding });
        }
        let mut sites = Vec::from_iter(nodes.iter().map(|node| node.site).filter(|&site| site >= FIRST_SITE));
        sites.sort_unstable();
        sites.dedup();
        let mut roundings = Vec::from_iter(roundings);
        roundings.sort_by_key(|&(_, index)| index);
        let roundings = roundings.into_iter().map(|(rounding, _)| rounding).collect();
        Self { values: vec![Interval::ZERO; nodes.len()], nodes, inputs, roundings, sites, wants }
    }

    /// For all inputs within their ranges. It holds for each choice that lowers no more than `low`.
    pub fn prove(&mut self, low: &[bool]) -> Shares {
        self.bound(self.inputs.clone().into_iter(), low)
    }

    pub fn bound(&mut self, mut inputs: impl Iterator<Item = Interval>, low: &[bool]) -> Shares {
        let values = &mut self.values;
        let operands = |values: &[Interval], node: &Node| {
            [values[node.operands[0]], values[node.operands[1]], values[node.operands[2]]]
        };
        let mut errors = vec![0.0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            let x = operands(values, node);
            let exact = match node.step {
                Step::Input(range) => inputs.next().unwrap_or(range),
                step => step.value(&x),
            };
            if node.rounding.is_some() {
                errors[index] = match (node.step, self.nodes[node.operands[0]].step) {
                    (Step::Convert, Step::Constant(_)) => (exact.to_half() - exact).magnitude(),
                    (step, _) => step.error(&x, exact),
                };
            }
            values[index] = if low[node.site] { node.step.rounded(&x, exact) } else { exact };
        }

        let mut shares = vec![0.0; self.roundings.len()];
        let mut gains = vec![Interval::ZERO; self.nodes.len()];
        gains[self.nodes.len() - 1] = Interval::ONE;
        for (index, node) in self.nodes.iter().enumerate().rev().filter(|(_, node)| node.can_change) {
            let (gain, error) = (gains[index], errors[index]);
            if let Some(rounding) = node.rounding.filter(|_| error > 0.0) {
                // What overflows makes a NaN even of a product with zero.
                shares[rounding] += if error.is_finite() { error * gain.magnitude() } else { error };
            }
            if gain != Interval::ZERO {
                let slopes = node.step.slopes(&operands(values, node), values[index]);
                for (&operand, slope) in node.operands[..node.step.operand_count()].iter().zip(slopes) {
                    gains[operand] = gains[operand] + gain * slope;
                }
            }
        }
        shares
    }

    pub fn total(&self, shares: &Shares, low: &[bool]) -> f64 {
        self.roundings.iter().zip(shares).filter(|(rounding, _)| rounding.counts(low)).map(|(_, share)| share).sum()
    }
}
