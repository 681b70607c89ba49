//! glslang's messages, as our diagnostics.

use lunargoo_core::diagnostic::{Diagnostic, Span};

use crate::ast::{Message, Reply};

pub fn collect(reply: &Reply, units: &[&str]) -> Vec<Diagnostic> {
    // After its first error glslang stops, and what it says of stopping is no help.
    let up_to_error =
        reply.messages.iter().position(|message| message.is_error).map_or(reply.messages.len(), |index| index + 1);
    let mut diagnostics: Vec<Diagnostic> =
        reply.messages[..up_to_error].iter().map(|message| located(message, units)).collect();
    let has_error = |diagnostics: &[Diagnostic]| {
        diagnostics.iter().any(|d| d.severity == lunargoo_core::diagnostic::Severity::Error)
    };
    if reply.program.is_none() && reply.spirv.is_none() && !has_error(&diagnostics) {
        diagnostics.push(of_linking(&reply.log, units));
    }
    diagnostics
}

fn located(message: &Message, units: &[&str]) -> Diagnostic {
    if message.is_ours {
        return Diagnostic::error(message.span, message.text.clone()).at_token(&message.token);
    }
    let text = message.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = text.trim_end_matches([':', ' ']);
    let token = message.token.trim();
    let line = units
        .get(message.span.file as usize)
        .and_then(|unit| unit.lines().nth((message.span.line as usize).checked_sub(1)?));
    let stray = line.and_then(|line| line.split("//").next()?.chars().find(|c| !c.is_ascii()));
    let described = match stray {
        Some(stray) if token.contains('?') => {
            let text = format!("the character `{stray}` (U+{:04X}) cannot be used outside a comment", u32::from(stray));
            return Diagnostic::error(message.span, text).at_token(&stray.to_string());
        }
        _ if token == "subroutine" || (text.contains("SUBROUTINE")) => {
            "subroutines are not supported, since glslang does not parse them".to_owned()
        }
        _ if text == "memory exhausted" => "blocks or parentheses are nested deeper than glslang can parse".to_owned(),

        _ if token.is_empty() => text.to_owned(),
        _ => format!("`{token}`: {text}"),
    };
    let make = if message.is_error { Diagnostic::error } else { Diagnostic::warning };
    make(message.span, described).at_token(token)
}

/// glslang gives no line for these, so point at the first mention of the name that it gives.
fn of_linking(log: &str, units: &[&str]) -> Diagnostic {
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
    let mention = |(file, unit): (u32, &&str)| {
        Some(Span { file, line: (1..).zip(unit.lines()).find(|(_, line)| line.contains(name))?.0, column: 0 })
    };
    let span =
        (0..).zip(units).find_map(mention).filter(|_| !name.is_empty()).unwrap_or(Span { line: 1, ..Span::default() });
    let message = match name {
        _ if summary.starts_with("Missing entry point") => "the shader has no `main` function".to_owned(),
        "" => summary.to_owned(),
        _ if details[0].contains('(') && !details[0].contains('"') => format!("`{name}`: {summary}"),
        _ => format!("{summary}: {}", details.join("; ")),
    };
    Diagnostic::error(span, message).at_token(name)
}
