//! The lines that start with `#`.

use lunargoo_lang::{Diagnostic, Result, Span};

use super::Preprocessor;
use crate::tokens::{Directive, Kind, Token};

const MAX_NESTING: usize = 64;

/// An `#if` or one of its kin, before its `#endif`.
pub struct Conditional {
    pub span: Span,
    state: State,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// No branch has been taken yet.
    Waiting,
    Taken,
    /// An earlier branch was taken, or all of it is left out.
    Done,
}

impl Preprocessor<'_> {
    pub(super) fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|open| open.state != State::Taken)
    }

    /// Obeys the line whose `#` has just been read.
    #[inline(never)]
    pub(super) fn directive(&mut self) -> Result<()> {
        let Some(lexeme) = self.current.lexer.next_in_line() else { return Ok(()) };
        let name = self.token(&lexeme);
        self.directive_span = Some(name.span);
        match self.text(name) {
            "if" | "ifdef" | "ifndef" => self.open_conditional(name),
            "elif" | "else" | "endif" => self.continue_conditional(name),
            _ if self.is_skipping() => Ok(()),
            "define" => self.define(name),
            "undef" => self.undefine(name),
            "include" => self.include(name),
            "line" => self.renumber(name),
            "version" => self.check_version(name),
            "extension" | "pragma" => self.pass_on(name),
            "error" => {
                let tokens = self.rest_of_line()?;
                let message = format!("{:.1000}", self.words.join(&tokens));
                self.note_stop(&message);
                Err(self.error(name, &message))
            }
            _ => Err(self.error(name, "there is no such directive")),
        }
    }

    pub(super) fn rest_of_line(&mut self) -> Result<Vec<Token>> {
        let mut tokens = Vec::new();
        while let Some(lexeme) = self.current.lexer.next_in_line() {
            if self.spend(1).is_err() {
                return Err(Diagnostic::error(lexeme.span, "the shader's directives and macros are past the limit"));
            }
            tokens.push(self.token(&lexeme));
        }
        Ok(tokens)
    }

    /// The one name that must follow `directive`.
    pub(super) fn only_name(&mut self, directive: Token) -> Result<Token> {
        match self.rest_of_line()?[..] {
            [name] if name.kind == Kind::Name => Ok(name),
            [name, extra, ..] if name.kind == Kind::Name => Err(self.error(extra, "only one name may stand here")),
            _ => Err(self.error(directive, "must be followed by the name of a macro")),
        }
    }

    fn open_conditional(&mut self, name: Token) -> Result<()> {
        if self.conditionals.len() >= MAX_NESTING {
            return Err(self.error(name, &format!("the nesting is deeper than the limit of {MAX_NESTING}")));
        }
        let state = if self.is_skipping() { State::Done } else { self.test(name)? };
        self.conditionals.push(Conditional { span: name.span, state, has_else: false });
        Ok(())
    }

    fn continue_conditional(&mut self, name: Token) -> Result<()> {
        let Some(mut open) = self.conditionals.pop() else {
            return Err(self.error(name, "there is no `#if` before it"));
        };
        let (is_elif, is_end) = (self.text(name) == "elif", self.text(name) == "endif");
        if open.has_else && !is_end {
            return Err(self.error(name, "cannot follow `#else`"));
        }
        if !is_elif && !self.is_skipping() {
            let extra = self.rest_of_line()?;
            self.end_directive(&extra)?;
        }
        open.has_else = !is_elif;
        open.state = match open.state {
            State::Waiting if is_elif => self.test(name)?,
            State::Waiting => State::Taken,
            _ => State::Done,
        };
        self.conditionals.extend((!is_end).then_some(open));
        Ok(())
    }

    fn end_directive(&mut self, extra: &[Token]) -> Result<()> {
        extra.first().map_or(Ok(()), |&first| self.object(first, "unexpected at the end of a directive"))
    }

    fn test(&mut self, directive: Token) -> Result<State> {
        let holds = if matches!(self.text(directive), "if" | "elif") {
            let tokens = self.expanded_line(directive)?;
            let (value, extra) = self.evaluate(directive, &tokens)?;
            self.end_directive(extra)?;
            value != 0
        } else {
            let name = self.only_name(directive)?;
            self.ask_if_defined(name) == (self.text(directive) == "ifdef")
        };
        Ok(if holds { State::Taken } else { State::Waiting })
    }

    /// `#line`. Messages give the new numbers, but still name the file that has the text.
    fn renumber(&mut self, directive: Token) -> Result<()> {
        let tokens = self.expanded_line(directive)?;
        let (line, mut rest) = self.evaluate(directive, &tokens)?;
        match rest {
            [] => {}
            [name, after @ ..] if name.kind == Kind::String => rest = after,
            _ => (self.current.number, rest) = self.evaluate(directive, rest)?,
        }
        self.end_directive(rest)?;
        // Before 3.30 the number is that of the directive's own line.
        let numbers_next = self.version.is_es() || self.version.number >= 330;
        self.current.lexer.number_next_line(line.clamp(0, i32::MAX.into()) as u32 + u32::from(!numbers_next));
        Ok(())
    }

    fn check_version(&mut self, name: Token) -> Result<()> {
        let is_in_unit = self.outer.is_empty() && self.version.span.is_some();
        // `#if` may have left out the one that was found.
        let is_another = self.version.span != Some(name.span) && !self.conditionals.is_empty();
        let is_repeated = std::mem::replace(&mut self.has_seen_version, true);
        if !is_in_unit || is_repeated || is_another || (self.version.is_late && !self.rules.is_relaxed) {
            return Err(self.error(name, "must occur first in shader"));
        }
        if self.version.is_late {
            self.warn(name, "must come before all else, as it does in the output");
        } else if self.version.is_es() && self.version.number >= 300 && name.span.line > 1 {
            self.warn(name, "must be the first line of an ES shader, as it is in the output");
        }
        Ok(())
    }

    /// glslang obeys these, and reports their mistakes.
    fn pass_on(&mut self, name: Token) -> Result<()> {
        let mut tokens = self.rest_of_line()?;
        match (self.text(name), &tokens[..]) {
            ("pragma", &[word]) if self.text(word) == "once" => {
                self.closed.insert(self.current.lexer.file);
                return Ok(());
            }
            ("extension", &[extension, _, behaviour]) => self.define_extension(extension, behaviour),
            _ => {}
        }
        let words: Vec<&str> = tokens.iter().map(|&token| self.text(token)).collect();
        let is_foreign = self.text(name) == "pragma" && !super::notes::is_known_pragma(&words);
        tokens.insert(0, name);
        tokens.iter().try_for_each(|&token| self.count(token))?;
        if !is_foreign || self.note_pragma(&tokens) {
            self.directives.push(Directive { position: self.code.len(), tokens, is_foreign });
        }
        Ok(())
    }
}
