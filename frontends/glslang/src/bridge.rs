//! The call into `bridge/parse.cpp`. The types mirror those of `bridge/request.h`.

use std::any::Any;
use std::ffi::{c_int, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use lunargoo_core::interface::Stage;

use crate::{Input, Rules, ast};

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
    /// Only the preprocessor runs.
    FindIncludes,
    Tree,
    Spirv,
}

#[repr(C)]
struct RawInclusion {
    name: Text,
    from: usize,
    depth: usize,
    is_system: bool,
}

#[repr(C)]
struct Included {
    is_found: bool,
    file: usize,
    text: Text,
}

#[repr(C)]
struct Request {
    task: Task,
    units: *const Text,
    unit_count: usize,
    headers: *const Text,
    header_count: usize,
    preamble: Text,
    limits: Text,
    stage: c_int,
    default_version: c_int,
    is_vulkan: bool,
    is_relaxed: bool,
    host: *mut c_void,
    include: unsafe extern "C" fn(*mut c_void, *const RawInclusion) -> Included,
}

unsafe extern "C" {
    fn lunargoo_default_limits(receiver: *mut c_void, receive: unsafe extern "C" fn(*mut c_void, *const u8, usize));
    fn lunargoo_parse(
        request: *const Request,
        receiver: *mut c_void,
        receive: unsafe extern "C" fn(*mut c_void, *const u8, usize),
    );
}

/// An `#include` that the preprocessor has reached.
pub struct Inclusion<'a> {
    pub name: &'a str,
    /// The file that it stands in.
    pub from: usize,
    /// 1 for a line of a unit itself.
    pub depth: usize,
    /// Whether it is `<name>`.
    pub is_system: bool,
}

/// Gives a file and the text to read, or a message.
pub type Answer<'a> = &'a mut dyn FnMut(&Inclusion<'_>) -> Result<(usize, Rc<str>), String>;

struct Host<'a> {
    answer: Answer<'a>,
    /// The preprocessor points into these.
    texts: Vec<Rc<str>>,
    /// A panic cannot pass through C++, so it waits here.
    panic: Option<Box<dyn Any + Send>>,
}

/// # Safety
/// `host` points to a [`Host`] that nothing else is using, and `line` to a valid inclusion.
unsafe extern "C" fn include(host: *mut c_void, line: *const RawInclusion) -> Included {
    // SAFETY: the caller promised.
    let (host, line) = unsafe { (&mut *host.cast::<Host<'_>>(), &*line) };
    // SAFETY: as above.
    let name = String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(line.name.start, line.name.length) });
    let line = Inclusion { name: &name, from: line.from, depth: line.depth, is_system: line.is_system };
    let answer = panic::catch_unwind(AssertUnwindSafe(|| (host.answer)(&line))).unwrap_or_else(|cause| {
        host.panic = Some(cause);
        Err(String::new())
    });
    let is_found = answer.is_ok();
    let (file, text) = answer.unwrap_or_else(|message| (0, message.into()));
    host.texts.push(Rc::clone(&text));
    Included { is_found, file, text: Text::of(&text) }
}

/// # Safety
/// `receiver` points to a `Vec<u8>`, and `bytes` to `length` bytes.
unsafe extern "C" fn receive(receiver: *mut c_void, bytes: *const u8, length: usize) {
    // SAFETY: the caller promised.
    unsafe { (*receiver.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes, length)) }
}

/// `headers` has the text of every file that `answer` will give.
pub fn run(task: Task, input: &Input<'_>, rules: &Rules<'_>, headers: &[&str], answer: Answer<'_>) -> ast::Reply {
    assert!(!input.units.is_empty(), "a shader has at least one unit");
    glslang::Compiler::acquire().expect("glslang starts");
    let [units, headers] = [input.units, headers].map(|all| all.iter().map(|text| Text::of(text)).collect::<Vec<_>>());
    let stage = match input.stage {
        Stage::Vertex => 0,
        Stage::TessellationControl => 1,
        Stage::TessellationEvaluation => 2,
        Stage::Geometry => 3,
        Stage::Fragment => 4,
        Stage::Compute => 5,
    };
    let mut host = Host { answer, texts: Vec::new(), panic: None };
    let request = Request {
        task,
        units: units.as_ptr(),
        unit_count: units.len(),
        headers: headers.as_ptr(),
        header_count: headers.len(),
        preamble: Text::of(input.preamble),
        limits: Text::of(rules.limits.text()),
        stage,
        default_version: input.default_version.into(),
        is_vulkan: rules.is_vulkan,
        is_relaxed: rules.is_relaxed,
        host: (&raw mut host).cast(),
        include,
    };
    let mut bytes: Vec<u8> = Vec::new();
    // SAFETY: all that the request points to outlives the call, which keeps none of it.
    unsafe { lunargoo_parse(&raw const request, (&raw mut bytes).cast(), receive) };
    if let Some(cause) = host.panic {
        panic::resume_unwind(cause);
    }
    postcard::from_bytes(&bytes).expect("the bridge writes what ast.rs reads")
}

/// In the format of glslang's `.conf` files.
pub fn default_limits() -> String {
    let mut bytes: Vec<u8> = Vec::new();
    // SAFETY: `receive` is given what it expects, and the call keeps nothing.
    unsafe { lunargoo_default_limits((&raw mut bytes).cast(), receive) };
    String::from_utf8_lossy(&bytes).into_owned()
}
