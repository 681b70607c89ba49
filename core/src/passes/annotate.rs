//! Gives every number in Bottom IR its `!gla.precision`. Back ends only read it.
//!
//! A value that inference leaves without one takes the highest that its users need. Arithmetic of
//! that kind ran at the ceiling in the source, or a `gla.at` would have pinned its operands.

use super::Session;
use crate::analysis::Cfg;
use crate::analysis::precision::{self, Precisions};
use crate::llvm::Value;
use crate::ops::Op;

pub(super) fn run(s: &Session<'_>, function: Value) -> bool {
    let shader = s.shader;
    let Some(ceiling) = shader.header.ceiling else { return false };
    let cfg = Cfg::new(function);
    let mut precisions = Precisions::infer(shader, function, &cfg);
    for instruction in cfg.instructions().into_iter().rev().filter(|&i| !shader.is_marker(i)) {
        let takes_precision = |value: Value| shader.glsl_type(value.ty()).is_some_and(|ty| ty.takes_precision());
        if precisions.of(instruction).is_none() {
            let is_comparison =
                instruction.ty().is_bool() && precision::sources(shader, instruction).into_iter().any(takes_precision);
            if !takes_precision(instruction) && !is_comparison {
                continue;
            }
            let only_moves = matches!(shader.op(instruction), None | Some(Op::Select | Op::Index))
                || (shader.op(instruction) == Some(Op::Convert) && instruction.operand(0).ty().is_bool());
            let needed_by = |user: Value| match shader.op(user) {
                _ if is_comparison => None,
                Some(Op::At) if only_moves => precisions.of(user),
                Some(Op::Store) if only_moves && user.operand(1) == instruction => shader.access(user)?.precision(),
                _ => precisions.of(user).filter(|_| precision::sources(shader, user).contains(&instruction)),
            };
            let needed = instruction.users().map(|user| needed_by(user).unwrap_or(ceiling)).max();
            precisions.set(instruction, needed.unwrap_or(ceiling));
        }
        if let Some(precision) = precisions.of(instruction).filter(|_| !instruction.ty().is_void()) {
            shader.set_precision(instruction, precision);
        }
    }
    true
}
