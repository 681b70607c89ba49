//! Basic blocks.

use std::ffi::CString;
use std::iter;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMBasicBlockRef;

use super::{Value, ffi, ffi_edit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn append_to(function: Value, name: &str) -> Self {
        assert!(function.is_function());
        let name = CString::new(name).unwrap_or_default();
        Self(ffi_edit!(LLVMAppendBasicBlockInContext(LLVMGetValueContext(function.0), function.0, name.as_ptr())))
    }

    pub fn function(self) -> Value {
        Value(ffi!(LLVMGetBasicBlockParent(self.0)))
    }

    pub fn move_after(self, other: Self) {
        ffi_edit!(LLVMMoveBasicBlockAfter(self.0, other.0));
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        iter::successors(Value::new(ffi!(LLVMGetFirstInstruction(self.0))), |instruction| {
            Value::new(ffi!(LLVMGetNextInstruction(instruction.0)))
        })
    }

    pub fn phis(self) -> Vec<Value> {
        self.instructions().take_while(|instruction| instruction.is_phi()).collect()
    }

    /// The first instruction that is no phi.
    pub fn start(self) -> Value {
        self.instructions().find(|instruction| !instruction.is_phi()).expect("a block ends in a terminator")
    }

    pub fn terminator(self) -> Value {
        Value::new(ffi!(LLVMGetBasicBlockTerminator(self.0))).expect("a block ends in a terminator")
    }

    /// For a branch, the side taken on true comes first.
    pub fn successors(self) -> Vec<Self> {
        let end = self.terminator().0;
        (0..ffi!(LLVMGetNumSuccessors(end))).map(|index| Self(ffi!(LLVMGetSuccessor(end, index)))).collect()
    }

    /// One for each edge that leads here.
    pub fn predecessors(self) -> impl Iterator<Item = Self> {
        Value(ffi!(LLVMBasicBlockAsValue(self.0))).users().map(Value::block)
    }

    /// How many edges lead here.
    pub fn entries(self) -> usize {
        self.predecessors().count()
    }
}
