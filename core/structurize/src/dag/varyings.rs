//! Keeps a varying in a variable where each mention of it would interpolate it again.

use lunargoo_gla::{Access, Cfg, Opcode, Shader, Value, reachable};
use lunargoo_lang::{Op, Precision, Stage, Storage};

/// Whether a load serves a loop, or branches of which none comes before all the others.
pub(super) fn is_read_again(shader: &Shader, cfg: &Cfg, load: &Access) -> bool {
    let is_varying = shader.header.stage == Stage::Fragment && load.variable.storage == Storage::In;
    // Drivers do not round such an input for a highp operation or a look-up, but they would round its copy.
    let would_round = load.precision().is_some_and(|precision| precision < Precision::High);
    if !is_varying || would_round || cfg.blocks.len() == 1 || load.ty().is_aggregate() {
        return false;
    }
    let only_moves = |user: &Value| {
        matches!(user.opcode(), Some(Opcode::ShuffleVector | Opcode::ExtractElement))
            || shader.is_call_of(*user, Op::At)
    };
    let views = reachable(vec![load.call], |view, next| next.extend(view.users().filter(only_moves)));
    let uses = views.iter().flat_map(|view| view.uses()).filter(|(user, _)| !only_moves(user));
    let nodes: Vec<usize> = uses.filter_map(|(user, index)| cfg.node_of(user.place_of_operand(index))).collect();
    let own_loop = cfg.node_of(load.call).and_then(|node| cfg.loop_of[node]);
    nodes.iter().min().is_some_and(|&first| {
        let is_in_further_loop = cfg.loop_of[first].is_some_and(|index| Some(index) != own_loop);
        is_in_further_loop || !nodes.iter().all(|&node| cfg.dominates(first, node))
    })
}
