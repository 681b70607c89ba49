//! Turns plain slots into SSA values.
//!
//! LLVM's `mem2reg` walks all that a store dominates, once for each slot. Every slot starts as zero in the
//! entry, so that takes time in the product of a shader's variables and its size. Here phis stand in the
//! iterated dominance frontier of the stores, as in Cytron et al., but only once a load has asked for them.

use lunargoo_gla::{Cfg, Opcode, Value};
use rustc_hash::FxHashMap;

use super::Session;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let entry = function.entry().expect("it has a body");
    let is_slot = |&i: &Value| i.is(Opcode::Alloca) && (!i.is_used() || s.shader.variable(i).is_none());
    let slots: Vec<Value> = entry.instructions().filter(is_slot).collect();
    if slots.is_empty() {
        return false;
    }
    let cfg = Cfg::new(function);
    let mut accesses: FxHashMap<Value, Vec<(usize, Value)>> = FxHashMap::default();
    for (node, i) in cfg.nodes().flat_map(|node| cfg.blocks[node].instructions().map(move |i| (node, i))) {
        match i.opcode() {
            Some(Opcode::Load) => accesses.entry(i.operand(0)).or_default().push((node, i)),
            Some(Opcode::Store) => accesses.entry(i.operand(1)).or_default().push((node, i)),
            _ => {}
        }
    }
    let mut renamer = Renamer { s, frontiers: cfg.frontiers(), cfg: &cfg, phis: Vec::new() };
    // New slots and new phis both go first, so the phis end up in the order of the declarations.
    for slot in slots {
        renamer.rename(slot, &accesses.remove(&slot).unwrap_or_default());
        while let Some(access) = slot.users().next() {
            access.erase();
        }
        slot.erase();
    }
    drop_needless(renamer.phis);
    true
}

struct Renamer<'a> {
    s: &'a Session<'a>,
    cfg: &'a Cfg<'a>,
    frontiers: Vec<Vec<usize>>,
    phis: Vec<Value<'a>>,
}

/// What is known of one slot.
struct Slot<'c> {
    slot: Value<'c>,
    /// The last store of each block. Its operand is read when needed, since that may be a load which is replaced.
    stores: FxHashMap<usize, Value<'c>>,
    /// The blocks where different stores meet, and the phi of each if it has been asked for.
    meetings: FxHashMap<usize, Option<Value<'c>>>,
    /// For a block that has neither, the nearest above it that has one.
    shortcuts: FxHashMap<usize, usize>,
    unfilled: Vec<Value<'c>>,
}

impl<'c> Renamer<'c> {
    /// `accesses` are in the order of the graph.
    fn rename(&mut self, slot: Value<'c>, accesses: &[(usize, Value<'c>)]) {
        let stores: FxHashMap<usize, Value> = accesses.iter().copied().filter(|a| a.1.is(Opcode::Store)).collect();
        let (mut meetings, mut pending) = (FxHashMap::default(), stores.keys().copied().collect::<Vec<_>>());
        while let Some(node) = pending.pop() {
            pending.extend(self.frontiers[node].iter().filter(|&&merge| meetings.insert(merge, None).is_none()));
        }
        let mut slot = Slot { slot, stores, meetings, shortcuts: FxHashMap::default(), unfilled: Vec::new() };
        let mut latest: Option<(usize, Value)> = None;
        for &(node, access) in accesses {
            match latest {
                _ if access.is(Opcode::Store) => latest = Some((node, access)),
                Some((at, store)) if at == node => access.replace_uses_with(store.operand(0)),
                _ => access.replace_uses_with(self.at_start(&mut slot, node)),
            }
        }
        while let Some(phi) = slot.unfilled.pop() {
            for from in phi.block().predecessors() {
                let value = self.cfg.node(from).map_or(phi.ty().zero(), |node| self.at_end(&mut slot, node));
                phi.add_incoming(value, from);
            }
            self.phis.push(phi);
        }
    }

    fn at_start(&self, slot: &mut Slot<'c>, node: usize) -> Value<'c> {
        let ty = slot.slot.held_type();
        match slot.meetings.get_mut(&node) {
            Some(phi) => *phi.get_or_insert_with(|| {
                self.s.b.move_before(self.cfg.blocks[node].instructions().next().expect("it has a terminator"));
                let phi = self.s.b.phi(ty);
                phi.set_name(&slot.slot.name());
                slot.unfilled.push(phi);
                phi
            }),
            None if node == 0 => ty.zero(),
            None => self.at_end(slot, self.cfg.dominator[node]),
        }
    }

    fn at_end(&self, slot: &mut Slot<'c>, start: usize) -> Value<'c> {
        /// Up to this many are quicker to try than the way up is to walk, which may be as long as the function.
        const FEW: usize = 16;
        let mut node = start;
        if slot.stores.len() + slot.meetings.len() <= FEW {
            let all = slot.stores.keys().chain(slot.meetings.keys()).copied();
            node = all.filter(|&above| self.cfg.dominates(above, start)).max().unwrap_or(0);
        }
        while node != 0 && !slot.stores.contains_key(&node) && !slot.meetings.contains_key(&node) {
            node = slot.shortcuts.get(&node).copied().unwrap_or(self.cfg.dominator[node]);
        }
        slot.shortcuts.insert(start, node);
        match slot.stores.get(&node) {
            Some(store) => store.operand(0),
            None => self.at_start(slot, node),
        }
    }
}

/// A phi that only ever gives one value is that value.
pub(super) fn drop_needless(mut pending: Vec<Value>) {
    let mut dropped = rustc_hash::FxHashSet::default();
    while let Some(phi) = pending.pop() {
        if dropped.contains(&phi) {
            continue;
        }
        let mut others = phi.operands().filter(|&value| value != phi);
        if let Some(only) = others.next().filter(|&first| others.all(|other| other == first)) {
            pending.extend(phi.users().filter(|user| user.is_phi()));
            phi.replace_uses_with(only);
            phi.erase();
            dropped.insert(phi);
        }
    }
}
