//! Makes one call of two that compute the same, before inlining hides their likeness in branches.

use lunargoo_gla::{Pass, Value};
use lunargoo_lang::Result;
use rustc_hash::FxHashSet;

use super::{Optimisation, Session, inline, sroa};

pub(super) fn share(s: &Session) -> Result<()> {
    let is_called_twice_from_one = |function: Value| {
        let mut callers = FxHashSet::default();
        function.blocks().nth(2).is_some() && function.users().any(|call| !callers.insert(call.block().function()))
    };
    if s.settings.wants(Optimisation::Gvn)
        && s.settings.wants(Optimisation::Inline)
        && s.shader.functions().into_iter().any(is_called_twice_from_one)
    {
        s.each("sroa", sroa::run)?;
        inline::describe_effects(s);
        // It changes no bit of any result, so it may come before `propagate_precise`.
        s.llvm(&[Pass::EarlyCse]);
    }
    Ok(())
}
