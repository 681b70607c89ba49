//! Turns down input that would take glslang minutes or gigabytes, before glslang sees it.
//!
//! `#if` is ignored, so the sizes err upwards. `docs/language.md` lists the limits.

mod macros;
mod structs;
mod tokens;

use std::collections::BTreeMap;

use lunargoo_core::diagnostic::{Diagnostic, Span};
use macros::{Excess, Macros};
use structs::Structs;
use tokens::Token;

use crate::source::{is_word_part, logical_lines, without_comments};

pub const MAX_BYTES: usize = 16 << 20;
/// In one shader, once its macros are expanded.
const MAX_TOKENS: usize = 1_000_000;
/// With no comma, semicolon or brace among them.
const MAX_EXPRESSION_TOKENS: usize = 20_000;
const MAX_STRUCT_MEMBERS: usize = 10_000;

pub struct Guard {
    macros: Macros,
    files: BTreeMap<usize, File>,
    /// The directives that have an expression.
    conditions: Vec<(Span, Vec<Token>)>,
    /// Whether any of them is new, or may expand otherwise, since they were last checked.
    has_changed: bool,
    has_include: bool,
}

#[derive(Default)]
struct File {
    /// All but its directives.
    code: Vec<Token>,
    /// Each line of code: where its tokens end, and its number.
    lines: Vec<(usize, u32)>,
    /// How often its code may be read.
    reads: usize,
    /// Whether it starts as a file with an include guard does.
    is_guarded: bool,
}

impl Guard {
    pub fn new(preamble: &str) -> Self {
        let mut guard = Self {
            macros: Macros::default(),
            files: BTreeMap::new(),
            conditions: Vec::new(),
            has_changed: false,
            has_include: false,
        };
        guard.scan(0, preamble);
        guard
    }

    pub fn has_include(&self) -> bool {
        self.has_include
    }

    /// Call it each time that the file is included.
    pub fn add(&mut self, file: usize, text: &str) -> Result<(), Diagnostic> {
        if let Some(known) = self.files.get_mut(&file) {
            known.reads += usize::from(!known.is_guarded);
            return Ok(());
        }
        let whole = Span { file: file as u32, ..Span::default() };
        if text.len() > MAX_BYTES {
            return Err(Diagnostic::error(
                whole,
                format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20),
            ));
        }
        if let Some(at) = text.find('\0') {
            return Err(Diagnostic::error(
                whole,
                format!("this is no text, or is UTF-16 with no byte order mark: byte {at} is NUL"),
            ));
        }
        let scanned = self.scan(whole.file, &without_comments(text));
        self.files.insert(file, scanned);
        Ok(())
    }

    fn scan(&mut self, index: u32, text: &str) -> File {
        let mut file = File { reads: 1, ..File::default() };
        for (number, line) in logical_lines(text) {
            let Some(directive) = line.trim_start().strip_prefix('#').map(str::trim_start) else {
                self.macros.words.scan(&line, &mut file.code);
                file.lines.push((file.code.len(), number));
                continue;
            };
            let (name, rest) = directive.split_at(directive.find(|c| !is_word_part(c)).unwrap_or(directive.len()));
            file.is_guarded |= name.starts_with("if") && file.code.is_empty();
            match name {
                "define" => self.macros.define(rest),
                "include" => self.has_include = true,
                "if" | "elif" | "line" => {
                    let mut tokens = Vec::new();
                    self.macros.words.scan(rest, &mut tokens);
                    self.conditions.push((Span { file: index, line: number, column: 0 }, tokens));
                }
                _ => continue,
            }
            self.has_changed = true;
        }
        file
    }

    pub fn check_directives(&mut self) -> Result<(), Diagnostic> {
        let mut expanded = Vec::new();
        for (span, tokens) in self.conditions.iter().filter(|_| self.has_changed) {
            expanded.clear();
            self.macros.expand(tokens, 0, &mut expanded).map_err(|excess| describe(&excess, *span, "the directive"))?;
            if expanded.len() > MAX_EXPRESSION_TOKENS {
                return Err(long_expression(*span));
            }
        }
        self.has_changed = false;
        Ok(())
    }

    pub fn check(&mut self) -> Result<(), Diagnostic> {
        self.check_directives()?;
        let (mut structs, keyword) = (Structs::default(), self.macros.words.token("struct"));
        let (mut expanded, mut total, mut run) = (Vec::new(), 0, 0);
        // An included file mostly comes before what includes it.
        for (&index, file) in self.files.iter().rev() {
            let mut rest = &file.code[..];
            while let Some(&first) = rest.first() {
                let position = file.code.len() - rest.len();
                let span = || {
                    let line = file.lines[file.lines.partition_point(|line| line.0 <= position)].1;
                    Span { file: index as u32, line, column: 0 }
                };
                expanded.clear();
                let outcome = self.macros.expand_first(rest, 0, &mut expanded);
                let name = self.macros.words.spelling(first);
                total += expanded.len() * file.reads;
                rest = match outcome {
                    Ok(rest) if expanded.len() <= MAX_TOKENS => rest,
                    _ => {
                        return Err(describe(&outcome.err().unwrap_or(Excess::Size), span(), &format!("`{name}`"))
                            .at_token(name));
                    }
                };
                if total > MAX_TOKENS {
                    return Err(Diagnostic::error(
                        span(),
                        format!("the shader is longer than the limit of {MAX_TOKENS} tokens"),
                    ));
                }
                for &token in &expanded {
                    run = if matches!(u8::try_from(token), Ok(b',' | b';' | b'{' | b'}')) { 0 } else { run + 1 };
                    if run > MAX_EXPRESSION_TOKENS {
                        return Err(long_expression(span()));
                    }
                    if structs.read(token, keyword) > MAX_STRUCT_MEMBERS {
                        let limit = format!("the limit of {MAX_STRUCT_MEMBERS}, counting those of its members");
                        return Err(Diagnostic::error(span(), format!("a struct has more members than {limit}")));
                    }
                }
            }
        }
        Ok(())
    }
}

fn describe(excess: &Excess, span: Span, subject: &str) -> Diagnostic {
    let message = match excess {
        Excess::Size => format!("{subject} expands to more than the limit of {MAX_TOKENS} tokens"),
        Excess::Depth => format!("{subject} expands through more than the limit of {} macros", macros::MAX_DEPTH),
    };
    Diagnostic::error(span, message)
}

fn long_expression(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("an expression is longer than the limit of {MAX_EXPRESSION_TOKENS} tokens"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> Option<String> {
        let mut guard = Guard::new("");
        guard.add(0, text).and_then(|()| guard.check()).err().map(|error| format!("{}: {error}", error.span.line))
    }

    #[test]
    fn macros_that_double_are_refused_where_they_are_used() {
        let chain: String = (0..40).map(|level| format!("#define A{} (A{level} + A{level})\n", level + 1)).collect();
        assert_eq!(refusal(&format!("{chain}float x = A9;")), None);
        assert!(refusal(&format!("{chain}float x = A40;")).unwrap().starts_with("41: `A40` expands"));
        let nested = |depth: usize| format!("#define D(x) x x\n{};{}", "D(".repeat(depth), ")".repeat(depth));
        assert_eq!(refusal(&nested(8)), None);
        assert!(refusal(&nested(40)).unwrap().starts_with("2: `D` expands"));
    }

    #[test]
    fn a_macro_may_name_itself_and_a_table_may_be_long() {
        assert_eq!(refusal("#define x (x + y)\n#define y (x * 2)\n#define f(a) f(a)\nint z = f(x);"), None);
        assert_eq!(refusal(&"1.0, ".repeat(50_000)), None);
        assert!(refusal(&"u + ".repeat(50_000)).unwrap().contains("an expression is longer"));
    }

    #[test]
    fn names_are_pasted_and_passed_as_the_preprocessor_does() {
        let mut macros = Macros::default();
        ["CAT(a, b) a ## b", "AB(x) x x", "ALIAS AB", "APPLY(f) f(1)"].iter().for_each(|line| macros.define(line));
        let (mut tokens, mut expanded) = (Vec::new(), Vec::new());
        macros.words.scan("CAT(A, B)(p) ALIAS(q) APPLY(AB)", &mut tokens);
        assert!(macros.expand(&tokens, 0, &mut expanded).is_ok());
        assert_eq!(expanded.iter().map(|&token| macros.words.spelling(token)).collect::<String>(), "ppqq11");
    }
}
