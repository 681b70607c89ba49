//! Warns where a shader's meaning rests on the device, and the output cannot leave that to the device.

use lunargoo_lang::Diagnostic;
use rustc_hash::FxHashSet;

use crate::tokens::Unit;
use crate::{Limits, open_limits};

/// `open` has the limits that stayed names.
pub fn find(units: &[Unit], limits: &Limits, open: &[String]) -> Vec<Diagnostic> {
    let mut seen: FxHashSet<&str> = open.iter().map(String::as_str).collect();
    let mut warnings = Vec::new();
    for unit in units {
        let mut warn = |name: &str, span, assumed: &str| {
            let message = format!("`{name}` depends on the device, and is taken to be {assumed}");
            warnings.push(Diagnostic::warning(span, message).at_token(name));
        };
        if let Some(test) = unit.dialect_test.as_ref().filter(|_| seen.insert("GL_ES")) {
            let state = if test.was_defined { "defined" } else { "undefined" };
            warn("GL_ES", test.name.span, &format!("{state}; say which with -D or -U"));
        }
        for index in open_limits::mentions(unit) {
            let name = unit.text(index);
            if let Some(value) = seen.insert(name).then(|| limits.assumed(name)).flatten() {
                warn(name, unit.code[index].span, &format!("{value}; give it with --limits"));
            }
        }
    }
    warnings.sort_by_key(|warning| (warning.span.file, warning.span.line));
    warnings
}
