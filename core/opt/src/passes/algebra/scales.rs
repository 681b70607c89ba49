//! A power of two that scales a sum moves into its terms, where it costs nothing. It changes only
//! exponents, so each term and the sum are rounded as they were.
//!
//! ```text
//! (x - 0.5) * 2.0               x * 2.0 - 1.0                 one multiply-add
//! (x * 3.0 + 1.0) * 0.5         x * 1.5 + 0.5
//! ```

use lunargoo_gla::{Typed, Value, trace_lane};
use lunargoo_lang::{Op, Type};

use super::Rewriter;
use crate::analysis::Term;

const MAX_DEPTH: u32 = 3;

pub fn into_sum<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let (x, factor) = term.both_orders().into_iter().find_map(|(x, factor)| Some((x, r.number(factor)?)))?;
    if !matches!(term.ty, Type::Vector(..)) || libm::frexp(factor).0.abs() != 0.5 || is_fused(r, term) {
        return None;
    }
    let scale = Scale { r, factor };
    match r.only(Op::Abs, x).filter(|_| factor > 0.0) {
        Some(size) => Some(r.apply(Op::Abs, &[&scale.sum(&size.operands[0], 0)?]).value),
        None => Some(scale.sum(x, 0)?.value),
    }
}

/// Whether the product is already free, as part of a multiply-add.
fn is_fused<'c>(r: &Rewriter<'c>, product: &Term<'c>) -> bool {
    let is_other_product = |x: &Typed<'c>| x.value != product.value && r.only(Op::Multiply, x).is_some();
    r.users(&product.typed())
        .any(|user| matches!(user.op, Op::Add | Op::Subtract) && !user.operands.iter().any(is_other_product))
}

struct Scale<'r, 's> {
    r: &'r Rewriter<'s>,
    factor: f64,
}

impl<'c> Scale<'_, 'c> {
    /// For a sum with a constant. Nothing is built unless all can be.
    fn sum(&self, sum: &Typed<'c>, depth: u32) -> Option<Typed<'c>> {
        let r = self.r;
        let sum = r.sole(sum).filter(|sum| matches!(sum.op, Op::Add | Op::Subtract) && depth < MAX_DEPTH)?;
        let is_first = r.constant(&sum.operands[0]).is_some();
        let (offset, x) = sum.both_orders()[usize::from(!is_first)];
        let offset = self.constant(offset)?;
        let x = self.sum(x, depth + 1).or_else(|| self.product(x)).or_else(|| self.plain(x))?;
        Some(r.apply(sum.op, &if is_first { [&offset, &x] } else { [&x, &offset] }))
    }

    fn constant(&self, constant: &Typed) -> Option<Typed<'c>> {
        self.r.derive(&constant.ty, self.r.constant(constant)?.floats().into_iter().map(|lane| lane * self.factor))
    }

    fn product(&self, product: &Typed<'c>) -> Option<Typed<'c>> {
        let [x, own] = &self.r.only(Op::Multiply, product)?.operands[..] else { return None };
        let both = self.constant(own)?;
        Some(if self.r.number(&both) == Some(1.0) { x.clone() } else { self.r.times(x, &both) })
    }

    /// Not what ends in a product, which takes the constant into a multiply-add as it stands.
    fn plain(&self, x: &Typed<'c>) -> Option<Typed<'c>> {
        use Op::{Add, Cross, Divide, Dot, MatrixProduct, Multiply, Normalize, SmoothStep, Subtract};
        let ends_in_product = |lane: u32| {
            let op = trace_lane(x.value, lane).and_then(|(source, _)| self.r.s.shader.op(source));
            matches!(
                op,
                Some(Add | Subtract | Multiply | Divide | Dot | Cross | MatrixProduct | Normalize | SmoothStep)
            )
        };
        (!(0..x.ty.lanes()).any(ends_in_product)).then(|| self.r.times(x, &self.r.literal(&x.ty, self.factor)))
    }
}
