//! A unit's tokens as text again, in the lines that they came in.

use super::lexer::first_token;
use crate::tokens::Unit;

/// Deeper than this, a column is more likely that of a shader on one line.
const MAX_INDENT: usize = 64;

pub fn lines(unit: &Unit) -> Vec<String> {
    let mut lines = Vec::from_iter(unit.version.span.map(|_| format!("#version {}", unit.version.language())));
    let (mut directives, mut place) = (unit.directives.iter().peekable(), None);
    for index in 0..=unit.code.len() {
        while let Some(directive) = directives.next_if(|directive| directive.position == index) {
            lines.push(format!("#{}", unit.words.join(&directive.tokens)));
            place = None;
        }
        let Some(token) = unit.code.get(index) else { break };
        let (text, span) = (unit.text(index), token.span);
        // The arguments of a macro may lie on later lines than the rest of its body.
        match lines.last_mut().filter(|_| place.is_some_and(|(file, line)| file == span.file && line >= span.line)) {
            Some(line) if token.follows_space || would_join(unit.text_before(index), text) => line.extend([" ", text]),
            Some(line) => *line += text,
            None => {
                lines.push(" ".repeat((span.column as usize).saturating_sub(1).min(MAX_INDENT)) + text);
                place = Some((span.file, span.line));
            }
        }
    }
    lines
}

fn would_join(left: &str, right: &str) -> bool {
    (left == "/" && right.starts_with(['/', '*']))
        || first_token(&[left, right].concat()).is_some_and(|(_, length)| length != left.len())
}
