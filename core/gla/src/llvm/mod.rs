//! Safe handles over LLVM, for reading and rewriting IR.
//!
//! A handle borrows its [`Module`], and cannot leave its thread. This compiles:
//!
//! ```
//! let module = lunargoo_gla::llvm::Module::empty();
//! let one = module.int(32).int(1);
//! assert_eq!(one.as_int(), Some(1));
//! drop(module);
//! ```
//!
//! This does not:
//!
//! ```compile_fail,E0505
//! let module = lunargoo_gla::llvm::Module::empty();
//! let one = module.int(32).int(1);
//! drop(module);
//! assert_eq!(one.as_int(), Some(1));
//! ```
//!
//! A lifetime cannot say that an instruction, a block or a function has been erased, which one of LLVM's passes may do,
//! nor tell two modules apart. A debug build panics on the use of an erased value, but for comparing and hashing it,
//! and on a handle that is put into another module.
//!
//! inkwell serves for the context, the module and its lists, types, opcodes and debug information. The rest calls the
//! C API, since a pass handles values of any kind and inkwell's calls take one kind each: sorting a value into its
//! kind would cost a call and a `match` every time. What the C API lacks is in `bridge/`.

mod block;
mod builder;
mod edit;
mod handle;
mod memo;
mod metadata;
mod module;
mod passes;
#[cfg(all(test, debug_assertions))]
mod tests;
mod ty;
mod value;

pub use block::Block;
pub use builder::Builder;
use handle::Handle;
pub use handle::ValueId;
pub use inkwell::values::InstructionOpcode as Opcode;
pub use inkwell::{FloatPredicate, IntPredicate};
pub use memo::Memo;
pub use metadata::{Metadata, Node};
pub use module::{Attribute, Module};
pub use passes::Pass;
pub use ty::{Shape, Ty};
pub use value::Value;

/// Covariant, so that a handle can stand wherever one that borrows its module for less long can.
type Borrow<'c> = std::marker::PhantomData<&'c Module>;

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

/// Calls the C API with the pointers of handles.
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
