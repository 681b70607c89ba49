//! Turns down input that would take glslang minutes or gigabytes, before glslang sees it.
//!
//! Sizes are worked out without expanding anything. `#if` is ignored, so the estimate errs upwards.

use lunargoo_core::diagnostic::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::source::{is_word_part, without_comments};

const MAX_BYTES: usize = 16 << 20;
/// What one use of a macro may expand to.
const MAX_EXPANSION: f64 = 1e6;
/// With no comma, semicolon or brace among them.
const MAX_EXPRESSION_TOKENS: usize = 20_000;
const MAX_MACRO_DEPTH: usize = 256;

pub fn check(file: u32, text: &str, preamble: &str) -> Result<(), Diagnostic> {
    let error = |line: u32, message: String| Diagnostic::error(Span { file, line, column: 0 }, message);
    if text.len() > MAX_BYTES {
        return Err(error(0, format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    if let Some(at) = text.find('\0') {
        return Err(error(0, format!("this is no text: byte {at} is NUL")));
    }
    if text.len() < MAX_EXPRESSION_TOKENS && !text.contains("define") && preamble.is_empty() {
        return Ok(());
    }
    let code = without_comments(text);
    let (mut macros, mut body, mut lines) = (Macros::default(), Vec::new(), Vec::new());
    let mut directive: Vec<&str> = Vec::new();
    for (number, line) in preamble.lines().map(|line| (0, line)).chain((1..).zip(code.lines())) {
        if directive.is_empty() && !line.trim_start().starts_with('#') {
            body.extend(tokens(line).filter(|token| !token.trim().is_empty()));
            lines.resize(body.len(), number);
            continue;
        }
        directive.extend(tokens(line));
        if !line.ends_with('\\') {
            macros.note(std::mem::take(&mut directive));
        }
    }

    let (mut index, mut run) = (0, 0);
    while index < body.len() {
        let (size, next) = macros.size_at(&body, index, &[], 0);
        run = if matches!(body[index], "," | ";" | "{" | "}") { 0 } else { run + 1 };
        if size[0] > MAX_EXPANSION {
            let message = format!("`{}` expands to more than the limit of {MAX_EXPANSION} tokens", body[index]);
            return Err(error(lines[index], message).at_token(body[index]));
        }
        if run > MAX_EXPRESSION_TOKENS {
            return Err(error(
                lines[index],
                format!("an expression is longer than the limit of {MAX_EXPRESSION_TOKENS} tokens"),
            ));
        }
        index = next;
    }
    Ok(())
}

/// Words, and every other character by itself.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = line.chars().next()?;
        let length =
            if is_word_part(first) { line.find(|c| !is_word_part(c)).unwrap_or(line.len()) } else { first.len_utf8() };
        let token;
        (token, line) = line.split_at(length);
        Some(token)
    })
}

/// A number of tokens: a constant, and then how often each parameter in scope is repeated.
type Size = Vec<f64>;

#[derive(Clone)]
struct Definition<'t> {
    parameters: Option<Vec<&'t str>>,
    body: Vec<&'t str>,
}

#[derive(Default)]
struct Macros<'t> {
    definitions: FxHashMap<&'t str, Definition<'t>>,
    sizes: FxHashMap<&'t str, Size>,
}

impl<'t> Macros<'t> {
    /// Of several definitions, the longest counts.
    fn note(&mut self, directive: Vec<&'t str>) {
        let is_text = |token: &&str| !token.trim().is_empty() && *token != "\\";
        let mut words = directive.iter().copied().enumerate().filter(|(_, token)| is_text(token)).skip(1);
        let (Some((_, "define")), Some((at, name))) = (words.next(), words.next()) else { return };
        let rest = &directive[at + 1..];
        let close = rest.iter().position(|&token| token == ")").filter(|_| rest[0] == "(");
        let parameters =
            close.map(|close| rest[..close].iter().copied().filter(|token| token.starts_with(is_word_part)).collect());
        let body: Vec<&str> = rest[close.map_or(0, |close| close + 1)..].iter().copied().filter(is_text).collect();
        if self.definitions.get(name).is_none_or(|known| known.body.len() < body.len()) {
            self.definitions.insert(name, Definition { parameters, body });
        }
    }

    fn size_of(&mut self, tokens: &[&'t str], parameters: &[&'t str], depth: usize) -> Size {
        let (mut total, mut index) = (vec![0.0; 1 + parameters.len()], 0);
        while index < tokens.len() {
            let (size, next) = self.size_at(tokens, index, parameters, depth);
            total.iter_mut().zip(size).for_each(|(sum, more)| *sum += more);
            index = next;
        }
        total
    }

    /// Of the token at `index` with any arguments, and where the next one stands.
    fn size_at(&mut self, tokens: &[&'t str], index: usize, parameters: &[&'t str], depth: usize) -> (Size, usize) {
        let (name, mut size) = (tokens[index], vec![0.0; 1 + parameters.len()]);
        let parameter = parameters.iter().position(|&parameter| parameter == name);
        let Some(definition) = self.definitions.get(name).filter(|_| parameter.is_none()) else {
            size[parameter.map_or(0, |place| place + 1)] = 1.0;
            return (size, index + 1);
        };
        if depth > MAX_MACRO_DEPTH {
            return (vec![f64::INFINITY; size.len()], tokens.len());
        }
        let takes_arguments = definition.parameters.is_some();
        if !self.sizes.contains_key(name) {
            let Definition { parameters, body } = definition.clone();
            // Within itself a macro is not expanded again.
            self.sizes.insert(name, vec![1.0; 1 + parameters.as_ref().map_or(0, Vec::len)]);
            let own = self.size_of(&body, &parameters.unwrap_or_default(), depth + 1);
            self.sizes.insert(name, own);
        }
        let own = self.sizes[name].clone();
        size[0] = own[0].max(1.0);
        let (arguments, next) = if takes_arguments { arguments(tokens, index + 1) } else { (Vec::new(), index + 1) };
        for (argument, repeats) in arguments.into_iter().zip(&own[1..]) {
            // An argument is expanded even if it is not used.
            let given = self.size_of(argument, parameters, depth + 1);
            size.iter_mut()
                .zip(given)
                .filter(|(_, given)| *given > 0.0)
                .for_each(|(sum, given)| *sum += given * repeats.max(1.0));
        }
        (size, next)
    }
}

/// The arguments in the parentheses at `open`, and what follows them.
fn arguments<'a, 't>(tokens: &'a [&'t str], open: usize) -> (Vec<&'a [&'t str]>, usize) {
    let (mut found, mut start, mut depth) = (Vec::new(), open + 1, 0);
    for (index, &token) in tokens.iter().enumerate().skip(open).take_while(|_| tokens[open] == "(") {
        depth += i32::from(token == "(") - i32::from(token == ")");
        if depth == 0 || (depth == 1 && token == ",") {
            found.push(&tokens[start..index]);
            start = index + 1;
        }
        if depth == 0 {
            return (found, start);
        }
    }
    (Vec::new(), open)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> Option<String> {
        check(0, text, "").err().map(|error| format!("{}: {error}", error.span.line))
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
}
