//! Warns where a shader's meaning rests on the device, which is not known when it is built.
//!
//! glslang folds `gl_MaxDrawBuffers` and predefines every extension's macro, so a fallback for a
//! weaker device would otherwise vanish without a word.

use lunargoo_core::diagnostic::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use crate::Limits;
use crate::ast::Program;
use crate::source::{is_word_part, without_comments};

/// `files` are the units, and then what they include.
pub fn find(files: &[&str], preamble: &str, limits: &Limits, program: &Program) -> Vec<Diagnostic> {
    let names =
        |directives: &str, name: &str| directives.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
    let mut seen: FxHashSet<String> = FxHashSet::default();
    let mut warnings = Vec::new();
    for (file, unit) in
        (0..).zip(files).filter(|(_, unit)| unit.contains("#if") || unit.contains("# ") || unit.contains("gl_M"))
    {
        let code = without_comments(unit);
        let lines: Vec<&str> = code.lines().collect();
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.contains("GL_") || line.contains("gl_M"))
        {
            let is_test = matches!(directive(line), Some("if" | "ifdef" | "ifndef" | "elif"))
                && !guards_only_set_up(&lines[index + 1..], line);
            for word in line.split(|c| !is_word_part(c)) {
                let rests_on_version = matches!(word, "GL_core_profile" | "GL_compatibility_profile" | "GL_es_profile")
                    || (word == "GL_ES" && program.states_version);
                let message = if word.starts_with("GL_") && is_test && !rests_on_version && !names(preamble, word) {
                    let state = if names(&program.predefined, word) { "defined" } else { "undefined" };
                    format!("`{word}` depends on the device, and is taken to be {state}; say which with -D or -U")
                } else {
                    // As the size of an input it is left to the driver again.
                    let value = limits
                        .assumed(word)
                        .filter(|_| word != "gl_MaxPatchVertices" || !line.contains("[gl_MaxPatchVertices]"));
                    let Some(value) = value else { continue };
                    format!("`{word}` depends on the device, and is taken to be {value}; give it with --limits")
                };
                if seen.insert(word.to_owned()) {
                    warnings.push(
                        Diagnostic::warning(Span { file, line: index as u32 + 1, column: 0 }, message).at_token(word),
                    );
                }
            }
        }
    }
    warnings
}

fn directive(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('#')?.trim_start().split(|c| !is_word_part(c)).next()
}

/// `#ifdef GL_ES` around nothing but precision statements, which the output keeps for ES alone.
fn guards_only_set_up(rest: &[&str], test: &str) -> bool {
    let mut guarded = rest.iter().map(|line| line.trim()).take_while(|line| directive(line) != Some("endif"));
    test.split(|c| !is_word_part(c)).filter(|word| word.starts_with("GL_")).eq(["GL_ES"])
        && guarded.all(|line| line.is_empty() || line.starts_with("precision "))
}
