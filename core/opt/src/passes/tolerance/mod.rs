//! `--tolerance`: runs at mediump what cannot move a colour by more than the user allows. `docs/tolerance.md` has the
//! promise.
//!
//! | Step | Finds |
//! | --- | --- |
//! | `trace` | the shader's arithmetic as a `graph` of scalar steps, and what must not change |
//! | `colour` | each rounding's share of a colour's error. A site with no proved bound on its share stays highp. |
//! | `choice` | the cheapest choice, by `prices`, that fits each colour's `budget` |
//! | `hunt` | inputs on which a choice that is not proved is too coarse. They join the budget, and it chooses again. |
//!
//! Needs: Bottom IR with its precisions.
//! Guarantees: the same result on every machine, for work in proportion to the shader.

mod budget;
mod choice;
mod colour;
mod dice;
mod formulas;
mod graph;
mod hunt;
mod inputs;
mod interval;
mod lower;
mod prices;
mod step;
mod trace;
mod verdict;

use budget::Budget;
use choice::Choice;
use colour::{Colour, Shares};
use graph::{FIRST_SITE, Graph, LOW, nothing_lowered};
use hunt::Hunt;
pub use inputs::unused_ranges;
use lunargoo_lang::{Precision, Stage};
use prices::Prices;
pub use verdict::{Evidence, Outcome, Report, Verdict, report};

use super::{Level, Session};

/// After this many hunts a choice may only shrink, and after twice as many nothing is lowered.
const FREE_ROUNDS: usize = 8;
/// Of all colours together.
const MAX_STEPS: usize = 200_000;
/// Likewise, of those that are searched. The others have their proofs alone.
const MAX_HUNTED_STEPS: usize = 16_000;

pub(super) fn run(s: &Session) {
    let (shader, header) = (s.shader, &s.shader.header);
    let applies = header.stage == Stage::Fragment && header.ceiling == Some(Precision::High);
    let Some(tolerance) = s.settings.tolerance.filter(|_| applies && s.settings.level != Level::None) else { return };
    let traced = trace::run(shader, &s.settings.ranges);
    let screened = traced.as_ref().and_then(|traced| screen(&traced.graph, FIRST_SITE + traced.instructions.len()));
    let Some((traced, Screened { mut kept, colours })) = traced.zip(screened) else {
        return verdict::write(shader.main(), Evidence::TooLarge.into(), []);
    };
    let allowed = allowed(&kept);
    let prices = Prices::new(&traced.graph, kept.len(), s.settings.gpus().collect());
    let (choice, wished) = choose(colours, &allowed, prices, tolerance.into());

    let evidence = if choice.budgets.iter().all(Budget::is_proved) { Evidence::Proved } else { Evidence::Sampled };
    verdict::write(shader.main(), evidence.into(), []);
    for (site, &instruction) in (FIRST_SITE..).zip(&traced.instructions) {
        let (outcome, wants) = kept[site].take().unwrap_or(match (choice.low[site], wished[site]) {
            (true, _) => (Outcome::Lowered, 0),
            (_, true) => (Outcome::Error, 0),
            _ => (Outcome::Cost, 0),
        });
        let names = traced.wanted.iter().enumerate().filter(|(bit, _)| wants >> bit & 1 == 1);
        verdict::write(instruction, outcome.into(), names.map(|(_, name)| name.as_str()));
    }
    lower::run(&s.b, &Vec::from_iter(choice.lowered().into_iter().map(|site| traced.instructions[site - FIRST_SITE])));
}

/// For each site that must stay highp: why, and which ranges it wants.
type Kept = Vec<Option<(Outcome, u64)>>;

struct Screened {
    kept: Kept,
    /// Each with its proved shares, which are finite for every site that is not kept.
    colours: Vec<(Colour, Shares)>,
}

/// The choice that lowers all that is not kept.
fn allowed(kept: &Kept) -> Vec<bool> {
    (0..kept.len()).map(|site| site == LOW || (site >= FIRST_SITE && kept[site].is_none())).collect()
}

/// Rules out what no search could vouch for. `None` if the shader is too large.
fn screen(graph: &Graph, sites: usize) -> Option<Screened> {
    let (mut kept, mut wants): (Kept, _) = (vec![None; sites], vec![0; sites]);
    let pins = graph.spread_back(graph.uses.iter().filter_map(|used| Some((used.node, used.pin?))));
    for (node, pin) in graph.nodes.iter().zip(pins) {
        kept[node.site] = kept[node.site].or(pin.map(|reason| (reason, 0)));
        wants[node.site] |= node.wants;
    }
    let mut roots = Vec::from_iter(graph.uses.iter().filter(|used| used.pin.is_none()).map(|used| used.node));
    roots.sort_unstable();
    roots.dedup();

    // The first pass rounds nothing, so that one overflow does not make all that follows it unbounded.
    let mut colours = Vec::new();
    for pass in 0..3 {
        let (allowed, mut steps) = (allowed(&kept), 0);
        let low = if pass == 0 { nothing_lowered(sites) } else { allowed.clone() };
        colours.clear();
        for &root in &roots {
            let mut colour = Colour::new(graph, root, &allowed);
            steps += colour.values.len();
            if steps > MAX_STEPS {
                return None;
            }
            let proved = colour.prove(&low);
            for (rounding, _) in colour.roundings.iter().zip(&proved).filter(|(_, share)| !share.is_finite()) {
                let wants = if wants[rounding.site] == 0 { colour.wants } else { wants[rounding.site] };
                let reason = (if wants == 0 { Outcome::Singular } else { Outcome::NoRange }, wants);
                // Any change may make such a rounding of the source's fall otherwise.
                let blamed = if rounding.site == LOW { &colour.sites[..] } else { &[rounding.site] };
                blamed.iter().for_each(|&site| _ = kept[site].get_or_insert(reason));
            }
            colours.extend((!colour.sites.is_empty()).then_some((colour, proved)));
        }
    }
    Some(Screened { kept, colours })
}

/// Also returns what it would lower if errors did not count.
fn choose(colours: Vec<(Colour, Shares)>, allowed: &[bool], prices: Prices, tolerance: f64) -> (Choice, Vec<bool>) {
    let budgets = colours.iter().map(|(colour, proved)| Budget::new(colour, proved, tolerance, allowed)).collect();
    let (mut colours, proofs): (Vec<Colour>, Vec<Shares>) = colours.into_iter().unzip();
    let mut choice = Choice::new(allowed.to_vec(), &colours, budgets, prices);
    choice.improve(allowed);
    let (wished, source) = (choice.low.clone(), nothing_lowered(allowed.len()));
    let mut hunts: Vec<Option<Hunt>> = colours.iter().map(|_| None).collect();
    let mut hunted_steps = 0;
    for round in 0..2 * FREE_ROUNDS {
        let mut has_found = false;
        for (index, colour) in colours.iter_mut().enumerate() {
            let finds = match &mut hunts[index] {
                _ if choice.budgets[index].is_proved() => continue,
                None if !Hunt::suits(colour) || hunted_steps + colour.values.len() > MAX_HUNTED_STEPS => {
                    vec![proofs[index].clone()]
                }
                hunt => {
                    hunted_steps += if hunt.is_none() { colour.values.len() } else { 0 };
                    let hunt = hunt.get_or_insert_with(|| Hunt::explore(colour, &proofs[index], &source));
                    hunt.find(colour, &choice.low, tolerance * budget::HUNTED)
                }
            };
            has_found |= !finds.is_empty();
            finds.iter().for_each(|shares| choice.budgets[index].add(shares, &choice.low));
        }
        if !has_found {
            return (choice, wished);
        }
        choice.improve(&if round < FREE_ROUNDS { allowed.to_vec() } else { choice.low.clone() });
    }
    choice.clear();
    (choice, wished)
}
