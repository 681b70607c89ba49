//! Spells a unit's tokens for glslang, with the changes that make up for its faults and gaps.

mod floats;
mod keywords;
mod lengths;
mod names;
mod pragmas;
mod qualifiers;
mod scopes;

use std::borrow::Cow;

use lunargoo_lang::{Span, Stage};

pub use self::names::undisguise_spirv;
pub use self::qualifiers::VIEW_COUNT;
use crate::ast::Written;
use crate::bridge::{Place, Spelled};
use crate::dialect::Dialect;
use crate::tokens::{Unit, Word, Words};

/// After a type glslang's scanner passes on the last symbol that it looked up, which at first is not initialised. This
/// has it look up a parameter.
const PROLOGUE: &str = "void lunargoo_first(bool lunargoo_parameter);";
/// The grammar wants at least one declaration.
const EPILOGUE: &str = "int;";

/// A change at one token of code.
struct Edit {
    index: usize,
    text: Cow<'static, str>,
    kind: EditKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EditKind {
    /// It comes before the token. Its column is 0, by which the bridge knows it.
    Insert,
    Replace,
}

#[derive(Default)]
struct Edits(Vec<Edit>);

impl Edits {
    fn insert(&mut self, index: usize, text: impl Into<Cow<'static, str>>) {
        self.0.push(Edit { index, text: text.into(), kind: EditKind::Insert });
    }

    fn replace(&mut self, index: usize, text: impl Into<Cow<'static, str>>) {
        self.0.push(Edit { index, text: text.into(), kind: EditKind::Replace });
    }
}

/// Adds to `written` what glslang will forget.
pub fn spell_all(units: &[Unit], dialects: Vec<Dialect>, stage: Stage, written: &mut Written) -> Vec<Spelled> {
    let disguised = names::to_disguise(units);
    let one = |(unit, dialect)| {
        let mut edits = Edits::default();
        names::disguise(unit, &disguised, &mut edits);
        // Another unit could have a higher index.
        if units.len() == 1 {
            lengths::size_by_use(unit, &mut edits);
        }
        spell(unit, dialect, stage, written, edits)
    };
    units.iter().zip(dialects).map(one).collect()
}

fn spell(unit: &Unit, dialect: Dialect, stage: Stage, written: &mut Written, mut edits: Edits) -> Spelled {
    keywords::respell(unit, &dialect, stage, &mut edits);
    written.has_found_vulkan |= unit.has_found_vulkan;
    pragmas::read(unit, &mut written.pragmas);
    qualifiers::read(unit, stage, written, &mut edits);
    scopes::close(unit, &mut edits);
    floats::round(unit, &mut edits);
    edits.0.sort_by_key(|edit| (edit.index, edit.kind));

    let (mut text, mut places) = (String::new(), Vec::with_capacity(unit.code.len() + edits.0.len() + 2));
    let mut add = |piece: &str, span: Span, is_conditional: bool| {
        let Span { file, line, column } = span;
        places.push(Place { offset: text.len() as u32, file, line, column, is_conditional });
        text.push_str(piece);
        text.push(' ');
    };
    let mut vocabulary = Vocabulary::new(unit);
    add(vocabulary.text(PROLOGUE), Span { file: unit.end.file, ..Span::default() }, false);
    let own = unit.directives.iter().filter(|directive| !directive.is_foreign);
    let (mut edits, mut directives) = (edits.0.iter().peekable(), own.peekable());
    for index in 0..=unit.code.len() {
        let token = unit.code.get(index);
        let (span, is_conditional) = token.map_or((unit.end, false), |it| (it.span, it.is_conditional));
        let mut replacement = None;
        while let Some(edit) = edits.next_if(|edit| edit.index == index) {
            match edit.kind {
                EditKind::Insert => add(vocabulary.text(&edit.text), Span { column: 0, ..span }, true),
                EditKind::Replace => replacement = Some(&edit.text),
            }
        }
        while let Some(directive) = directives.next_if(|directive| directive.position == index) {
            let span = directive.tokens[0].span;
            add("\n#", span, true);
            directive.tokens.iter().for_each(|token| add(vocabulary.word(token.word), token.span, true));
            add("\n", span, true);
        }
        let piece = match (replacement, token) {
            (Some(replacement), _) => vocabulary.text(replacement),
            (None, Some(token)) => vocabulary.word(token.word),
            (None, None) => vocabulary.text(EPILOGUE),
        };
        add(piece, span, is_conditional);
    }
    Spelled { version: unit.version, dialect, text, vocabulary: vocabulary.text, places }
}

/// Notes the spellings that pass through it.
struct Vocabulary<'u> {
    words: &'u Words,
    /// By word.
    is_noted: Vec<bool>,
    text: String,
}

impl<'u> Vocabulary<'u> {
    fn new(unit: &'u Unit) -> Self {
        Self { words: &unit.words, is_noted: vec![false; unit.words.spellings().len()], text: String::new() }
    }

    fn word(&mut self, word: Word) -> &'u str {
        let spelling = self.words.spelling(word);
        if std::mem::replace(&mut self.is_noted[word.index()], true) { spelling } else { self.text(spelling) }
    }

    fn text<'t>(&mut self, text: &'t str) -> &'t str {
        self.text.extend([text, " "]);
        text
    }
}
