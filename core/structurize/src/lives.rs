//! Whether two values are needed at once, so that they cannot share a variable.
//!
//! No set of live blocks is kept, since all of them would take room in the product of the values and the blocks. Each
//! life has a span, and only values whose spans meet are looked at.

use std::collections::BTreeSet;

use lunargoo_gla::Cfg;
use rustc_hash::FxHashSet;

use super::dag::{Dag, Form, Id, Node};
use super::forwarding::{Placement, through_holds};

/// A block, and a place in it: phis stand at 0, and its end and edges after all else.
type Point = (usize, usize);

/// The values of one variable.
pub(super) type Group = BTreeSet<Span>;

/// A value is live in no block before `first` or after `last`, in the graph's order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    /// The number of bits in its length. Those of one scale that reach a block all start shortly before it.
    scale: u32,
    first: usize,
    last: usize,
    id: Id,
}

pub(super) struct Lives<'a> {
    cfg: &'a Cfg<'a>,
    defined: Vec<Point>,
    /// What each node is a copy of, or else itself. Two that hold one value can share a variable while both live.
    original: Vec<Id>,
    /// Where each named node is read, in order, counting reads by the expressions that are written in place.
    used: Vec<Vec<Point>>,
    /// For each block, the first and last blocks of the latest loop that starts no later and ends later.
    open_loop: Vec<Option<(usize, usize)>>,
}

impl<'a> Lives<'a> {
    pub fn new(dag: &Dag, cfg: &'a Cfg, places: &[Placement]) -> Self {
        let original = |(id, node): (Id, &Node)| {
            if node.form == Form::Copy { through_holds(dag, places, node.operands[0]) } else { id }
        };
        let mut lives = Self {
            cfg,
            original: dag.nodes.iter().enumerate().map(original).collect(),
            defined: vec![(0, 0); dag.nodes.len()],
            used: vec![Vec::new(); dag.nodes.len()],
            open_loop: Vec::new(),
        };
        let (mut pending, mut open_loops) = (Vec::new(), Vec::new());
        for (index, block) in dag.blocks.iter().enumerate() {
            for (position, &id) in (1..).zip(&block.nodes) {
                if matches!(places[id], Placement::Named | Placement::Statement) {
                    lives.defined[id] = (index, if dag.nodes[id].form == Form::Phi { 0 } else { position });
                    pending.extend(&dag.nodes[id].operands);
                    lives.read(dag, places, &mut pending, (index, position));
                }
            }
            pending.extend(block.end.operands().into_iter().chain(block.copies.iter().map(|copy| copy.2)));
            lives.read(dag, places, &mut pending, (index, usize::MAX));

            open_loops.extend(cfg.loop_headed_by(index).map(|of| (index, of.nodes[of.nodes.len() - 1])));
            while open_loops.pop_if(|(_, last)| *last <= index).is_some() {}
            lives.open_loop.push(open_loops.last().copied());
        }
        lives
    }

    fn read(&mut self, dag: &Dag, places: &[Placement], pending: &mut Vec<Id>, point: Point) {
        while let Some(id) = pending.pop() {
            match places[id] {
                Placement::InPlace => pending.extend(&dag.nodes[id].operands),
                _ => self.used[id].push(point),
            }
        }
    }

    pub fn alone(&self, id: Id) -> Group {
        let first = self.defined[id].0;
        let mut last = self.used[id].last().map_or(first, |used| used.0);
        // A loop that starts after the value was made may lead back to a use.
        while let Some((_, end)) = self.open_loop[last].filter(|&(header, _)| header > first) {
            last = end;
        }
        Group::from([Span { scale: usize::BITS - (last - first).leading_zeros(), first, last, id }])
    }

    /// Whether a value of one group overlaps one of the other.
    pub fn meet(&self, small: &Group, large: &Group) -> bool {
        let scales = 0..=large.last().map_or(0, |longest| longest.scale);
        small.iter().any(|own| {
            let starting = |scale: u32, first: usize| Span { scale, first, ..Span::default() };
            let near = |scale: u32| {
                large.range(starting(scale, own.first.saturating_sub(1 << scale))..starting(scale, own.last + 1))
            };
            scales.clone().flat_map(near).any(|other| other.last >= own.first && self.overlap(own, other))
        })
    }

    fn overlap(&self, a: &Span, b: &Span) -> bool {
        let is_copy = self.original[a.id] == b.id || self.original[b.id] == a.id;
        let [start_of_a, start_of_b] = [a, b].map(|span| self.defined[span.id]);
        start_of_a == start_of_b || (!is_copy && (self.is_live(a, start_of_b) || self.is_live(b, start_of_a)))
    }

    /// Whether the value is still needed just after `point`.
    fn is_live(&self, span: &Span, point: Point) -> bool {
        let (cfg, home, uses) = (self.cfg, span.first, &self.used[span.id]);
        let Some(&(last_user, _)) = uses.last() else { return false };
        if !cfg.dominates(home, point.0) || self.defined[span.id] > point {
            return false;
        }
        let is_used_after =
            |point: Point| uses.get(uses.partition_point(|&used| used <= point)).is_some_and(|used| used.0 == point.0);
        if is_used_after(point) {
            return true;
        }
        let (mut pending, mut seen) = (cfg.successors[point.0].clone(), FxHashSet::default());
        while let Some(block) = pending.pop() {
            if block != home && block <= span.last && cfg.dominates(home, block) && seen.insert(block) {
                if cfg.dominates(block, last_user) || is_used_after((block, 0)) {
                    return true;
                }
                pending.extend(&cfg.successors[block]);
            }
        }
        false
    }
}
