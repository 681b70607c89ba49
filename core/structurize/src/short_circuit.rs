//! Makes `&&` and `||` again of branches that share a successor. Left apart, they would need a flag.
//!
//! ```text
//! A: if (a) goto X; else goto B
//! B: if (b) goto X; else goto Y          A: if (a || b) goto X; else goto Y
//! ```

use lunargoo_lang::Op;
use lunargoo_tree::Expr;

use super::blocks::{Block, Choice};

/// Keeps a condition readable.
const MAX_TERMS: usize = 16;

/// The blocks that are merged into others stay in the list, but nothing leads to them.
pub(super) fn join(blocks: &mut [Block]) {
    let mut entries = vec![0; blocks.len()];
    blocks.iter().flat_map(|block| &block.successors).for_each(|&to| entries[to] += 1);
    let mut terms = vec![1; blocks.len()];
    for first in (0..blocks.len()).rev() {
        while let Some((second, [side, shared])) =
            next_test(blocks, &entries, first).filter(|(second, _)| terms[first] + terms[*second] <= MAX_TERMS)
        {
            let Block { choice, successors, is_convergent, branch_hint, .. } = std::mem::take(&mut blocks[second]);
            let (Choice::Branch(a), Choice::Branch(b)) = (std::mem::take(&mut blocks[first].choice), choice) else {
                unreachable!("it was matched as one")
            };
            let (common, other) = (blocks[first].successors[1 - side], successors[1 - shared]);
            entries[successors[shared]] -= 1;
            let only_if = |test: Expr, holds: bool| if holds { test } else { test.negated() };
            let (condition, targets) = match side {
                0 => (Expr::chain(Op::And, a, only_if(b, shared == 1)), vec![other, common]),
                _ => (Expr::chain(Op::Or, a, only_if(b, shared == 0)), vec![common, other]),
            };
            terms[first] += terms[second];
            let block = &mut blocks[first];
            (block.choice, block.successors) = (Choice::Branch(condition), targets);
            block.is_convergent |= is_convergent;
            block.branch_hint = branch_hint;
        }
    }
}

/// A block that only tests, which side of `first` leads to it, and which side of it goes where the other does.
fn next_test(blocks: &[Block], entries: &[usize], first: usize) -> Option<(usize, [usize; 2])> {
    let is_branch = |block: &Block| matches!(block.choice, Choice::Branch(_)) && !block.is_counted_loop;
    let is_same_target = |a: usize, b: usize| {
        let (x, y) = (&blocks[a], &blocks[b]);
        let is_copies = |index: usize, block: &Block| {
            entries[index] == 1 && block.successors.len() == 1 && block.merges.is_none() && !block.is_convergent
        };
        a == b || (is_copies(a, x) && is_copies(b, y) && x.successors == y.successors && x.statements == y.statements)
    };
    let targets = Some(&blocks[first]).filter(|block| is_branch(block))?.successors.clone();
    [[0, 1], [0, 0], [1, 0], [1, 1]].into_iter().find_map(|[side, shared]| {
        let (second, block) = (targets[side], &blocks[targets[side]]);
        let only_tests = entries[second] == 1
            && second != first
            && is_branch(block)
            && block.statements.is_empty()
            && block.merges.is_none()
            && (block.branch_hint == blocks[first].branch_hint || blocks[first].branch_hint.is_none());
        let can_combine = only_tests
            && is_same_target(targets[1 - side], block.successors[shared])
            && block.successors[1 - shared] != targets[1 - side];
        can_combine.then_some((second, [side, shared]))
    })
}
