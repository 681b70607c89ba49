//! Regroups whole products, and under `--float fast` whole sums.
//!
//! ```text
//! v * s * w * 2.0 / t          v * w * (s * 2.0 / t)
//! l * ka + l * kd * s          l * (ka + kd * s)            only under `fast`
//! ```
//!
//! An expression is read as it is written (`tree`), flattened (`form`), factored (`factor`) and made a
//! tree again. That replaces it only if it is cheaper, so the pass always ends.

mod factor;
mod form;
mod sums_in_loops;
mod tree;

use rustc_hash::FxHashSet;
pub(super) use sums_in_loops::run as run_on_loops;

use super::rewriter::Rewriter;
use super::{FloatMode, Level, Optimisation, Session};
use crate::llvm::Value;
use crate::types::{Precision, Type};
use form::Product;
use tree::{Reader, Tree};

pub(super) fn run(s: &Session<'_>, function: Value) -> bool {
    // The cheapest order is seldom the shortest, nor are the constants that it makes.
    if s.settings.float == FloatMode::Strict || s.settings.level == Level::Size {
        return false;
    }
    let r = Rewriter::new(s, function);
    let opens_sums = s.settings.float == FloatMode::Fast && s.settings.wants(Optimisation::Factor);
    let mut absorbed = FxHashSet::default();
    for &root in r.instructions.iter().rev() {
        if !root.ty().is_float() || !root.is_used() || absorbed.contains(&root) {
            continue;
        }
        r.visit(root);
        let mut reader = Reader::new(&r, root, opens_sums);
        let Some((written, ty)) = reader.read_root() else { continue };
        let may_regroup = r.may_regroup(&ty) || is_small_throughout(&r, &written);
        let cheaper = may_regroup.then(|| cheapest(&r, &written, &ty, opens_sums)).flatten();
        if let Some(tree) = cheaper {
            r.replace(root, r.spread(&tree.build(&r, &ty), &ty));
        }
        // Where a sum stays as it is, its terms may still be improved one by one.
        absorbed.extend(reader.opened.into_iter().filter(|_| !opens_sums));
    }
    r.finish()
}

fn cheapest(r: &Rewriter<'_>, written: &Tree, ty: &Type, opens_sums: bool) -> Option<Tree> {
    let flat = Product::of(written);
    let tree = if opens_sums { factor::improve(flat) } else { flat }.tree();
    // A constant that was written may be of any size.
    let fits = |constant: f64| r.can_hold(ty, constant) || written.any_constant(&|own| own.abs() == constant.abs());
    (tree.cost() < written.cost() && !tree.any_constant(&|constant| !fits(constant))).then_some(tree)
}

/// Whether no order of the factors can overflow, or lose by underflow what a later factor would bring back.
fn is_small_throughout(r: &Rewriter<'_>, tree: &Tree) -> bool {
    fn bound(r: &Rewriter<'_>, tree: &Tree) -> f64 {
        match tree {
            Tree::Leaf(leaf) => r.ranges().of(leaf.value).magnitude().max(1.0),
            Tree::Constant(lanes) => lanes.iter().fold(1.0, |most, lane| lane.abs().max(most)),
            Tree::Negate(inner) => bound(r, inner),
            Tree::Multiply(sides) => bound(r, &sides[0]) * bound(r, &sides[1]),
            _ => f64::INFINITY,
        }
    }
    bound(r, tree) <= if r.precision() == Precision::Low { 1.0 } else { 16.0 }
}
