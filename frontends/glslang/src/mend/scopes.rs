//! Puts braces around the body of each loop that has none, since glslang's scopes end too late without them.
//!
//! ```text
//! for (int n = 0; n < 4; n++) if (c) f(); n = 7;     It looks `n` up while it seeks an `else`, and finds the index.
//! do bool more = false; while (more);                The body's variable hides the one that the condition means.
//! ```

use super::Edits;
use crate::tokens::Unit;

/// A statement that has begun, and waits for one within it.
#[derive(Clone, Copy)]
enum Open {
    Block,
    If,
    /// Or a `switch`.
    Else,
    /// With the index at which its body starts.
    Loop(usize),
    Do(usize),
}

pub fn close(unit: &Unit, edits: &mut Edits) {
    if !["for", "while", "do"].into_iter().any(|keyword| unit.words.has(keyword)) {
        return;
    }
    let mut at = 0;
    while at < unit.code.len() {
        let starts_function = unit.text(at) == "{" && matches!(unit.text_before(at), ")" | "]");
        at = if starts_function { function_body(unit, at, edits).unwrap_or(usize::MAX) } else { at + 1 };
    }
}

/// The index after it, or `None` for a mistake, which is glslang's to report.
fn function_body(unit: &Unit, mut at: usize, edits: &mut Edits) -> Option<usize> {
    let mut open = Vec::new();
    loop {
        let (begun, next) = match unit.text(at) {
            "{" => (Some(Open::Block), at + 1),
            "if" => (Some(Open::If), after_brackets(unit, at + 1)?),
            "switch" if unit.text(at + 1) == "(" => (Some(Open::Else), after_brackets(unit, at + 1)?),
            "for" | "while" => {
                let body = after_brackets(unit, at + 1)?;
                keep_condition(unit, at, body, edits);
                (Some(Open::Loop(body)), body)
            }
            "do" => (Some(Open::Do(at + 1)), at + 1),
            // An attribute, such as `[[unroll]]`.
            "[" => {
                at = after_brackets(unit, at)?;
                continue;
            }
            "}" => matches!(open.pop()?, Open::Block).then_some((None, at + 1))?,
            "case" | "default" if unit.version.number >= 130 => (None, after_simple_statement(unit, at, ":")?),
            _ => (None, after_simple_statement(unit, at, ";")?),
        };
        at = next;
        match begun {
            Some(statement) => open.push(statement),
            None => at = finish(unit, &mut open, at, edits)?,
        }
        if open.is_empty() {
            return Some(at);
        }
    }
}

/// A statement has ended before `at`. So do those that it was the last part of.
fn finish(unit: &Unit, open: &mut Vec<Open>, mut at: usize, edits: &mut Edits) -> Option<usize> {
    while let Some(statement) = open.pop_if(|statement| !matches!(statement, Open::Block)) {
        if let Open::Loop(body) | Open::Do(body) = statement
            && unit.text(body) != "{"
        {
            edits.insert(body, "{");
            edits.insert(at, "}");
        }
        match statement {
            Open::If if unit.text(at) == "else" => {
                open.push(Open::Else);
                return Some(at + 1);
            }
            Open::Do(_) => at = after_simple_statement(unit, at, ";")?,
            _ => {}
        }
    }
    Some(at)
}

/// glslang takes `while (const bool more = false)` for a loop with no condition.
fn keep_condition(unit: &Unit, keyword: usize, body: usize, edits: &mut Edits) {
    let start =
        if unit.text(keyword) == "for" { after_simple_statement(unit, keyword + 2, ";") } else { Some(keyword + 2) };
    if let Some(start) = start.filter(|&start| start < body && unit.text(start) == "const") {
        edits.replace(start, "");
    }
}

fn after_brackets(unit: &Unit, start: usize) -> Option<usize> {
    let mut depth = 0_usize;
    for at in start..unit.code.len() {
        match unit.text(at) {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 1 => return Some(at + 1),
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            _ if depth == 0 => return None,
            _ => {}
        }
    }
    None
}

fn after_simple_statement(unit: &Unit, mut at: usize, end: &str) -> Option<usize> {
    // The colons of `?:` end no label.
    let mut questions = 0;
    loop {
        match unit.text(at) {
            "" | ")" | "]" | "}" => return None,
            "(" | "[" | "{" => at = after_brackets(unit, at)? - 1,
            "?" => questions += 1,
            ":" if questions > 0 => questions -= 1,
            text if text == end => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}
