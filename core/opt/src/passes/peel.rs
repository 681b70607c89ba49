//! Unrolls a loop in full by putting a copy of each trip before it. What is left of the loop is the test that fails.
//!
//! LLVM's unroller tidies as it goes. But for each loop it walks all the loops before it, and moves all the dominator tree
//! below it, so a function with very many is left to this.

use lunargoo_gla::{Block, Cfg, Loop, Value};
use rustc_hash::FxHashMap;

use super::Session;
use crate::analysis::trips::Bound;

/// For an innermost loop whose only exit is that of `bound`. It leaves blocks that cannot be reached.
pub(super) fn every_trip<'c>(s: &Session<'c>, cfg: &Cfg<'c>, of: &Loop, bound: &Bound<'c>) {
    let blocks: Vec<Block> = of.nodes.iter().map(|&node| cfg.blocks[node]).collect();
    let (header, latch, tester) = (blocks[0], cfg.blocks[of.latches[0]], bound.branch.block());
    let entry = cfg.entry_of(of).expect("a loop with a bound has one");
    let [exit, onwards] = [!bound.leaves_on, bound.leaves_on].map(|side| tester.successors()[usize::from(side)]);
    let jump_to = |to: Block| {
        let end = tester.terminator();
        s.b.move_before(end);
        s.b.jump(to);
        end.erase();
    };
    jump_to(onwards);

    let phis = header.phis();
    let incoming =
        |from: Block<'c>| phis.iter().map(move |phi| phi.incoming_from(from).expect("a phi covers its edges"));
    let (mut carried, mut before) = (Vec::from_iter(incoming(entry)), entry);
    for _ in 0..bound.trips {
        let mut values: FxHashMap<Value, Value> = phis.iter().copied().zip(carried).collect();
        let copies = copy_trip(s, &blocks, before, &mut values);
        redirect(before, header, copies[&header]);
        carried = incoming(latch).map(|value| values.get(&value).copied().unwrap_or(value)).collect();
        before = copies[&latch];
    }
    phis.iter().zip(carried).for_each(|(phi, value)| phi.replace_uses_with(value));
    phis.into_iter().for_each(Value::erase);
    jump_to(exit);
}

/// `values` starts with the header's phis. The copy stands after `before`, and its latch leads to the loop's own header.
fn copy_trip<'c>(
    s: &Session<'c>,
    blocks: &[Block<'c>],
    mut before: Block<'c>,
    values: &mut FxHashMap<Value<'c>, Value<'c>>,
) -> FxHashMap<Block<'c>, Block<'c>> {
    let copies: FxHashMap<Block, Block> =
        blocks.iter().map(|&block| (block, Block::append_to(block.function(), ""))).collect();
    for block in blocks {
        let own = copies[block];
        own.move_after(std::mem::replace(&mut before, own));
        for old in block.instructions() {
            if values.contains_key(&old) {
                continue;
            }
            let now = |value: Value<'c>| values.get(&value).copied().unwrap_or(value);
            // This takes its source line.
            s.b.move_before(old);
            s.b.move_to_end(own);
            let new = if old.is_phi() { s.b.phi(old.ty()) } else { s.b.copy_with(old, old.operands().map(now)) };
            if old.is_phi() {
                old.incoming().for_each(|(value, from)| new.add_incoming(now(value), copies[&from]));
            }
            s.b.name_after(new, old);
            values.insert(old, new);
        }
        for (index, to) in block.successors().into_iter().enumerate().filter(|&(_, to)| to != blocks[0]) {
            own.set_successor(index, copies[&to]);
        }
    }
    copies
}

fn redirect(from: Block, old: Block, new: Block) {
    for (index, _) in from.successors().into_iter().enumerate().filter(|&(_, to)| to == old) {
        from.set_successor(index, new);
    }
}
