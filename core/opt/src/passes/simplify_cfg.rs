//! Keeps `simplifycfg` from jumping past a merge block, and from making a `switch` of a chain of `if`s.
//!
//! Where it knows on one incoming edge how the next branch goes, it threads that edge. The graph is
//! then no longer nested, and GLSL needs a flag for it that costs more than the branch did.

use std::cell::LazyCell;

use lunargoo_gla::{Block, Callee, Cfg, IntPredicate, Opcode, Pass, Value};
use lunargoo_lang::{Op, Type};

use super::Session;

/// The branches that end a merge block, each `switch`, which would swallow an `if` around it, and those that
/// would become one.
fn branches<'c>(s: &Session<'c>) -> Vec<Value<'c>> {
    let mut found = Vec::new();
    for function in s.shader.functions() {
        let cfg = LazyCell::new(|| Cfg::new(function));
        // A branch on a phi may go, since its sides are often whole on one incoming edge. But they must not
        // move into a loop's exit, of which a driver makes a copy for each trip.
        let follows_loop =
            |block: Block| cfg.node(block).is_some_and(|node| cfg.loop_of[cfg.dominator[node]] != cfg.loop_of[node]);
        let is_guarded = |end: &Value| match end.operands().next().filter(|_| end.block().successors().len() > 1) {
            Some(condition) if condition.is_phi() => follows_loop(end.block()),
            Some(condition) if is_one_of_cases(condition) => true,
            Some(condition) => !condition.is_constant() && (end.block().entries() > 1 || end.is(Opcode::Switch)),
            None => false,
        };
        found.extend(function.blocks().map(Block::terminator).filter(is_guarded));
    }
    found
}

/// `else if (mode == 2)`. Drivers make worse code of a `switch`, and the nesting of the source would be lost in it.
fn is_one_of_cases(condition: Value) -> bool {
    const MAX_LOOKED_AT: usize = 64;
    is_case(condition)
        && condition.operand(0).users().take(MAX_LOOKED_AT).any(|user| user != condition && is_case(user))
}

fn is_case(test: Value) -> bool {
    test.is(Opcode::ICmp)
        && matches!(test.int_predicate(), IntPredicate::EQ | IntPredicate::NE)
        && test.operand(1).is_constant()
        && !test.operand(0).is_constant()
}

/// Value numbering may yet find that two of them test one value.
fn has_cases(function: Value) -> bool {
    function.blocks().filter(|block| block.terminator().operands().next().is_some_and(is_case)).nth(1).is_some()
}

/// Runs `passes`, with the merge blocks guarded while `simplifycfg` runs.
pub(super) fn run_guarded(s: &Session, passes: &[Pass]) {
    // Each run of LLVM has a price of its own.
    if branches(s).is_empty() && !s.shader.functions().into_iter().any(has_cases) {
        return s.llvm(passes);
    }
    for run in passes.split_inclusive(|&pass| pass == Pass::SimplifyCfg) {
        let Some(before) = run.strip_suffix(&[Pass::SimplifyCfg]) else { return s.llvm(run) };
        s.llvm(before);
        // LLVM copies no block that holds a convergent call.
        let guard = Callee { name: "join".into(), ..Callee::new(Op::Body, Type::Void, []) };
        let mut function = None;
        for branch in branches(s) {
            s.b.move_before(branch);
            function = s.b.call_op(&guard, &[]).called();
        }
        s.llvm(&[Pass::SimplifyCfg]);
        function.into_iter().flat_map(Value::users).collect::<Vec<_>>().into_iter().for_each(Value::erase);
    }
}
