//! `glslang-sys` leaves glslang's assertions on. In the command, one that fails ends the work on its shader rather than
//! the process. The library cannot do this, since it takes a name from the C library for the whole program.

use std::ffi::{CStr, c_char, c_uint};
use std::io::Write;

unsafe extern "C" {
    /// In the front end's bridge. It returns unless the assertion is glslang's.
    fn lunargoo_leave_failed_assertion(text: *const c_char, file: *const c_char);
}

/// It serves all that is linked statically with us, so any other assertion does as it would have.
///
/// # Safety
/// `text` and `file` are C strings.
#[unsafe(no_mangle)]
unsafe extern "C" fn __assert_fail(text: *const c_char, file: *const c_char, line: c_uint, _: *const c_char) -> ! {
    // SAFETY: the caller promised, and the jump out of here leaves nothing that needs dropping.
    let (text, file) = unsafe {
        lunargoo_leave_failed_assertion(text, file);
        (CStr::from_ptr(text).to_string_lossy(), CStr::from_ptr(file).to_string_lossy())
    };
    _ = writeln!(std::io::stderr(), "{file}:{line}: Assertion `{text}' failed.");
    std::process::abort()
}
