//! Dominators and natural loops of a flow graph.
//!
//! Dominators are found as in Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".

use std::hash::Hash;

use rustc_hash::FxHashSet;

/// Nodes are numbered in reverse postorder, so the entry is 0, and only back edges lead to lower numbers.
pub struct Graph {
    /// One entry for each edge, so a node may come twice.
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The entry is its own.
    pub dominator: Vec<usize>,
    /// When a walk of the dominator tree enters each node, and how many nodes it dominates.
    subtree: Vec<(usize, usize)>,
    /// Inner loops come before the loops around them.
    pub loops: Vec<Loop>,
    /// The innermost loop that each node is in.
    pub loop_of: Vec<Option<usize>>,
}

pub struct Loop {
    pub header: usize,
    /// In order, with those of inner loops.
    pub nodes: Vec<usize>,
    /// The nodes that go back to the header.
    pub latches: Vec<usize>,
    pub parent: Option<usize>,
}

impl Loop {
    pub fn contains(&self, node: usize) -> bool {
        self.nodes.binary_search(&node).is_ok()
    }
}

impl Graph {
    /// Renumbers the nodes that node 0 reaches. Also returns the old number of each.
    pub fn new(successors: &[Vec<usize>]) -> (Self, Vec<usize>) {
        let order = reverse_postorder(successors);
        let mut number = vec![0; successors.len()];
        order.iter().enumerate().for_each(|(new, &old)| number[old] = new);
        let successors: Vec<Vec<usize>> =
            order.iter().map(|&old| successors[old].iter().map(|&to| number[to]).collect()).collect();
        let mut predecessors = vec![Vec::new(); order.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        let dominator = dominators(&predecessors);
        let (subtree, loop_of) = (subtrees(&dominator), vec![None; order.len()]);
        let mut graph = Self { successors, predecessors, dominator, subtree, loops: Vec::new(), loop_of };
        graph.find_loops();
        (graph, order)
    }

    pub fn nodes(&self) -> std::ops::Range<usize> {
        0..self.successors.len()
    }

    /// Every node dominates itself.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let (start, size) = self.subtree[above];
        (start..start + size).contains(&self.subtree[below].0)
    }

    pub fn is_reducible(&self) -> bool {
        self.nodes().all(|from| self.successors[from].iter().all(|&to| to > from || self.dominates(to, from)))
    }

    /// For each node, the merge blocks that it reaches first among those that it does not strictly dominate.
    pub fn frontiers(&self) -> Vec<Vec<usize>> {
        let mut frontiers = vec![Vec::new(); self.successors.len()];
        for merge in self.nodes() {
            for mut node in self.predecessors[merge].iter().copied() {
                while node != self.dominator[merge] && frontiers[node].last() != Some(&merge) {
                    frontiers[node].push(merge);
                    node = self.dominator[node];
                }
            }
        }
        frontiers
    }

    /// How many loops are around it.
    pub fn depth(&self, node: usize) -> u32 {
        std::iter::successors(self.loop_of[node], |&index| self.loops[index].parent).count() as u32
    }

    pub fn is_header(&self, node: usize) -> bool {
        self.loop_headed_by(node).is_some()
    }

    pub fn loop_headed_by(&self, node: usize) -> Option<&Loop> {
        self.loop_of[node].map(|index| &self.loops[index]).filter(|found| found.header == node)
    }

    /// The edges that leave a loop.
    pub fn exits(&self, of: &Loop) -> Vec<(usize, usize)> {
        let edges = of.nodes.iter().flat_map(|&from| self.successors[from].iter().map(move |&to| (from, to)));
        edges.filter(|&(_, to)| !of.contains(to)).collect()
    }

    /// Whether every loop around `inner` is also around `node`.
    pub fn is_in_loops_of(&self, node: usize, inner: usize) -> bool {
        self.loop_of[inner].is_none_or(|index| self.loops[index].contains(node))
    }

    fn find_loops(&mut self) {
        let mut seen_for = vec![usize::MAX; self.successors.len()];
        for header in self.nodes().rev() {
            let mut latches: Vec<usize> =
                self.predecessors[header].iter().copied().filter(|&from| self.dominates(header, from)).collect();
            latches.dedup();
            if latches.is_empty() {
                continue;
            }
            seen_for[header] = header;
            let (mut nodes, mut pending) = (vec![header], latches.clone());
            while let Some(node) = pending.pop() {
                if std::mem::replace(&mut seen_for[node], header) != header {
                    nodes.push(node);
                    pending.extend(&self.predecessors[node]);
                }
            }
            nodes.sort_unstable();
            let index = self.loops.len();
            for &node in &nodes {
                let innermost = *self.loop_of[node].get_or_insert(index);
                if innermost != index && self.loops[innermost].header == node {
                    self.loops[innermost].parent.get_or_insert(index);
                }
            }
            self.loops.push(Loop { header, nodes, latches, parent: None });
        }
    }
}

/// The first successor of a node comes before its second, as `then` does before `else`.
fn reverse_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    seen[0] = true;
    let (mut order, mut stack) = (Vec::new(), vec![(0, successors[0].iter())]);
    while let Some((node, rest)) = stack.last_mut() {
        match rest.next_back() {
            Some(&next) if !std::mem::replace(&mut seen[next], true) => stack.push((next, successors[next].iter())),
            Some(_) => {}
            None => {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

fn dominators(predecessors: &[Vec<usize>]) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut dominator = vec![UNKNOWN; predecessors.len()];
    dominator[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for node in 1..predecessors.len() {
            // Last first, so that a long run of early exits is climbed once.
            let known = predecessors[node].iter().rev().copied().filter(|&from| dominator[from] != UNKNOWN);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = dominator[a] } else { b = dominator[b] }
                }
                a
            });
            let common = common.expect("an earlier node leads here");
            changed |= std::mem::replace(&mut dominator[node], common) != common;
        }
    }
    dominator
}

fn subtrees(dominator: &[usize]) -> Vec<(usize, usize)> {
    let mut subtree = vec![(0, 1); dominator.len()];
    for node in (1..dominator.len()).rev() {
        subtree[dominator[node]].1 += subtree[node].1;
    }
    let mut next_child = vec![1; dominator.len()];
    for node in 1..dominator.len() {
        subtree[node].0 = next_child[dominator[node]];
        next_child[dominator[node]] += subtree[node].1;
        next_child[node] = subtree[node].0 + 1;
    }
    subtree
}

/// All that can be reached from `pending`. `follow` is given each once, and adds what that leads to.
pub fn reachable<T: Copy + Eq + Hash>(mut pending: Vec<T>, mut follow: impl FnMut(T, &mut Vec<T>)) -> FxHashSet<T> {
    let mut found = FxHashSet::default();
    while let Some(next) = pending.pop() {
        if found.insert(next) {
            follow(next, &mut pending);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn nested_loops_know_their_parents() {
        let (graph, _) = Graph::new(&[vec![1], vec![2, 5], vec![3, 4], vec![2], vec![1], vec![]]);
        let found: Vec<_> = graph.loops.iter().map(|l| (l.header, l.nodes.clone(), l.parent)).collect();
        assert_eq!(found, [(2, vec![2, 3], Some(1)), (1, vec![1, 2, 3, 4], None)]);
    }

    #[test]
    fn a_cycle_with_two_entries_is_irreducible() {
        assert!(!Graph::new(&[vec![1, 2], vec![2], vec![1]]).0.is_reducible());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn a_dominator_is_on_every_path(edges in prop::collection::vec(prop::collection::vec(1..9usize, 0..3), 9)) {
            let (graph, _) = Graph::new(&edges);
            for above in graph.nodes() {
                let mut cut = graph.successors.clone();
                cut[above].clear();
                let reached = reverse_postorder(&cut);
                for below in graph.nodes() {
                    prop_assert_eq!(graph.dominates(above, below), above == below || !reached.contains(&below));
                }
            }
        }

        #[test]
        fn a_frontier_is_where_dominance_ends(edges in prop::collection::vec(prop::collection::vec(1..9usize, 0..3), 9)) {
            let (graph, _) = Graph::new(&edges);
            for (node, frontier) in graph.frontiers().into_iter().enumerate() {
                let is_entered = |to: usize| graph.predecessors[to].iter().any(|&from| graph.dominates(node, from));
                let ends = graph.nodes().filter(|&to| is_entered(to) && (to == node || !graph.dominates(node, to)));
                prop_assert_eq!(frontier, ends.collect::<Vec<_>>());
            }
        }
    }
}
