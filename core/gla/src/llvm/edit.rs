//! Changes to whole blocks and functions.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

use super::{Block, Handle, Opcode, Ty, Value, ffi, ffi_edit};

unsafe extern "C" {
    fn lunargoo_split_block(first: LLVMValueRef, name: *const u8, name_length: usize) -> LLVMBasicBlockRef;
    fn lunargoo_take_edges(block: LLVMBasicBlockRef, from: LLVMBasicBlockRef);
    fn lunargoo_inline(call: LLVMValueRef) -> bool;
    fn lunargoo_duplicate_function(function: LLVMValueRef) -> LLVMValueRef;
}

impl Block<'_> {
    /// Tells the phis of its successors that the edges which left `old` now leave it.
    pub fn take_edges_of(self, old: Self) {
        ffi_edit!(lunargoo_take_edges(self.raw(), old.raw_for(self)));
    }

    /// Moves it to the end of another function. The caller mends its operands and its edges.
    pub fn move_to(self, function: Value) {
        assert!(function.is_function());
        ffi_edit!(LLVMRemoveBasicBlockFromParent(self.raw()));
        ffi_edit!(LLVMAppendExistingBasicBlock(function.raw_for(self), self.raw()));
    }

    /// Changes one of [`Self::successors`]. Phis are left as they are.
    pub fn set_successor(self, index: usize, to: Self) {
        assert!(index < self.successors().len());
        ffi_edit!(LLVMSetSuccessor(self.terminator().raw(), index as u32, to.raw_for(self)));
    }
}

impl<'c> Value<'c> {
    /// The instruction before this one in its block.
    pub fn previous(self) -> Option<Self> {
        assert!(self.is_instruction());
        Self::new(ffi!(LLVMGetPreviousInstruction(self.raw())))
    }

    /// What an `alloca` holds.
    pub fn held_type(self) -> Ty<'c> {
        assert!(self.is(Opcode::Alloca));
        Ty::of(ffi!(LLVMGetAllocatedType(self.raw())))
    }

    /// Moves this instruction and those after it to a new block, to which the old one then jumps.
    pub fn split_block(self, name: &str) -> Block<'c> {
        assert!(self.is_instruction() && !self.is_phi());
        Block::of(ffi_edit!(lunargoo_split_block(self.raw(), name.as_ptr(), name.len())))
    }

    /// Replaces this call by a copy of the function's body.
    pub fn inline(self) {
        assert!(self.called().is_some_and(|function| function.entry().is_some()));
        assert!(ffi_edit!(lunargoo_inline(self.raw())), "LLVM can inline any function of a shader");
    }

    /// Adds a copy of this function to its module.
    pub fn duplicate(self) -> Self {
        assert!(self.entry().is_some());
        Self::of(ffi_edit!(lunargoo_duplicate_function(self.raw())))
    }

    /// Gives this empty function the blocks of `other`. The caller replaces the arguments.
    pub fn take_body_of(self, other: Self) {
        assert!(self.entry().is_none());
        other.blocks().collect::<Vec<_>>().into_iter().for_each(|block| block.move_to(self));
    }
}
