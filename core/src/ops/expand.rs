//! Operations in terms of simpler ones, for targets that lack them.

use super::Op;
use crate::ir::{Builder, Typed};
use crate::llvm::Value;

pub fn min(b: &Builder<'_>, operands: &[Typed]) -> Value {
    let [x, y] = operands else { unreachable!("min takes two") };
    b.select(b.compare(Op::Less, y, x), y.value, x.value)
}

pub fn max(b: &Builder<'_>, operands: &[Typed]) -> Value {
    let [x, y] = operands else { unreachable!("max takes two") };
    b.select(b.compare(Op::Less, x, y), y.value, x.value)
}

pub fn abs(b: &Builder<'_>, operands: &[Typed]) -> Value {
    let x = &operands[0];
    let zero = x.with(x.value.ty().zero());
    b.select(b.compare(Op::Less, x, &zero), b.op(Op::Negate, &x.ty, operands), x.value)
}

pub fn is_nan(b: &Builder<'_>, operands: &[Typed]) -> Value {
    b.compare(Op::NotEqual, &operands[0], &operands[0])
}
