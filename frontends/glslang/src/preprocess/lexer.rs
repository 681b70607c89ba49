//! Splits one file into tokens, line by line. Comments and line continuations end here.

use std::ops::Range;
use std::rc::Rc;

use lunargoo_lang::Span;
use memchr::{memchr, memchr_iter, memchr2_iter, memchr3, memmem, memrchr};

use crate::tokens::Kind;

/// A token that is still a part of its file.
pub struct Lexeme {
    pub kind: Kind,
    pub range: Range<usize>,
    pub span: Span,
    pub follows_space: bool,
}

#[derive(Clone)]
pub struct Lexer {
    /// Without its line continuations.
    text: Rc<str>,
    /// Where each of those stood, and how many of them have been passed.
    joins: Rc<[usize]>,
    joins_passed: usize,
    at: usize,
    line_start: usize,
    pub file: u32,
    line: u32,
    /// Where a comment starts that the file does not end.
    pub open_comment: Option<Span>,
    /// The first line of code that a backslash made a part of the comment before it.
    pub swallowed: Option<Span>,
    /// The comments that have been passed and not yet taken, if any are wanted.
    comments: Option<Vec<Range<usize>>>,
    /// Where the last comment that was taken ends, if it began with `//`.
    line_comment_end: Option<usize>,
}

impl Lexer {
    pub fn new(text: &str, file: u32) -> Self {
        let (mut joined, mut joins) = (String::new(), Vec::new());
        let mut start = 0;
        for backslash in memchr_iter(b'\\', text.as_bytes()).filter(|at| text[at + 1..].starts_with('\n')) {
            joined += &text[start..backslash];
            joins.push(joined.len());
            start = backslash + 2;
        }
        Self {
            text: if joins.is_empty() { text.into() } else { (joined + &text[start..]).into() },
            joins: joins.into(),
            joins_passed: 0,
            at: 0,
            line_start: 0,
            file,
            line: 1,
            open_comment: None,
            swallowed: None,
            comments: None,
            line_comment_end: None,
        }
    }

    /// Those passed since the last call, each with whether it goes on from a `//` comment on the line before.
    /// The first call gives none.
    pub fn take_comments(&mut self) -> Vec<(String, bool)> {
        let take = |range: Range<usize>| {
            let (text, before) = (&self.text[range.clone()], self.line_comment_end);
            let gap = before.map(|end| self.text[end..range.start].trim_end_matches([' ', '\t']));
            self.line_comment_end = text.starts_with("//").then_some(range.end);
            (text.to_owned(), text.starts_with("//") && gap == Some("\n"))
        };
        self.comments.replace(Vec::new()).into_iter().flatten().map(take).collect()
    }

    /// Where `word` last stands by itself, even in a comment.
    pub fn last_offset_of(&self, word: &str) -> Option<usize> {
        let bytes = self.text.as_bytes();
        memmem::find_iter(bytes, word).filter(|at| !bytes.get(at + word.len()).is_some_and(is_word_part)).last()
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn spelling(&self, lexeme: &Lexeme) -> &str {
        &self.text[lexeme.range.clone()]
    }

    /// It stands at the end of a line.
    pub fn number_next_line(&mut self, line: u32) {
        self.span();
        self.line = line.wrapping_sub(1);
    }

    /// Where it stands.
    pub fn span(&mut self) -> Span {
        while let Some(&join) = self.joins.get(self.joins_passed).filter(|&&join| join <= self.at) {
            self.joins_passed += 1;
            self.start_line(join);
        }
        Span { file: self.file, line: self.line, column: (self.at - self.line_start) as u32 + 1 }
    }

    fn start_line(&mut self, start: usize) {
        self.line = self.line.wrapping_add(1);
        self.line_start = self.line_start.max(start);
    }

    /// The next token of this line.
    #[inline]
    pub fn next_in_line(&mut self) -> Option<Lexeme> {
        let follows_space = self.skip_space();
        let (kind, length) = first_token(&self.text[self.at..])?;
        let lexeme = Lexeme { kind, range: self.at..self.at + length, span: self.span(), follows_space };
        self.at += length;
        Some(lexeme)
    }

    /// Passes the rest of this line. False if it was the last.
    pub fn next_line(&mut self) -> bool {
        self.skip_to_line_end();
        self.span();
        let has_more = self.at < self.text.len();
        if has_more {
            self.at += 1;
            self.start_line(self.at);
        }
        has_more
    }

    /// From the start of a line, passes the whole lines that have no `#`, no `/*` and no continuation.
    pub fn skip_plain_lines(&mut self) {
        self.span();
        let end = self.joins.get(self.joins_passed).copied().unwrap_or(self.text.len());
        let rest = &self.text.as_bytes()[self.at..end];
        let stop = memchr2_iter(b'#', b'/', rest).find(|&at| matches!(rest[at..], [b'#', ..] | [b'/', b'*', ..]));
        let plain = &rest[..stop.unwrap_or(rest.len())];
        if let Some(last_end) = memrchr(b'\n', plain) {
            self.line = self.line.wrapping_add(memchr_iter(b'\n', plain).count() as u32);
            self.at += last_end + 1;
            self.line_start = self.at;
        }
    }

    /// It makes no tokens, since only a comment or a string can change where the line ends.
    fn skip_to_line_end(&mut self) {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            match rest {
                [] | [b'\n', ..] => return,
                [b'/', b'/' | b'*', ..] => self.skip_comment(),
                [b'"', ..] => self.at += string_length(rest),
                [_, after @ ..] => self.at += 1 + memchr3(b'\n', b'/', b'"', after).unwrap_or(after.len()),
            }
        }
    }

    /// Whether `spelling` comes next in this line. Either way, one token is passed.
    pub fn takes(&mut self, spelling: &str) -> bool {
        self.next_in_line().is_some_and(|lexeme| self.spelling(&lexeme) == spelling)
    }

    /// The `"name"` or `<name>` that comes next, in which nothing is special, and whether it is the second.
    pub fn header_name(&mut self) -> Option<(String, bool)> {
        self.skip_space();
        let rest = &self.text[self.at..];
        let is_system = rest.starts_with('<');
        let (name, close) = (rest.strip_prefix(['<', '"'])?, if is_system { '>' } else { '"' });
        let length = name.find([close, '\n']).filter(|&end| name[end..].starts_with(close))?;
        self.at += length + 2;
        Some((name[..length].to_owned(), is_system))
    }

    /// Whether there was any.
    #[inline]
    fn skip_space(&mut self) -> bool {
        let start = self.at;
        loop {
            let bytes = self.text.as_bytes();
            self.at +=
                bytes[self.at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | 0x0B | 0x0C)).count();
            if !matches!(bytes[self.at..], [b'/', b'/' | b'*', ..]) {
                return self.at > start;
            }
            self.skip_comment();
        }
    }

    #[inline(never)]
    fn skip_comment(&mut self) {
        if self.text.as_bytes()[self.at + 1] == b'/' { self.skip_line_comment() } else { self.skip_block_comment() }
    }

    fn skip_line_comment(&mut self) {
        let end = memchr(b'\n', &self.text.as_bytes()[self.at..]).map_or(self.text.len(), |length| self.at + length);
        let start = self.span();
        if let Some(&join) = self.joins.get(self.joins_passed).filter(|&&join| join < end) {
            let next = self.text[join..end].trim_start();
            if !next.is_empty() && !next.starts_with("//") {
                self.swallowed.get_or_insert(Span { line: start.line.saturating_add(1), column: 0, ..start });
            }
        }
        self.comments.iter_mut().for_each(|comments| comments.push(self.at..end));
        self.at = end;
    }

    fn skip_block_comment(&mut self) {
        let (start, text) = (self.at + 2, Rc::clone(&self.text));
        let rest = &text.as_bytes()[start..];
        let length = memchr_iter(b'/', rest).find(|&at| rest[..at].ends_with(b"*")).map(|at| at - 1);
        if length.is_none() {
            self.open_comment = Some(self.span());
        }
        self.at = length.map_or(text.len(), |length| start + length + 2);
        self.comments.iter_mut().for_each(|comments| comments.push(start - 2..self.at));
        memchr_iter(b'\n', &text.as_bytes()[start..self.at]).for_each(|end| self.start_line(start + end + 1));
    }
}

fn is_word_part(byte: &u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(*byte)]
}

/// The kind and length of the token that `text` starts with. `None` at the end of a line.
#[inline]
pub fn first_token(text: &str) -> Option<(Kind, usize)> {
    let bytes = text.as_bytes();
    Some(match *bytes {
        [] | [b'\n', ..] => return None,
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let is_hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
            let goes_on = |&at: &usize| match bytes[at] {
                b'+' | b'-' => !is_hexadecimal && matches!(bytes[at - 1], b'e' | b'E'),
                byte => byte == b'.' || is_word_part(&byte),
            };
            (Kind::Number, (0..bytes.len()).take_while(goes_on).count())
        }
        [first, ..] if is_word_part(&first) => (Kind::Name, bytes.iter().take_while(|byte| is_word_part(byte)).count()),
        [b'(' | b')' | b',' | b';' | b'.' | b'{' | b'}', ..] => (Kind::Symbol, 1),
        [b'"', ..] => (Kind::String, string_length(bytes)),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Kind::Symbol, 3),
        [first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b'^' | b'#' | b':'), second, ..] if first == second => {
            (Kind::Symbol, 2)
        }
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>' | b'&' | b'|' | b'^' | b'=' | b'!', b'=', ..] => {
            (Kind::Symbol, 2)
        }
        _ => (Kind::Symbol, text.chars().next()?.len_utf8()),
    })
}

/// One that is not closed ends with its line.
fn string_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match bytes[length..] {
            [] | [b'\n', ..] => return length,
            [b'"', ..] => return length + 1,
            [b'\\', b'"' | b'\\', ..] => 2,
            _ => 1,
        };
    }
}

/// Where `name` first stands in `text`, outside comments.
pub fn first_mention(text: &str, file: u32, name: &str) -> Option<Span> {
    let mut lexer = Lexer::new(text, file);
    loop {
        match lexer.next_in_line() {
            Some(lexeme) if lexer.spelling(&lexeme) == name => return Some(lexeme.span),
            None if !lexer.next_line() => return None,
            _ => {}
        }
    }
}
