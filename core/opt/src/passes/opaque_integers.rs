//! Decides which integer arithmetic LLVM may see.
//!
//! LLVM takes integers for 32 bits that wrap, and rewrites them with shifts, masks and unsigned
//! comparisons. That is wrong below highp, where front ends hide the arithmetic in calls, and cannot
//! be said on a target without those operators, where [`hide`] does.

use lunargoo_gla::{Native, Typed, Value};
use lunargoo_lang::{Op, Precision};

use super::Session;
use crate::analysis::precision::Precisions;

pub(super) fn hide(s: &Session, function: Value) -> bool {
    !s.target.full_integers
        && s.rewrite(function.instructions(), |instruction| {
            let Native { op, operands, signed } = Native::of(instruction).filter(|native| native.op != Op::Select)?;
            let ty =
                s.shader.glsl_type(operands[0].ty()).filter(|ty| ty.is_integer())?.with_sign(signed != Some(false));
            let result = s.shader.glsl_type(instruction.ty())?.with_sign(ty.is_signed());
            let operands: Vec<Typed> = operands.into_iter().map(|value| Typed::new(value, ty.clone())).collect();
            Some(s.b.opaque_op(op, &result, &operands))
        })
}

/// Makes a shift or an unsigned division LLVM's own, once its right side is known to be in range.
/// Signed division stays a call: LLVM would make remainders of it, which GLSL leaves undefined for
/// negative numbers.
pub(super) fn reveal(s: &Session, function: Value) -> bool {
    let shader = s.shader;
    let right_side = |call: Value| {
        let callee = shader.callee(call).filter(|callee| callee.result.is_integer())?;
        let range = match callee.op {
            Op::ShiftLeft | Op::ShiftRight => 0..i128::from(callee.result.scalar()?.bits()),
            Op::Divide | Op::Remainder if !callee.result.is_signed() => 1..i128::MAX,
            _ => return None,
        };
        let right = shader.constant(call.operand(1), &callee.parameters[1].1)?;
        right.scalars.iter().all(|lane| range.contains(&lane.int())).then_some((callee, right))
    };
    let may_fail = |op: Op| matches!(op, Op::ShiftLeft | Op::ShiftRight | Op::Divide | Op::Remainder);
    let mut calls = shader.calls_in(function, |callee| may_fail(callee.op));
    calls.retain(|&call| right_side(call).is_some());
    if calls.is_empty() || !s.target.full_integers {
        return false;
    }
    if let Some(ceiling) = shader.header.ceiling {
        let precisions = Precisions::infer(shader, function);
        calls.retain(|&call| precisions.of(call).unwrap_or(ceiling) == Precision::High);
    }
    s.rewrite(calls, |call| {
        let (callee, right) = right_side(call)?;
        let right = lunargoo_lang::Constant::new(callee.result.clone(), right.scalars.iter().copied().cycle());
        let opcode = Native::opcode(callee.op, false, callee.result.is_signed())?;
        Some(s.b.binary(opcode, s.b.splat(call.operand(0), callee.result.lanes()), shader.llvm_constant(&right)))
    })
}
