//! Errors and warnings, with the text that they are about.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use lunargoo_lang as inner;

use crate::{Severity, Source};

const MAX_EXCERPT_BYTES: usize = 1 << 16;

/// Which step turned a shader down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader was read, but cannot be written as the options ask. Another target may take it.
    Translation,
    /// The shader cannot be read: it is invalid, is past a limit, or lacks a file that it includes.
    Source,
    /// A fault of lunargoo's own. Please report it.
    Fault,
}

/// The text that a [`Diagnostic`] points at. It lies within one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// Counted from 1.
    pub line: u32,
    /// Counted in characters, from 1.
    pub columns: Range<u32>,
}

/// One message about a place in a shader. It displays with the line that it points at.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    file: String,
    line: Option<u32>,
    /// The line's text, and the bytes of it that are at fault.
    excerpt: Option<(String, Range<usize>)>,
    kind: ErrorKind,
}

impl Diagnostic {
    pub(crate) fn new(mut from: inner::Diagnostic, units: &[&Source]) -> Self {
        let has_text = |file: u32| units.get(file as usize).is_none_or(|source| !source.text.is_empty());
        if from.span.line == 0 && !from.token.is_empty() {
            let first_line = inner::Span { line: has_text(from.span.file).into(), ..from.span };
            from.span = first_mention(&from.token, units).unwrap_or(first_line);
        }
        let source = units.get(from.span.file as usize).unwrap_or(&units[0]);
        // After `#line`, numbers are the author's own, and say nothing of where the text is. A module may
        // give the lines of a file without its text.
        let is_renumbered = source.text.is_empty()
            || source.text.lines().any(|line| {
                line.trim_start().strip_prefix('#').is_some_and(|rest| rest.trim_start().starts_with("line"))
            });
        // An error at the end of the input is reported just past it.
        let last = source.text.lines().count().max(1) as u32;
        let line = Some(from.span.line)
            .filter(|&line| line > 0 && source.module.is_none())
            .map(|line| if is_renumbered { line } else { line.min(last) });
        let text = line.filter(|_| !is_renumbered).and_then(|line| source.text.lines().nth(line as usize - 1));
        let severity = from.severity;
        // A line that is no text, or is a whole shader, would only flood the terminal.
        let text = text
            .filter(|text| text.len() <= MAX_EXCERPT_BYTES && !text.contains(|c: char| c.is_control() && c != '\t'));
        let excerpt = text.map(|text| (text.to_owned(), culprit(text, from.span.column as usize, &from.token)));
        let kind = if severity == Severity::Fault { ErrorKind::Fault } else { ErrorKind::Source };
        Self { severity, message: from.message, file: source.name.clone(), line, excerpt, kind }
    }

    /// For one that came up after the shader was read.
    pub(crate) fn in_translation(self) -> Self {
        Self { kind: if self.kind == ErrorKind::Fault { self.kind } else { ErrorKind::Translation }, ..self }
    }

    /// Another message about the same place.
    pub(crate) fn reworded(&self, severity: Severity, message: String) -> Self {
        Self { severity, message, ..self.clone() }
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, with no place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The name of the [`Source`], or of the file that it includes.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Counted from 1.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// Counted in characters, from 1.
    pub fn column(&self) -> Option<u32> {
        self.span().map(|span| span.columns.start)
    }

    /// `None` where only the file or the line is known.
    pub fn span(&self) -> Option<Span> {
        let (text, range) = self.excerpt.as_ref()?;
        let column = |byte: usize| text[..byte].chars().count() as u32 + 1;
        Some(Span { line: self.line?, columns: column(range.start)..column(range.end) })
    }

    /// As it displays, in colour for a terminal if `is_coloured`.
    pub fn render(&self, is_coloured: bool) -> String {
        let (level, message) = match self.severity {
            Severity::Warning => (Level::WARNING, self.message.clone()),
            Severity::Fault => (
                Level::ERROR,
                format!("a fault in lunargoo itself; please report it, with this shader: {}", self.message),
            ),
            _ => (Level::ERROR, self.message.clone()),
        };
        // A name must not drive the terminal.
        let file = self.file.replace(char::is_control, "\u{FFFD}");
        let group = Group::with_title(level.primary_title(message));
        let group = match (&self.excerpt, self.line) {
            (Some((text, range)), Some(line)) => group.element(
                Snippet::source(text)
                    .path(&file)
                    .line_start(line as usize)
                    .annotation(AnnotationKind::Primary.span(range.clone())),
            ),
            (_, Some(line)) => group.element(Origin::path(&file).line(line as usize)),
            _ => group.element(Origin::path(&file)),
        };
        if is_coloured { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// Declarations carry no lines through the compiler, but a name is first mentioned where it is declared.
fn first_mention(name: &str, units: &[&Source]) -> Option<inner::Span> {
    (0..).zip(units).find_map(|(file, unit)| lunargoo_frontend_glslang::first_mention(&unit.text, file, name))
}

/// The mention of `token` nearest to `column`, or else the word there, or else the whole line.
fn culprit(line: &str, column: usize, token: &str) -> Range<usize> {
    let nearest =
        line.match_indices(token).map(|(start, _)| start).min_by_key(|start| start.abs_diff(column.saturating_sub(1)));
    if let Some(start) = nearest.filter(|_| !token.is_empty()) {
        return start..start + token.len();
    }
    let is_word_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
    match column
        .checked_sub(1)
        .and_then(|at| Some((at, line.get(at..)?.chars().next().filter(|c| !c.is_whitespace())?)))
    {
        Some((at, first)) if is_word_part(first) => {
            line[..at].trim_end_matches(is_word_part).len()
                ..line.len() - line[at..].trim_start_matches(is_word_part).len()
        }
        Some((at, first)) => at..at + first.len_utf8(),
        None => line.trim_end().len() - line.trim().len()..line.trim_end().len(),
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// Why a shader was not translated.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// At least one error, after any warnings that came before it.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The gravest kind among its errors.
    pub fn kind(&self) -> ErrorKind {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Warning);
        errors.map(|error| error.kind).max().unwrap_or(ErrorKind::Source)
    }

    /// Whether lunargoo is at fault rather than the shader.
    pub fn is_fault(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Fault)
    }
}
