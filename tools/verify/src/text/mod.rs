//! Changes to a shader's text.
//!
//! They work on tokens and not through the compiler, whose faults would otherwise hide themselves. Nothing
//! here evaluates `#if`, so every branch is seen, and the driver's own preprocessor has the last word.

mod declarations;
pub mod legacy;
pub mod literals;
pub mod prepare;
pub mod probe;

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    /// A word, a number, or one other character.
    pub text: &'t str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    pub fn is_number(&self) -> bool {
        self.text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit())
    }
}

pub struct Directive<'t> {
    /// The first is its name.
    pub tokens: Vec<Token<'t>>,
    /// From its `#` up to the end of its line.
    pub range: Range<usize>,
}

impl<'t> Directive<'t> {
    pub fn word(&self, index: usize) -> &'t str {
        self.tokens.get(index).map_or("", |token| token.text)
    }
}

/// A text in tokens, and the changes that are to be made to it.
pub struct Editor<'t> {
    pub text: &'t str,
    /// All that is outside directives.
    pub code: Vec<Token<'t>>,
    pub directives: Vec<Directive<'t>>,
    edits: Vec<(Range<usize>, String)>,
}

impl<'t> Editor<'t> {
    pub fn new(text: &'t str) -> Self {
        let (mut code, mut directives, mut open) = (Vec::new(), Vec::new(), None::<Directive<'t>>);
        let mut start = 0;
        while let Some(first) = text[start..].chars().next() {
            let (length, is_token) = next_piece(&text[start..], first);
            let token = Token { text: &text[start..start + length], start };
            match &mut open {
                Some(directive) if first == '\n' => {
                    directive.range.end = start;
                    directives.extend(open.take());
                }
                Some(directive) if is_token => directive.tokens.push(token),
                None if first == '#' => open = Some(Directive { tokens: Vec::new(), range: start..text.len() }),
                None if is_token => code.push(token),
                _ => {}
            }
            start += length;
        }
        directives.extend(open);
        Self { text, code, directives, edits: Vec::new() }
    }

    /// The text of a token of the code, or nothing beyond its ends.
    pub fn at(&self, index: usize) -> &'t str {
        self.code.get(index).map_or("", |token| token.text)
    }

    /// The index of the bracket that closes the one at `opening`, or else that of the last token.
    pub fn closing(&self, opening: usize) -> usize {
        let mut depth = 0;
        let closes = |index: &usize| {
            depth += i32::from(matches!(self.at(*index), "(" | "[" | "{"));
            depth -= i32::from(matches!(self.at(*index), ")" | "]" | "}"));
            depth == 0
        };
        (opening..self.code.len()).find(closes).unwrap_or(self.code.len() - 1)
    }

    /// Some tokens of the code, on one line.
    pub fn spelled(&self, tokens: Range<usize>) -> String {
        let piece = |index: usize| {
            let touches = index == tokens.start || self.code[index - 1].end() == self.code[index].start;
            [if touches { "" } else { " " }, self.at(index)]
        };
        tokens.clone().flat_map(piece).collect()
    }

    /// The code, and the tokens of each macro.
    pub fn runs(&self) -> impl Iterator<Item = &[Token<'t>]> {
        let macros = self.directives.iter().filter(|directive| directive.word(0) == "define");
        macros.map(|directive| &directive.tokens[1..]).chain([&self.code[..]])
    }

    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.edits.push((range, text.into()));
    }

    /// Of those at one place, the earlier comes first.
    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    pub fn append(&mut self, text: &str) {
        self.insert(self.text.len(), format!("\n{text}\n"));
    }

    /// Replaces each token of the code and the macros that `new` has an answer for. It is also given the one before.
    pub fn respell(&mut self, new: impl Fn(&str, Token<'t>) -> Option<String>) {
        let mut edits = Vec::new();
        for run in self.runs() {
            let befores = std::iter::once("").chain(run.iter().map(|token| token.text));
            edits.extend(
                befores.zip(run).filter_map(|(before, &token)| Some((token.start..token.end(), new(before, token)?))),
            );
        }
        self.edits.extend(edits);
    }

    /// Puts lines after the opening `#version` and `#extension` lines, outside any `#if`.
    pub fn prepend(&mut self, lines: &str) {
        let first_code = self.code.first().map_or(usize::MAX, |token| token.start);
        let first_body = self.code.iter().find(|token| token.text == "{").map_or(usize::MAX, |token| token.start);
        let (mut place, mut depth, mut is_wanted) = (0, 0, false);
        for directive in self.directives.iter().take_while(|directive| directive.range.start < first_body) {
            match directive.word(0) {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth -= 1,
                "version" | "extension" => is_wanted |= directive.range.start < first_code,
                _ => {}
            }
            if is_wanted && depth == 0 {
                (place, is_wanted) = (directive.range.end, false);
            }
        }
        self.insert(place, format!("\n{lines}\n"));
    }

    /// Renames `main` to `inner`, and adds one that calls it between `before` and `after`. Says whether it had one.
    pub fn wrap_main(&mut self, inner: &str, before: &str, after: &str) -> bool {
        let defines = |index: usize| self.at(index) == "main" && self.at(self.closing(index + 1) + 1) == "{";
        let has_main = (0..self.code.len()).any(defines);
        if has_main {
            self.respell(|_, token| (token.text == "main").then(|| inner.to_owned()));
            self.append(&format!("void main() {{\n{before}\n{inner}();\n{after}\n}}"));
        }
        has_main
    }

    pub fn finish(mut self) -> String {
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut changed, mut copied) = (String::new(), 0);
        for (range, text) in &self.edits {
            if range.start >= copied {
                changed.extend([&self.text[copied..range.start], text]);
                copied = range.end;
            }
        }
        changed + &self.text[copied..]
    }
}

/// Its length, and whether it is a token rather than a comment or a space.
fn next_piece(rest: &str, first: char) -> (usize, bool) {
    let bytes = rest.as_bytes();
    let run = |continues: &dyn Fn(usize) -> bool| (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len());
    let in_word = |at: usize| bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_';
    match bytes {
        [b'/', b'/', ..] => (run(&|at| bytes[at] != b'\n' || bytes[at - 1] == b'\\'), false),
        [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |at| at + 4), false),
        [b'\\', b'\n', ..] => (2, false),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
            let in_exponent = |at: usize| !is_hex && matches!(bytes[at - 1..=at], [b'e' | b'E', b'+' | b'-']);
            (run(&|at| in_word(at) || bytes[at] == b'.' || in_exponent(at)), true)
        }
        _ if in_word(0) => (run(&in_word), true),
        _ => (first.len_utf8(), !first.is_whitespace()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_directives_are_no_code() {
        let editor = Editor::new("a /* b */ 1.5e-3+.5 // c \\\n d\n# define E \\\n f\ng.h");
        assert_eq!(editor.spelled(0..editor.code.len()), "a 1.5e-3+.5 g.h");
        assert_eq!([0, 1, 2].map(|index| editor.directives[0].word(index)), ["define", "E", "f"]);
    }

    #[test]
    fn lines_go_after_the_extensions_and_outside_their_conditions() {
        let mut editor = Editor::new("#version 100\n#if A\n#extension B : enable\n#endif\nint c;");
        editor.prepend("int d;");
        assert_eq!(editor.finish(), "#version 100\n#if A\n#extension B : enable\n#endif\nint d;\n\nint c;");
    }
}
