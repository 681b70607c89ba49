//! Gives every number in Bottom IR its `!gla.precision`. Back ends only read it.
//!
//! A value that inference leaves without one takes the highest that its users need. Arithmetic of
//! that kind ran at the ceiling in the source, or a `gla.at` would have cast its operands.

use lunargoo_gla::{Cfg, Opcode, Value};
use lunargoo_lang::{Op, Precision};
use rustc_hash::FxHashMap;

use super::Session;
use crate::analysis::precision::{self, Precisions};

pub(super) fn run(s: &Session, function: Value) -> bool {
    let shader = s.shader;
    let Some(ceiling) = shader.header.ceiling else { return false };
    let cfg = Cfg::new(function);
    let mut precisions = Precisions::infer(shader, function);
    // A move may be held as low as where it ends, but the arithmetic before it may not follow.
    let mut computed_at: FxHashMap<Value, Precision> = FxHashMap::default();
    for instruction in cfg.instructions().into_iter().rev().filter(|&i| !shader.is_marker(i)) {
        let takes_precision = |value: Value| shader.glsl_type(value.ty()).is_some_and(|ty| ty.takes_precision());
        if precisions.of(instruction).is_none() {
            let is_comparison =
                instruction.ty().is_bool() && precision::sources(shader, instruction).any(takes_precision);
            if !takes_precision(instruction) && !is_comparison {
                continue;
            }
            let only_moves = matches!(shader.op(instruction), None | Some(Op::Select | Op::Index))
                || (shader.op(instruction) == Some(Op::Convert) && instruction.operand(0).ty().is_bool());
            let as_source_of = |user: Value| {
                // Each part of a struct or a tuple has a precision of its own.
                let is_part = user.is(Opcode::InsertValue) && !takes_precision(user);
                // An index owes nothing to the precision of its array.
                let is_source = !is_comparison
                    && !is_part
                    && shader.access(user).is_none()
                    && precision::sources(shader, user).any(|source| source == instruction);
                computed_at.get(&user).copied().or(precisions.of(user)).filter(|_| is_source)
            };
            let as_moved_to = |user: Value| match shader.op(user) {
                Some(Op::At) => precisions.of(user),
                Some(Op::Store) if user.operand(1) == instruction => shader.access(user)?.precision(),
                _ => as_source_of(user).and(precisions.of(user)),
            };
            let highest = |needed_by: &dyn Fn(Value) -> Option<Precision>| {
                instruction.users().map(|user| needed_by(user).unwrap_or(ceiling)).max().unwrap_or(ceiling)
            };
            let computed = highest(&as_source_of);
            let held = if only_moves && !is_comparison { highest(&as_moved_to) } else { computed };
            computed_at.insert(instruction, computed);
            precisions.set(instruction, held);
        }
        if let Some(precision) = precisions.of(instruction).filter(|_| !instruction.ty().is_void()) {
            shader.set_precision(instruction, precision);
        }
    }
    true
}
