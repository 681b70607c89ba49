//! Warns where a shader's meaning rests on the device, which is not known when it is built.
//!
//! `gl_MaxDrawBuffers` is folded and most extensions' macros are defined, so a fallback for a
//! weaker device would otherwise vanish without a word.

use lunargoo_core::diagnostic::Diagnostic;
use rustc_hash::FxHashSet;

use crate::Limits;
use crate::tokens::Unit;

pub fn find(units: &[Unit], limits: &Limits) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let mut warnings = Vec::new();
    for unit in units {
        let mut warn = |name: &str, span, assumed: &str| {
            let message = format!("`{name}` depends on the device, and is taken to be {assumed}");
            warnings.push(Diagnostic::warning(span, message).at_token(name));
        };
        for test in &unit.device_tests {
            let (name, state) =
                (unit.words.spelling(test.name.word), if test.was_defined { "defined" } else { "undefined" });
            if seen.insert(name) {
                warn(name, test.name.span, &format!("{state}; say which with -D or -U"));
            }
        }
        for index in (0..unit.code.len()).filter(|&index| unit.text(index).starts_with("gl_M")) {
            let name = unit.text(index);
            // As the size of an input it is left to the driver again.
            let is_size =
                name == "gl_MaxPatchVertices" && unit.text_before(index) == "[" && unit.text(index + 1) == "]";
            if let Some(value) = (!is_size && seen.insert(name)).then(|| limits.assumed(name)).flatten() {
                warn(name, unit.code[index].span, &format!("{value}; give it with --limits"));
            }
        }
    }
    warnings.sort_by_key(|warning| (warning.span.file, warning.span.line));
    warnings
}
