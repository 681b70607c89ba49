//! Store forwarding and dead stores, for variables that stay in memory. LLVM does neither, since it
//! cannot see into `gla.load` and `gla.store`.
//!
//! What is known flows into a block that has one predecessor. A store is dropped only when a later
//! one in its own block overwrites it.

use lunargoo_gla::{Access, AccessKind, Cfg, Memory, Value};
use lunargoo_lang::{Effects, Type};

use super::Session;

/// Keeps the pass linear in the size of a block.
const MAX_REMEMBERED: usize = 32;

#[derive(Clone, Default)]
struct Knowledge<'c> {
    /// Places, with the values that they hold.
    held: Vec<(Access<'c>, Value<'c>)>,
    /// Stores that nothing can have read yet.
    unread: Vec<Access<'c>>,
}

pub(super) fn run(s: &Session, function: Value) -> bool {
    let cfg = Cfg::new(function);
    let mut at_end: Vec<Knowledge> = Vec::new();
    let mut changed = false;
    for node in cfg.nodes() {
        let mut known = match cfg.predecessors[node][..] {
            [from] if from < node => Knowledge { held: at_end[from].held.clone(), unread: Vec::new() },
            _ => Knowledge::default(),
        };
        for instruction in cfg.blocks[node].instructions().collect::<Vec<_>>() {
            match s.shader.access(instruction) {
                Some(access) if access.memory == Memory::Constant => {}
                Some(access) if access.memory != Memory::Volatile && access.is_load() => {
                    changed |= known.load(s, access)
                }
                Some(access) if access.memory != Memory::Volatile && access.kind != AccessKind::Other => {
                    changed |= known.store(s, access)
                }
                _ => known.pass(s, instruction),
            }
        }
        at_end.push(known);
    }
    changed
}

fn is_same_place(a: &Access, b: &Access) -> bool {
    a.root == b.root && a.path == b.path
}

impl<'c> Knowledge<'c> {
    fn held_at(&self, place: &Access) -> Option<Value<'c>> {
        self.held.iter().find(|(known, _)| is_same_place(known, place)).map(|&(_, value)| value)
    }

    fn remember(&mut self, place: Access<'c>, value: Value<'c>) {
        if self.held.len() == MAX_REMEMBERED {
            self.held.remove(0);
        }
        // A load of one part is better than a part of a whole that was loaded.
        if !place.ty().is_aggregate() || place.kind != AccessKind::Load {
            self.held.push((place, value));
        }
    }

    /// What `load` would give. It may be a part of what was stored.
    fn value_of(&self, s: &Session<'c>, load: &Access) -> Option<Value<'c>> {
        // No aggregate is forwarded whole, since its parts would lose the precision of the variable.
        let mut held = self.held.iter().filter(|(known, _)| known.root == load.root && !load.ty().is_aggregate());
        held.find_map(|(known, value)| {
            let rest =
                load.path.strip_prefix(&known.path[..]).filter(|rest| rest.is_empty() || known.ty().is_aggregate())?;
            let types = load.indexed_types().split_off(known.path.len());
            let index = |(index, ty): (&Value, Type)| Some(index.as_int()? as u32).filter(|&at| at < ty.part_count());
            let rest: Vec<u32> = rest.iter().zip(types).map(index).collect::<Option<_>>()?;
            s.b.move_before(load.call);
            Some(s.b.extract_path(*value, &rest))
        })
    }

    fn load(&mut self, s: &Session, load: Access<'c>) -> bool {
        let Some(value) = self.value_of(s, &load) else {
            self.unread.retain(|store| !store.may_overlap(&load));
            self.remember(load.clone(), load.call);
            return false;
        };
        load.call.replace_with(s.b.at(value, load.ty(), load.precision()));
        true
    }

    fn store(&mut self, s: &Session<'c>, store: Access<'c>) -> bool {
        let AccessKind::Store { value, mask } = store.kind else { unreachable!("the caller checked") };
        let is_overwritten = |earlier: &mut Access| {
            is_same_place(earlier, &store) && earlier.written_lanes() & !store.written_lanes() == 0
        };
        let dead: Vec<Access> = self.unread.extract_if(.., is_overwritten).collect();
        dead.iter().for_each(|earlier| earlier.call.erase());

        let before = self.held_at(&store);
        self.held.retain(|(known, _)| !known.may_overlap(&store));
        s.b.move_before(store.call);
        if let Some(before) = before.or((mask == 0).then_some(value)) {
            self.remember(store.clone(), s.b.blend(before, value, mask));
        }
        if self.unread.len() == MAX_REMEMBERED {
            self.unread.remove(0);
        }
        self.unread.push(store);
        !dead.is_empty()
    }

    fn pass(&mut self, s: &Session, instruction: Value) {
        let behaviour = s.shader.behaviour(instruction);
        if instruction.called().is_none() || !(behaviour.reads || behaviour.writes) {
            return;
        }
        let spares_private =
            s.shader.callee(instruction).is_some_and(|callee| s.shader.effects(&callee) != Effects::Anything);
        let given = s.shader.access(instruction).map(|access| access.root);
        let survives = |place: &Access| {
            place.memory == Memory::Private
                && (spares_private || place.root.is_instruction())
                && Some(place.root) != given
        };
        self.held.retain(|(place, _)| survives(place));
        self.unread.retain(survives);
    }
}
