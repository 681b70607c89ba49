//! What `--keep` names: outputs, which the linker must leave, and global constants. For those, the code has their values already, so they are only there to be read.

use lunargoo_lang::{Diagnostic, Result, Span, language};
use lunargoo_tree::Tree;

use crate::Options;
use crate::unit::Unit;

/// The names that are left for the linker.
pub fn outputs(units: &[Unit<'_>], options: &Options) -> Vec<String> {
    let is_constant = |name: &String| units.iter().flat_map(|unit| &unit.constants).any(|kept| kept.0 == *name);
    let is_output = |name: &String| {
        let mut globals = units.iter().flat_map(|unit| unit.shader.globals());
        globals.any(|(_, variable)| variable.storage.is_interface() && variable.visible_name() == name)
    };
    options.keep.iter().filter(|name| !is_constant(name) || is_output(name)).cloned().collect()
}

/// The names that nothing else in the output may be given.
pub fn reserved_names(unit: &Unit<'_>, options: &Options) -> Vec<String> {
    unit.constants.iter().map(|kept| &kept.0).chain(&options.keep_macros).cloned().collect()
}

/// With no precision, since hosts look for `const int name`.
pub fn declarations(unit: &Unit<'_>, tree: &Tree) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for (name, value) in &unit.constants {
        let target = &unit.target;
        if target.is_named() && (target.reserves(name, true) || !target.version.has(language::of_type(&value.ty))) {
            let message =
                format!("`{name}` cannot be kept, since the target {target} lacks its type or reserves its name");
            return Err(Diagnostic::error(Span::default(), message).at_token(name));
        }
        let text = lunargoo_backend_glsl::print_constant(tree, target, value);
        lines.push(format!("const {} {name} = {text};", value.ty));
    }
    Ok(lines)
}
