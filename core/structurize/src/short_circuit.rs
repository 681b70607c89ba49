//! Makes `&&` and `||` again of branches that share a way out. Left apart, they would need a flag.
//!
//! ```text
//! A: if (a) goto X; else goto B
//! B: if (b) goto X; else goto Y          A: if (a || b) goto X; else goto Y
//! ```

use lunargoo_lang::Op;
use lunargoo_tree::Expr;

use super::blocks::{Choice, Piece};

/// Keeps a condition readable.
const MAX_TERMS: usize = 16;

/// The pieces that are joined to others stay in the list, but nothing leads to them.
pub(super) fn join(pieces: &mut [Piece]) {
    let mut entries = vec![0; pieces.len()];
    pieces.iter().flat_map(|piece| &piece.successors).for_each(|&to| entries[to] += 1);
    let mut terms = vec![1; pieces.len()];
    for first in (0..pieces.len()).rev() {
        while let Some((second, [side, shared])) =
            next_test(pieces, &entries, first).filter(|(second, _)| terms[first] + terms[*second] <= MAX_TERMS)
        {
            let Piece { choice: Choice::Branch(b), successors, is_convergent, .. } =
                std::mem::take(&mut pieces[second])
            else {
                unreachable!("it was matched as one")
            };
            let Choice::Branch(a) = std::mem::take(&mut pieces[first].choice) else {
                unreachable!("it was matched as one")
            };
            let (common, other) = (pieces[first].successors[1 - side], successors[1 - shared]);
            entries[successors[shared]] -= 1;
            let only_if = |test: Expr, holds: bool| if holds { test } else { test.negated() };
            let (condition, ways) = match side {
                0 => (Expr::chain(Op::And, a, only_if(b, shared == 1)), vec![other, common]),
                _ => (Expr::chain(Op::Or, a, only_if(b, shared == 0)), vec![common, other]),
            };
            terms[first] += terms[second];
            let piece = &mut pieces[first];
            (piece.choice, piece.successors) = (Choice::Branch(condition), ways);
            piece.is_convergent |= is_convergent;
        }
    }
}

/// A piece that only tests, which side of `first` leads to it, and which side of it goes where the other does.
fn next_test(pieces: &[Piece], entries: &[usize], first: usize) -> Option<(usize, [usize; 2])> {
    let is_branch = |piece: &Piece| matches!(piece.choice, Choice::Branch(_)) && !piece.is_counted_loop;
    let is_same_way = |a: usize, b: usize| {
        let (x, y) = (&pieces[a], &pieces[b]);
        let is_copies = |index: usize, piece: &Piece| {
            entries[index] == 1 && piece.successors.len() == 1 && piece.merges.is_none() && !piece.is_convergent
        };
        a == b || (is_copies(a, x) && is_copies(b, y) && x.successors == y.successors && x.statements == y.statements)
    };
    let ways = Some(&pieces[first]).filter(|piece| is_branch(piece))?.successors.clone();
    [[0, 1], [0, 0], [1, 0], [1, 1]].into_iter().find_map(|[side, shared]| {
        let (second, piece) = (ways[side], &pieces[ways[side]]);
        let only_tests = entries[second] == 1
            && second != first
            && is_branch(piece)
            && piece.statements.is_empty()
            && piece.merges.is_none();
        let joins = only_tests
            && is_same_way(ways[1 - side], piece.successors[shared])
            && piece.successors[1 - shared] != ways[1 - side];
        joins.then_some((second, [side, shared]))
    })
}
