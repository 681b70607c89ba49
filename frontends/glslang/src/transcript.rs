//! All that the preprocessor hands on, as bytes. Two runs on the same units and preludes that have equal transcripts are
//! the same to all that follows, whatever macros each was given.
//!
//! So nothing that follows may go by the numbers of words, or by a word that is in no token. Each struct is taken apart
//! here, so that a new field cannot be forgotten.

use std::hash::{Hash, Hasher};

use lunargoo_lang::{Diagnostic, Result, Span};
use rustc_hash::FxHashMap;

use crate::host::Findings;
use crate::preprocess::Files;
use crate::setting::{Answer, Asked};
use crate::tokens::{DialectTest, Directive, Token, Unit, Words};
use crate::version::Version;

#[derive(Default)]
struct Transcript {
    bytes: Vec<u8>,
    /// The order in which this run came to each file. Their own indices depend on the runs before it.
    included: FxHashMap<u32, u32>,
}

pub fn write(units: &Result<Vec<Unit>>, warnings: &[Diagnostic], findings: &Findings, files: &dyn Files) -> Vec<u8> {
    let Findings { asked, stop, comments, pragmas, included, lines: _, warnings: _, names_limits: _ } = findings;
    let mut transcript = Transcript::default();
    transcript.each(included, |transcript, &file| transcript.file(file, files));
    transcript.put((stop, comments, pragmas, units.is_ok()));
    transcript.each(asked, Transcript::question);
    transcript.each(warnings, Transcript::message);
    match units {
        Ok(units) => transcript.each(units, Transcript::unit),
        Err(error) => transcript.message(error),
    }
    transcript.bytes
}

impl Transcript {
    fn put(&mut self, value: impl Hash) {
        value.hash(self);
    }

    fn each<T>(&mut self, items: &[T], mut put: impl FnMut(&mut Self, &T)) {
        self.put(items.len());
        items.iter().for_each(|item| put(self, item));
    }

    /// Messages and `-g` quote its text, also where that gives no token.
    fn file(&mut self, file: u32, files: &dyn Files) {
        self.put(files.name(file as usize));
        if !self.included.contains_key(&file) {
            self.included.insert(file, u32::MAX - self.included.len() as u32);
            self.put(files.text(file as usize));
        }
    }

    fn span(&mut self, Span { file, line, column }: Span) {
        self.put((self.included.get(&file).copied().unwrap_or(file), line, column));
    }

    fn message(&mut self, Diagnostic { severity, message, span, token }: &Diagnostic) {
        self.put((*severity as u8, message, token));
        self.span(*span);
    }

    fn question(&mut self, asked: &Asked) {
        let Asked { answer: Answer { question, holds }, name, span, is_of_device, version, is_vulkan } = asked;
        self.put((question, holds, name, is_of_device, version, is_vulkan));
        self.span(*span);
    }

    fn token(&mut self, token: &Token, words: &Words) {
        let Token { word, kind, span, follows_space, is_conditional, is_final } = *token;
        self.put((words.spelling(word), kind as u8, follows_space, is_conditional, is_final));
        self.span(span);
    }

    fn unit(&mut self, unit: &Unit) {
        let Unit { version, words, code, directives, dialect_test, has_found_vulkan, end } = unit;
        let Version { number, profile, span, is_late } = *version;
        self.put((number, profile as u8, is_late, has_found_vulkan));
        self.each(&[span.as_slice(), &[*end]].concat(), |transcript, &span| transcript.span(span));
        self.each(code, |transcript, token| transcript.token(token, words));
        self.each(directives, |transcript, Directive { position, tokens, is_foreign }| {
            transcript.put((position, is_foreign));
            transcript.each(tokens, |transcript, token| transcript.token(token, words));
        });
        self.each(dialect_test.as_slice(), |transcript, DialectTest { name, was_defined }| {
            transcript.put(was_defined);
            transcript.token(name, words);
        });
    }
}

/// `Hash` spells each value so that none is the start of another.
impl Hasher for Transcript {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes themselves are taken")
    }
}
