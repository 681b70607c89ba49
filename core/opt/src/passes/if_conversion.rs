//! Turns a small `if` that only computes values into selects.

use std::cell::LazyCell;

use lunargoo_gla::{Block, Cfg, Opcode, Pass, Shader, Value, reachable, trace_lane};
use lunargoo_lang::{BranchHint, Op};
use rustc_hash::FxHashSet;

use super::{Session, simplify_cfg};
use crate::analysis::cost::Prices;
use crate::analysis::{can_always_run, cost, counters};

/// Of a `?:` with more instructions than this in its sides, a driver makes a branch again.
const MAX_WORK: f32 = 12.0;
/// Where the back end sets the limit, choosing more lanes than this costs more than the branch did.
const MAX_LANES: u32 = 4;

/// An `if`, with the block from which each side reaches the merge block.
struct Choice<'c> {
    branch: Value<'c>,
    sides: [Block<'c>; 2],
    /// The instructions of both sides.
    work: Vec<Value<'c>>,
    /// Those of the merge block for which the sides differ.
    phis: Vec<Value<'c>>,
}

pub(super) fn run(s: &Session, function: Value) -> bool {
    // The size depends on what else the sides do, and the form of exact arithmetic must not.
    let is_free =
        |choice: &Choice| s.settings.flatten_limit.is_some() || !choice.work.iter().any(|&i| s.shader.is_exact(i));
    let cfg = Cfg::new(function);
    let prices = LazyCell::new(|| Prices::new(s.shader, &cfg));
    flatten_where(s, &cfg, |choice| match choice.branch.branch_hint() {
        Some(hint) => hint == BranchHint::Flatten,
        None => is_free(choice) && choice.pays(s, &prices),
    })
}

/// Appendix A of ES 1.00 wants an index that a loop's counter gives to be one expression, at any level.
pub(super) fn join_indices(s: &Session, function: Value) -> bool {
    /// Each round takes one level of nested choices.
    const MAX_ROUNDS: usize = 32;
    let round = |_: &usize| {
        let cfg = Cfg::new(function);
        let parts = parts_of_indices(s.shader, &cfg);
        let is_index = |choice: &Choice| matches!(choice.phis[..], [phi] if parts.contains(&phi));
        let changed = !parts.is_empty() && flatten_where(s, &cfg, is_index);
        if changed {
            simplify_cfg::run_guarded(s, &[Pass::SimplifyCfg]);
        }
        changed
    };
    !s.target.general_loops && (0..MAX_ROUNDS).take_while(round).count() > 0
}

/// What the indices that counters give are computed from.
fn parts_of_indices<'c>(shader: &Shader, cfg: &Cfg<'c>) -> FxHashSet<Value<'c>> {
    let derived = counters::derived(shader, cfg);
    let mut pending: Vec<Value> = Vec::new();
    for i in cfg.instructions().into_iter().filter(|_| !derived.is_empty()) {
        pending.extend(shader.access(i).into_iter().flat_map(|access| access.path));
        pending.extend(shader.is_call_of(i, Op::Index).then(|| i.operand(1)));
    }
    let is_counter = |i: Value| i.is_phi() && cfg.node_of(i).is_none_or(|node| cfg.is_header(node));
    let is_part = |&part: &Value| derived.contains(&part) && !is_counter(part);
    pending.retain(is_part);
    reachable(pending, |part, next| next.extend(part.operands().filter(is_part)))
}

fn flatten_where<'c>(s: &Session, cfg: &Cfg<'c>, is_wanted: impl Fn(&Choice<'c>) -> bool) -> bool {
    let mut changed = false;
    for node in cfg.nodes() {
        let branch = cfg.blocks[node].terminator();
        let &[first, second] = &cfg.successors[node][..] else { continue };
        // Each side is a block of its own that leads to the merge block, or is the merge block itself.
        let side = |to: usize| match (&cfg.predecessors[to][..], &cfg.successors[to][..]) {
            ([_], &[merge]) => (to, merge),
            _ => (node, to),
        };
        let ((if_true, merge), (if_false, other_merge)) = (side(first), side(second));
        if !branch.is(Opcode::Br)
            || branch.operand(0).is_constant()
            || merge != other_merge
            || if_true == if_false
            || cfg.is_header(merge)
        {
            continue;
        }
        let choice = Choice::new(branch, [if_true, if_false].map(|node| cfg.blocks[node]), cfg.blocks[merge]);
        let has_aggregate = choice.phis.iter().any(|phi| phi.ty().is_struct_or_array());
        if !has_aggregate && choice.work.iter().all(|&i| can_always_run(s.shader, i)) && is_wanted(&choice) {
            choice.flatten(s);
            changed = true;
        }
    }
    changed
}

impl<'c> Choice<'c> {
    fn new(branch: Value<'c>, sides: [Block<'c>; 2], merge: Block<'c>) -> Self {
        let own_blocks = sides.into_iter().filter(|&side| side != branch.block());
        let work = own_blocks.flat_map(|side| side.instructions().filter(move |&i| i != side.terminator())).collect();
        let differs = |phi: &Value| phi.incoming_from(sides[0]) != phi.incoming_from(sides[1]);
        Self { branch, sides, work, phis: merge.phis().into_iter().filter(differs).collect() }
    }

    fn chosen(&self, phi: Value<'c>) -> [Value<'c>; 2] {
        self.sides.map(|side| phi.incoming_from(side).expect("both sides lead to the join"))
    }

    fn pays(&self, s: &Session, prices: &Prices<'c>) -> bool {
        let lanes = self.phis.iter().map(|&phi| differing_lanes(self.chosen(phi))).sum::<u32>();
        if let Some(limit) = s.settings.flatten_limit {
            return lanes <= MAX_LANES && self.work.iter().map(|&i| cost::work(s.shader, i)).sum::<u32>() <= limit;
        }
        let is_uniform = prices.is_uniform(self.branch);
        s.wins(|model| {
            let work = prices.of(model, self.work.iter().copied());
            let saved = if work <= MAX_WORK * model.plain { model.branch } else { 0.0 };
            saved - model.skips(is_uniform) * work - model.choice * lanes as f32
        })
    }

    fn flatten(&self, s: &Session) {
        s.b.move_before(self.branch);
        self.work.iter().for_each(|&instruction| s.b.take(instruction));
        let condition = self.branch.operand(0);
        for &phi in &self.phis {
            let [if_true, if_false] = self.chosen(phi);
            let select = s.b.select(condition, if_true, if_false);
            s.b.name_after(select, phi);
            // So that `sink` does not make a branch of it again.
            select.set_branch_hint(self.branch.branch_hint().filter(|_| select.is(Opcode::Select)));
            for (index, (_, from)) in (0..).zip(phi.incoming()) {
                if self.sides.contains(&from) {
                    phi.set_operand(index, select);
                }
            }
        }
        self.branch.set_operand(0, condition.ty().int(1));
    }
}

fn differing_lanes([a, b]: [Value; 2]) -> u32 {
    (0..a.ty().lanes()).filter(|&lane| trace_lane(a, lane) != trace_lane(b, lane)).count() as u32
}
