//! Decides which values are written where they are used, and which get a variable.
//!
//! A value that is used once, in its own block, is written in place, unless that would move a read
//! past a write, or a convergent call into a branch or past a `discard`. Those that
//! [`rematerialise`] finds are written in place however often.

use lunargoo_gla::Cfg;
use lunargoo_lang::{Capabilities, Op};
use lunargoo_tree::Kind;
use rustc_hash::FxHashMap;

use super::dag::{Dag, End, Form, Id, Node, Region};
use super::{arrays, rematerialise};

/// A statement with more operators and operands is hard to read, and may overflow an old driver's parser.
const MAX_SIZE: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    Unused,
    InPlace,
    /// It is assigned to a variable where it stands.
    Named,
    /// It runs where it stands, and its value is dropped.
    Statement,
}

/// Where the uses of a node are evaluated. Only `count` and `is_index` mean much once there are two.
#[derive(Clone, Copy, Default)]
struct Uses {
    count: u32,
    block: usize,
    position: usize,
    /// It may be skipped there.
    is_conditional: bool,
    is_index: bool,
    /// It is assigned to all of a variable.
    is_stored: bool,
}

impl Uses {
    fn root(block: usize, position: usize) -> Self {
        Self { count: 1, block, position, ..Self::default() }
    }

    fn add(&mut self, more: Self) {
        *self = Self { count: self.count.saturating_add(more.count), is_index: self.is_index || more.is_index, ..more };
    }
}

pub(super) fn decide(dag: &Dag, cfg: &Cfg, target: &Capabilities) -> Vec<Placement> {
    let mut uses = vec![Uses::default(); dag.nodes.len()];
    for (index, block) in dag.blocks.iter().enumerate() {
        let at_end = Uses::root(index, block.nodes.len());
        block.end.operands().into_iter().for_each(|id| uses[id].add(at_end));
        for &(to, _, value) in &block.copies {
            let is_conditional = !matches!(block.end, End::Jump);
            // Work on such an edge would spoil the form of its loop.
            let shapes_loop = is_conditional && (to <= index || !cfg.is_in_loops_of(to, index));
            uses[value].add(Uses { is_conditional, count: 1 + u32::from(shapes_loop), ..at_end });
        }
    }
    let mut is_free = rematerialise::free_nodes(dag, uses.iter().map(|uses| uses.count).collect(), target);
    let is_from_counters = if target.general_loops { Vec::new() } else { rematerialise::counter_expressions(dag) };

    let mut places = vec![Placement::Unused; dag.nodes.len()];
    for (index, block) in dag.blocks.iter().enumerate().rev() {
        let mut next_write: FxHashMap<Region, usize> = FxHashMap::default();
        let mut next_write_at_all = usize::MAX;
        let mut is_bare_test = rematerialise::continues_test(dag, cfg, index);
        for (position, &id) in block.nodes.iter().enumerate().rev() {
            let (node, used) = (&dag.nodes[id], uses[id]);
            let write_to = |region: Region| next_write.get(&region).copied().unwrap_or(usize::MAX);
            let must_run_by = match node.region {
                Region::Everything if node.behaviour.reads => next_write_at_all,
                region if node.behaviour.reads || node.behaviour.is_convergent => {
                    write_to(region).min(write_to(Region::Everything))
                }
                _ => usize::MAX,
            };
            let can_move = used.count == 1
                && used.block == index
                && used.position <= must_run_by
                && !(used.is_conditional && node.behaviour.is_convergent);
            // Appendix A of ES 1.00 wants to see the loop's index in the brackets.
            is_free[id] |= used.is_index && is_from_counters.get(id) == Some(&true);
            is_free[id] |=
                is_bare_test && used.count <= rematerialise::MAX_REPEATS && rematerialise::is_offset(dag, node);
            places[id] = match node.form {
                _ if node.behaviour.writes && used.count == 0 => Placement::Statement,
                Form::Phi => Placement::Named,
                _ if used.count == 0 => continue,
                Form::Precise | Form::Output | Form::Copy => Placement::Named,
                _ if node.behaviour.writes || node.needs_variable => Placement::Named,
                _ if is_built_by_element(dag, node, target) && !(can_move && used.is_stored) => Placement::Named,
                // Mesa 22.3 stores to the wrong lane of a `patch` output for `v[ivec3(3, 0, 1)[i]] = x`.
                Form::Expr(Kind::Index) if used.is_index && picks_from_constant_vector(dag, id, target) => {
                    Placement::Named
                }
                _ if can_move || is_free[id] => Placement::InPlace,
                _ => Placement::Named,
            };
            is_bare_test &= places[id] == Placement::InPlace;
            let site = if places[id] == Placement::InPlace { used } else { Uses::root(index, position) };
            for (place, &operand) in node.operands.iter().enumerate() {
                let may_skip = matches!(node.form, Form::Expr(Kind::Op(Op::Select | Op::And | Op::Or, _))) && place > 0;
                let is_index = site.is_index
                    || (matches!(node.form, Form::Expr(Kind::Index) | Form::Place(Kind::Index)) && place == 1);
                let is_stored = node.form == Form::Output
                    || (node.form == Form::Store && dag.nodes[node.operands[0]].operands.is_empty());
                let is_conditional = site.is_conditional || may_skip;
                uses[operand].add(Uses { is_conditional, is_index, is_stored, ..site });
            }
            if node.behaviour.writes {
                next_write.insert(node.region, position);
                next_write_at_all = position;
            }
        }
    }
    split_large(dag, &is_free, &mut places);
    places
}

/// The node whose text stands for `id`.
pub(super) fn through_holds(dag: &Dag, places: &[Placement], mut id: Id) -> Id {
    while dag.nodes[id].form == Form::Hold && places[id] == Placement::InPlace {
        id = dag.nodes[id].operands[0];
    }
    id
}

fn picks_from_constant_vector(dag: &Dag, id: usize, target: &Capabilities) -> bool {
    let whole = &dag.nodes[dag.nodes[id].operands[0]];
    target.general_loops && !whole.ty.is_aggregate() && matches!(whole.form, Form::Expr(Kind::Constant(_)))
}

/// Names the largest operands of a statement that has grown too large.
fn split_large(dag: &Dag, is_free: &[bool], places: &mut [Placement]) {
    let mut sizes = vec![1_u32; dag.nodes.len()];
    for &id in dag.blocks.iter().flat_map(|block| &block.nodes) {
        let node = &dag.nodes[id];
        let own = u32::from(!matches!(node.form, Form::Load | Form::Hold));
        let size = |sizes: &[u32]| node.operands.iter().fold(own, |sum, &operand| sum.saturating_add(sizes[operand]));
        while places[id] != Placement::Unused && size(&sizes) > MAX_SIZE {
            let candidates =
                node.operands.iter().copied().filter(|&operand| !is_free[operand] && sizes[operand] > MAX_SIZE / 5);
            let Some(largest) = candidates.max_by_key(|&operand| sizes[operand]) else { break };
            (places[largest], sizes[largest]) = (Placement::Named, 1);
        }
        sizes[id] = if places[id] == Placement::InPlace { size(&sizes) } else { 1 };
    }
}

/// Whether it is an array that can only be written as a store to each element of a variable.
fn is_built_by_element(dag: &Dag, node: &Node, target: &Capabilities) -> bool {
    let is_constructor = match node.form {
        Form::Expr(Kind::Construct) if node.operands.is_empty() => return true,
        Form::Expr(Kind::Constant(_) | Kind::Construct) => node.ty.contains_array(),
        Form::Expr(Kind::Index) => arrays::would_construct_row(&node.ty, target),
        Form::Load => {
            arrays::would_construct_row(&node.ty, target)
                && dag.nodes[node.operands[0]].form == Form::Place(Kind::Index)
        }
        _ => false,
    };
    is_constructor && !target.constructs(&node.ty) && !node.ty.contains_opaque()
}
