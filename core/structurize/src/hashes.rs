//! A hash of what each variable holds, from which one that has no name gets one.

use std::hash::{Hash, Hasher};

use lunargoo_tree::Kind;

use super::dag::{Dag, Form, Id, Node};

/// How many levels of operands count. Going deeper would let one edit rename everything after it.
const DEPTH: usize = 3;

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

fn hash_of(feed: impl FnOnce(&mut StableHasher)) -> u64 {
    let mut hasher = StableHasher(0xCBF2_9CE4_8422_2325);
    feed(&mut hasher);
    hasher.finish()
}

pub(super) struct Hashes<'a> {
    dag: &'a Dag,
    /// For each node, those that have been asked for, by depth.
    known: Vec<[Option<u64>; DEPTH + 1]>,
}

impl<'a> Hashes<'a> {
    pub fn new(dag: &'a Dag) -> Self {
        let mut hashes = Self { dag, known: vec![Default::default(); dag.nodes.len()] };
        for &(_, phi, value) in dag.blocks.iter().flat_map(|block| &block.copies) {
            let both = [phi, value].map(|id| hashes.of(id).to_le_bytes());
            hashes.known[phi][DEPTH] = Some(hash_of(|hasher| hasher.write(both.as_flattened())));
        }
        hashes
    }

    pub fn of(&mut self, id: Id) -> u64 {
        self.at_depth(id, DEPTH)
    }

    fn at_depth(&mut self, id: Id, depth: usize) -> u64 {
        if let Some(known) = self.known[id][depth] {
            return known;
        }
        let node = &self.dag.nodes[id];
        let hash = hash_of(|hasher| match depth.checked_sub(1) {
            None => feed_operation(node, hasher),
            Some(less) => {
                [id].iter().chain(&node.operands).for_each(|&id| hasher.write(&self.at_depth(id, less).to_le_bytes()))
            }
        });
        *self.known[id][depth].insert(hash)
    }
}

fn feed_operation(node: &Node, hasher: &mut StableHasher) {
    hasher.write(&[node.ty.lanes() as u8, node.operands.len() as u8]);
    match &node.form {
        Form::Expr(Kind::Op(_, name)) => name.hash(hasher),
        Form::Expr(Kind::Constant(constant)) => {
            constant.scalars.iter().for_each(|lane| hasher.write(&lane.float().to_le_bytes()))
        }
        Form::Expr(Kind::Swizzle(lanes)) => lanes.iter().for_each(|&lane| hasher.write(&[lane as u8])),
        Form::Place(Kind::Global(index)) => hasher.write(&(*index as u32).to_le_bytes()),
        _ => {}
    }
}
