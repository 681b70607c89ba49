//! The comments and pragmas that are meant for someone else. They are printed again, so they must stay what they are.

use super::{Author, Preprocessor};
use crate::tokens::Token;

/// Those that we or glslang obey.
pub fn is_known_pragma(words: &[&str]) -> bool {
    const OF_GLSLANG: [&str; 5] = [
        "use_storage_buffer",
        "use_vulkan_memory_model",
        "use_variable_pointers",
        "use_replicated_composites",
        "glslang_binary_double_output",
    ];
    match words {
        [] | ["optimize" | "debug", ..] | ["STDGL", "invariant", ..] => true,
        ["optionNV", "(", "fastmath" | "fastprecision", "off", ")"] => true,
        [first, ..] => OF_GLSLANG.contains(first),
    }
}

impl Preprocessor<'_> {
    /// Takes the comments that have been passed since the last call.
    #[inline]
    pub(super) fn note_comments(&mut self) {
        if self.rules.host.wants_comments && self.author == Author::Shader {
            self.keep_comments();
        }
    }

    #[cold]
    fn keep_comments(&mut self) {
        let (comments, is_active) = (self.current.lexer.take_comments(), !self.is_skipping());
        for (text, continues) in comments.into_iter().filter(|_| is_active) {
            let text = inert(&text);
            match self.findings.comments.last_mut().filter(|_| continues) {
                Some(last) => last.extend(["\n", &text]),
                None => self.findings.comments.push(text),
            }
        }
    }

    /// `tokens` start with the word `pragma`. False if it cannot be passed on.
    pub(super) fn note_pragma(&mut self, tokens: &[Token]) -> bool {
        let line = format!("#{}", self.words.join(tokens));
        if line.trim_end().ends_with('\\') || opens_comment(&line) || line.contains(is_line_break) {
            self.warn(tokens[0], "is left out, since a driver would not end it where its line ends");
            return false;
        }
        // Hints for loops come again and again, and say nothing new once they stand at the top.
        if self.findings.pragmas.last() != Some(&line) {
            self.findings.pragmas.push(line);
        }
        true
    }

    /// For the text of an `#error`, of which any driver takes what is left.
    pub(super) fn note_stop(&mut self, message: &str) {
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || " _.,:;!?()+-=<>".contains(*c);
        self.findings.stop = Some(message.chars().filter(is_plain).take(200).collect());
    }
}

/// To some readers, at least.
fn is_line_break(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}')
}

/// With no line that a driver would join to the next, or end early.
fn inert(comment: &str) -> String {
    let line = |line: &str| line.replace(is_line_break, " ").trim_end_matches([' ', '\t', '\\']).to_owned();
    comment.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Drivers know no strings, so they would find `/*` inside one.
fn opens_comment(mut line: &str) -> bool {
    while let Some((_, inside)) = line.split_once("/*") {
        let Some((_, after)) = inside.split_once("*/") else { return true };
        line = after;
    }
    false
}
