//! Products and sums with no order, and the cheapest order for them.

use super::tree::{Leaf, Tree, compact};

#[derive(Clone, Debug, PartialEq)]
pub enum Factor<'c> {
    Leaf(Leaf<'c>),
    Sum(Vec<Product<'c>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Product<'c> {
    /// One number, or one for each lane.
    pub constant: Vec<f64>,
    pub above: Vec<Factor<'c>>,
    pub below: Vec<Factor<'c>>,
}

pub fn lane_by_lane(a: &[f64], b: &[f64], combine: fn(f64, f64) -> f64) -> Vec<f64> {
    compact((0..a.len().max(b.len())).map(|lane| combine(a[lane % a.len()], b[lane % b.len()])).collect())
}

impl<'c> Product<'c> {
    pub fn number(constant: Vec<f64>) -> Self {
        Self { constant, above: Vec::new(), below: Vec::new() }
    }

    pub fn of_factor(factor: Factor<'c>) -> Self {
        Self { above: vec![factor], ..Self::number(vec![1.0]) }
    }

    pub fn of_terms(mut terms: Vec<Self>) -> Self {
        match terms.len() {
            0 => Self::number(vec![0.0]),
            1 => terms.remove(0),
            _ => Self::of_factor(Factor::Sum(terms)),
        }
    }

    pub fn of(tree: &Tree<'c>) -> Self {
        match tree {
            Tree::Leaf(leaf) => Self::of_factor(Factor::Leaf(*leaf)),
            Tree::Constant(lanes) => Self::number(lanes.clone()),
            Tree::Negate(inner) => Self::of(inner).times(Self::number(vec![-1.0])),
            Tree::Multiply(sides) => Self::of(&sides[0]).times(Self::of(&sides[1])),
            Tree::Divide(sides) => Self::of(&sides[0]).times(Self::of(&sides[1]).inverted()),
            Tree::Add(sides) => Self::of_terms(sides.iter().flat_map(|side| Self::of(side).terms()).collect()),
        }
    }

    /// The terms of a sum that has no factor but its sign, and else itself.
    pub fn terms(mut self) -> Vec<Self> {
        match (&self.constant[..], &mut self.above[..], self.below.is_empty()) {
            (&[sign @ (1.0 | -1.0)], [Factor::Sum(terms)], true) => {
                terms.drain(..).map(|term| term.times(Self::number(vec![sign]))).collect()
            }
            _ => vec![self],
        }
    }

    pub fn times(mut self, other: Self) -> Self {
        self.constant = lane_by_lane(&self.constant, &other.constant, |a, b| a * b);
        self.above.extend(other.above);
        self.below.extend(other.below);
        self
    }

    pub fn inverted(self) -> Self {
        Self { constant: self.constant.iter().map(|lane| 1.0 / lane).collect(), above: self.below, below: self.above }
    }

    /// Scalars meet before they meet a vector, what a loop does not change before what it does, and
    /// there is one division of scalars and one of vectors at most.
    pub fn tree(&self) -> Tree<'c> {
        if self.constant == [0.0] && self.below.is_empty() {
            return Tree::Constant(vec![0.0]);
        }
        let split = |factors: &[Factor<'c>]| -> (Vec<Tree<'c>>, Vec<Tree<'c>>) {
            factors.iter().map(Factor::tree).partition(|tree| tree.lanes() == 1)
        };
        let ((mut scalars, mut vectors), (scalars_below, vectors_below)) = (split(&self.above), split(&self.below));
        match self.constant[..] {
            [1.0 | -1.0] => {}
            [_] => scalars.push(Tree::Constant(self.constant.clone())),
            _ => vectors.push(Tree::Constant(self.constant.clone())),
        }
        let scalar = quotient(scalars, scalars_below);
        let whole =
            quotient(vectors.into_iter().chain(scalar).collect(), vectors_below).unwrap_or(Tree::Constant(vec![1.0]));
        match whole {
            Tree::Constant(_) if self.constant == [-1.0] => Tree::Constant(vec![-1.0]),
            _ if self.constant == [-1.0] => whole.negated(),
            _ => whole,
        }
    }
}

fn quotient<'c>(above: Vec<Tree<'c>>, below: Vec<Tree<'c>>) -> Option<Tree<'c>> {
    let Some(divisor) = product(below) else { return product(above) };
    // What changes more often than the divisor is multiplied by the quotient of the rest.
    let (early, late): (Vec<_>, Vec<_>) = above.into_iter().partition(|tree| tree.level() <= divisor.level());
    product([product(early).unwrap_or(Tree::Constant(vec![1.0])).over(divisor)].into_iter().chain(late).collect())
}

fn product(mut factors: Vec<Tree<'_>>) -> Option<Tree<'_>> {
    // `x * x * x * x` is a square of a square.
    let mut pairs = Vec::new();
    while let Some((first, second)) =
        (1..factors.len()).find_map(|at| Some((factors[..at].iter().position(|earlier| *earlier == factors[at])?, at)))
    {
        factors.remove(second);
        pairs.push(factors.remove(first));
    }
    if !pairs.is_empty() {
        factors.extend(product(pairs).map(|root| root.clone().times(root)));
    }
    factors.sort_by_key(|tree| (tree.level(), matches!(tree, Tree::Constant(_))));
    factors.into_iter().reduce(Tree::times)
}

impl<'c> Factor<'c> {
    pub fn tree(&self) -> Tree<'c> {
        match self {
            Self::Leaf(leaf) => Tree::Leaf(*leaf),
            Self::Sum(terms) => {
                let mut terms: Vec<Tree> = terms.iter().map(Product::tree).collect();
                // A term that is no product comes first, so that every product can join an addition.
                terms.sort_by_key(|term| (term.level(), term.lanes(), term.can_fuse()));
                terms.into_iter().reduce(Tree::plus).unwrap_or(Tree::Constant(vec![0.0]))
            }
        }
    }
}
