//! Gives each named value a variable. A phi shares its variable with the values that flow into it,
//! unless their lives overlap, so that most copies go away.

use std::cell::LazyCell;

use lunargoo_gla::Cfg;
use lunargoo_tree::Local;
use rustc_hash::FxHashMap;

use super::dag::{Dag, Form, Id};
use super::forwarding::{Placement, through_holds};
use super::hashes::Hashes;
use super::lives::{Group, Lives};

/// The local of each named node.
pub(super) fn assign(dag: &Dag, cfg: &Cfg, places: &[Placement], locals: &mut Vec<Local>) -> Vec<Option<usize>> {
    let mut leader: Vec<Id> = (0..dag.nodes.len()).collect();
    let mut groups: FxHashMap<Id, Group> = FxHashMap::default();
    let mut copies: Vec<(bool, Id, Id)> = Vec::new();
    for (from, block) in dag.blocks.iter().enumerate() {
        copies.extend(block.copies.iter().map(|&(to, phi, value)| (to > from, phi, through_holds(dag, places, value))));
    }
    let made_early = (0..dag.nodes.len()).filter(|&id| dag.nodes[id].form == Form::Copy);
    copies.extend(made_early.map(|copy| (true, copy, through_holds(dag, places, dag.nodes[copy].operands[0]))));
    // Back edges first, since a copy there runs on every trip. Then what was copied early for the sake of a phi.
    copies.sort_by_key(|&(is_forward, _, value)| (is_forward, dag.nodes[value].form != Form::Copy));
    let lives = LazyCell::new(|| Lives::new(dag, cfg, places));
    for (is_forward, phi, value) in copies {
        let (a, b) = (&dag.nodes[phi], &dag.nodes[value]);
        let is_alike =
            a.ty == b.ty && (a.precision == b.precision || !a.ty.takes_precision()) && !a.ty.contains_array();
        // A counter stays apart, so that its loop can declare it.
        let stays_apart =
            matches!(b.form, Form::Output | Form::Precise) || b.is_counter || (a.is_counter && is_forward);
        let leaders = [phi, value].map(|id| find_leader(&mut leader, id));
        if places[value] != Placement::Named || !is_alike || stays_apart || leaders[0] == leaders[1] {
            continue;
        }
        let mut both = leaders.map(|id| (id, groups.remove(&id).unwrap_or_else(|| lives.alone(id))));
        both.sort_by_key(|(_, group)| group.len());
        let [(_, small), (_, large)] = &mut both;
        if lives.meet(small, large) {
            groups.extend(both);
        } else {
            large.extend(std::mem::take(small));
            leader[leaders[1]] = leaders[0];
            groups.insert(leaders[0], std::mem::take(large));
        }
    }

    let mut hashes = Hashes::new(dag);
    let mut homes = vec![None; dag.nodes.len()];
    for &id in dag.blocks.iter().flat_map(|block| &block.nodes).filter(|&&id| places[id] == Placement::Named) {
        let node = &dag.nodes[id];
        let leader = find_leader(&mut leader, id);
        let home = *homes[leader].get_or_insert(locals.len());
        if home == locals.len() {
            let local = Local::new(None, node.ty.clone(), node.precision.filter(|_| node.ty.takes_precision()));
            locals.push(Local { hash: hashes.of(id), is_precise: node.form == Form::Precise, ..local });
        }
        if locals[home].name.is_none() || (leader == id && node.name.is_some()) {
            locals[home].name.clone_from(&node.name);
        }
        homes[id] = Some(home);
    }
    homes
}

fn find_leader(leader: &mut [Id], mut id: Id) -> Id {
    while leader[id] != id {
        leader[id] = leader[leader[id]];
        id = leader[id];
    }
    id
}
