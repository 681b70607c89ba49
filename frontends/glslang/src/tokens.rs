//! What the preprocessor makes of a compilation unit. Everything after it reads these, and not the text.

use std::rc::Rc;

use lunargoo_lang::{Diagnostic, Since, Span};
use rustc_hash::FxHashMap;

use crate::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Keywords too.
    Name,
    /// Not yet checked: glslang reads its value.
    Number,
    String,
    /// An operator, or any other character.
    Symbol,
    /// Only in a condition: `defined` of this macro, which is left open.
    Defined,
}

/// A spelling, by its place in [`Words`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word(u32);

impl Word {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub word: Word,
    pub kind: Kind,
    /// For one from the body of a macro, where the macro was used.
    pub span: Span,
    pub follows_space: bool,
    /// Whether it was written inside an `#if`.
    pub is_conditional: bool,
    /// It named a macro within that macro's own expansion, and so is never expanded.
    pub is_final: bool,
}

pub struct Words {
    known: FxHashMap<Rc<str>, Word>,
    /// Half of all tokens are one character, and need no hashing.
    by_character: [Option<Word>; 128],
    spellings: Vec<Rc<str>>,
}

impl Default for Words {
    fn default() -> Self {
        const USUAL_COUNT: usize = 400;
        let known = FxHashMap::with_capacity_and_hasher(USUAL_COUNT, Default::default());
        Self { known, by_character: [None; 128], spellings: Vec::with_capacity(USUAL_COUNT) }
    }
}

impl Words {
    #[inline]
    pub fn add(&mut self, spelling: &str) -> Word {
        let known = match *spelling.as_bytes() {
            [character] => self.by_character[usize::from(character)],
            _ => self.known.get(spelling).copied(),
        };
        known.unwrap_or_else(|| self.add_new(spelling))
    }

    fn add_new(&mut self, spelling: &str) -> Word {
        let word = Word(self.spellings.len() as u32);
        if let [character] = *spelling.as_bytes() {
            self.by_character[usize::from(character)] = Some(word);
        }
        let spelling: Rc<str> = spelling.into();
        self.spellings.push(Rc::clone(&spelling));
        self.known.insert(spelling, word);
        word
    }

    /// One that was not written in the source.
    pub fn token(&mut self, spelling: &str, kind: Kind, span: Span) -> Token {
        Token { word: self.add(spelling), kind, span, follows_space: true, is_conditional: false, is_final: false }
    }

    pub fn has(&self, spelling: &str) -> bool {
        self.known.contains_key(spelling)
    }

    pub fn spelling(&self, word: Word) -> &str {
        &self.spellings[word.index()]
    }

    /// Those of macros too, so it only tells what the code cannot have.
    pub fn spellings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.spellings.iter().map(|spelling| &**spelling)
    }

    /// With one space wherever they had any.
    pub fn join(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            text.extend((token.follows_space && !text.is_empty()).then_some(' '));
            text += self.spelling(token.word);
        }
        text
    }
}

/// An `#extension` or a `#pragma`.
pub struct Directive {
    /// How many tokens of code come before it.
    pub position: usize,
    /// From its name on.
    pub tokens: Vec<Token>,
    /// A pragma that means nothing to us. glslang is not shown it, since it may hold any text.
    pub is_foreign: bool,
}

/// An `#if` or one of its kin that asked about `GL_ES`, where no `#version` line says.
pub struct DialectTest {
    pub name: Token,
    pub was_defined: bool,
}

pub struct Unit {
    pub version: Version,
    pub words: Words,
    pub code: Vec<Token>,
    pub directives: Vec<Directive>,
    pub dialect_test: Option<DialectTest>,
    /// Whether it tested the macro `VULKAN`, and that was defined.
    pub has_found_vulkan: bool,
    /// Where its text ends.
    pub end: Span,
}

impl Unit {
    /// Of a token of code. It is empty past the end.
    pub fn text(&self, index: usize) -> &str {
        self.code.get(index).map_or("", |token| self.words.spelling(token.word))
    }

    /// Of the token before. It is empty at the start.
    pub fn text_before(&self, index: usize) -> &str {
        index.checked_sub(1).map_or("", |before| self.text(before))
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.code.get(index).is_some_and(|token| token.kind == Kind::Name)
    }

    pub fn spellings(&self, directive: &Directive) -> Vec<&str> {
        directive.tokens.iter().map(|token| self.words.spelling(token.word)).collect()
    }

    /// Whether its code has the word.
    pub fn mentions(&self, word: &str) -> bool {
        self.words.known.get(word).is_some_and(|&word| self.code.iter().any(|token| token.word == word))
    }

    /// Whether any of its lines turns the extension on.
    pub fn enables(&self, extension: &str) -> bool {
        let is_it = |line: &Directive| matches!(self.spellings(line)[..], ["extension", name, _, behaviour] if name == extension && behaviour != "disable");
        self.words.has(extension) && self.directives.iter().any(is_it)
    }

    /// Whether its version has it, or it enables an extension that does.
    pub fn has(&self, since: Since) -> bool {
        self.version.has(since) || since.extensions.iter().any(|extension| self.enables(extension))
    }

    pub fn error(&self, index: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.code[index].span, message).at_token(self.text(index))
    }
}
