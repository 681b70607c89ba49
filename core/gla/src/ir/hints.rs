//! The hints of branches, as metadata. LLVM keeps that for as long as it keeps the instruction.

use lunargoo_lang::BranchHint;

use super::{Builder, metadata};
use crate::llvm::Value;

const HINT: &str = "gla.hint";

impl Value<'_> {
    /// Of a branch, a `switch`, or a `select` that was one.
    pub fn branch_hint(self) -> Option<BranchHint> {
        metadata::parsed(self.metadata(HINT)?.items().first()?)
    }

    pub fn set_branch_hint(self, hint: Option<BranchHint>) {
        if let Some(hint) = hint.filter(|_| self.is_instruction()) {
            self.set_metadata(HINT, vec![metadata::word(hint)]);
        }
    }
}

impl Builder<'_> {
    /// For the branch that has just ended the current block.
    pub fn hint_branch(&self, hint: Option<BranchHint>) {
        self.block().terminator().set_branch_hint(hint);
    }
}
