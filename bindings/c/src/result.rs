//! What a compilation gave, in memory that C can point into.

use std::ffi::{CString, c_char};

use lunargoo_driver::{self as driver, Emit, ErrorKind, Output, Stage, Translation};

use crate::{Failure, Status, c_string};

/// How serious a message is.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Severity {
    Warning = 0,
    Error = 1,
    /// A fault in lunargoo.
    Fault = 2,
}

/// One message. Only the library makes these, so a later version may add members at the end.
#[repr(C)]
pub struct Diagnostic {
    pub severity: Severity,
    /// What is wrong, with no place.
    pub message: *const c_char,
    /// The name of the source or of the included file. It is empty where an argument is at fault.
    pub file: *const c_char,
    /// Counted from 1, or 0 if it is not known.
    pub line: u32,
    /// The first character at fault, likewise.
    pub column: u32,
    /// The character after the last at fault, likewise.
    pub end_column: u32,
    /// The message as the command prints it.
    pub rendered: *const c_char,
}

/// One form of one stage.
struct Blob {
    stage: Stage,
    form: Emit,
    /// Words, so that a module is aligned. A zero byte follows the content.
    memory: Vec<u32>,
    size: usize,
}

/// What became of a shader or a program. All that it gives lasts until it is freed.
pub struct Compilation {
    pub status: Status,
    pub diagnostics: Vec<Diagnostic>,
    pub log: CString,
    /// In pipeline order.
    pub stages: Vec<CString>,
    blobs: Vec<Blob>,
    /// What the diagnostics point into.
    texts: Vec<CString>,
}

impl Compilation {
    pub fn translated(translation: &Translation, forms: &[Emit]) -> Self {
        let outputs = translation.stages.iter();
        Self {
            stages: outputs.clone().map(|output| c_string(output.stage().suffix())).collect(),
            blobs: outputs.flat_map(|output| forms.iter().rev().filter_map(|&form| Blob::new(output, form))).collect(),
            ..Self::new(Status::Ok, &translation.warnings)
        }
    }

    pub fn refused(error: &driver::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Fault => Status::Fault,
            ErrorKind::Translation => Status::Untranslatable,
            _ => Status::BadSource,
        };
        Self::new(status, error.diagnostics())
    }

    pub fn failed(Failure { status, message }: Failure) -> Self {
        let rendered = format!("error: {message}");
        let mut result = Self { log: c_string(&format!("{rendered}\n")), ..Self::new(status, &[]) };
        let [message, file, rendered] = [&message, "", &rendered].map(|text| result.keep(text));
        let severity = if status == Status::Fault { Severity::Fault } else { Severity::Error };
        result.diagnostics.push(Diagnostic { severity, message, file, line: 0, column: 0, end_column: 0, rendered });
        result
    }

    fn new(status: Status, messages: &[driver::Diagnostic]) -> Self {
        let rendered: Vec<String> = messages.iter().map(ToString::to_string).collect();
        let log = c_string(&rendered.iter().flat_map(|text| [text, "\n"]).collect::<String>());
        let mut result = Self { status, diagnostics: vec![], log, stages: vec![], blobs: vec![], texts: vec![] };
        for (given, rendered) in messages.iter().zip(&rendered) {
            let severity = match given.severity() {
                driver::Severity::Warning => Severity::Warning,
                driver::Severity::Fault => Severity::Fault,
                _ => Severity::Error,
            };
            let [message, file, rendered] = [given.message(), given.file(), rendered].map(|text| result.keep(text));
            let (column, end_column) = given.span().map_or((0, 0), |span| (span.columns.start, span.columns.end));
            let line = given.line().unwrap_or(0);
            result.diagnostics.push(Diagnostic { severity, message, file, line, column, end_column, rendered });
        }
        result
    }

    fn keep(&mut self, text: &str) -> *const c_char {
        self.texts.push(c_string(text));
        self.texts[self.texts.len() - 1].as_ptr()
    }

    /// Its memory and its size in bytes. By default, the first stage and the form of `--emit`.
    pub fn output(&self, stage: Option<Stage>, form: Option<Emit>) -> Option<(&[u32], usize)> {
        let is_wanted =
            |blob: &&Blob| stage.is_none_or(|stage| blob.stage == stage) && form.is_none_or(|form| blob.form == form);
        self.blobs.iter().find(is_wanted).map(|blob| (&blob.memory[..], blob.size))
    }
}

impl Blob {
    fn new(output: &Output, form: Emit) -> Option<Self> {
        let (mut memory, size) = if form == Emit::Spirv {
            output.spirv().map(|words| (words.to_vec(), size_of_val(words)))?
        } else {
            let word = |bytes: &[u8]| u32::from_ne_bytes([0, 1, 2, 3].map(|at| bytes.get(at).copied().unwrap_or(0)));
            output.text(form).map(|text| (text.as_bytes().chunks(4).map(word).collect(), text.len()))?
        };
        memory.push(0);
        Some(Self { stage: output.stage(), form, memory, size })
    }
}
