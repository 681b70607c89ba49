//! glslang's messages, as our diagnostics.

use lunargoo_lang::{Diagnostic, Span};

use crate::ast::{Message, Reply};
use crate::tokens::Unit;

pub fn collect(reply: &Reply, units: &[Unit]) -> Vec<Diagnostic> {
    // After its first error glslang stops, and what it says of stopping is no help.
    let up_to_error =
        reply.messages.iter().position(|message| message.is_error).map_or(reply.messages.len(), |index| index + 1);
    let mut diagnostics: Vec<Diagnostic> = reply.messages[..up_to_error].iter().map(located).collect();
    let has_error =
        |diagnostics: &[Diagnostic]| diagnostics.iter().any(|d| d.severity == lunargoo_lang::Severity::Error);
    if reply.program.is_none() && reply.spirv.is_none() && !has_error(&diagnostics) {
        diagnostics.push(of_linking(&reply.log, units));
    }
    diagnostics
}

fn located(message: &Message) -> Diagnostic {
    if message.is_ours {
        return Diagnostic::error(message.span, message.text.clone()).at_token(&message.token);
    }
    let text = message.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = text.trim_end_matches([':', ' ']);
    let token = message.token.trim();
    let described = match token {
        _ if text == "memory exhausted" => "blocks or parentheses are nested deeper than glslang can parse".to_owned(),

        "" => text.to_owned(),
        _ => format!("`{token}`: {text}"),
    };
    let make = if message.is_error { Diagnostic::error } else { Diagnostic::warning };
    make(message.span, described).at_token(token)
}

pub fn of_stray_character(stray: char) -> String {
    format!("{} (U+{:04X}) cannot be used outside a comment", name_of(stray), u32::from(stray))
}

/// Most of these look like ASCII, or like nothing.
fn name_of(stray: char) -> String {
    let name = match stray {
        '\u{A0}' | '\u{202F}' => "a no-break space",
        '\u{200B}'..='\u{200D}' | '\u{2060}' => "a zero-width space",
        '\u{FEFF}' => "a byte order mark",
        '\u{FFFD}' => "a byte that is not UTF-8",
        '\u{2018}'..='\u{201F}' => "a curly quote",
        '\u{2010}'..='\u{2015}' => "a dash",
        '\u{2212}' => "a typographic minus sign",
        _ if stray.is_whitespace() => "a typographic space",
        _ if stray.is_control() => "a control character",
        _ => return format!("the character `{stray}`"),
    };
    name.to_owned()
}

/// glslang gives no line for these, so point at the first mention of the name that it gives.
fn of_linking(log: &str, units: &[Unit]) -> Diagnostic {
    let mut lines = log.lines().skip_while(|line| !line.starts_with("ERROR: "));
    let first = lines.next().unwrap_or("glslang refused the shader");
    let summary = first
        .split_once(" stage: ")
        .map_or(first.trim_start_matches("ERROR: "), |(_, summary)| summary)
        .trim_end_matches([':', ' ']);
    let details: Vec<&str> = lines.take_while(|line| line.starts_with(' ')).map(str::trim).collect();
    let name = details
        .first()
        .and_then(|detail| detail.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next())
        .unwrap_or("");
    let mention = |unit: &Unit| unit.code.iter().find(|token| unit.words.spelling(token.word) == name).copied();
    let span = units.iter().find_map(mention).map_or(Span { line: 1, ..Span::default() }, |token| token.span);
    let message = match name {
        _ if summary.starts_with("Missing entry point") => "the shader has no `main` function".to_owned(),
        "" => summary.to_owned(),
        _ if details[0].contains('(') && !details[0].contains('"') => format!("`{name}`: {summary}"),
        _ => format!("{summary}: {}", details.join("; ")),
    };
    Diagnostic::error(span, message).at_token(name)
}
