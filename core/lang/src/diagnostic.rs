//! Errors and warnings, in terms of the user's source.

/// A place in the source. Lines and columns count from 1, and 0 means unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct Span {
    /// The index of the compilation unit.
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// How serious a message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The shader was translated all the same.
    Warning,
    /// The shader is invalid, or uses something that cannot be translated.
    Error,
    /// A fault of lunargoo's own. Please report it.
    Fault,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// The text at fault, if known. It stands near `span`.
    pub token: String,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), span, token: String::new() }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn fault(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Fault, ..Self::error(span, message) }
    }

    pub fn at_token(self, token: &str) -> Self {
        Self { token: token.to_owned(), ..self }
    }
}

pub type Result<T> = std::result::Result<T, Diagnostic>;
