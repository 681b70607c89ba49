//! Keeps the compiler and its host out of each other's way for the length of a call.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::foreign::DefaultFloats;
use crate::{Failure, Status};

/// As much as the driver asks for. Untouched pages cost nothing.
const STACK_BYTES: usize = 1 << 29;

/// Runs `work` with C's default floating-point modes, and reports a panic as a fault.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    static QUIET: Once = Once::new();
    // The libraries have a copy of Rust's runtime to themselves, so a host that is written in Rust keeps its hook.
    QUIET.call_once(|| {
        if !cfg!(test) && std::env::var_os("RUST_BACKTRACE").is_none() {
            panic::set_hook(Box::new(|_| {}));
        }
    });
    let _floats = DefaultFloats::set();
    // The driver would do this only if the thread's stack were short, which says nothing of a fibre's.
    panic::catch_unwind(AssertUnwindSafe(|| stacker::grow(STACK_BYTES, work))).unwrap_or_else(|cause| {
        let reason = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        let message = format!("a fault in lunargoo itself; please report it: {}", reason.unwrap_or("a panic"));
        Err(Failure { status: Status::Fault, message })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_fault() {
        let failure = guarded::<()>(|| panic!("number {}", 7)).unwrap_err();
        assert_eq!(failure.status, Status::Fault);
        assert!(failure.message.ends_with("number 7"), "{failure:?}");
    }
}
