//! Shapes a counted loop so that it comes back as a `for` loop, as ES 1.00 requires: its step is the last thing in
//! it, and failing its test does nothing but leave.

use super::Session;
use super::control::move_edge;
use crate::analysis::can_always_run;
use crate::analysis::{Cfg, Loop, trips};
use crate::llvm::{Block, Opcode, Value};
use crate::passes::slots;
use crate::types::Type;

pub(super) fn shape(s: &Session<'_>, function: Value) {
    restore_flags(s, function);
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
    for of in counted(s, &cfg) {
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
    for of in counted(s, &cfg) {
        let (header, &[(_, after)]) = (cfg.blocks[of.header], &cfg.exits(of)[..]) else { continue };
        let mut results: Vec<Value> = Vec::new();
        for i in header.instructions().collect::<Vec<_>>().into_iter().rev() {
            // A block that the graph does not know is the new exit of another loop, perhaps inside this one.
            let is_later =
                |user: Value| results.contains(&user) || cfg.node(user.block()).is_some_and(|node| !of.contains(node));
            if i.is_used() && can_always_run(s.shader, i) && i.users().all(is_later) {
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

/// instcombine makes the loop's own test of a flag such as `found`, which would then need a variable before the test.
fn restore_flags(s: &Session<'_>, function: Value) {
    let (b, cfg) = (&s.b, Cfg::new(function));
    let mut changed = false;
    for of in counted(s, &cfg) {
        let (header, branch) = (cfg.blocks[of.header], cfg.blocks[of.header].terminator());
        let (test, stays_on) = (branch.operand(0), of.contains(cfg.successors[of.header][0]));
        let body = cfg.successors[of.header][usize::from(!stays_on)];
        let later: Vec<Value> = test.users().filter(|&user| !cfg.is_defined_in(user, of)).collect();
        if later.is_empty() || test.block() != header || cfg.predecessors[body].len() > 1 {
            continue;
        }
        let flag = b.add_slot(function, "", &Type::BOOL);
        for (place, value) in [(branch, !stays_on), (cfg.blocks[body].start(), stays_on)] {
            b.move_before(place);
            b.store_slot(flag, test.ty().int(value.into()));
        }
        for user in later {
            for (index, _) in (0..).zip(user.operands()).filter(|&(_, operand)| operand == test) {
                let way_in = user.is_phi().then(|| user.incoming().nth(index as usize)).flatten();
                b.move_before(way_in.map_or(user, |(_, from)| from.terminator()));
                user.set_operand(index, b.load_slot(flag));
            }
        }
        changed = true;
    }
    if changed {
        slots::run(s, function);
    }
}

fn counted<'c>(s: &Session<'_>, cfg: &'c Cfg) -> Vec<&'c Loop> {
    cfg.loops.iter().filter(|of| trips::counter(s.shader, cfg, of).is_some()).collect()
}
