//! Gives each named value a variable. A phi shares its variable with the values that flow into it,
//! unless their lives overlap, so that most copies go away.

use std::cell::LazyCell;
use std::hash::{Hash, Hasher};

use lunargoo_gla::Cfg;
use lunargoo_tree::{Kind, Local};
use rustc_hash::FxHashMap;

use super::dag::{Dag, Form, Id};
use super::forwarding::{Placement, through_holds};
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

    let hashes = hashes(dag);
    let mut homes = vec![None; dag.nodes.len()];
    for &id in dag.blocks.iter().flat_map(|block| &block.nodes).filter(|&&id| places[id] == Placement::Named) {
        let node = &dag.nodes[id];
        let leader = find_leader(&mut leader, id);
        let home = *homes[leader].get_or_insert(locals.len());
        if home == locals.len() {
            let local = Local::new(None, node.ty.clone(), node.precision.filter(|_| node.ty.takes_precision()));
            locals.push(Local { hash: hashes[id], is_precise: node.form == Form::Precise, ..local });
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

/// FNV-1a, whose results no release of any crate can change.
struct StableHasher(u64);

impl Hasher for StableHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Of each node's operation and those just below it. Going deeper would let one edit rename everything after it.
fn hashes(dag: &Dag) -> Vec<u64> {
    let hash_of = |feed: &dyn Fn(&mut StableHasher)| {
        let mut hasher = StableHasher(0xCBF2_9CE4_8422_2325);
        feed(&mut hasher);
        hasher.finish()
    };
    let own = |node: &super::dag::Node| {
        hash_of(&|hasher| {
            hasher.write(&[node.ty.lanes() as u8, node.operands.len() as u8]);
            match &node.form {
                Form::Expr(Kind::Op(_, name)) => name.hash(hasher),
                Form::Expr(Kind::Constant(constant)) => {
                    constant.floats().iter().for_each(|lane| hasher.write(&lane.to_le_bytes()))
                }
                Form::Expr(Kind::Swizzle(lanes)) => lanes.iter().for_each(|&lane| hasher.write(&[lane as u8])),
                Form::Place(Kind::Global(index)) => hasher.write(&(*index as u32).to_le_bytes()),
                _ => {}
            }
        })
    };
    let deepen = |below: Vec<u64>| -> Vec<u64> {
        let with_operands = |id: Id| {
            hash_of(&|hasher| {
                [id].iter().chain(&dag.nodes[id].operands).for_each(|&id| hasher.write(&below[id].to_le_bytes()))
            })
        };
        (0..dag.nodes.len()).map(with_operands).collect()
    };
    let mut hashes = deepen(deepen(deepen(dag.nodes.iter().map(own).collect())));
    for &(_, phi, value) in dag.blocks.iter().flat_map(|block| &block.copies) {
        hashes[phi] = hash_of(&|hasher| [phi, value].iter().for_each(|&id| hasher.write(&hashes[id].to_le_bytes())));
    }
    hashes
}
