//! Keeps the compiler and its host out of each other's way for the length of a call.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use lunargoo_driver::deep_stack;

use crate::foreign::DefaultFloats;
use crate::{Failure, Status};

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
    let no_stack = |cause| Err(Failure { status: Status::Fault, message: format!("cannot map a stack: {cause}") });
    // A fibre's stack may be too short even to read the options.
    panic::catch_unwind(AssertUnwindSafe(|| deep_stack::run(work).unwrap_or_else(no_stack))).unwrap_or_else(|cause| {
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
