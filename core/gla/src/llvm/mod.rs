//! Small handles over LLVM's C API, for reading and rewriting IR.
//!
//! inkwell owns the context and the module. Its typed values suit building code, but passes mostly
//! ask questions of values of any kind, and it does not wrap some of what they need.
//!
//! As in inkwell, a handle is valid while its module lives and until the thing is erased, which
//! running an LLVM pass may do. Handles cannot leave their thread.

mod block;
mod builder;
mod edit;
mod memo;
mod metadata;
mod module;
mod passes;
mod ty;
mod value;

pub use block::Block;
pub use builder::Builder;
pub use inkwell::llvm_sys::{
    LLVMIntPredicate as IntPredicate, LLVMOpcode as Opcode, LLVMRealPredicate as FloatPredicate,
};
pub use memo::Memo;
pub use metadata::{Metadata, Node};
pub use module::{Attribute, Module, Scope};
pub use passes::Pass;
pub use ty::{Shape, Ty};
pub use value::Value;

const NO_NAME: *const std::ffi::c_char = c"".as_ptr();

/// # Safety
/// `start` is null, or points to `length` bytes.
unsafe fn text(start: *const std::ffi::c_char, length: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: the caller promised.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) }).into_owned()
}

/// Calls the C API with handles, all of which are valid by this module's contract.
macro_rules! ffi {
    ($call:expr) => {{
        // SAFETY: see above; each wrapper checks the kind of value that its function needs.
        unsafe { $call }
    }};
}
use ffi;

/// As [`ffi`], for a call that changes instructions, blocks or their metadata, and so outdates every [`Memo`].
macro_rules! ffi_edit {
    ($call:expr) => {{
        $crate::llvm::memo::count_edit();
        $crate::llvm::ffi!($call)
    }};
}
use ffi_edit;
