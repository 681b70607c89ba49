//! Keeps `simplifycfg` from jumping past a join.
//!
//! Where it knows on one way in how the next branch goes, it sends that way straight on. The graph is
//! then no longer nested, and GLSL needs a flag for it that costs more than the branch did.

use super::{SIMPLIFY_CFG, Session};
use crate::ir::Callee;
use crate::llvm::Value;
use crate::ops::Op;
use crate::types::Type;

/// The branches that end a join. One on a phi may go: its sides are often whole on one way in.
fn branches(s: &Session<'_>) -> Vec<Value> {
    let joins = s.shader.functions().into_iter().flat_map(Value::blocks).filter(|block| block.entries() > 1);
    let is_guarded =
        |end: &Value| end.block().successors().len() > 1 && !(end.operand(0).is_phi() || end.operand(0).is_constant());
    joins.map(|block| block.terminator()).filter(is_guarded).collect()
}

/// Runs `passes`, with the joins guarded while `simplifycfg` runs.
pub(super) fn run_guarded(s: &Session<'_>, passes: &[&str]) {
    if s.shader.functions().into_iter().all(|function| function.blocks().nth(3).is_none()) {
        return s.llvm(passes);
    }
    for run in passes.split_inclusive(|&pass| pass == SIMPLIFY_CFG) {
        let Some(before) = run.strip_suffix(&[SIMPLIFY_CFG]) else { return s.llvm(run) };
        s.llvm(before);
        // LLVM copies no block that holds a convergent call.
        let guard = Callee { name: "join".into(), ..Callee::new(Op::Body, Type::Void, []) };
        let mut function = None;
        for branch in branches(s) {
            s.b.move_before(branch);
            function = s.b.call_op(&guard, &[]).called();
        }
        s.llvm(&[SIMPLIFY_CFG]);
        function.into_iter().flat_map(Value::users).collect::<Vec<_>>().into_iter().for_each(Value::erase);
    }
}
