//! What goes to standard error: text for people, or a line of JSON for each message.

use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use lunargoo::Diagnostic;
use serde::{Deserialize, Serialize};

use super::{Status, UsageError, say};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Messages {
    /// How to print errors and warnings
    #[arg(long, value_name = "FORMAT", default_value = "human", overrides_with = "message_format")]
    message_format: Format,
    /// Print neither shaders nor what is wrong with them; files are still written
    #[arg(short = 's')]
    pub silent: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

impl Messages {
    pub fn show(self, outcome: &Outcome) {
        if self.silent && outcome.status <= Status::Refused {
            return;
        }
        for message in &outcome.messages {
            match self.message_format {
                Format::Human => say(message.coloured.as_ref().unwrap_or(&message.rendered)),
                Format::Json => say(&serde_json::to_string(message).expect("a message is plain data")),
            }
        }
    }

    pub fn is_for_people(self) -> bool {
        self.message_format == Format::Human && !self.silent
    }

    pub fn note(self, text: &str) {
        self.show(&Outcome::done(vec![Message::plain(Severity::Note, text)]));
    }

    pub fn warn(self, path: &Path, text: &str) {
        self.show(&Outcome::done(vec![Message::about_file(Severity::Warning, path, text)]));
    }

    /// The status of a command, which may have stopped early.
    pub fn conclude(self, result: Result<Status, Outcome>) -> Status {
        result.unwrap_or_else(|outcome| {
            self.show(&outcome);
            outcome.status
        })
    }
}

/// How a piece of work ended, and what there is to say about it.
#[derive(Debug, Deserialize, Serialize)]
pub struct Outcome {
    pub status: Status,
    #[serde(with = "with_colour")]
    pub messages: Vec<Message>,
}

/// From a child process. A message's own form is the JSON that users see, which has no colour.
mod with_colour {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Message;

    pub fn serialize<S: Serializer>(messages: &[Message], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(messages.iter().map(|message| (message, &message.coloured)))
    }

    pub fn deserialize<'d, D: Deserializer<'d>>(deserializer: D) -> Result<Vec<Message>, D::Error> {
        let pairs = Vec::<(Message, Option<String>)>::deserialize(deserializer)?;
        Ok(pairs.into_iter().map(|(message, coloured)| Message { coloured, ..message }).collect())
    }
}

impl Outcome {
    pub fn done(messages: Vec<Message>) -> Self {
        Self { status: Status::Done, messages }
    }

    pub fn refused(path: &Path, reason: &str) -> Self {
        Self { status: Status::Refused, messages: vec![Message::about_file(Severity::Error, path, reason)] }
    }
}

impl From<UsageError> for Outcome {
    fn from(error: UsageError) -> Self {
        Self { status: Status::Usage, messages: vec![Message::plain(Severity::Error, &error.0)] }
    }
}

impl From<lunargoo::Error> for Outcome {
    fn from(error: lunargoo::Error) -> Self {
        Self { status: Status::of(&error), messages: error.diagnostics().iter().map(Message::from).collect() }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
    Fault,
}

/// `docs/cli.md` gives its JSON.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Message {
    version: u32,
    severity: Severity,
    message: String,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    end_column: Option<u32>,
    pub rendered: String,
    /// Only for a terminal.
    #[serde(skip)]
    coloured: Option<String>,
}

impl Message {
    fn plain(severity: Severity, text: &str) -> Self {
        let prefix = match severity {
            Severity::Note => "",
            Severity::Warning => "warning: ",
            Severity::Error | Severity::Fault => "error: ",
        };
        Self {
            version: FORMAT_VERSION,
            severity,
            message: text.to_owned(),
            file: None,
            line: None,
            column: None,
            end_column: None,
            rendered: format!("{prefix}{}", printable(text)),
            coloured: None,
        }
    }

    pub fn about_file(severity: Severity, path: &Path, text: &str) -> Self {
        let file = path.display().to_string();
        let whole = Self::plain(severity, &format!("{file}: {text}"));
        Self { message: text.to_owned(), file: Some(file), ..whole }
    }

    /// An error at some bytes of a file that is no shader.
    pub fn in_file(path: &Path, text: &str, bytes: Range<usize>, message: &str) -> Self {
        let start = text[..bytes.start].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let within = (bytes.start - start).min(line.len())..(bytes.end - start).min(line.len());
        let number = text[..start].matches('\n').count() + 1;
        let column = |byte: usize| Some(line[..byte].chars().count() as u32 + 1);
        let snippet = Snippet::source(line)
            .path(printable(&path.display().to_string()))
            .line_start(number)
            .annotation(AnnotationKind::Primary.span(within.clone()));
        let report = [Level::ERROR.primary_title(message).element(snippet)];
        Self {
            line: Some(number as u32),
            column: column(within.start),
            end_column: column(within.end),
            rendered: Renderer::plain().render(&report),
            coloured: has_colour().then(|| Renderer::styled().render(&report)),
            ..Self::about_file(Severity::Error, path, message)
        }
    }
}

impl From<&Diagnostic> for Message {
    fn from(diagnostic: &Diagnostic) -> Self {
        let severity = match diagnostic.severity() {
            lunargoo::Severity::Warning => Severity::Warning,
            lunargoo::Severity::Fault => Severity::Fault,
            _ => Severity::Error,
        };
        Self {
            file: Some(diagnostic.file().to_owned()),
            line: diagnostic.line(),
            column: diagnostic.column(),
            end_column: diagnostic.span().map(|span| span.columns.end),
            rendered: diagnostic.to_string(),
            coloured: has_colour().then(|| diagnostic.render(true)),
            ..Self::plain(severity, diagnostic.message())
        }
    }
}

/// A file's name must not drive the terminal, nor pass for a message of its own.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

pub fn has_colour() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    let variable = |name: &str| std::env::var_os(name).unwrap_or_default();
    *ANSWER.get_or_init(|| io::stderr().is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb")
}
