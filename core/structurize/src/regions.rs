//! Decides where each block is printed, after Ramsey's "Beyond Relooper" (2022).
//!
//! A block with one predecessor is printed at that branch. A merge block follows the construct of its immediate
//! dominator. We add one rule, as SPIR-V does: each loop has a merge block, where its `break`s lead. That block, and
//! all that it leads to, follows the loop, while other exits stay inside it:
//!
//! ```text
//! for (;;) {
//!     if (a) { A; break; }     A is inside, and runs with the invocations that leave on this trip.
//!     if (b) break;
//! }
//! S                            S is the loop's merge block, and runs once all have left.
//! ```

use lunargoo_gla::{Graph, Loop, reachable};
use lunargoo_lang::Capabilities;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::Block;

pub(super) struct Regions {
    /// For each block, the merge blocks that follow its own branch, in order.
    pub merge_blocks: Vec<Vec<usize>>,
    /// For each loop header, the blocks that follow the loop, in order.
    pub after_loop: Vec<Vec<usize>>,
    /// Whether a block is printed at the one branch that leads to it.
    pub is_inline: Vec<bool>,
}

pub(super) fn find(graph: &Graph, blocks: &[Block], target: &Capabilities) -> Regions {
    let count = blocks.len();
    let mut regions = Regions {
        merge_blocks: vec![Vec::new(); count],
        after_loop: vec![Vec::new(); count],
        is_inline: vec![false; count],
    };
    let mut beyond: Vec<FxHashSet<usize>> = vec![FxHashSet::default(); count];
    let mut marks: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (node, header) in graph.nodes().filter_map(|node| Some((node, blocks[node].merges?))) {
        marks.entry(header).or_default().extend((node >= header).then_some(node));
    }
    let frontiers = graph.frontiers();
    for of in &graph.loops {
        beyond[of.header] = reached_from(graph, &frontiers, loop_merge(graph, blocks, &marks, of, target), of.header);
    }
    // The headers of the loops that each block is printed in, outermost first.
    let mut printed_in: Vec<Vec<usize>> = vec![Vec::new(); count];
    for node in graph.nodes() {
        let above = graph.dominator[node];
        let mut loops = printed_in[above].clone();
        if let Some(depth) = loops.iter().position(|&header| beyond[header].contains(&node)) {
            regions.after_loop[loops[depth]].push(node);
            loops.truncate(depth);
        } else if graph.predecessors[node].iter().filter(|&&from| from < node).count() > 1 {
            regions.merge_blocks[above].push(node);
        } else {
            regions.is_inline[node] = true;
        }
        loops.extend(graph.loop_headed_by(node).map(|_| node));
        printed_in[node] = loops;
    }
    regions
}

fn loop_merge(
    graph: &Graph,
    blocks: &[Block],
    marks: &FxHashMap<usize, Vec<usize>>,
    of: &Loop,
    target: &Capabilities,
) -> Option<usize> {
    let exits = graph.exits(of);
    let marked = marks.get(&of.header).and_then(|nodes| nodes.iter().copied().find(|&node| !of.contains(node)));
    // Only if failing the test is a bare `break` can the loop be a `for`.
    let failed_test =
        exits.iter().find(|exit| exit.0 == of.header && blocks[of.header].is_counted_loop).map(|exit| exit.1);
    let preferred = if target.general_loops { marked.or(failed_test) } else { failed_test.or(marked) };
    preferred.or_else(|| {
        // Where most exits lead, soon or at once. An exit from the loop around this one comes last.
        let lands_on = |to: usize| match graph.successors[to][..] {
            [next] if graph.predecessors[to].len() == 1 && next > to && exits.len() > 1 => next,
            _ => to,
        };
        let stays_in_parent = |node: usize| of.parent.is_none_or(|parent| graph.loops[parent].contains(node));
        let candidates = exits.iter().flat_map(|&(from, to)| [(from, to), (from, lands_on(to))]);
        let score = |&(from, node): &(usize, usize)| {
            let arrivals = exits.iter().filter(|exit| exit.1 == node || lands_on(exit.1) == node).count();
            (stays_in_parent(node), arrivals, exits.contains(&(from, node)), from == of.header, node)
        };
        candidates.max_by_key(score).map(|(_, node)| node)
    })
}

/// What `start` leads to without going round a loop, among the nodes that `header` dominates.
/// A node is left out if another of them dominates it, since it is then printed with that one.
fn reached_from(graph: &Graph, frontiers: &[Vec<usize>], start: Option<usize>, header: usize) -> FxHashSet<usize> {
    let is_dominated = |&node: &usize| graph.dominates(header, node);
    reachable(Vec::from_iter(start.filter(is_dominated)), |node, next| {
        next.extend(frontiers[node].iter().copied().filter(|to| *to > node && is_dominated(to)))
    })
}
