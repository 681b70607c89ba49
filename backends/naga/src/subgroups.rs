//! The subgroup operations that all three languages have.

use lunargoo_lang::{BuiltIn, Op, Result, Scalar, Stage, Type};
use lunargoo_tree::Expr;
use naga::{CollectiveOperation, Direction, Expression, GatherMode, Statement, SubgroupOperation};

use crate::Writer;
use crate::operations::is_known_to;
use crate::slots::work_group_size;
use crate::values::Value;

#[rustfmt::skip]
fn collective(op: Op) -> Option<(SubgroupOperation, CollectiveOperation)> {
    use CollectiveOperation::*;
    use SubgroupOperation::*;
    Some(match op {
        Op::SubgroupAll | Op::AllInvocations => (All, Reduce), Op::SubgroupAny | Op::AnyInvocation => (Any, Reduce),
        Op::SubgroupAdd => (Add, Reduce), Op::SubgroupMul => (Mul, Reduce),
        Op::SubgroupMin => (Min, Reduce), Op::SubgroupMax => (Max, Reduce),
        Op::SubgroupAnd => (And, Reduce), Op::SubgroupOr => (Or, Reduce), Op::SubgroupXor => (Xor, Reduce),
        Op::SubgroupInclusiveAdd => (Add, InclusiveScan), Op::SubgroupInclusiveMul => (Mul, InclusiveScan),
        Op::SubgroupExclusiveAdd => (Add, ExclusiveScan), Op::SubgroupExclusiveMul => (Mul, ExclusiveScan),
        _ => return None,
    })
}

impl Writer<'_> {
    fn use_subgroups(&mut self) -> Result<()> {
        self.uses_subgroups = true;
        if self.stage() == Stage::Vertex { self.cannot_write("a subgroup of a vertex shader") } else { Ok(()) }
    }

    pub fn subgroup_built_in(&mut self, built_in: BuiltIn) -> Result<naga::BuiltIn> {
        self.use_subgroups()?;
        Ok(match built_in {
            BuiltIn::SubgroupSize => naga::BuiltIn::SubgroupSize,
            BuiltIn::NumSubgroups => naga::BuiltIn::NumSubgroups,
            _ if work_group_size(self.tree)[1..] != [1, 1] => {
                return self.cannot_write(&format!("`{}` in a work group of several dimensions", built_in.name()));
            }
            BuiltIn::SubgroupId => naga::BuiltIn::SubgroupId,
            _ => naga::BuiltIn::SubgroupInvocationId,
        })
    }

    pub fn subgroup_operation(&mut self, op: Op, call: &Expr) -> Result<Value> {
        self.use_subgroups()?;
        let operands = self.expressions(&call.operands)?;
        let Some(first) = operands.first() else { return self.unknown(call) };
        if op == Op::SubgroupBallot {
            let result = self.reserve(Expression::SubgroupBallotResult);
            self.push(Statement::SubgroupBallot { result, predicate: Some(first.handle) });
            return Ok(Value { handle: result, ty: call.ty.clone() });
        }
        let collective = collective(op);
        let is_vote = matches!(collective, Some((SubgroupOperation::All | SubgroupOperation::Any, _)));
        // Only a vote takes bools.
        let given = if first.ty.is_bool() && !is_vote { self.convert(first, Scalar::Uint)? } else { first.clone() };
        let mode = if collective.is_some() { None } else { Some(self.gather_mode(op, call, operands.get(1))?) };
        let (argument, ty) = (given.handle, self.ty(&given.ty)?);
        let result = self.reserve(Expression::SubgroupOperationResult { ty });
        self.push(match (collective, mode) {
            (Some((op, collective_op)), _) => {
                Statement::SubgroupCollectiveOperation { op, collective_op, argument, result }
            }
            (None, mode) => Statement::SubgroupGather { mode: mode.expect("it has no other form"), argument, result },
        });
        self.convert(&Value { handle: result, ty: given.ty }, call.ty.scalar().expect("it gives numbers"))
    }

    fn gather_mode(&mut self, op: Op, call: &Expr, lane: Option<&Value>) -> Result<GatherMode> {
        let is_below = |end: f64| is_known_to(&call.operands[1], |lane| lane < end);
        let Some(lane) = lane.filter(|lane| lane.ty == Type::UINT) else {
            return Ok(match op {
                Op::SubgroupBroadcastFirst => GatherMode::BroadcastFirst,
                Op::SubgroupQuadSwapHorizontal => GatherMode::QuadSwap(Direction::X),
                Op::SubgroupQuadSwapVertical => GatherMode::QuadSwap(Direction::Y),
                Op::SubgroupQuadSwapDiagonal => GatherMode::QuadSwap(Direction::Diagonal),
                _ => return self.unknown(call),
            });
        };
        // WGSL refuses a constant that is past the largest subgroup.
        let other = if is_below(128.0) { lane.handle } else { self.at_run_time(lane)?.handle };
        Ok(match op {
            Op::SubgroupBroadcast if is_below(128.0) => GatherMode::Broadcast(other),
            Op::SubgroupQuadBroadcast if is_below(4.0) => GatherMode::QuadBroadcast(other),
            Op::SubgroupBroadcast | Op::SubgroupShuffle => GatherMode::Shuffle(other),
            Op::SubgroupShuffleXor => GatherMode::ShuffleXor(other),
            Op::SubgroupShuffleUp => GatherMode::ShuffleUp(other),
            Op::SubgroupShuffleDown => GatherMode::ShuffleDown(other),
            _ => return self.unknown(call),
        })
    }
}
