//! Turns a small `if` that only computes values into selects.

use lunargoo_gla::{Block, Cfg, Opcode, Pass, Shader, Value, reachable, trace_lane};
use lunargoo_lang::{Op, Storage};
use rustc_hash::FxHashSet;

use super::{Session, simplify_cfg};
use crate::analysis::{can_always_run, cost, counters};

/// How much work may be done for the side that is not taken.
const MAX_WORK: u32 = 12;
/// Choosing more lanes than this costs more than the branch did.
const MAX_LANES: u32 = 4;

pub(super) fn limit(s: &Session) -> u32 {
    s.settings.flatten_limit.unwrap_or(MAX_WORK)
}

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
    flatten_where(s, &Cfg::new(function), |choice| is_free(choice) && choice.is_small(s))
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
        if !has_aggregate && is_wanted(&choice) && choice.work.iter().all(|&i| can_always_run(s.shader, i)) {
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

    fn is_small(&self, s: &Session) -> bool {
        // Every invocation takes a branch on uniforms the same way, which then costs little.
        let is_cheap = s.settings.flatten_limit.is_none() && is_uniform(s.shader, self.branch.operand(0), 0);
        let max_lanes = if is_cheap { MAX_LANES / 2 } else { MAX_LANES };
        self.phis.iter().map(|&phi| differing_lanes(self.chosen(phi))).sum::<u32>() <= max_lanes
            && self.work.iter().map(|&i| cost::work(s.shader, i)).sum::<u32>() <= limit(s)
    }

    fn flatten(&self, s: &Session) {
        s.b.move_before(self.branch);
        self.work.iter().for_each(|&instruction| s.b.take(instruction));
        let condition = self.branch.operand(0);
        for &phi in &self.phis {
            let [if_true, if_false] = self.chosen(phi);
            let select = s.b.select(condition, if_true, if_false);
            s.b.name_after(select, phi);
            for (index, (_, from)) in (0..).zip(phi.incoming()) {
                if self.sides.contains(&from) {
                    phi.set_operand(index, select);
                }
            }
        }
        self.branch.set_operand(0, condition.ty().int(1));
    }
}

fn is_uniform(shader: &Shader, value: Value, depth: u32) -> bool {
    match shader.access(value) {
        Some(access) => access.variable.storage == Storage::Uniform && access.constant_path().is_some(),
        None if value.is_instruction() => {
            depth < 4
                && can_always_run(shader, value)
                && value.operands().all(|operand| is_uniform(shader, operand, depth + 1))
        }
        None => value.is_constant(),
    }
}

fn differing_lanes([a, b]: [Value; 2]) -> u32 {
    (0..a.ty().lanes()).filter(|&lane| trace_lane(a, lane) != trace_lane(b, lane)).count() as u32
}
