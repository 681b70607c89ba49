//! Keeps an output in slots while `main` works on it, and stores it once, at the end.
//!
//! Only for an output whose lanes are each written on every path or on none, so that nothing is
//! written that was not before. Geometry shaders hand their outputs on as they go, and are left alone.

use std::collections::BTreeMap;

use lunargoo_gla::{Access, AccessKind, Cfg, Memory, Opcode, Typed, Value};
use lunargoo_lang::{Stage, Storage, Type};

use super::Session;
use super::sroa::Slots;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let shader = s.shader;
    // An intrinsic may end the invocation, or hand the outputs on.
    let has_intrinsics = !shader.header.intrinsics.functions.is_empty();
    if function != shader.main() || shader.header.stage == Stage::Geometry || has_intrinsics {
        return false;
    }
    let cfg = Cfg::new(function);
    let mut returns = cfg.nodes().filter(|&node| cfg.blocks[node].terminator().is(Opcode::Return));
    let (Some(exit), None) = (returns.next(), returns.next()) else { return false };

    let mut changed = false;
    for (root, _) in shader.globals_of(Storage::Out) {
        let accesses = shader.accesses(root);
        let is_plain = |access: &Access| {
            let is_vector =
                matches!(access.ty(), Type::Vector(..)) && access.indexed_types().iter().all(Type::is_aggregate);
            is_vector
                && access.kind != AccessKind::Other
                && access.memory == Memory::Private
                && access.constant_path().is_some()
                && cfg.node_of(access.call).is_some()
        };
        if !accesses.iter().all(is_plain) {
            continue;
        }
        let mut by_path: BTreeMap<Vec<u32>, Vec<Access>> = BTreeMap::new();
        accesses
            .into_iter()
            .for_each(|access| by_path.entry(access.constant_path().unwrap_or_default()).or_default().push(access));
        for (path, accesses) in by_path.into_iter().filter(|(_, accesses)| accesses.len() > 1) {
            let written = accesses.iter().fold(0, |lanes, access| lanes | access.written_lanes());
            if written == 0 || !is_revisited(&cfg, &accesses) || always_written(&cfg, exit, &accesses) != written {
                continue;
            }
            let mut slots = Slots::new(&s.b, function);
            accesses.iter().for_each(|access| slots.take_over(access));
            let (slot, first) = (slots.slot_at(&path).expect("it was stored to"), &accesses[0]);
            s.b.move_before(cfg.blocks[exit].terminator());
            s.b.store(root, &first.path, &Typed::new(s.b.load_slot(slot), first.ty().clone()), written);
            changed = true;
        }
    }
    if changed {
        super::mem2reg::run(s, function);
    }
    changed
}

/// Whether any path meets the output twice. If not, its stores are best left where they are.
fn is_revisited(cfg: &Cfg, accesses: &[Access]) -> bool {
    let mut visits = vec![0; cfg.blocks.len()];
    for node in accesses.iter().filter_map(|access| cfg.node_of(access.call)) {
        visits[node] += 1 + usize::from(cfg.loop_of[node].is_some());
    }
    for node in cfg.nodes() {
        visits[node] +=
            cfg.predecessors[node].iter().filter(|&&from| from < node).map(|&from| visits[from]).max().unwrap_or(0);
    }
    visits.iter().any(|&count| count > 1)
}

/// The lanes that are written on every path to `exit`.
fn always_written(cfg: &Cfg, exit: usize, accesses: &[Access]) -> u32 {
    let mut written = vec![0; cfg.blocks.len()];
    for access in accesses.iter().filter(|access| access.is_store()) {
        written[cfg.node_of(access.call).expect("the caller checked")] |= access.written_lanes();
    }
    // A back edge only adds to what its header already has.
    for node in cfg.nodes().skip(1) {
        written[node] |=
            cfg.predecessors[node].iter().filter(|&&from| from < node).fold(u32::MAX, |all, &from| all & written[from]);
    }
    written[exit]
}
