//! Changes to whole blocks and functions.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMGetSubprogram, LLVMSetSubprogram};

use super::{Block, Opcode, Ty, Value, ffi};

impl Block {
    /// Moves it to the end of another function. The caller mends its operands and its edges.
    pub fn move_to(self, function: Value) {
        assert!(function.is_function());
        ffi!(LLVMRemoveBasicBlockFromParent(self.0));
        ffi!(LLVMAppendExistingBasicBlock(function.0, self.0));
    }

    /// Changes one of [`Self::successors`]. Phis are left as they are.
    pub fn set_successor(self, index: usize, to: Self) {
        assert!(index < self.successors().len());
        ffi!(LLVMSetSuccessor(self.terminator().0, index as u32, to.0));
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
        let head = self.block();
        assert!(!self.is_phi());
        let tail = Block::append_to(head.function(), name);
        tail.move_after(head);
        // Replacing a block also renames it in its successors' phis. The empty tail has none, so only that lasts.
        for [old, new] in [[head, tail], [tail, head]] {
            ffi!(LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(old.0), LLVMBasicBlockAsValue(new.0)));
        }
        // A builder with no source line of its own leaves each instruction the one that it has.
        let builder = ffi!(LLVMCreateBuilderInContext(LLVMGetValueContext(self.0)));
        ffi!(LLVMPositionBuilderAtEnd(builder, tail.0));
        for instruction in std::iter::successors(Some(self), |i| i.next()).collect::<Vec<_>>() {
            let name = instruction.name();
            ffi!(LLVMInstructionRemoveFromParent(instruction.0));
            ffi!(LLVMInsertIntoBuilder(builder, instruction.0));
            instruction.set_name(&name);
        }
        ffi!(LLVMPositionBuilderAtEnd(builder, head.0));
        ffi!(LLVMBuildBr(builder, tail.0));
        ffi!(LLVMDisposeBuilder(builder));
        tail
    }

    /// Gives this empty function the blocks and source lines of `other`. The caller replaces the arguments.
    pub fn take_body_of(self, other: Self) {
        assert!(self.entry().is_none());
        other.blocks().collect::<Vec<_>>().into_iter().for_each(|block| block.move_to(self));
        ffi!(LLVMSetSubprogram(self.0, LLVMGetSubprogram(other.0)));
        ffi!(LLVMSetSubprogram(other.0, std::ptr::null_mut()));
    }
}
