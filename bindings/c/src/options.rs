//! Options, gathered from any number of calls.

use std::ffi::CString;
use std::io;
use std::path::Path;

use lunargoo_driver::{Compiler, Emit, Source, Stage};
use lunargoo_settings::choices::{FORMS, STAGES};
use lunargoo_settings::settings::{self, Compile, Settings};

use crate::foreign::Callback;
use crate::guard::guarded;
use crate::result::Compilation;
use crate::{Failure, Status, c_string};

/// How to compile.
#[derive(Clone, Default)]
pub struct Options {
    pub settings: Settings,
    /// Those that are made besides that of `--emit`.
    more_forms: Vec<Emit>,
    pub callback: Callback,
    /// The first change that failed. Compiling without it would silently give another shader than was asked for.
    pub error: Option<(Status, CString)>,
}

pub fn form(name: &str) -> Result<Emit, Failure> {
    FORMS.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let known: Vec<&str> = FORMS.iter().map(|choice| choice.0).collect();
        Failure::bad_argument(format!("there is no form `{name}`; there are {}", known.join(", ")))
    })
}

impl Options {
    pub fn change(&mut self, change: impl FnOnce(&mut Self) -> Result<(), Failure>) -> Status {
        let Err(Failure { status, message }) = guarded(|| change(self)) else { return Status::Ok };
        self.error.get_or_insert_with(|| (status, c_string(&message)));
        status
    }

    pub fn parse(&mut self, line: &str) -> Result<(), Failure> {
        self.apply(Compile::parse_line(line))
    }

    pub fn set(&mut self, name: &str, value: Option<&str>) -> Result<(), Failure> {
        // As one word, so that no value can be taken for an option.
        let word = value.map_or_else(|| name.to_owned(), |value| format!("{name}={value}"));
        self.apply(Compile::parse_words(vec![word]))
    }

    fn apply(&mut self, parsed: Result<Compile, String>) -> Result<(), Failure> {
        let parsed = parsed.map_err(Failure::bad_argument)?;
        if parsed.in_place {
            return Err(Failure::bad_argument("--in-place is for the command; the library writes no files"));
        }
        parsed.apply(&mut self.settings, Path::new("")).map_err(Failure::bad_argument)
    }

    pub fn add_form(&mut self, name: &str) -> Result<(), Failure> {
        self.more_forms.push(form(name)?);
        Ok(())
    }

    /// Each source is its name, the suffix of its stage if that was given, and its bytes.
    pub fn compile(&self, given: &[(&str, Option<&str>, &[u8])]) -> Result<Compilation, Failure> {
        if let Some((status, reason)) = &self.error {
            return Err(Failure {
                status: *status,
                message: format!("an option was refused: {}", reason.to_string_lossy()),
            });
        }
        let mut sources = Vec::new();
        for &(name, stage, bytes) in given {
            let stage = stage.map(settings::stage).transpose().map_err(Failure::bad_argument)?.or(self.settings.stage);
            if stage.is_none() && Source::is_spirv(bytes) {
                match lunargoo_settings::module(name, bytes, self.settings.options.entry.as_deref()) {
                    Ok(module) => sources.push(module),
                    Err(error) => return Ok(Compilation::refused(&error)),
                }
                continue;
            }
            let stage = stage.or(Stage::from_path(name)).ok_or_else(|| {
                Failure::bad_argument(format!("the name {name} gives no stage, so give one of {STAGES}"))
            })?;
            sources.push(Source::new(name, stage, bytes));
        }
        let compiler = self.compiler();
        Ok(match compiler.compile(&sources) {
            Ok(mut translation) => {
                translation.warnings.retain(|_| !self.settings.no_warnings);
                Compilation::translated(&translation, &compiler.options().emit)
            }
            Err(error) => Compilation::refused(&error),
        })
    }

    /// The form of `--emit` is the last of its forms.
    fn compiler(&self) -> Compiler {
        let (mut options, folders, callback) =
            (self.settings.options.clone(), self.settings.folders.clone(), self.callback);
        for form in &self.more_forms {
            if !options.emit.contains(form) {
                options.emit.insert(0, *form);
            }
        }
        options.set_includer(move |include| match callback.ask(include) {
            Some(answer) => answer,
            // A host that compiles its users' shaders must not hand them its files unawares.
            None if folders.is_empty() => {
                Err(io::Error::new(io::ErrorKind::NotFound, "no includer has it, and no -I names a folder to search"))
            }
            None => include.search(&folders),
        });
        Compiler::new(options)
    }
}
