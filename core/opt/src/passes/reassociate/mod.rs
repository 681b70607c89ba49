//! Reassociates whole products whose factors are known to be small, and under `--float fast` all products and sums.
//!
//! ```text
//! x * 2.0 * 3.0                x * 6.0
//! v * s * w * 2.0 / t          v * w * (s * 2.0 / t)        only under `fast`
//! l * ka + l * kd * s          l * (ka + kd * s)            only under `fast`
//! ```
//!
//! An expression is read as it is written (`tree`), flattened (`form`), factored (`factor`) and made a
//! tree again. That replaces it only if it is cheaper on one GPU and dearer on none, so the pass always ends.

mod factor;
mod form;
mod sums_in_loops;
mod tree;

use form::Product;
use lunargoo_gla::Value;
use lunargoo_lang::{Precision, Type};
use rustc_hash::FxHashSet;
pub(super) use sums_in_loops::run as run_on_loops;
use tree::{Freedom, Reader, Tree};

use super::rewriter::Rewriter;
use super::{FloatMode, Level, Optimisation, Session};
use crate::analysis::cost::Model;

pub(super) fn run(s: &Session, function: Value) -> bool {
    // The cheapest order is seldom the shortest, nor are the constants that it makes.
    if s.settings.float == FloatMode::Strict || s.settings.level == Level::Size {
        return false;
    }
    let r = Rewriter::new(s, function);
    let opens_sums = s.settings.allows_unsafe(Optimisation::Factor);
    let freedom = match r.fast_math.is_fast() {
        true if opens_sums => Freedom::Sums,
        true => Freedom::Quotients,
        false => Freedom::TolerantProducts,
    };
    let mut absorbed = FxHashSet::default();
    for &root in r.instructions.iter().rev() {
        if !root.ty().is_float() || !root.is_used() || absorbed.contains(&root) {
            continue;
        }
        r.visit(root);
        let mut reader = Reader::new(&r, root, freedom);
        let Some((written, ty)) = reader.read_root() else { continue };
        let may_reassociate = r.fast_math.is_fast() || is_small_throughout(&r, &written, &ty);
        let cheaper = may_reassociate.then(|| cheapest(&r, &written, &ty, opens_sums)).flatten();
        if let Some(tree) = cheaper {
            r.replace(root, r.spread(&tree.build(&r, &ty), &ty));
        }
        // Where a sum stays as it is, its terms may still be improved one by one.
        absorbed.extend(reader.opened.into_iter().filter(|_| !opens_sums));
    }
    r.finish()
}

fn cheapest<'c>(r: &Rewriter, written: &Tree<'c>, ty: &Type, opens_sums: bool) -> Option<Tree<'c>> {
    let flat = Product::of(written);
    let tree = if opens_sums { factor::improve(flat) } else { flat }.tree();
    // A constant that was written may be of any size.
    let fits = |constant: f64| r.can_hold(ty, constant) || written.any_constant(&|own| own.abs() == constant.abs());
    let saves = |model: &Model| {
        let [before, after] = [written, &tree].map(|tree| tree.cost_with(r.s.has_preamble(model)));
        before as f32 - after as f32
    };
    (r.s.wins(saves) && !tree.any_constant(&|constant| !fits(constant))).then_some(tree)
}

/// Whether no order of the factors can overflow, or lose by underflow what a later factor would bring back.
fn is_small_throughout<'c>(r: &Rewriter<'c>, tree: &Tree<'c>, ty: &Type) -> bool {
    fn bound<'c>(tree: &Tree<'c>, of_leaf: &dyn Fn(Value<'c>) -> f64) -> f64 {
        match tree {
            Tree::Leaf(leaf) => of_leaf(leaf.value).max(1.0),
            Tree::Constant(lanes) => lanes.iter().fold(1.0, |most, lane| lane.abs().max(most)),
            Tree::Negate(inner) => bound(inner, of_leaf),
            Tree::Multiply(sides) => bound(&sides[0], of_leaf) * bound(&sides[1], of_leaf),
            _ => f64::INFINITY,
        }
    }
    let limit = match r.precision() {
        _ if r.is_wide(ty) => 65536.0,
        Precision::Low => 1.0,
        _ => 16.0,
    };
    // One value times one constant has no step on the way.
    let is_one_step = tree.leaves() == 1 && r.is_wide(ty);
    bound(tree, &|leaf| if is_one_step { 1.0 } else { r.ranges().of(leaf).magnitude() }) <= limit
}
