//! The call into `bridge/parse.cpp`.

use std::ffi::{c_int, c_void};

use lunargoo_core::interface::Stage;

use crate::{Input, ast};

#[repr(C)]
struct Text {
    start: *const u8,
    length: usize,
}

impl Text {
    fn of(text: &str) -> Self {
        Self { start: text.as_ptr(), length: text.len() }
    }
}

#[repr(C)]
struct Request {
    units: *const Text,
    unit_count: usize,
    preamble: Text,
    limits: Text,
    stage: c_int,
    default_version: c_int,
}

unsafe extern "C" {
    fn lunargoo_default_limits(receiver: *mut c_void, receive: unsafe extern "C" fn(*mut c_void, *const u8, usize));
    fn lunargoo_parse(
        request: *const Request,
        receiver: *mut c_void,
        receive: unsafe extern "C" fn(*mut c_void, *const u8, usize),
    );
}

/// # Safety
/// `receiver` points to a `Vec<u8>`, and `bytes` to `length` bytes.
unsafe extern "C" fn receive(receiver: *mut c_void, bytes: *const u8, length: usize) {
    // SAFETY: the caller promised.
    unsafe { (*receiver.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes, length)) }
}

pub fn parse(input: &Input<'_>, limits: &str) -> ast::Reply {
    assert!(!input.units.is_empty(), "a shader has at least one unit");
    glslang::Compiler::acquire().expect("glslang starts");
    let units: Vec<Text> = input.units.iter().map(|unit| Text::of(unit)).collect();
    let stage = match input.stage {
        Stage::Vertex => 0,
        Stage::TessellationControl => 1,
        Stage::TessellationEvaluation => 2,
        Stage::Geometry => 3,
        Stage::Fragment => 4,
        Stage::Compute => 5,
    };

    let request = Request {
        units: units.as_ptr(),
        unit_count: units.len(),
        preamble: Text::of(input.preamble),
        limits: Text::of(limits),
        stage,
        default_version: input.default_version.into(),
    };
    let mut bytes: Vec<u8> = Vec::new();
    // SAFETY: all that the request points to outlives the call, which keeps none of it.
    unsafe { lunargoo_parse(&raw const request, (&raw mut bytes).cast(), receive) };
    postcard::from_bytes(&bytes).expect("the bridge writes what ast.rs reads")
}

/// In the format of glslang's `.conf` files.
pub fn default_limits() -> String {
    let mut bytes: Vec<u8> = Vec::new();
    // SAFETY: `receive` is given what it expects, and the call keeps nothing.
    unsafe { lunargoo_default_limits((&raw mut bytes).cast(), receive) };
    String::from_utf8_lossy(&bytes).into_owned()
}
