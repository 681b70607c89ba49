//! Operations in terms of simpler ones, for targets and back ends that lack them. Each gives what the
//! specification defines, or `None` where these operands have no such form.

mod bits;
mod formulas;
mod matrices;
mod numbers;

pub use bits::*;
pub use formulas::*;
pub use matrices::*;
pub use numbers::*;

use super::Op;
use crate::constant::{Constant, Literal};
use crate::ir::{Builder, Typed};
use crate::types::{Scalar, Type};

/// One call to expand. The builder stands just before it.
pub struct Request<'a> {
    pub b: &'a Builder<'a>,
    pub result: &'a Type,
    pub operands: &'a [Typed],
}

impl Request<'_> {
    /// An operand, in as many lanes as the first has.
    fn operand(&self, index: usize) -> Typed {
        let (given, lanes) = (&self.operands[index], self.operands[0].ty.lanes());
        Typed::new(
            self.b.splat(given.value, lanes.max(given.ty.lanes())),
            given.ty.with_lanes(lanes.max(given.ty.lanes())),
        )
    }

    fn constant(&self, like: &Typed, value: Literal) -> Typed {
        like.with(self.b.shader.llvm_constant(&Constant::splat(like.ty.clone(), value)))
    }

    fn float(&self, like: &Typed, value: f64) -> Typed {
        self.constant(like, Literal::Float(value))
    }

    fn int(&self, like: &Typed, value: i128) -> Typed {
        self.constant(like, Literal::Int(value))
    }

    /// An operation whose result has the type of its first operand.
    fn op(&self, op: Op, operands: &[&Typed]) -> Typed {
        self.op_to(op, &operands[0].ty, operands)
    }

    fn op_to(&self, op: Op, result: &Type, operands: &[&Typed]) -> Typed {
        Typed::new(self.b.op(op, result, &operands.iter().copied().cloned().collect::<Vec<_>>()), result.clone())
    }

    fn convert(&self, value: &Typed, to: Scalar) -> Typed {
        self.op_to(Op::Convert, &value.ty.with_scalar(to), &[value])
    }

    /// `left op right ? if_true : if_false`, lane by lane.
    fn choose(&self, (left, op, right): (&Typed, Op, &Typed), if_true: &Typed, if_false: &Typed) -> Typed {
        if_true.with(self.b.select(self.b.compare(op, left, right), if_true.value, if_false.value))
    }

    fn part(&self, whole: &Typed, index: u32) -> Typed {
        Typed::new(self.b.extract(whole.value, index), whole.ty.part(index))
    }
}
