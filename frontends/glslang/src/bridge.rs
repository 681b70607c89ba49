//! The call into `bridge/parse.cpp`. The types mirror those of `bridge/request.h`.

use std::ffi::{c_int, c_void};

use lunargoo_core::interface::Stage;

use crate::preprocess::{Profile, Version};
use crate::{Rules, ast};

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

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub enum Task {
    Tree,
    Spirv,
}

/// Where the text from `offset` on came from.
#[repr(C)]
pub struct Place {
    pub offset: u32,
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// Whether it was written inside an `#if`.
    pub is_conditional: bool,
}

/// A unit as glslang reads it: tokens, each with a space after it.
pub struct Spelled {
    pub version: Version,
    pub text: String,
    /// The first is at offset 0.
    pub places: Vec<Place>,
}

#[repr(C)]
struct Dialect {
    version: c_int,
    profile: Profile,
    stage: c_int,
    is_vulkan: bool,
}

impl Dialect {
    fn new(version: Version, stage: Stage, is_vulkan: bool) -> Self {
        let stage = match stage {
            Stage::Vertex => 0,
            Stage::TessellationControl => 1,
            Stage::TessellationEvaluation => 2,
            Stage::Geometry => 3,
            Stage::Fragment => 4,
            Stage::Compute => 5,
        };
        Self { version: version.number.into(), profile: version.profile, stage, is_vulkan }
    }
}

#[repr(C)]
struct Unit {
    dialect: Dialect,
    states_version: bool,
    text: Text,
    places: *const Place,
    place_count: usize,
}

#[repr(C)]
struct Request {
    task: Task,
    units: *const Unit,
    unit_count: usize,
    limits: Text,
    is_relaxed: bool,
}

type Receive = unsafe extern "C" fn(*mut c_void, *const u8, usize);

unsafe extern "C" {
    fn lunargoo_default_limits(receiver: *mut c_void, receive: Receive);
    fn lunargoo_predefined_macros(dialect: *const Dialect, receiver: *mut c_void, receive: Receive);
    fn lunargoo_parse(request: *const Request, receiver: *mut c_void, receive: Receive);
    safe fn lunargoo_watch_for_faults();
}

/// # Safety
/// `receiver` points to a `Vec<u8>`, and `bytes` to `length` bytes.
unsafe extern "C" fn receive(receiver: *mut c_void, bytes: *const u8, length: usize) {
    // SAFETY: the caller promised.
    unsafe { (*receiver.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes, length)) }
}

pub fn run(task: Task, units: &[Spelled], stage: Stage, rules: &Rules<'_>) -> ast::Reply {
    assert!(!units.is_empty(), "a shader has at least one unit");
    glslang::Compiler::acquire().expect("glslang starts");
    let unit = |unit: &Spelled| Unit {
        dialect: Dialect::new(unit.version, stage, rules.is_vulkan),
        states_version: unit.version.span.is_some(),
        text: Text::of(&unit.text),
        places: unit.places.as_ptr(),
        place_count: unit.places.len(),
    };
    let units: Vec<Unit> = units.iter().map(unit).collect();
    let limits = Text::of(rules.limits.text());
    let request =
        Request { task, units: units.as_ptr(), unit_count: units.len(), limits, is_relaxed: rules.is_relaxed };
    let mut bytes: Vec<u8> = Vec::new();
    // SAFETY: all that the request points to outlives the call, which keeps none of it.
    unsafe { lunargoo_parse(&raw const request, (&raw mut bytes).cast(), receive) };
    postcard::from_bytes(&bytes).expect("the bridge writes what ast.rs reads")
}

/// The `#define` lines that glslang would put before a shader.
pub fn predefined_macros(version: Version, stage: Stage, is_vulkan: bool) -> String {
    glslang::Compiler::acquire().expect("glslang starts");
    let (dialect, mut bytes) = (Dialect::new(version, stage, is_vulkan), Vec::<u8>::new());
    // SAFETY: `receive` is given what it expects, and the call keeps nothing.
    unsafe { lunargoo_predefined_macros(&raw const dialect, (&raw mut bytes).cast(), receive) };
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Handles `SIGSEGV` from now on, so that a shader which makes glslang follow a null pointer is refused. Any other
/// fault goes to the handler that was there before. It does nothing but with the GNU C library.
///
/// The shaders that are known to do that are refused without it.
pub fn survive_glslang_faults() {
    lunargoo_watch_for_faults();
}

/// In the format of glslang's `.conf` files.
pub fn default_limits() -> String {
    let mut bytes: Vec<u8> = Vec::new();
    // SAFETY: `receive` is given what it expects, and the call keeps nothing.
    unsafe { lunargoo_default_limits((&raw mut bytes).cast(), receive) };
    String::from_utf8_lossy(&bytes).into_owned()
}
