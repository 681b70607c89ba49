//! Drops each `gla.at` that says nothing, so that LLVM can see through it.

use lunargoo_gla::{Cfg, Opcode, Value};
use lunargoo_lang::Op;

use super::Session;
use crate::analysis::precision::{self, Precisions};

pub(super) fn run(s: &Session, function: Value) -> bool {
    let shader = s.shader;
    let has_casts = shader.calls_any(|callee| callee.op == Op::At);
    let Some(ceiling) = shader.header.ceiling.filter(|_| has_casts) else { return false };
    let cfg = Cfg::new(function);
    let precisions = Precisions::infer(shader, function);
    let mut changed = false;
    for at in cfg.instructions().into_iter().filter(|&i| shader.is_call_of(i, Op::At)) {
        let wanted = precision::asked_by(at);
        // Rounding on the way is allowed, never required. The sign says how an integer widens.
        if at.operand(0).called() == at.called() && precisions.of(at.operand(0)) != wanted {
            at.set_operand(0, at.operand(0).operand(0));
            changed = true;
        }
        let value = at.operand(0);
        let has = if value.is_constant() { wanted } else { precisions.of(value) };
        // A choice loses its precision if what it chooses between turns constant.
        let may_lose_it = value.is_phi() || value.is(Opcode::Select);
        if if wanted == Some(ceiling) { has.is_none() || has == wanted } else { has == wanted && !may_lose_it } {
            at.replace_with(value);
            changed = true;
        }
    }
    changed
}
