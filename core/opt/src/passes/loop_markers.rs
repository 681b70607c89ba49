//! Drops loop markers that nothing depends on.
//!
//! `for (;;) { if (c) { A; break; } }` and `for (;;) { if (c) break; } A;` are one graph, though `A`
//! runs with other invocations in each. `gla.merge` tells them apart, which matters only if a
//! convergent operation comes after the loop's exits. A loop that does nothing loses all its markers,
//! so that LLVM can delete it.

use lunargoo_gla::{Cfg, Loop, Memory, Shader, Value};
use lunargoo_lang::{Effects, Op};

use super::Session;

pub(super) fn tidy(s: &Session, function: Value) -> bool {
    let shader = s.shader;
    let mut markers = shader.calls_in(function, |callee| callee.op.info().effects == Effects::Marker);
    if markers.is_empty() {
        return false;
    }
    let cfg = Cfg::new(function);
    let is_convergent = |node: &usize| cfg.blocks[*node].instructions().any(|i| shader.behaviour(i).is_convergent);
    let convergent: Vec<usize> = cfg.nodes().filter(is_convergent).collect();
    let mut needed = rustc_hash::FxHashSet::default();
    let mut is_dead = vec![false; cfg.loops.len()];
    for (index, of) in cfg.loops.iter().enumerate().rev() {
        let own_nodes = of.nodes.iter().filter(|&&node| cfg.loop_of[node] == cfg.loop_of[of.header]);
        let body =
            own_nodes.flat_map(|&node| cfg.blocks[node].instructions()).find(|&i| shader.is_call_of(i, Op::Body));
        let header = cfg.blocks[of.header].instructions().find(|&i| shader.is_call_of(i, Op::Loop));
        let merge = header.and_then(|header| header.users().next());
        let from_header = &convergent[convergent.partition_point(|&node| node < of.header)..];
        let mut later =
            from_header.iter().copied().filter(|&node| cfg.dominates(of.header, node) && !of.contains(node));
        let is_before_merge = |node: usize| {
            merge.is_none_or(|merge| match cfg.node_of(merge) {
                Some(merged) if merged == node => is_after_convergent(shader, merge),
                merged => merged.is_none_or(|merged| !cfg.dominates(merged, node)),
            })
        };
        is_dead[index] = of.parent.is_some_and(|parent| is_dead[parent])
            || (does_nothing(shader, &cfg, of) && !later.clone().any(is_before_merge));
        if is_dead[index] {
            continue;
        }
        needed.extend(body.into_iter().chain(header));
        if later.next().is_some() {
            needed.extend(header.iter().flat_map(|header| header.users()));
        }
    }
    markers.retain(|marker| !needed.contains(marker));
    markers.iter().for_each(|marker| marker.erase());
    !markers.is_empty()
}

/// Whether `simplifycfg` has merged a convergent exit of a loop with the block after the loop.
pub(super) fn is_after_convergent(shader: &Shader, merge: Value) -> bool {
    merge.block().instructions().take_while(|&i| i != merge).any(|i| shader.behaviour(i).is_convergent)
}

fn does_nothing(shader: &Shader, cfg: &Cfg, of: &Loop) -> bool {
    let matters = |i: Value| {
        shader.behaviour(i).writes || (!shader.is_marker(i) && i.users().any(|user| !cfg.is_defined_in(user, of)))
    };
    has_like_exits(shader, cfg, of) && !cfg.instructions_in(of).into_iter().any(matters)
}

/// Whether nothing after the loop can tell which exit it took.
fn has_like_exits(shader: &Shader, cfg: &Cfg, of: &Loop) -> bool {
    let exits = cfg.exits(of);
    let Some((&(first, after), others)) = exits.split_first() else { return false };
    let is_alike = |&(from, to): &(usize, usize)| {
        let agrees = |phi: Value| phi.incoming_from(cfg.blocks[from]) == phi.incoming_from(cfg.blocks[first]);
        to == after && cfg.blocks[after].phis().into_iter().all(agrees)
    };
    // It may be waiting for another invocation.
    let watches = |i: Value| shader.access(i).is_some_and(|a| matches!(a.memory, Memory::Shared | Memory::Volatile));
    others.is_empty() || (others.iter().all(is_alike) && !cfg.instructions_in(of).into_iter().any(watches))
}

/// For a loop that is about to be unrolled. Those within it keep theirs.
pub(super) fn remove(shader: &Shader, cfg: &Cfg, of: &Loop) {
    let own_nodes = of.nodes.iter().filter(|&&node| cfg.loop_of[node] == cfg.loop_of[of.header]);
    let ends_inner_loop = |i: Value| shader.is_call_of(i, Op::Merge) && cfg.is_defined_in(i.operand(0), of);
    let own = own_nodes.flat_map(|&node| cfg.blocks[node].instructions());
    for marker in own.filter(|&i| shader.is_marker(i) && !ends_inner_loop(i)).collect::<Vec<_>>() {
        marker.users().collect::<Vec<_>>().into_iter().for_each(Value::erase);
        marker.erase();
    }
}
