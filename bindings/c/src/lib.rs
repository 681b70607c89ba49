//! The C API. `docs/c-api.md` describes it, and cbindgen writes `include/lunargoo.h` from this crate's comments.
//!
//! Only `exports` and `foreign` touch what C gives. `scripts/install-c` makes the libraries that are shipped.

#[allow(unsafe_code)]
mod exports;
#[allow(unsafe_code)]
mod foreign;
mod guard;
mod options;
mod result;

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    /// A null pointer, a string that is not UTF-8, a wrong option, or a file of an option's that cannot be read.
    BadArgument = 1,
    /// The shader is invalid, is past a limit, or lacks a file that it includes.
    BadSource = 2,
    /// The shader was read, but cannot be written as the options ask. Another target may take it.
    Untranslatable = 3,
    /// A fault in lunargoo. Please report it.
    Fault = 4,
}

/// Why a call failed, where no shader is to blame.
#[derive(Debug)]
struct Failure {
    status: Status,
    message: String,
}

impl Failure {
    fn bad_argument(message: impl ToString) -> Self {
        Self { status: Status::BadArgument, message: message.to_string() }
    }
}

/// C would take a zero byte for the end.
fn c_string(text: &str) -> std::ffi::CString {
    std::ffi::CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}
