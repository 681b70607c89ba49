//! Joins two texts into one that the preprocessor turns back into either. What they share stands once.

use similar::{Algorithm, DiffTag};

use super::{Condition, Item};

/// A diff takes time in the square of this. It cannot be cut short by the clock, since the output must not vary.
const MAX_COMPARED_ITEMS: usize = 8_000;

/// Items with equal keys are joined in place.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key<'i> {
    Whole(&'i Item),
    Frame(&'i [String]),
}

fn keys(items: &[Item]) -> Vec<Key<'_>> {
    items
        .iter()
        .map(|item| if let Item::Block { frame, .. } = item { Key::Frame(frame) } else { Key::Whole(item) })
        .collect()
}

/// `first` where `condition` holds, and else `second`.
pub fn merge(condition: &Condition, first: Vec<Item>, second: Vec<Item>) -> Vec<Item> {
    if first == second {
        return first;
    }
    if first.len() + second.len() > MAX_COMPARED_ITEMS {
        return vec![choice(condition, first, second)];
    }
    let steps = similar::capture_diff_slices(Algorithm::Myers, &keys(&first), &keys(&second));
    let (mut merged, mut apart) = (Vec::new(), (Vec::new(), Vec::new()));
    let (mut first, mut second) = (first.into_iter(), second.into_iter());
    for (index, step) in steps.iter().enumerate() {
        let (tag, old, new) = step.as_tag_tuple();
        let (one, other): (Vec<_>, Vec<_>) =
            (first.by_ref().take(old.len()).collect(), second.by_ref().take(new.len()).collect());
        // An empty line is not worth ending a conditional for.
        let is_gap = index > 0 && index + 1 < steps.len() && matches!(&one[..], [Item::Lines(line)] if line == "\n");
        if tag != DiffTag::Equal || is_gap {
            apart.0.extend(one);
            apart.1.extend(other);
            continue;
        }
        close(condition, std::mem::take(&mut apart), &mut merged);
        merged.extend(one.into_iter().zip(other).map(|pair| match pair {
            (Item::Block { frame, bodies }, Item::Block { bodies: others, .. }) => {
                let bodies = bodies.into_iter().zip(others).map(|(one, other)| merge(condition, one, other));
                Item::Block { frame, bodies: bodies.collect() }
            }
            (same, _) => same,
        }));
    }
    close(condition, apart, &mut merged);
    merged
}

fn close(condition: &Condition, (first, second): (Vec<Item>, Vec<Item>), merged: &mut Vec<Item>) {
    if first == second { merged.extend(first) } else { merged.push(choice(condition, first, second)) }
}

fn choice(condition: &Condition, first: Vec<Item>, second: Vec<Item>) -> Item {
    let (mut condition, mut sides) = (condition.clone(), [first, second]);
    // Where one side only chooses between the other side and something else, one test does for both.
    for _ in 0..2 {
        if let [Item::Choice(inner, then, otherwise)] = &sides[0][..] {
            let ways = [(inner.clone(), then, otherwise), (inner.negated(), otherwise, then)];
            let found = ways.into_iter().find(|way| *way.2 == sides[1]).map(|(inner, own, _)| (inner, own.clone()));
            if let Some((inner, own)) = found {
                (condition, sides[0]) = (Condition::Both(Box::new([condition, inner])), own);
            }
        }
        condition = condition.negated();
        sides.reverse();
    }
    // The source's own test comes first, unless nothing stands under it.
    if sides[0].is_empty() || (starts_negated(&condition) && !sides[1].is_empty()) {
        condition = condition.negated();
        sides.reverse();
    }
    let [then, otherwise] = sides;
    Item::Choice(condition, then, otherwise)
}

fn starts_negated(condition: &Condition) -> bool {
    match condition {
        Condition::Is(_, holds) => !holds,
        Condition::Both(parts) | Condition::Either(parts) => starts_negated(&parts[0]),
    }
}
