//! Control flow that the structurizer can take, and make pretty.

use super::Session;
use crate::analysis::{Cfg, trips};
use crate::llvm::{Block, IntPredicate, Opcode, Value};
use crate::ops::Op;
use crate::passes::flatten;
use crate::passes::markers;
use crate::target::feature;

/// With fewer destinations than this, `if` says it as well, and old drivers know `if` better.
const MIN_SWITCH_DESTINATIONS: usize = 3;

/// `simplifycfg` can thread a branch into the middle of a loop.
pub(super) fn make_reducible(s: &Session<'_>, function: Value) {
    s.llvm(&["unreachableblockelim"]);
    if !Cfg::new(function).is_reducible() {
        s.llvm(&["lower-switch", "fix-irreducible"]);
    }
}

/// A loop ends where its `gla.merge` starts a block, so what must run inside it needs a block of its own.
pub(super) fn split_at_merges(s: &Session<'_>, function: Value) {
    let mut merges = function.instructions();
    merges.retain(|&i| s.shader.is_call_of(i, Op::Merge));
    for merge in merges.into_iter().filter(|&merge| markers::is_after_convergent(s.shader, merge)) {
        let (before, after) = (merge.block(), Block::append_to(function, "merge"));
        s.b.move_to_end(after);
        before.instructions().skip_while(|&i| i != merge).collect::<Vec<_>>().into_iter().for_each(|i| s.b.take(i));
        s.b.move_to_end(before);
        s.b.jump(after);
        let successors = after.successors();
        for (index, &to) in successors.iter().enumerate() {
            if !successors[..index].contains(&to) {
                move_edge(s, to, before, after, successors.iter().filter(|&&other| other == to).count());
            }
        }
    }
}

pub(super) fn lower_switches(s: &Session<'_>, function: Value) {
    let switches: Vec<Value> =
        function.blocks().map(Block::terminator).filter(|end| end.is(Opcode::LLVMSwitch)).collect();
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
        if s.target.has(feature::SWITCH) && is_clearer && selector.ty().int_bits() == Some(32) {
            continue;
        }
        let b = &s.b;
        b.move_before(switch);
        for (to, values) in groups {
            let tests = values.into_iter().map(|value| b.int_compare(IntPredicate::LLVMIntEQ, selector, value));
            let test = tests.reduce(|either, or| b.binary(Opcode::LLVMOr, either, or)).expect("a group has a case");
            let (here, next) = (b.block(), Block::append_to(function, "case"));
            b.branch(test, to, next);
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
fn move_edge(s: &Session<'_>, to: Block, old: Block, new: Block, count: usize) {
    s.rewrite(to.phis(), |phi| {
        let moved = s.b.phi(phi.ty());
        phi.incoming().filter(|&(_, from)| from != old).for_each(|(value, from)| moved.add_incoming(value, from));
        let value = phi.incoming_from(old).expect("a phi covers its edges");
        (0..count).for_each(|_| moved.add_incoming(value, new));
        Some(moved)
    });
}

/// So that a counted loop comes back as a `for` loop, as ES 1.00 requires: its step is the last thing
/// in it, and failing its test does nothing but leave.
pub(super) fn shape_counted_loops(s: &Session<'_>, function: Value) {
    give_steps_their_own_blocks(s, function);
    move_results_out_of_headers(s, function);
    let (b, cfg) = (&s.b, Cfg::new(function));
    for of in &cfg.loops {
        let Some(counter) = trips::counter(s.shader, &cfg, of) else { continue };
        let (header, latch) = (cfg.blocks[of.header], cfg.blocks[of.latches[0]]);
        b.move_before(latch.terminator());
        let step = b.copy(counter.step);
        for (index, _) in (0..).zip(counter.phi.incoming()).filter(|(_, (_, from))| *from == latch) {
            counter.phi.set_operand(index, step);
        }

        // What the exit gives a phi is set before the loop instead, and carried round unchanged.
        let after = cfg.successors[of.header].iter().find(|&&to| !of.contains(to)).expect("a counter's test leaves");
        for phi in cfg.blocks[*after].phis().into_iter().filter(|_| cfg.loop_headed_by(*after).is_none()) {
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

/// A loop that ends in `if (...) break;` would otherwise take its step before that test.
fn give_steps_their_own_blocks(s: &Session<'_>, function: Value) {
    let (b, cfg) = (&s.b, Cfg::new(function));
    let counted: Vec<_> = cfg.loops.iter().filter(|of| trips::counter(s.shader, &cfg, of).is_some()).collect();
    for of in counted {
        let (header, latch) = (cfg.blocks[of.header], cfg.blocks[of.latches[0]]);
        let (end, ways) = (latch.terminator(), latch.successors());
        if latch != header && end.is(Opcode::LLVMBr) && ways.len() == 2 && ways[0] != ways[1] {
            let step = Block::append_to(function, "step");
            latch.set_successor(usize::from(ways[0] != header), step);
            b.move_to_end(step);
            b.jump(header);
            move_edge(s, header, latch, step, 1);
        }
    }
}

/// What a loop's test computes only for the code after the loop would stand before that test.
fn move_results_out_of_headers(s: &Session<'_>, function: Value) {
    let (b, cfg) = (&s.b, Cfg::new(function));
    let counted: Vec<_> = cfg.loops.iter().filter(|of| trips::counter(s.shader, &cfg, of).is_some()).collect();
    for of in counted {
        let (header, &[(_, after)]) = (cfg.blocks[of.header], &cfg.exits(of)[..]) else { continue };
        let mut results: Vec<Value> = Vec::new();
        for i in header.instructions().collect::<Vec<_>>().into_iter().rev() {
            // A block that the graph does not know is the new exit of another loop, perhaps inside this one.
            let is_later =
                |user: Value| results.contains(&user) || cfg.node(user.block()).is_some_and(|node| !of.contains(node));
            if i.is_used() && flatten::can_always_run(s.shader, i) && i.users().all(is_later) {
                results.push(i);
            }
        }
        if !results.is_empty() {
            let (exit, after) = (Block::append_to(function, "exit"), cfg.blocks[after]);
            header.set_successor(usize::from(header.successors()[0] != after), exit);
            b.move_to_end(exit);
            results.into_iter().rev().for_each(|result| b.take(result));
            b.jump(after);
            move_edge(s, after, header, exit, 1);
        }
    }
}
