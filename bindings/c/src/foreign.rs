//! What C gives us, checked as far as it can be, and the calls that we make to C.

use std::ffi::{CStr, c_char, c_void};
use std::{io, slice};

use lunargoo_driver::{Include, Included};

use crate::{Failure, c_string};

/// `what` names the argument in a message.
///
/// # Safety
/// `pointer` is null, or a C string that outlives `'a`.
pub unsafe fn optional_text<'a>(pointer: *const c_char, what: &str) -> Result<Option<&'a str>, Failure> {
    // SAFETY: the caller promised.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose().map_err(|_| Failure::bad_argument(format!("{what} is not UTF-8")))
}

/// # Safety
/// As for [`optional_text`].
pub unsafe fn text<'a>(pointer: *const c_char, what: &str) -> Result<&'a str, Failure> {
    // SAFETY: the caller promised.
    unsafe { optional_text(pointer, what) }?.ok_or_else(|| null(what))
}

/// An empty array may be null, as that of an empty `std::vector` is.
///
/// # Safety
/// `pointer` is null, or points to `count` values that outlive `'a`.
pub unsafe fn array<'a, T>(pointer: *const T, count: usize, what: &str) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null(what)),
        // Such as the -1 of a failed `ftell`.
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(Failure::bad_argument(format!("{what} cannot have a size of {count}")))
        }
        // SAFETY: the caller promised.
        _ => Ok(unsafe { slice::from_raw_parts(pointer, count) }),
    }
}

pub fn null(what: &str) -> Failure {
    Failure::bad_argument(format!("{what} is null"))
}

/// Where a `lunargoo_includer` puts its answer. It lasts only for that call.
pub struct Answer(pub Option<io::Result<Included>>);

/// Asked for each `#include` that `#if` leaves in, on the thread that compiles. `from` is the name of the file that has
/// the line, and `is_system` is true for `<name>`. It calls `lunargoo_answer_with` or `lunargoo_answer_fail`, or
/// neither to leave the file to the folders of `-I`.
///
/// It may be asked for one file several times, and must give the same answer. It must not throw or `longjmp`.
pub type Includer = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        name: *const c_char,
        from: *const c_char,
        is_system: bool,
        answer: *mut Answer,
    ),
>;

#[derive(Clone, Copy, Default)]
pub struct Callback {
    function: Includer,
    user: *mut c_void,
}

// SAFETY: we only hand the pointer back, and the host is told on which threads that happens.
unsafe impl Send for Callback {}
// SAFETY: likewise.
unsafe impl Sync for Callback {}

impl Callback {
    /// # Safety
    /// `function` can be called with `user` for as long as this value, or a copy, is asked.
    pub unsafe fn new(function: Includer, user: *mut c_void) -> Self {
        Self { function, user }
    }

    /// `None` if there is no function, or it gave no answer.
    pub fn ask(&self, include: &Include<'_>) -> Option<io::Result<Included>> {
        let (name, from, mut answer) = (c_string(include.name), c_string(include.from), Answer(None));
        // SAFETY: whoever made `self` promised, and the rest outlives the call.
        unsafe { self.function?(self.user, name.as_ptr(), from.as_ptr(), include.is_system, &raw mut answer) };
        answer.0
    }
}

/// While it lives, the thread rounds to nearest, keeps subnormal numbers and traps nothing. Engines often set other
/// modes, under which constants would fold to other values.
pub struct DefaultFloats(glibc::FloatModes);

impl DefaultFloats {
    pub fn set() -> Self {
        let mut earlier = [0; 8];
        // SAFETY: the buffer is larger than `fenv_t`, and Rust's code expects the modes that are set.
        unsafe {
            glibc::fegetenv(&raw mut earlier);
            glibc::fesetenv(glibc::FE_DFL_ENV);
        }
        Self(earlier)
    }
}

impl Drop for DefaultFloats {
    fn drop(&mut self) {
        // SAFETY: `fegetenv` filled it.
        unsafe { glibc::fesetenv(&raw const self.0) };
    }
}

/// cbindgen:ignore
mod glibc {
    use std::ffi::{c_char, c_int, c_uint};

    /// Room for `fenv_t`, which has at most 32 bytes.
    pub type FloatModes = [u64; 8];
    pub const FE_DFL_ENV: *const FloatModes = std::ptr::without_provenance(usize::MAX);

    unsafe extern "C" {
        pub fn fegetenv(modes: *mut FloatModes) -> c_int;
        pub fn fesetenv(modes: *const FloatModes) -> c_int;
        /// In the front end's bridge. It returns unless the assertion is glslang's.
        fn lunargoo_leave_failed_assertion(text: *const c_char, file: *const c_char);
        fn __real___assert_fail(text: *const c_char, file: *const c_char, line: c_uint, function: *const c_char) -> !;
    }

    /// `scripts/install-c` links our own code's assertions to this, so that one of glslang's refuses the shader and
    /// spares the host. The host's assertions do not come here.
    #[cfg_attr(not(test), unsafe(no_mangle))]
    #[cfg_attr(test, allow(dead_code, non_snake_case))]
    unsafe extern "C" fn __wrap___assert_fail(
        text: *const c_char,
        file: *const c_char,
        line: c_uint,
        function: *const c_char,
    ) -> ! {
        // SAFETY: `assert` gives C strings, and the jump out of here leaves nothing that needs dropping.
        unsafe {
            lunargoo_leave_failed_assertion(text, file);
            __real___assert_fail(text, file, line, function)
        }
    }
}
