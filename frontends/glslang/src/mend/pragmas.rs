//! The pragmas that say how exactly a shader is to be computed. They are kept for the driver too.

use lunargoo_lang::OPTIMIZE_OFF;

use crate::tokens::Unit;

/// Adds to `kept` what follows the word `pragma`.
pub fn read(unit: &Unit, kept: &mut Vec<String>) {
    let mut keep = |pragma: String| kept.extend((!kept.contains(&pragma)).then_some(pragma));
    // Where the code starts that is not to be optimised.
    let mut off_since = None;
    for directive in &unit.directives {
        match unit.spellings(directive)[..] {
            ["pragma", "optimize", "(", "off", ")"] => _ = off_since.get_or_insert(directive.position),
            ["pragma", "optimize", "(", "on", ")"] if off_since == Some(directive.position) => off_since = None,
            ["pragma", "optionNV", "(", option @ ("fastmath" | "fastprecision"), "off", ")"] => {
                keep(format!("optionNV({option} off)"));
            }
            _ => {}
        }
    }
    if off_since.is_some_and(|position| position < unit.code.len()) {
        keep(OPTIMIZE_OFF.to_owned());
    }
}
