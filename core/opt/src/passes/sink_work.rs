//! Moves work into the side of a branch that alone needs it, and out of a loop that does not need it.
//!
//! ```text
//! vec3 v = normalize(eye);                   if (isLit) {
//! if (isLit) { c += shade(v); ... }              c += shade(normalize(eye)); ... }
//! ```
//!
//! Drivers flatten a small branch. One that grew past their limit would cost its jumps again, and a wave whose
//! invocations disagree skips nothing. So a small side takes more only where that wins on every GPU.
//!
//! A look-up in a side that only some pixels take has no defined derivatives. GPUs still give the right ones if its
//! coordinates were computed before the branch, and shaders rest on that, so those stay.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use lunargoo_gla::{Cfg, Opcode, Value, reachable};
use lunargoo_lang::Stage;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Level, Optimisation, Session};
use crate::analysis::can_always_run;
use crate::analysis::cost::{self, Prices};

/// Drivers count whole vectors, so they flatten sides with up to about this many scalar instructions.
const MAX_SMALL_WORK: u32 = 48;
/// Work goes one branch deeper in each.
const MAX_ROUNDS: usize = 6;
/// Keeps the pass linear in a long row of branches.
const MAX_STEPS: usize = 64;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let cfg = Cfg::new(function);
    if cfg.blocks.len() == 1 {
        return false;
    }
    let prices = LazyCell::new(|| Prices::new(s.shader, &cfg));
    let shared = LazyCell::new(|| read_by_neighbours(s, &cfg));
    let may_enter = |i, side: usize| {
        let fork = cfg.dominator[side];
        !shared.contains(&i) || (cfg.successors[fork].len() > 1 && prices.is_uniform(cfg.blocks[fork].terminator()))
    };
    let round = |_: &usize| {
        let mut groups = groups(s, &cfg, may_enter);
        groups.retain(|&side, work| {
            // What is written where it is used needs no variable, so the text is shorter too.
            let is_free = s.settings.level == Level::Size || cfg.loop_of[cfg.dominator[side]] != cfg.loop_of[side];
            is_free || (s.settings.wants(Optimisation::Sink) && pays(s, &cfg, &prices, side, work))
        });
        for (&side, work) in &groups {
            s.b.move_before(cfg.blocks[side].start());
            work.iter().rev().for_each(|&i| s.b.take(i));
        }
        !groups.is_empty()
    };
    (0..MAX_ROUNDS).take_while(round).count() > 0
}

/// The work behind each operation that may read it in the neighbouring pixels.
fn read_by_neighbours<'c>(s: &Session, cfg: &Cfg<'c>) -> FxHashSet<Value<'c>> {
    if s.shader.header.stage != Stage::Fragment {
        return FxHashSet::default();
    }
    let readers = cfg.instructions().into_iter().filter(|&i| s.shader.behaviour(i).is_convergent);
    reachable(readers.collect(), |i: Value<'c>, next| {
        // An input is there for every pixel, wherever it is loaded.
        next.extend(i.operands().filter(|&x| x.is_instruction() && !x.is_phi() && s.shader.access(x).is_none()));
    })
}

/// For each side of a branch, what only it needs. Each comes before its operands.
fn groups<'c>(
    s: &Session,
    cfg: &Cfg<'c>,
    may_enter: impl Fn(Value<'c>, usize) -> bool,
) -> BTreeMap<usize, Vec<Value<'c>>> {
    let (mut sides, mut groups) = (FxHashMap::<Value, usize>::default(), BTreeMap::<usize, Vec<Value>>::new());
    for i in cfg.instructions().into_iter().rev().filter(|&i| can_move(s, i)) {
        let place = |(user, index): (Value, u32)| {
            sides.get(&user).copied().or_else(|| cfg.node_of(user.place_of_operand(index)))
        };
        let mut places = i.uses().into_iter().map(place);
        let side = places.next().flatten().and_then(|first| first_side(cfg, cfg.node_of(i)?, first));
        let has_all_uses = |&side: &usize| places.all(|place| place.is_some_and(|to| cfg.dominates(side, to)));
        if let Some(side) = side.filter(has_all_uses).filter(|&side| may_enter(i, side)) {
            sides.insert(i, side);
            groups.entry(side).or_default().push(i);
        }
    }
    groups
}

/// What is invariant keeps its control flow, whatever else uses its parts.
fn can_move(s: &Session, i: Value) -> bool {
    let stays = i.is_phi() || i.ty().is_void() || i.is(Opcode::Alloca) || s.shader.is_marker(i);
    !stays && !s.shader.is_exact(i) && s.shader.behaviour(i) == Default::default()
}

/// The first side of a branch, or block after the loop, on the way from `from` down to `to`. None is in a further loop.
fn first_side(cfg: &Cfg, from: usize, mut to: usize) -> Option<usize> {
    let mut found = None;
    for _ in 0..MAX_STEPS {
        if to <= from {
            return found;
        }
        let fork = cfg.dominator[to];
        let is_side = cfg.predecessors[to] == [fork] && cfg.successors[fork].len() > 1;
        let is_exit = cfg.loop_of[to] != cfg.loop_of[fork] && cfg.is_in_loops_of(fork, to);
        if (is_side || is_exit) && cfg.loop_of[fork] == cfg.loop_of[from] {
            found = Some(to);
        }
        to = fork;
    }
    None
}

fn pays<'c>(s: &Session, cfg: &Cfg<'c>, prices: &Prices<'c>, side: usize, work: &[Value<'c>]) -> bool {
    let fork = cfg.dominator[side];
    let is_uniform = prices.is_uniform(cfg.blocks[fork].terminator());
    let is_flattened = is_small(s, cfg, fork);
    s.wins(|model| {
        let saved = model.skips(is_uniform) * prices.of(model, work.iter().copied());
        saved - if is_flattened { model.branch } else { 0.0 }
    })
}

/// Whether a driver may flatten the branch as it stands.
fn is_small(s: &Session, cfg: &Cfg, fork: usize) -> bool {
    let mut sides = cfg.successors[fork].iter().filter(|&&to| cfg.predecessors[to].len() == 1);
    sides.all(|&side| {
        let block = cfg.blocks[side];
        let work = || block.instructions().filter(|&i| i != block.terminator());
        matches!(cfg.successors[side][..], [next] if cfg.predecessors[next].len() > 1)
            && work().all(|i| can_always_run(s.shader, i))
            && work().map(|i| cost::work(s.shader, i)).sum::<u32>() <= MAX_SMALL_WORK
    })
}
