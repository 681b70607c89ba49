//! Computes once, after a branch, the built-in that every side ends with.
//!
//! ```text
//! if (c) x = pow(a, k); else x = pow(b, k);          if (c) t = a; else t = b;  x = pow(t, k);
//! ```
//!
//! Only one operand may differ, and be no wider than the result, so no more is carried to the merge block than was.
//! instcombine does the same for its own instructions.

use lunargoo_gla::Value;
use lunargoo_lang::Type;

use super::Session;
use super::rewriter::Rewriter;
use crate::analysis::{Term, can_always_run, cost};

/// Enough for a lane of a uniform that is spread over a vector.
const MAX_DEPTH: u32 = 5;

pub(super) fn run(s: &Session, function: Value) -> bool {
    if !function.blocks().any(|block| block.phis().into_iter().any(|phi| phi.operand(0).called().is_some())) {
        return false;
    }
    let r = Rewriter::new(s, function);
    for &phi in r.instructions.iter().filter(|i| i.is_phi() && i.is_used()) {
        if let Some(new) = sunk_past(&r, phi) {
            r.replace(phi, new);
        }
    }
    r.finish()
}

fn sunk_past<'c>(r: &Rewriter<'c>, phi: Value<'c>) -> Option<Value<'c>> {
    let shader = r.s.shader;
    let can_sink = |call: Value<'c>| {
        call.called().is_some()
            && call.called() == phi.operand(0).called()
            && call.has_one_use()
            && can_always_run(shader, call)
            && cost::work(shader, call) > 0
            && r.is_in_same_loop(call, phi)
    };
    let calls: Vec<Term> = phi.operands().map(|call| can_sink(call).then(|| r.term(call))?).collect::<Option<_>>()?;
    let precision_of = |call: &Term<'c>| {
        r.visit(call.value);
        r.precision()
    };
    let (first, is_loop) = (&calls[0], r.cfg.is_header(r.cfg.node_of(phi)?));
    if is_loop || calls.iter().any(|call| precision_of(call) != precision_of(first)) {
        return None;
    }
    let differs =
        |&index: &u32| calls.iter().any(|call| !are_alike(r, first.value.operand(index), call.value.operand(index), 0));
    let [index] = (0..first.value.operand_count()).filter(differs).collect::<Vec<_>>()[..] else { return None };
    let ty = &first.operands[index as usize].ty;
    // A driver may do better with a constant than with a choice of them.
    let has_constant = calls.iter().any(|call| call.value.operand(index).is_constant());
    if !matches!(ty, Type::Vector(..)) || !ty.is_float() || ty.size() > first.ty.size() || has_constant {
        return None;
    }
    r.b.move_before(phi);
    let chosen = r.b.phi(first.value.operand(index).ty());
    phi.incoming().for_each(|(call, from)| chosen.add_incoming(call.operand(index), from));
    r.b.move_before(phi.block().start());
    let operand = |at: u32| match at == index {
        true => r.cast_down(chosen, ty),
        false => again(r, &calls.iter().map(|call| call.value.operand(at)).collect::<Vec<_>>()),
    };
    let operands: Vec<Value> = (0..first.value.operand_count()).map(operand).collect();
    Some(r.b.call(first.value.called()?, &operands))
}

/// Each side has its own loads of uniforms, and its own swizzles.
fn are_alike(r: &Rewriter, a: Value, b: Value, depth: u32) -> bool {
    let is_free = |i: Value| i.is_instruction() && can_always_run(r.s.shader, i) && cost::work(r.s.shader, i) == 0;
    a == b
        || (depth < MAX_DEPTH
            && is_free(a)
            && is_free(b)
            && a.is_same_operation(b)
            && a.operands().zip(b.operands()).all(|(a, b)| are_alike(r, a, b, depth + 1)))
}

/// At the merge block, the value that is `alike` in each side.
fn again<'c>(r: &Rewriter<'c>, alike: &[Value<'c>]) -> Value<'c> {
    let value = alike[0];
    if alike.iter().all(|&other| other == value) {
        return value;
    }
    let operand = |index: u32| again(r, &alike.iter().map(|i| i.operand(index)).collect::<Vec<_>>());
    let operands: Vec<Value> = (0..value.operand_count()).map(operand).collect();
    r.b.copy_with(value, operands)
}
