//! What stands between a handle and LLVM's pointer.

use std::hash::{Hash, Hasher};

use inkwell::context::Context;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMValueRef};

#[cfg(debug_assertions)]
unsafe extern "C" {
    fn lunargoo_assign_serial(value: LLVMValueRef) -> u64;
    safe fn lunargoo_find_serial(value: LLVMValueRef) -> u64;
}

/// Which value a handle names. It leads back to nothing, and so can be a key in a table that borrows no module.
#[derive(Clone, Copy, Debug)]
pub struct ValueId {
    address: LLVMValueRef,
    /// From `bridge/serials.cpp`.
    #[cfg(debug_assertions)]
    serial: u64,
}

impl ValueId {
    #[inline]
    pub(super) fn of(address: LLVMValueRef) -> Self {
        Self {
            address,
            #[cfg(debug_assertions)]
            serial: super::ffi!(lunargoo_assign_serial(address)),
        }
    }

    #[inline]
    pub(super) fn address(self) -> LLVMValueRef {
        #[cfg(debug_assertions)]
        assert!(self.serial == 0 || self.serial == lunargoo_find_serial(self.address), "use of an erased value");
        self.address
    }
}

/// By address alone, so that debug and release builds decide alike.
impl PartialEq for ValueId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl Eq for ValueId {}

impl Hash for ValueId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

pub(super) trait Handle: Copy {
    type Raw;

    fn raw(self) -> Self::Raw;

    fn context(self) -> LLVMContextRef;

    /// For a call that lets `owner` refer to it, and so must not mix modules.
    fn raw_for(self, owner: impl Handle) -> Self::Raw {
        debug_assert!(self.context() == owner.context(), "use of a handle from another module");
        self.raw()
    }

    fn all_raw_for(handles: &[Self], owner: impl Handle) -> Vec<Self::Raw> {
        handles.iter().map(|handle| handle.raw_for(owner)).collect()
    }
}

impl Handle for &Context {
    type Raw = LLVMContextRef;

    fn raw(self) -> LLVMContextRef {
        Context::raw(self)
    }

    fn context(self) -> LLVMContextRef {
        Context::raw(self)
    }
}
