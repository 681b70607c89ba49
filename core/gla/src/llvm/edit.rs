//! Changes to whole blocks and functions.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMGetSubprogram, LLVMSetSubprogram};
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

use super::{Block, Opcode, Ty, Value, ffi, ffi_edit};

unsafe extern "C" {
    fn lunargoo_split_block(first: LLVMValueRef, name: *const u8, name_length: usize) -> LLVMBasicBlockRef;
    fn lunargoo_take_edges(block: LLVMBasicBlockRef, from: LLVMBasicBlockRef);
    fn lunargoo_duplicate_function(function: LLVMValueRef) -> LLVMValueRef;
}

impl Block {
    /// Tells the phis of its successors that the edges which left `old` now leave it.
    pub fn take_edges_of(self, old: Self) {
        ffi_edit!(lunargoo_take_edges(self.0, old.0));
    }

    /// Moves it to the end of another function. The caller mends its operands and its edges.
    pub fn move_to(self, function: Value) {
        assert!(function.is_function());
        ffi_edit!(LLVMRemoveBasicBlockFromParent(self.0));
        ffi_edit!(LLVMAppendExistingBasicBlock(function.0, self.0));
    }

    /// Changes one of [`Self::successors`]. Phis are left as they are.
    pub fn set_successor(self, index: usize, to: Self) {
        assert!(index < self.successors().len());
        ffi_edit!(LLVMSetSuccessor(self.terminator().0, index as u32, to.0));
    }
}

impl Value {
    /// The instruction before this one in its block.
    pub fn previous(self) -> Option<Self> {
        assert!(self.is_instruction());
        Self::new(ffi!(LLVMGetPreviousInstruction(self.0)))
    }

    /// What an `alloca` holds.
    pub fn held_type(self) -> Ty {
        assert!(self.is(Opcode::LLVMAlloca));
        Ty(ffi!(LLVMGetAllocatedType(self.0)))
    }

    /// Moves this instruction and those after it to a new block, to which the old one then jumps.
    pub fn split_block(self, name: &str) -> Block {
        assert!(self.is_instruction() && !self.is_phi());
        Block(ffi_edit!(lunargoo_split_block(self.0, name.as_ptr(), name.len())))
    }

    /// Adds a copy of this function to its module.
    pub fn duplicate(self) -> Self {
        assert!(self.entry().is_some());
        Self(ffi_edit!(lunargoo_duplicate_function(self.0)))
    }

    /// Gives this empty function the blocks and source lines of `other`. The caller replaces the arguments.
    pub fn take_body_of(self, other: Self) {
        assert!(self.entry().is_none());
        other.blocks().collect::<Vec<_>>().into_iter().for_each(|block| block.move_to(self));
        ffi!(LLVMSetSubprogram(self.0, LLVMGetSubprogram(other.0)));
        ffi!(LLVMSetSubprogram(other.0, std::ptr::null_mut()));
    }
}
