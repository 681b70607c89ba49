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

pub fn prepare(text: &str, stage: Stage) -> Cow<'_, str> {
    let fetches = stage == Stage::Fragment && text.contains("_shader_framebuffer_fetch");
    if !fetches
        && !text.contains("num_views")
        && !text.contains("GL_ARB_bindless_texture")
        && !text.match_indices("smooth").any(|(at, word)| !text[at + word.len()..].starts_with(is_word_part))
    {
        return Cow::Borrowed(text);
    }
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
                _ = write!(
                    notes,
                    " const int {NOTE_PREFIX}{}_{}_{} = 0;",
                    in_note(name),
                    in_note(variable),
                    edits.len()
                );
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
            _ = write!(
                notes,
                " const int {VIEW_COUNT}{} = {};",
                edits.len(),
                value.map(word).collect::<Vec<_>>().join("")
            );
        }
        let end = declaration.last().map_or(0, |semicolon| semicolon.range.end);
        edits.push((end..end, notes));
    }
    edits.sort_by_key(|edit| edit.0.start);
    let (mut prepared, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        prepared.extend([&text[copied..range.start], &replacement]);
        copied = range.end;
    }
    Cow::Owned(prepared + &text[copied..])
}

struct Token {
    range: Range<usize>,
    /// How many round and square brackets are around it. A bracket counts itself.
    depth: usize,
}

/// With its lines where they were.
pub fn without_comments(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(start) = rest.match_indices('/').map(|(at, _)| at).find(|&at| rest[at + 1..].starts_with(['/', '*']))
    {
        let comment = &rest[start..];
        let length =
            if comment.starts_with("//") { comment.find('\n') } else { comment[2..].find("*/").map(|at| at + 4) };
        let length = length.unwrap_or(comment.len());
        code.extend([&rest[..start], " "].into_iter().chain(comment[..length].matches('\n')));
        rest = &comment[length..];
    }
    code + rest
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
        let prepared = prepare(text, Stage::Fragment);
        assert!(
            prepared.contains("\n                    centroid out vec4 a[2], b; const int lunargoo_inout_a_0 = 0;"),
            "{prepared}"
        );
        assert!(prepared.ends_with("lunargoo_noncoherent_b_0 = 0; /* inout */ void f(inout int x);"), "{prepared}");
    }
}
