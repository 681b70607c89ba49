//! Control flow that the structurizer can take.

use lunargoo_gla::{Block, Cfg, IntPredicate, Opcode, Pass, Value};
use lunargoo_lang::{Form, Op};

use super::Session;
use crate::passes::loop_markers;

/// With fewer destinations than this, `if` says it as well, and old drivers know `if` better.
const MIN_SWITCH_DESTINATIONS: usize = 3;

/// `simplifycfg` can thread a branch into the middle of a loop.
pub(super) fn make_reducible(function: Value) {
    function.remove_unreachable_blocks();
    if !Cfg::new(function).is_reducible() {
        Pass::run_all(&[Pass::LowerSwitch, Pass::FixIrreducible], &[function]);
    }
}

/// A loop ends where its `gla.merge` starts a block, so what must run inside it needs a block of its own.
pub(super) fn split_at_merges(s: &Session, function: Value) {
    let merges = s.shader.calls_in(function, |callee| callee.op == Op::Merge);
    for merge in merges.into_iter().filter(|&merge| loop_markers::is_after_convergent(s.shader, merge)) {
        merge.split_block("merge");
    }
}

pub(super) fn lower_switches(s: &Session, function: Value) {
    let switches: Vec<Value> = function.blocks().map(Block::terminator).filter(|end| end.is(Opcode::Switch)).collect();
    for switch in switches {
        let (origin, selector) = (switch.block(), switch.operand(0));
        let default = origin.successors()[0];
        let mut groups: Vec<(Block, Vec<Value>)> = Vec::new();
        for (value, to) in switch.cases().into_iter().filter(|case| case.1 != default) {
            match groups.iter_mut().find(|group| group.0 == to) {
                Some(group) => group.1.push(value),
                None => groups.push((to, vec![value])),
            }
        }
        let is_case =
            |block: Block| groups.iter().any(|group| group.0 == block) && !default.successors().contains(&block);
        let falls_through = groups.iter().any(|group| group.0.successors().into_iter().any(is_case));
        let is_clearer = groups.len() >= MIN_SWITCH_DESTINATIONS || falls_through;
        let is_allowed = s.target.switch && !s.target.avoids(Form::Switch);
        if is_allowed && is_clearer && selector.ty().int_bits() == Some(32) {
            continue;
        }
        let b = &s.b;
        b.move_before(switch);
        for (to, values) in groups {
            let tests = values.into_iter().map(|value| b.int_compare(IntPredicate::EQ, selector, value));
            let test = tests.reduce(|either, or| b.binary(Opcode::Or, either, or)).expect("a group has a case");
            let (here, next) = (b.block(), Block::append_to(function, "case"));
            b.branch(test, to, next);
            b.hint_branch(switch.branch_hint());
            move_edge(s, to, origin, here, 1);
            b.move_to_end(next);
        }
        let last = b.block();
        b.jump(default);
        move_edge(s, default, origin, last, 1);
        switch.erase();
    }
}

/// The edges from `old` to `to` have become `count` edges from `new`.
pub(super) fn move_edge(s: &Session, to: Block, old: Block, new: Block, count: usize) {
    s.rewrite(to.phis(), |phi| {
        let moved = s.b.phi(phi.ty());
        phi.incoming().filter(|&(_, from)| from != old).for_each(|(value, from)| moved.add_incoming(value, from));
        let value = phi.incoming_from(old).expect("a phi covers its edges");
        (0..count).for_each(|_| moved.add_incoming(value, new));
        Some(moved)
    });
}
