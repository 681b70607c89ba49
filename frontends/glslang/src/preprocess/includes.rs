//! `#include`, and the way from file to file.

use lunargoo_lang::{Diagnostic, Span};

use super::Preprocessor;
use super::lexer::Lexer;
use crate::guard::MAX_BYTES;
use crate::tokens::Token;

const MAX_DEPTH: usize = 64;
/// Each time that a file is included counts.
const MAX_INCLUSIONS: usize = 10_000;

/// The files of one shader, by index. Its units come first, and spans use the same indices.
pub trait Files {
    /// The file that `#include "name"`, or `<name>` if `is_system`, means in the file `from`; or else a message.
    /// It gives the same answer each time.
    fn find(&mut self, name: &str, from: usize, is_system: bool) -> Result<usize, String>;
    fn name(&self, file: usize) -> &str;
    fn text(&self, file: usize) -> &str;
}

pub struct NoFiles;

impl Files for NoFiles {
    fn find(&mut self, name: &str, _: usize, _: bool) -> Result<usize, String> {
        Err(format!("cannot include `{name}`: there are no files"))
    }

    fn name(&self, _: usize) -> &str {
        ""
    }

    fn text(&self, _: usize) -> &str {
        ""
    }
}

pub struct OpenFile {
    pub lexer: Lexer,
    pub is_at_line_start: bool,
    /// The value of `__FILE__`.
    pub number: i64,
}

impl OpenFile {
    pub fn new(lexer: Lexer) -> Self {
        Self { lexer, is_at_line_start: true, number: 0 }
    }

    pub fn next_line(&mut self) -> bool {
        self.is_at_line_start = self.lexer.next_line();
        self.is_at_line_start
    }
}

pub fn open(text: &str, file: u32) -> Result<Lexer, Diagnostic> {
    let fault = if text.len() > MAX_BYTES {
        format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20)
    } else if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        format!("this is no text, or is UTF-16 with no byte order mark: byte {at} is NUL")
    } else {
        return Ok(Lexer::new(text, file));
    };
    Err(Diagnostic::error(Span { file, ..Span::default() }, fault))
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: Token) -> Result<(), Diagnostic> {
        let Some((name, is_system)) = self.current.lexer.header_name() else {
            let stray = self.rest_of_line()?.into_iter().find(|&token| !self.text(token).is_ascii());
            return Err(self
                .error(stray.unwrap_or(directive), "must be followed by a name in quotation marks or angle brackets"));
        };
        if let Some(&extra) = self.rest_of_line()?.first() {
            return Err(self.error(extra, "nothing may follow the name of an included file"));
        }
        let found = self.find_file(&name, is_system);
        if let Some(file) = found.map_err(|message| Diagnostic::error(directive.span, message).at_token(&name))? {
            let included = OpenFile::new(open(self.files.text(file as usize), file)?);
            self.outer.push(std::mem::replace(&mut self.current, included));
        }
        Ok(())
    }

    /// `None` if `#pragma once` has closed it.
    fn find_file(&mut self, name: &str, is_system: bool) -> Result<Option<u32>, String> {
        let file = self.files.find(name, self.current.lexer.file as usize, is_system)? as u32;
        self.findings.included.push(file);
        self.spent.inclusions += 1;
        if self.spent.inclusions > MAX_INCLUSIONS {
            return Err(format!("files are included more often than the limit of {MAX_INCLUSIONS} times"));
        }
        if self.closed.contains(&file) {
            return Ok(None);
        }
        // A file may include itself behind a guard, so a cycle is only an error if it does not end.
        if self.outer.len() >= MAX_DEPTH {
            return Err(self.too_deep(file));
        }
        self.spent.included_bytes += self.files.text(file as usize).len();
        if self.spent.included_bytes > MAX_BYTES {
            return Err(format!("the included text is larger than the limit of {} MiB", MAX_BYTES >> 20));
        }
        Ok(Some(file))
    }

    fn too_deep(&self, file: u32) -> String {
        let open: Vec<u32> = self.outer.iter().chain([&self.current]).map(|open| open.lexer.file).collect();
        let Some(start) = open.iter().rposition(|&open| open == file) else {
            return format!("includes are nested deeper than the limit of {MAX_DEPTH}");
        };
        let names: Vec<&str> =
            open[start..].iter().chain([&file]).map(|&file| self.files.name(file as usize)).collect();
        format!("the includes form a cycle: {}", names.join(" includes "))
    }

    /// At the end of a file, goes back to the one that included it. False if there is none.
    pub(super) fn close_file(&mut self) -> Result<bool, Diagnostic> {
        if let Some(span) = self.current.lexer.open_comment {
            return Err(Diagnostic::error(span, "the comment never ends").at_token("/*"));
        }
        if let Some(span) = self.current.lexer.swallowed.take() {
            let message = "this line is a part of the comment before it, which ends in a backslash";
            self.warnings.push(Diagnostic::warning(span, message));
        }
        Ok(self.outer.pop().map(|outer| self.current = outer).is_some())
    }
}
