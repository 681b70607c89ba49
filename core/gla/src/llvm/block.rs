//! Basic blocks.

use std::ffi::CString;
use std::iter;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMContextRef};

use super::{Borrow, Handle, Value, ValueId, ffi, ffi_edit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block<'c>(ValueId, Borrow<'c>);

impl Handle for Block<'_> {
    type Raw = LLVMBasicBlockRef;

    #[inline]
    fn raw(self) -> LLVMBasicBlockRef {
        self.0.address().cast()
    }

    fn context(self) -> LLVMContextRef {
        ffi!(LLVMGetValueContext(self.0.address()))
    }
}

impl<'c> Block<'c> {
    /// A block is a value, at the same address.
    #[inline]
    pub(super) fn of(raw: LLVMBasicBlockRef) -> Self {
        Self(ValueId::of(raw.cast()), Borrow::default())
    }

    pub(super) fn id(self) -> ValueId {
        self.0
    }

    pub(super) fn new(raw: LLVMBasicBlockRef) -> Option<Self> {
        (!raw.is_null()).then(|| Self::of(raw))
    }

    pub fn append_to(function: Value<'c>, name: &str) -> Self {
        assert!(function.is_function());
        let name = CString::new(name).unwrap_or_default();
        Self::of(ffi_edit!(LLVMAppendBasicBlockInContext(function.context(), function.raw(), name.as_ptr())))
    }

    pub fn function(self) -> Value<'c> {
        Value::of(ffi!(LLVMGetBasicBlockParent(self.raw())))
    }

    pub fn move_after(self, other: Self) {
        ffi_edit!(LLVMMoveBasicBlockAfter(self.raw(), other.raw_for(self)));
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'c>> {
        iter::successors(Value::new(ffi!(LLVMGetFirstInstruction(self.raw()))), |instruction| {
            Value::new(ffi!(LLVMGetNextInstruction(instruction.raw())))
        })
    }

    pub fn phis(self) -> Vec<Value<'c>> {
        self.instructions().take_while(|instruction| instruction.is_phi()).collect()
    }

    /// The first instruction that is no phi.
    pub fn start(self) -> Value<'c> {
        self.instructions().find(|instruction| !instruction.is_phi()).expect("a block ends in a terminator")
    }

    pub fn terminator(self) -> Value<'c> {
        Value::new(ffi!(LLVMGetBasicBlockTerminator(self.raw()))).expect("a block ends in a terminator")
    }

    /// For a branch, the side taken on true comes first.
    pub fn successors(self) -> Vec<Self> {
        let end = self.terminator().raw();
        (0..ffi!(LLVMGetNumSuccessors(end))).map(|index| Self::of(ffi!(LLVMGetSuccessor(end, index)))).collect()
    }

    /// One for each edge that leads here.
    pub fn predecessors(self) -> impl Iterator<Item = Self> {
        Value::of(ffi!(LLVMBasicBlockAsValue(self.raw()))).users().map(Value::block)
    }

    /// How many edges lead here.
    pub fn entries(self) -> usize {
        self.predecessors().count()
    }
}
