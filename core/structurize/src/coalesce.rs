//! Gives each named value a variable. A phi shares its variable with the values that flow into it,
//! unless their lives overlap, so that most copies go away.

use std::hash::{Hash, Hasher};

use lunargoo_gla::{Cfg, reachable};
use lunargoo_tree::{Kind, Local};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dag::{Dag, Form, Id};
use super::forwarding::Placement;

/// A block, and a place in it: phis stand at 0, and its end and edges after all else.
type Point = (usize, usize);

/// The values of one variable that each block defines or receives. Only values in the same block can overlap.
type Presence = FxHashMap<usize, Vec<Id>>;

/// The local of each named node.
pub(super) fn assign(dag: &Dag, cfg: &Cfg, places: &[Placement], locals: &mut Vec<Local>) -> Vec<Option<usize>> {
    let mut lives = Lives::new(dag, cfg, places);
    let mut leader: Vec<Id> = (0..dag.nodes.len()).collect();
    let mut groups: FxHashMap<Id, Presence> = FxHashMap::default();
    let mut copies: Vec<(bool, Id, Id)> = Vec::new();
    for (from, block) in dag.blocks.iter().enumerate() {
        copies.extend(block.copies.iter().map(|&(to, phi, value)| (to > from, phi, through_holds(dag, places, value))));
    }
    let made_early = (0..dag.nodes.len()).filter(|&id| dag.nodes[id].form == Form::Copy);
    copies.extend(made_early.map(|copy| (true, copy, through_holds(dag, places, dag.nodes[copy].operands[0]))));
    // Back edges first, since a copy there runs on every trip. Then what was copied early for the sake of a phi.
    copies.sort_by_key(|&(is_forward, _, value)| (is_forward, dag.nodes[value].form != Form::Copy));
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
        let mut both = leaders.map(|id| (id, groups.remove(&id).unwrap_or_else(|| lives.presence(id))));
        both.sort_by_key(|(_, group)| group.len());
        let [(_, small), (_, large)] = &mut both;
        let meet = |(block, own): (&usize, &Vec<Id>)| {
            large.get(block).is_some_and(|others| own.iter().any(|&a| others.iter().any(|&b| lives.overlap(a, b))))
        };
        if small.iter().any(meet) {
            groups.extend(both);
        } else {
            small.drain().for_each(|(block, ids)| large.entry(block).or_default().extend(ids));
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

fn through_holds(dag: &Dag, places: &[Placement], mut id: Id) -> Id {
    while dag.nodes[id].form == Form::Hold && places[id] == Placement::InPlace {
        id = dag.nodes[id].operands[0];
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

struct Lives<'a> {
    cfg: &'a Cfg<'a>,
    defined: Vec<Point>,
    /// What each node is a copy of, or else itself. Two that hold one value can share a variable while both live.
    original: Vec<Id>,
    /// Where each named node is read, counting reads by the expressions that are written in place.
    used: Vec<Vec<Point>>,
    live_in: FxHashMap<Id, FxHashSet<usize>>,
}

impl<'a> Lives<'a> {
    fn new(dag: &Dag, cfg: &'a Cfg, places: &[Placement]) -> Self {
        let original = |(id, node): (Id, &super::dag::Node)| {
            if node.form == Form::Copy { through_holds(dag, places, node.operands[0]) } else { id }
        };
        let mut lives = Self {
            cfg,
            original: dag.nodes.iter().enumerate().map(original).collect(),
            defined: vec![(0, 0); dag.nodes.len()],
            used: vec![Vec::new(); dag.nodes.len()],
            live_in: FxHashMap::default(),
        };
        let mut pending: Vec<(Id, Point)> = Vec::new();
        for (index, block) in dag.blocks.iter().enumerate() {
            for (position, &id) in (1..)
                .zip(&block.nodes)
                .filter(|&(_, &id)| matches!(places[id], Placement::Named | Placement::Statement))
            {
                lives.defined[id] = (index, if dag.nodes[id].form == Form::Phi { 0 } else { position });
                pending.extend(dag.nodes[id].operands.iter().map(|&operand| (operand, (index, position))));
            }
            let at_end = block.end.operands().into_iter().chain(block.copies.iter().map(|copy| copy.2));
            pending.extend(at_end.map(|id| (id, (index, usize::MAX))));
        }
        while let Some((id, point)) = pending.pop() {
            match places[id] {
                Placement::InPlace => pending.extend(dag.nodes[id].operands.iter().map(|&operand| (operand, point))),
                _ => lives.used[id].push(point),
            }
        }
        lives
    }

    /// Of the value alone. Call it before asking about that value.
    fn presence(&mut self, id: Id) -> Presence {
        let home = self.defined[id].0;
        let users = self.used[id].iter().map(|point| point.0).filter(|&block| block != home);
        let blocks = reachable(users.collect(), |block, next| {
            next.extend(self.cfg.predecessors[block].iter().filter(|&&from| from != home))
        });
        let presence = blocks.iter().chain([&home]).map(|&block| (block, vec![id])).collect();
        self.live_in.insert(id, blocks);
        presence
    }

    fn overlap(&self, a: Id, b: Id) -> bool {
        let is_copy_of = |copy: Id, other: Id| self.original[copy] == other;
        let meet = self.is_live(a, self.defined[b]) || self.is_live(b, self.defined[a]);
        self.defined[a] == self.defined[b] || (meet && !is_copy_of(a, b) && !is_copy_of(b, a))
    }

    /// Whether the value is still needed just after `point`.
    fn is_live(&self, id: Id, (block, position): Point) -> bool {
        let (home, start) = self.defined[id];
        if !self.cfg.dominates(home, block) || (home == block && start > position) {
            return false;
        }
        self.cfg.successors[block].iter().any(|next| self.live_in[&id].contains(next))
            || self.used[id].iter().any(|used| used.0 == block && used.1 > position)
    }
}
