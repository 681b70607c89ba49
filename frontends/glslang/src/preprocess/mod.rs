//! The preprocessor. It runs once on each unit, and glslang's own is left with nothing but `#extension` and `#pragma`.
//!
//! Neither `pp-rs` nor `glsl-lang-pp` serves: the first has no `##`, and the second no bound on what it expands.

mod condition;
mod device;
mod directives;
mod includes;
mod lexer;
mod macros;
mod notes;
mod open;
mod print;
mod version;

use lunargoo_lang::{Diagnostic, Result, Span};
use rustc_hash::FxHashSet;
pub use version::states_version;

use self::device::Device;
use self::directives::Conditional;
use self::includes::OpenFile;
pub use self::includes::{Files, NoFiles};
use self::lexer::{Lexeme, Lexer};
pub use self::lexer::{first_mention, first_token};
use self::macros::Macros;
use crate::guard::{MAX_BYTES, MAX_TOKENS};
use crate::tokens::{Directive, Kind, Token, Unit, Words};
use crate::version::Version;
use crate::{Findings, Input, Rules, bridge, dialect, messages};

/// Macros can repeat the cause of one without end.
const MAX_WARNINGS: usize = 100;

/// What the units of one shader have used up between them.
#[derive(Default)]
struct Spent {
    /// Tokens that macros have read or copied.
    steps: usize,
    tokens: usize,
    token_bytes: usize,
    inclusions: usize,
    included_bytes: usize,
}

/// Whose text is being read.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    /// By `-D` and `-U`.
    User,
    Shader,
}

struct Preprocessor<'a> {
    version: Version,
    has_seen_version: bool,
    rules: &'a Rules<'a>,
    findings: &'a mut Findings,
    files: &'a mut dyn Files,
    warnings: &'a mut Vec<Diagnostic>,
    spent: &'a mut Spent,
    author: Author,
    current: OpenFile,
    /// Those that wait for the file that they include, from the unit on.
    outer: Vec<OpenFile>,
    /// Those that have had `#pragma once`.
    closed: FxHashSet<u32>,
    conditionals: Vec<Conditional>,
    /// Of the name of the last directive.
    directive_span: Option<Span>,
    macros: Macros,
    device: Device,
    words: Words,
    code: Vec<Token>,
    directives: Vec<Directive>,
}

pub fn run(
    input: &Input<'_>,
    rules: &Rules<'_>,
    files: &mut dyn Files,
    warnings: &mut Vec<Diagnostic>,
    findings: &mut Findings,
) -> Result<Vec<Unit>> {
    let (mut units, mut spent) = (Vec::<Unit>::new(), Spent::default());
    let preludes = rules.host.preludes.clone().map(|file| includes::open(files.text(file), file as u32));
    let preludes: Vec<Lexer> = preludes.collect::<Result<_>>()?;
    let mut stating = rules.host.preludes.clone().zip(&preludes).filter(|(file, _)| states_version(files.text(*file)));
    let versioned_prelude = stating.next().map(|(_, prelude)| prelude);
    for (file, text) in (0..).zip(input.units) {
        let lexer = includes::open(text, file)?;
        let versioned = versioned_prelude.filter(|_| !states_version(text)).unwrap_or(&lexer);
        let version = Version::find(versioned, input.default_version, rules.is_vulkan)?;
        if units.first().is_some_and(|first| first.version.is_es() != version.is_es()) {
            let span = version.span.unwrap_or(Span { file, line: 1, column: 0 });
            let message = "`#version`: the units of one shader cannot mix ES and desktop GLSL";
            return Err(Diagnostic::error(span, message).at_token("#version"));
        }
        let mut preprocessor = Preprocessor {
            version,
            has_seen_version: false,
            rules,
            findings,
            files,
            warnings,
            spent: &mut spent,
            author: Author::User,
            current: OpenFile::new(lexer.clone()),
            outer: Vec::new(),
            closed: FxHashSet::default(),
            conditionals: Vec::new(),
            directive_span: None,
            macros: Macros::default(),
            device: Device::default(),
            words: Words::default(),
            code: Vec::with_capacity(text.len() / 16),
            directives: Vec::new(),
        };
        let offered = dialect::offered_extensions(version).filter(|_| !rules.is_vulkan);
        let added = String::from_iter(offered.flat_map(|name| ["#define ", name, " 1\n"]));
        preprocessor.predefine(&(bridge::predefined_macros(version, input.stage, rules.is_vulkan) + &added));
        preprocessor.keep_macros();
        preprocessor.read(Author::User, Lexer::new(input.preamble, file)).map_err(|error| Diagnostic {
            message: format!("in the macros of the options: {}", error.message),
            ..Diagnostic::error(Span { file, ..Span::default() }, "")
        })?;
        for lexer in preludes.iter().chain([&lexer]) {
            preprocessor.define_required_extensions(lexer.clone());
        }
        for lexer in preludes.iter().cloned().chain([lexer]) {
            preprocessor.has_seen_version = false;
            preprocessor.read(Author::Shader, lexer)?;
        }
        let end = preprocessor.current.lexer.span();
        let Preprocessor { words, code, directives, device, .. } = preprocessor;
        let Device { dialect_test, has_found_vulkan, .. } = device;
        units.push(Unit { version, words, code, directives, dialect_test, has_found_vulkan, end });
    }
    findings.warnings = warnings.len();
    findings.lines = rules.host.wants_lines.then(|| units.iter().flat_map(print::lines).collect());
    Ok(units)
}

impl Preprocessor<'_> {
    fn read(&mut self, author: Author, lexer: Lexer) -> Result<()> {
        (self.author, self.current) = (author, OpenFile::new(lexer));
        while let Some(token) = self.next_expanded()? {
            self.check_code(token)?;
            self.count(token)?;
            self.code.push(token);
        }
        match self.conditionals.last() {
            Some(open) => Err(Diagnostic::error(open.span, "this conditional has no `#endif`")),
            None => Ok(()),
        }
    }

    /// Refuses what glslang would take for the start of a directive or run on from, and what it would describe badly.
    fn check_code(&self, token: Token) -> Result<()> {
        let text = self.text(token);
        match (token.kind, text.as_bytes()) {
            (Kind::Symbol, [b'#', ..]) => Err(self.error(token, "a directive must be the first thing on its line")),
            (Kind::Symbol, [first, ..]) if !first.is_ascii() => Err(self.error(token, "")),
            (Kind::String, _) if !is_closed(text) => Err(self.error(token, "the string does not end on its line")),
            _ => Ok(()),
        }
    }

    /// Of a token that glslang will be given.
    #[inline]
    fn count(&mut self, token: Token) -> Result<()> {
        self.spent.tokens += 1;
        self.spent.token_bytes += self.text(token).len();
        let is_too_long = self.spent.tokens > MAX_TOKENS || self.spent.token_bytes > 2 * MAX_BYTES;
        if is_too_long { Err(self.too_long(token)) } else { Ok(()) }
    }

    #[cold]
    fn too_long(&self, last: Token) -> Diagnostic {
        let limit = if self.spent.tokens > MAX_TOKENS {
            format!("{MAX_TOKENS} tokens")
        } else {
            format!("{} MiB", (2 * MAX_BYTES) >> 20)
        };
        let of_shader = || Diagnostic::error(last.span, format!("the shader is longer than the limit of {limit}"));
        self.blame_expansion(&limit).unwrap_or_else(of_shader)
    }

    /// The next token of the text that no `#if` leaves out. It obeys the directives on the way.
    #[inline(always)]
    fn next_in_files(&mut self) -> Result<Option<Token>> {
        loop {
            let is_first = std::mem::take(&mut self.current.is_at_line_start);
            if is_first && self.is_skipping() {
                self.current.lexer.skip_plain_lines();
            }
            self.note_comments();
            let next = self.current.lexer.next_in_line();
            self.note_comments();
            match next {
                Some(lexeme) if is_first && self.current.lexer.spelling(&lexeme) == "#" => {
                    self.directive()?;
                    // `#include` has gone on to its file.
                    if self.current.is_at_line_start {
                        continue;
                    }
                }
                Some(lexeme) if !self.is_skipping() => {
                    let token = self.token(&lexeme);
                    return Ok(Some(Token { follows_space: token.follows_space || is_first, ..token }));
                }
                _ => {}
            }
            let has_more = self.current.next_line();
            self.note_comments();
            if !has_more && !self.close_file()? {
                return Ok(None);
            }
        }
    }

    fn token(&mut self, lexeme: &Lexeme) -> Token {
        Token {
            word: self.words.add(self.current.lexer.spelling(lexeme)),
            kind: lexeme.kind,
            span: lexeme.span,
            follows_space: lexeme.follows_space,
            is_conditional: !self.conditionals.is_empty(),
            is_final: false,
        }
    }

    fn text(&self, token: Token) -> &str {
        self.words.spelling(token.word)
    }

    #[cold]
    fn error(&self, token: Token, message: &str) -> Diagnostic {
        let text = self.text(token);
        // Whatever was expected, such a character is the cause.
        if let Some(stray) = text.chars().next().filter(|first| !first.is_ascii()) {
            return Diagnostic::error(token.span, messages::of_stray_character(stray)).at_token(text);
        }
        let is_directive = self.directive_span == Some(token.span) && token.kind == Kind::Name;
        let text = format!("{}{text:.80}", if is_directive { "#" } else { "" });
        Diagnostic::error(token.span, format!("`{text}`: {message}")).at_token(&text)
    }

    fn warn(&mut self, token: Token, message: &str) {
        let Diagnostic { span, message, token, .. } = self.error(token, message);
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(Diagnostic::warning(span, message).at_token(&token));
        }
    }

    /// An error that many drivers let pass.
    fn object(&mut self, token: Token, message: &str) -> Result<()> {
        if !self.rules.is_relaxed {
            return Err(self.error(token, message));
        }
        self.warn(token, message);
        Ok(())
    }
}

fn is_closed(string: &str) -> bool {
    let inside = string[1..].strip_suffix('"');
    inside.is_some_and(|inside| inside.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0)
}

#[cfg(test)]
mod tests;
