//! The functions of `lunargoo.h`.
//!
//! Each rests on the same promise, which is all that C can make: a pointer is null, or points to what its type and its
//! size say. A reference in an `Option` and a `Box` in one are such pointers.

use std::ffi::{c_char, c_void};
use std::{io, ptr};

use lunargoo_driver::{Included, Stage};

use crate::foreign::{Answer, Callback, Includer, array, null, optional_text, text};
use crate::guard::guarded;
use crate::options::{self, Options};
use crate::result::{Compilation, Diagnostic};
use crate::{Failure, Status};

/// One compilation unit of GLSL, or one SPIR-V module.
#[repr(C)]
pub struct Source {
    /// For messages, and for its own includes.
    pub name: *const c_char,
    /// UTF-8, UTF-16 with a byte order mark, or a module. It needs no zero byte at its end.
    pub data: *const c_void,
    /// In bytes.
    pub size: usize,
    /// Such as "frag". If it is null, the stage is that of `--stage`, of the module, or of the name's suffix.
    pub stage: *const c_char,
}

/// Such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Handles `SIGSEGV` from now on, so that a shader that makes glslang follow a null pointer is refused. Any other fault
/// goes to the handler that was there before. Without this call the library handles no signal.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_survive_glslang_faults() {
    lunargoo_driver::survive_glslang_faults();
}

/// The command's defaults, except that no file is read for `#include`.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_options_new() -> Box<Options> {
    Box::default()
}

/// Null for null.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_options_clone(options: Option<&Options>) -> Option<Box<Options>> {
    options.cloned().map(Box::new)
}

/// Does nothing for null.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_options_free(options: Option<Box<Options>>) {
    drop(options);
}

fn change(options: Option<&mut Options>, change: impl FnOnce(&mut Options) -> Result<(), Failure>) -> Status {
    options.map_or(Status::BadArgument, |options| options.change(change))
}

/// Adds options as the command line spells them, such as "--target 300es -Os -D FOG=1". Words are quoted as in a shell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lunargoo_options_parse(options: Option<&mut Options>, line: *const c_char) -> Status {
    // SAFETY: the caller promised.
    change(options, |options| options.parse(unsafe { text(line, "the line of options") }?))
}

/// Adds one option, whose value needs no quoting, such as "-I" with "my shaders". `value` is null for a switch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lunargoo_options_set(
    options: Option<&mut Options>,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    change(options, |options| {
        // SAFETY: the caller promised.
        let (name, value) = unsafe { (text(name, "an option's name")?, optional_text(value, "an option's value")?) };
        options.set(name, value)
    })
}

/// Asks for a form besides that of `--emit`, such as "reflect" or "host-c".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lunargoo_options_add_form(options: Option<&mut Options>, form: *const c_char) -> Status {
    // SAFETY: the caller promised.
    change(options, |options| options.add_form(unsafe { text(form, "the form") }?))
}

/// As `--prelude`, for text in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lunargoo_options_add_prelude(
    options: Option<&mut Options>,
    name: *const c_char,
    data: *const c_void,
    size: usize,
) -> Status {
    change(options, |options| {
        // SAFETY: the caller promised.
        let (name, data) = unsafe { (text(name, "a prelude's name")?, array(data.cast(), size, "a prelude's data")?) };
        options.settings.options.add_prelude(name, data);
        Ok(())
    })
}

/// Has `includer` answer each `#include`, or none if it is null. It is given `user`, which must outlast each
/// compilation with these options or a clone. Threads that compile at once call it at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lunargoo_options_set_includer(
    options: Option<&mut Options>,
    includer: Includer,
    user: *mut c_void,
) -> Status {
    change(options, |options| {
        // SAFETY: the caller promised.
        options.callback = unsafe { Callback::new(includer, user) };
        Ok(())
    })
}

/// Why the first change that failed did so, or null if none has. After that, `lunargoo_compile` refuses the options.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_options_error(options: Option<&Options>) -> *const c_char {
    options.and_then(|options| options.error.as_ref()).map_or(ptr::null(), |(_, reason)| reason.as_ptr())
}

fn answer_by(answer: Option<&mut Answer>, make: impl FnOnce() -> Result<io::Result<Included>, Failure>) -> Status {
    let Some(answer) = answer else { return Status::BadArgument };
    let made = guarded(make);
    let status = made.as_ref().map_or_else(|failure| failure.status, |_| Status::Ok);
    answer.0 = Some(made.unwrap_or_else(|failure| Err(io::Error::other(failure.message))));
    status
}

/// Gives the included file, which is copied. `name` is for messages, tells one file from another, and comes back as
/// `from` for the file's own includes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lunargoo_answer_with(
    answer: Option<&mut Answer>,
    name: *const c_char,
    data: *const c_void,
    size: usize,
) -> Status {
    answer_by(answer, || {
        // SAFETY: the caller promised.
        let (name, data) =
            unsafe { (text(name, "the answer's name")?, array(data.cast(), size, "the answer's data")?) };
        Ok(Ok(Included::new(name, data)))
    })
}

/// Makes the `#include` an error, whose message has `reason`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lunargoo_answer_fail(answer: Option<&mut Answer>, reason: *const c_char) -> Status {
    // SAFETY: the caller promised.
    answer_by(answer, || Ok(Err(io::Error::other(unsafe { text(reason, "the answer's reason") }?))))
}

/// Sources of one stage are the compilation units of one shader. Several stages make a program.
///
/// The result is never null. It needs neither the options nor the sources to last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lunargoo_compile(
    options: Option<&Options>,
    sources: *const Source,
    count: usize,
) -> Box<Compilation> {
    let read = |source: &Source| {
        // SAFETY: the caller promised.
        unsafe {
            let (name, stage) =
                (text(source.name, "a source's name")?, optional_text(source.stage, "a source's stage")?);
            Ok((name, stage, array(source.data.cast::<u8>(), source.size, "a source's data")?))
        }
    };
    let compiled = guarded(|| {
        let options = options.ok_or_else(|| null("`options`"))?;
        // SAFETY: the caller promised.
        match unsafe { array(sources, count, "`sources`") }? {
            [] => Err(Failure::bad_argument("there is no source to compile")),
            sources => options.compile(&sources.iter().map(read).collect::<Result<Vec<_>, _>>()?),
        }
    });
    Box::new(compiled.unwrap_or_else(Compilation::failed))
}

/// Does nothing for null.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_result_free(result: Option<Box<Compilation>>) {
    drop(result);
}

/// A result has outputs only if this is `LUNARGOO_STATUS_OK`.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_result_status(result: Option<&Compilation>) -> Status {
    result.map_or(Status::BadArgument, |result| result.status)
}

/// The stages that were translated, in pipeline order, such as "vert". Null past the last.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_result_stage(result: Option<&Compilation>, index: usize) -> *const c_char {
    result.and_then(|result| result.stages.get(index)).map_or(ptr::null(), |stage| stage.as_ptr())
}

/// One form of one stage, or null if there is none. A null `stage` is the first, and a null `form` is that of `--emit`.
///
/// Its size in bytes goes to `size`, unless that is null. A zero byte follows it, and it is aligned for `uint32_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lunargoo_result_output(
    result: Option<&Compilation>,
    stage: *const c_char,
    form: *const c_char,
    size: *mut usize,
) -> *const c_char {
    let find = || {
        // SAFETY: the caller promised.
        let (stage, form) = unsafe { (optional_text(stage, "").ok()?, optional_text(form, "").ok()?) };
        let stage = stage.map(|name| Stage::from_suffix(name).ok_or(())).transpose().ok()?;
        result?.output(stage, form.map(options::form).transpose().ok()?)
    };
    let (memory, bytes) = find().map_or((ptr::null(), 0), |(memory, bytes)| (memory.as_ptr(), bytes));
    if !size.is_null() {
        // SAFETY: the caller promised.
        unsafe { size.write(bytes) };
    }
    memory.cast()
}

/// The errors and warnings, in order. Null past the last.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_result_diagnostic(result: Option<&Compilation>, index: usize) -> Option<&Diagnostic> {
    result?.diagnostics.get(index)
}

/// All the errors and warnings as the command prints them. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn lunargoo_result_log(result: Option<&Compilation>) -> *const c_char {
    result.map_or(c"error: `result` is null\n", |result| &result.log).as_ptr()
}
