//! Keeps the parts of global declarations that glslang would forget or refuse.
//!
//! After such a declaration we add a constant whose name says what it had, so that the preprocessor
//! decides whether it counts. Lines stay as they are. `inout` may stand in an `#if` of its own, so it
//! also leaves a mark in its place: `centroid`, which no fragment output can otherwise have.
//!
//! ```text
//! inout vec4 colour;          centroid out vec4 colour; const int lunargoo_inout_colour_0 = 0;
//! layout(num_views = N) in;   layout(num_views = N) in; const int lunargoo_views0 = N;
//! ```

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use lunargoo_core::interface::Stage;

const NOTE_PREFIX: &str = "lunargoo_";
pub const VIEW_COUNT: &str = "lunargoo_views";
const HANDLE_LAYOUTS: [&str; 4] = ["bindless_sampler", "bindless_image", "bound_sampler", "bound_image"];

/// A name as it stands in a note, where underscores part the fields.
pub fn in_note(name: &str) -> String {
    name.replace('_', "U")
}

/// The word and the variable of a note, from its name: the prefix, those two, and a serial number.
pub fn read_note(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix(NOTE_PREFIX)?.rsplit_once('_')?.0.split_once('_')
}

/// `files` are those of one shader.
pub fn prepare(files: &[&str], stage: Stage) -> Vec<Rc<str>> {
    let mentions = |word: &str| files.iter().any(|text| text.contains(word));
    let fetches = stage == Stage::Fragment && mentions("_shader_framebuffer_fetch");
    let may_need_notes = fetches || mentions("GL_ARB_bindless_texture") || mentions("num_views");
    let has_smooth =
        |text: &str| text.match_indices("smooth").any(|(at, word)| !text[at + word.len()..].starts_with(is_word_part));
    let mut serial = 0;
    let prepare = |&text: &&str| {
        if may_need_notes || has_smooth(text) { with_notes(text, fetches, &mut serial).into() } else { text.into() }
    };
    files.iter().map(prepare).collect()
}

/// `serial` tells apart the notes on declarations of one name.
fn with_notes(text: &str, fetches: bool, serial: &mut usize) -> String {
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for declaration in global_declarations(text) {
        let word = |token: &Token| &text[token.range.clone()];
        let find = |wanted: &str, depth: usize| {
            declaration.iter().position(|token| word(token) == wanted && token.depth == depth)
        };
        let mut notes = String::new();
        let (inout, noncoherent) = (find("inout", 0).filter(|_| fetches), find("noncoherent", 1).filter(|_| fetches));
        let words = [("smooth", find("smooth", 0)), ("inout", inout), ("noncoherent", noncoherent)];
        for (name, found) in words.into_iter().chain(HANDLE_LAYOUTS.map(|layout| (layout, find(layout, 1)))) {
            for variable in declared_names(text, &declaration).filter(|_| found.is_some()) {
                _ = write!(notes, " const int {NOTE_PREFIX}{}_{}_{} = 0;", in_note(name), in_note(variable), serial);
            }
        }
        edits.extend(inout.map(|index| (declaration[index].range.clone(), "centroid out".to_owned())));
        if let Some(index) = noncoherent {
            // It goes with the comma beside it, or with the whole of `layout()`.
            let (first, last) = match [index - 1, index + 1].map(|beside| word(&declaration[beside]) == ",") {
                [true, _] => (index - 1, index),
                [_, true] => (index, index + 1),
                _ => (index.saturating_sub(2), index + 1),
            };
            edits.extend(
                declaration[first..=last].iter().map(|token| (token.range.clone(), " ".repeat(token.range.len()))),
            );
        }
        if let Some(index) = find("num_views", 1) {
            let value = declaration[index + 1..]
                .iter()
                .skip(1)
                .take_while(|token| token.depth > 1 || !matches!(word(token), "," | ")"));
            _ = write!(notes, " const int {VIEW_COUNT}{} = {};", serial, value.map(word).collect::<Vec<_>>().join(""));
        }
        let end = declaration.last().map_or(0, |semicolon| semicolon.range.end);
        edits.push((end..end, notes));
        *serial += 1;
    }
    edits.sort_by_key(|edit| edit.0.start);
    let (mut prepared, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        prepared.extend([&text[copied..range.start], &replacement]);
        copied = range.end;
    }
    prepared + &text[copied..]
}

struct Token {
    range: Range<usize>,
    /// How many round and square brackets are around it. A bracket counts itself.
    depth: usize,
}

/// With its lines where they were. Those that a comment adds to a directive end in a backslash.
pub fn without_comments(text: &str) -> String {
    let (mut code, mut rest) = (String::with_capacity(text.len()), text);
    let (mut is_directive, mut is_blank) = (false, true);
    while let Some(start) = rest.find(['/', '"']) {
        let (before, from) = rest.split_at(start);
        let line_start = before.rmatch_indices('\n').map(|(at, _)| at).find(|&at| !before[..at].ends_with('\\'));
        let line = before[line_start.unwrap_or(0)..].trim_start();
        if is_blank || line_start.is_some() {
            (is_directive, is_blank) = (line.starts_with('#'), line.is_empty());
        }
        let is_in_brackets = is_directive && line.contains("include") && line.contains('<') && !line.contains('>');
        let (length, is_comment) = match from.as_bytes() {
            _ if is_in_brackets => (from.find(['>', '\n']), false),
            [b'/', b'/', ..] => (from.find('\n'), true),
            [b'/', b'*', ..] => (from[2..].find("*/").map(|at| at + 4), true),
            // The name of an included file may hold `//`.
            [b'"', ..] => {
                (from[1..].find(['"', '\n']).map(|at| at + 1 + usize::from(from[at + 1..].starts_with('"'))), false)
            }
            _ => (Some(1), false),
        };
        let skipped;
        (skipped, rest) = from.split_at(length.unwrap_or(from.len()));
        is_blank &= is_comment;
        code.extend([before, if is_comment { " " } else { skipped }]);
        code.extend(skipped.matches('\n').map(|_| if is_directive { "\\\n" } else { "\n" }));
    }
    code + rest
}

/// Each line with its number, and with those that a backslash joins to it.
pub fn logical_lines(text: &str) -> impl Iterator<Item = (u32, Cow<'_, str>)> {
    let mut lines = (1..).zip(text.lines());
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut line = Cow::Borrowed(first);
        while line.ends_with('\\') {
            line.to_mut().pop();
            line.to_mut().push_str(lines.next().map_or(" ", |(_, next)| next));
        }
        Some((number, line))
    })
}

/// With its lines where they were, and all but its directives empty.
pub fn directives(text: &str) -> String {
    let (mut kept, mut count) = (String::new(), 1);
    for (number, line) in logical_lines(&without_comments(text)).filter(|line| line.1.trim_start().starts_with('#')) {
        kept.extend((count..number).map(|_| "\n").chain([&*line]));
        count = number;
    }
    kept + "\n"
}

/// Whether it has a `#version` line.
pub fn states_version(text: &str) -> bool {
    let is_it = |line: &str| line.trim_start().trim_start_matches('#').trim_start().starts_with("version");
    text.starts_with("#version") || (text.contains("version") && directives(text).lines().any(is_it))
}

pub fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The last word outside brackets before each comma, and before the semicolon.
fn declared_names<'t>(text: &'t str, declaration: &'t [Token]) -> impl Iterator<Item = &'t str> {
    let outside: Vec<&str> =
        declaration.iter().filter(|token| token.depth == 0).map(|token| &text[token.range.clone()]).collect();
    (1..outside.len())
        .filter_map(move |index| matches!(outside[index], "," | ";").then_some(outside[index - 1]))
        .filter(|name| name.starts_with(is_word_part))
}

/// The statements outside all braces, each with its semicolon. Directives and comments are skipped.
fn global_declarations(text: &str) -> Vec<Vec<Token>> {
    let (mut declarations, mut current) = (Vec::new(), Vec::new());
    let (mut start, mut depth, mut braces) = (0, 0_usize, 0_usize);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let line_end =
            || rest.match_indices('\n').map(|(at, _)| at).find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len());
        let (length, is_token) = match first {
            '#' => (line_end(), false),
            '/' if rest.starts_with("//") => (line_end(), false),
            '/' if rest.starts_with("/*") => (rest[2..].find("*/").map_or(rest.len(), |at| at + 4), false),
            _ if is_word_part(first) => (rest.find(|c| !is_word_part(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        depth += usize::from(matches!(first, '(' | '['));
        if is_token && braces == 0 {
            current.push(Token { range: start..start + length, depth });
        }
        match first {
            ')' | ']' => depth = depth.saturating_sub(1),
            '{' => (braces, current) = (braces + 1, Vec::new()),
            '}' => braces = braces.saturating_sub(1),
            ';' if braces == 0 => declarations.push(std::mem::take(&mut current)),
            _ => {}
        }
        start += length;
    }
    declarations
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_global_inout_becomes_an_output_and_a_parameter_stays() {
        let text = "#extension GL_EXT_shader_framebuffer_fetch : require\n\
                    layout(noncoherent) inout vec4 a[2], b; /* inout */ void f(inout int x);";
        let prepared = prepare(&[text], Stage::Fragment).remove(0);
        assert!(
            prepared.contains("\n                    centroid out vec4 a[2], b; const int lunargoo_inout_a_0 = 0;"),
            "{prepared}"
        );
        assert!(prepared.ends_with("lunargoo_noncoherent_b_0 = 0; /* inout */ void f(inout int x);"), "{prepared}");
    }
}
