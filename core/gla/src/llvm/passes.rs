//! LLVM's passes, through `bridge/passes.cpp`, which has their options.

use inkwell::llvm_sys::prelude::LLVMValueRef;

use super::{Handle, Value, ffi_edit};

/// As in `bridge/passes.cpp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Pass {
    Adce,
    DeleteLoops,
    EarlyCse,
    FixIrreducible,
    Gvn,
    InstCombine,
    LowerSwitch,
    Sccp,
    SimplifyCfg,
    /// In full, and only the loops that are marked.
    Unroll,
}

unsafe extern "C" {
    fn lunargoo_run_passes(functions: *const LLVMValueRef, function_count: usize, passes: *const Pass, count: usize);
    fn lunargoo_remove_unreachable(function: LLVMValueRef) -> bool;
}

impl Pass {
    pub fn run_all(passes: &[Self], functions: &[Value]) {
        assert!(functions.iter().all(|function| function.entry().is_some()));
        let functions: Vec<LLVMValueRef> = functions.iter().map(|function| function.raw()).collect();
        ffi_edit!(lunargoo_run_passes(functions.as_ptr(), functions.len(), passes.as_ptr(), passes.len()));
    }
}

impl Value<'_> {
    /// Whether the function had any.
    pub fn remove_unreachable_blocks(self) -> bool {
        assert!(self.entry().is_some());
        ffi_edit!(lunargoo_remove_unreachable(self.raw()))
    }
}
