//! The call into `bridge/parse.cpp`. The types mirror those of `bridge/request.h`.

use std::ffi::{c_int, c_void};

use lunargoo_lang::Stage;

use crate::constant_calls::Call;
use crate::version::{Profile, Version};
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

/// How glslang is to read a unit.
pub struct Dialect {
    /// Whose grammar and built-in variables glslang is to use.
    pub grammar: Version,
    /// In GLSL. A function here takes the place of all the version's own of that name.
    pub declarations: String,
    /// Those that glslang must know of, a line each. Further names are those of extensions to turn on with it.
    pub extensions: String,
    pub converts_to_unsigned: bool,
    /// It has `unsigned int` and `varying out`.
    pub has_gpu_shader4: bool,
    /// It has `texture2D` and its kin, as ES 3 does in Mesa.
    pub has_old_lookups: bool,
}

/// A unit as glslang reads it: tokens, each with a space after it.
pub struct Spelled {
    pub version: Version,
    pub dialect: Dialect,
    pub text: String,
    /// It has the same words as the text, with few of them more than once.
    pub vocabulary: String,
    /// The first is at offset 0.
    pub places: Vec<Place>,
}

#[repr(C)]
struct Language {
    version: c_int,
    profile: Profile,
    stage: c_int,
    is_vulkan: bool,
}

impl Language {
    fn new(version: Version, stage: Stage, is_vulkan: bool) -> Self {
        let stage = match stage {
            Stage::Vertex => 0,
            Stage::TessellationControl => 1,
            Stage::TessellationEvaluation => 2,
            Stage::Geometry => 3,
            Stage::Fragment => 4,
            Stage::Compute => 5,
            Stage::RayGeneration => 6,
            Stage::Intersection => 7,
            Stage::AnyHit => 8,
            Stage::ClosestHit => 9,
            Stage::Miss => 10,
            Stage::Callable => 11,
            Stage::Task => 12,
            Stage::Mesh => 13,
        };
        Self { version: version.number.into(), profile: version.profile, stage, is_vulkan }
    }
}

#[repr(C)]
struct Unit {
    dialect: Language,
    grammar: Language,
    declarations: Text,
    extensions: Text,
    converts_to_unsigned: bool,
    states_version: bool,
    text: Text,
    vocabulary: Text,
    places: *const Place,
    place_count: usize,
}

#[repr(C)]
struct Request {
    task: Task,
    units: *const Unit,
    unit_count: usize,
    limits: Text,
    open_limits: Text,
    is_relaxed: bool,
    evaluate: unsafe extern "C" fn(Text, *mut Number, usize) -> bool,
}

/// The type of the result says which of the two counts.
#[repr(C)]
struct Number {
    real: f64,
    integer: i64,
}

/// # Safety
/// `call` is readable, and `result` points to `count` numbers.
unsafe extern "C" fn evaluate(call: Text, result: *mut Number, count: usize) -> bool {
    // SAFETY: the caller promised.
    let (call, result) =
        unsafe { (std::slice::from_raw_parts(call.start, call.length), std::slice::from_raw_parts_mut(result, count)) };
    let scalars = postcard::from_bytes::<Call>(call).ok().and_then(|call| call.result());
    let Some(scalars) = scalars.filter(|scalars| scalars.len() == count) else { return false };
    for (number, scalar) in result.iter_mut().zip(scalars) {
        *number = Number { real: scalar.float(), integer: scalar.int() as i64 };
    }
    true
}

/// Where the bridge sends its answer.
#[repr(C)]
struct Receiver {
    bytes: *mut c_void,
    receive: unsafe extern "C" fn(*mut c_void, Text),
}

unsafe extern "C" {
    fn lunargoo_default_limits(receiver: Receiver);
    fn lunargoo_predefined_macros(dialect: &Language, receiver: Receiver);
    fn lunargoo_prototypes(dialect: &Language, name: Text, receiver: Receiver);
    fn lunargoo_parse(request: &Request, receiver: Receiver);
    safe fn lunargoo_watch_for_faults();
}

/// The receiver is valid for as long as `call` runs.
fn answer(call: impl FnOnce(Receiver)) -> Vec<u8> {
    unsafe extern "C" fn receive(bytes: *mut c_void, text: Text) {
        // SAFETY: the bridge passes the pointer that it was given below, and a text that it holds.
        unsafe { (*bytes.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(text.start, text.length)) }
    }
    glslang::Compiler::acquire().expect("glslang starts");
    let mut bytes = Vec::new();
    call(Receiver { bytes: (&raw mut bytes).cast(), receive });
    bytes
}

fn text_of(call: impl FnOnce(Receiver)) -> String {
    String::from_utf8(answer(call)).expect("glslang's own texts are ASCII")
}

/// `open_limits` names the `gl_Max*` constants that are not to be folded, with spaces between them.
pub fn run(task: Task, units: &[Spelled], stage: Stage, rules: &Rules<'_>, open_limits: &str) -> ast::Reply {
    assert!(!units.is_empty(), "a shader has at least one unit");
    let unit = |unit: &Spelled| Unit {
        dialect: Language::new(unit.version, stage, rules.is_vulkan),
        grammar: Language::new(unit.dialect.grammar, stage, rules.is_vulkan),
        declarations: Text::of(&unit.dialect.declarations),
        extensions: Text::of(&unit.dialect.extensions),
        converts_to_unsigned: unit.dialect.converts_to_unsigned,
        states_version: unit.version.span.is_some(),
        text: Text::of(&unit.text),
        vocabulary: Text::of(&unit.vocabulary),
        places: unit.places.as_ptr(),
        place_count: unit.places.len(),
    };
    let units: Vec<Unit> = units.iter().map(unit).collect();
    let limits = Text::of(rules.limits.text());
    let request = Request {
        task,
        units: units.as_ptr(),
        unit_count: units.len(),
        limits,
        open_limits: Text::of(open_limits),
        is_relaxed: rules.is_relaxed,
        evaluate,
    };
    // SAFETY: all that the request points to outlives the call, which keeps none of it.
    let bytes = answer(|receiver| unsafe { lunargoo_parse(&request, receiver) });
    postcard::from_bytes(&bytes).expect("the bridge writes what ast.rs reads")
}

/// The `#define` lines that glslang would put before a shader.
pub fn predefined_macros(version: Version, stage: Stage, is_vulkan: bool) -> String {
    // SAFETY: the call keeps nothing.
    text_of(|receiver| unsafe { lunargoo_predefined_macros(&Language::new(version, stage, is_vulkan), receiver) })
}

/// All the overloads of a function in OpenGL's GLSL, as glslang declares them.
pub fn prototypes(version: Version, stage: Stage, name: &str) -> String {
    // SAFETY: the call keeps nothing.
    text_of(|receiver| unsafe { lunargoo_prototypes(&Language::new(version, stage, false), Text::of(name), receiver) })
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
    // SAFETY: the call keeps nothing.
    text_of(|receiver| unsafe { lunargoo_default_limits(receiver) })
}
