//! Shapes a counted loop so that it comes back as a `for` loop, as ES 1.00 requires: its step is the last thing in
//! it, and failing its test does nothing but leave.

use std::iter::successors;

use lunargoo_gla::{Block, Cfg, Loop, Opcode, Value};
use lunargoo_lang::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;
use super::control::move_edge;
use crate::analysis::{can_always_run, trips};
use crate::passes::mem2reg;

pub(super) fn shape(s: &Session, function: Value) {
    restore_flags(s, function);
    give_steps_their_own_blocks(s, function);
    move_work_out_of_headers(s, function);
    let (b, cfg) = (&s.b, Cfg::new(function));
    for of in &cfg.loops {
        let Some(counter) = trips::counter(s.shader, &cfg, of) else { continue };
        let (header, latch) = (cfg.blocks[of.header], cfg.blocks[of.latches[0]]);
        if !s.target.general_loops {
            keep_counter_inside(s, &cfg, of, &counter);
        }
        b.move_before(latch.terminator());
        let step = b.copy(counter.step);
        for (index, _) in (0..).zip(counter.phi.incoming()).filter(|(_, (_, from))| *from == latch) {
            counter.phi.set_operand(index, step);
        }

        // What the exit gives a phi is set before the loop instead, and carried round unchanged.
        let after = exit_block(&cfg, of);
        for phi in cfg.blocks[after].phis().into_iter().filter(|_| !cfg.is_header(after)) {
            let (index, (value, _)) =
                (0..).zip(phi.incoming()).find(|(_, (_, from))| *from == header).expect("the header leads here");
            if !cfg.is_defined_in(value, of) {
                b.move_before(header.start());
                let carried = b.phi(phi.ty());
                cfg.predecessors[of.header].iter().for_each(|&from| {
                    carried.add_incoming(if of.contains(from) { carried } else { value }, cfg.blocks[from])
                });
                phi.set_operand(index, carried);
            }
        }
    }
}

/// WebGL 1 wants a loop to declare its counter. What follows the loop reads a second variable that counts along.
fn keep_counter_inside(s: &Session, cfg: &Cfg, of: &Loop, counter: &trips::Counter) {
    let (b, header, latch) = (&s.b, cfg.blocks[of.header], cfg.blocks[of.latches[0]]);
    let body = *cfg.successors[of.header].iter().find(|&&to| of.contains(to)).expect("a loop goes round");
    let is_after = |&(user, _, place): &(Value, u32, Value)| {
        let is_in_body = cfg.node_of(place).is_some_and(|node| body != of.header && cfg.dominates(body, node));
        !cfg.is_defined_in(user, of) && !is_in_body
    };
    let later: Vec<_> = uses(counter.phi).into_iter().filter(is_after).collect();
    if later.is_empty() {
        return;
    }
    b.move_before(latch.terminator());
    let next = b.copy(counter.step);
    b.move_before(header.start());
    let count = b.phi(counter.phi.ty());
    for (start, from) in counter.phi.incoming() {
        count.add_incoming(if from == latch { next } else { start }, from);
    }
    b.name(count, "count");
    later.into_iter().for_each(|(user, index, _)| user.set_operand(index, count));
}

/// A loop that ends in `if (...) break;` would otherwise take its step before that test.
fn give_steps_their_own_blocks(s: &Session, function: Value) {
    let cfg = Cfg::new(function);
    for of in counted(s, &cfg) {
        let (header, latch) = (cfg.blocks[of.header], cfg.blocks[of.latches[0]]);
        let (end, successors) = (latch.terminator(), latch.successors());
        if latch != header && end.is(Opcode::Br) && successors.len() == 2 && successors[0] != successors[1] {
            split_edge(s, latch, header, "step");
        }
    }
}

/// What a header computes beside its test would stand before that test. The body and the code after the loop each
/// compute it for themselves instead.
fn move_work_out_of_headers(s: &Session, function: Value) {
    let (b, cfg) = (&s.b, Cfg::new(function));
    for of in counted(s, &cfg) {
        let (header, after) = (cfg.blocks[of.header], exit_block(&cfg, of));
        let work = other_work(s, header);
        let takes_work = |phi: Value| phi.incoming_from(header).is_some_and(|value| work.contains(&value));
        let is_loop = cfg.is_header(after);
        if !work.is_empty() && (is_loop || cfg.blocks[after].phis().into_iter().any(takes_work)) {
            split_edge(s, header, cfg.blocks[after], "exit");
        }
    }
    let cfg = Cfg::new(function);
    for of in counted(s, &cfg) {
        for work in other_work(s, cfg.blocks[of.header]) {
            let mut copies = FxHashMap::default();
            for (user, index, place) in uses(work) {
                let mut above = successors(cfg.node_of(place), |&node| (node > 0).then(|| cfg.dominator[node]));
                let Some(side) = above.find(|&node| cfg.dominator[node] == of.header) else { continue };
                b.move_before(cfg.blocks[side].start());
                let copy = *copies.entry(side).or_insert_with(|| b.copy(work));
                b.name_after(copy, work);
                user.set_operand(index, copy);
            }
            if !work.is_used() {
                work.erase();
            }
        }
    }
}

/// What the test does not need, last first.
fn other_work<'c>(s: &Session, header: Block<'c>) -> Vec<Value<'c>> {
    let mut work: Vec<Value> = header.instructions().collect();
    let mut moves = FxHashSet::default();
    work.reverse();
    work.retain(|&i| {
        let is_later = |user: Value| user.block() != header || user.is_phi() || moves.contains(&user);
        !i.ty().is_void() && can_always_run(s.shader, i) && i.users().all(is_later) && moves.insert(i)
    });
    work
}

/// Each user, the number of its operand, and the instruction before which that must be ready.
fn uses(value: Value<'_>) -> Vec<(Value<'_>, u32, Value<'_>)> {
    value.uses().into_iter().map(|(user, index)| (user, index, user.place_of_operand(index))).collect()
}

fn split_edge(s: &Session, from: Block, to: Block, name: &str) {
    let between = Block::append_to(from.function(), name);
    from.set_successor(usize::from(from.successors()[0] != to), between);
    s.b.move_before(from.terminator());
    s.b.move_to_end(between);
    s.b.jump(to);
    move_edge(s, to, from, between, 1);
}

fn exit_block(cfg: &Cfg, of: &Loop) -> usize {
    *cfg.successors[of.header].iter().find(|&&to| !of.contains(to)).expect("a counter's test leaves")
}

/// instcombine makes the loop's own test of a flag such as `found`, which would then need a variable before the test.
fn restore_flags(s: &Session, function: Value) {
    let (b, cfg) = (&s.b, Cfg::new(function));
    let mut changed = false;
    for of in counted(s, &cfg) {
        let (header, branch) = (cfg.blocks[of.header], cfg.blocks[of.header].terminator());
        let (test, stays_on) = (branch.operand(0), of.contains(cfg.successors[of.header][0]));
        let body = cfg.successors[of.header][usize::from(!stays_on)];
        let later: Vec<_> = uses(test).into_iter().filter(|&(user, ..)| !cfg.is_defined_in(user, of)).collect();
        if later.is_empty() || test.block() != header || cfg.predecessors[body].len() > 1 {
            continue;
        }
        let flag = b.add_slot(function, "", &Type::BOOL);
        for (place, value) in [(branch, !stays_on), (cfg.blocks[body].start(), stays_on)] {
            b.move_before(place);
            b.store_slot(flag, test.ty().int(value.into()));
        }
        for (user, index, place) in later {
            b.move_before(place);
            user.set_operand(index, b.load_slot(flag));
        }
        changed = true;
    }
    if changed {
        mem2reg::run(s, function);
    }
}

fn counted<'g>(s: &Session, cfg: &'g Cfg) -> Vec<&'g Loop> {
    cfg.loops.iter().filter(|of| trips::counter(s.shader, cfg, of).is_some()).collect()
}
