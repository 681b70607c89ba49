//! Fixes each specialisation constant that a size or another constant depends on, where the target has none. The rest
//! of the translation needs its value.

use lunargoo_gla::{Shader, specialisation};
use lunargoo_lang::{Diagnostic, LayoutName, Remap, Result, Span, Storage, Target, feature};
use rustc_hash::FxHashSet;

/// Works on Top IR, so that the optimiser sees the values. Returns a record and a warning for each constant.
pub fn fix_sizes(shader: &Shader, target: &Target) -> Result<Vec<(Remap, Diagnostic)>> {
    if !target.leaves_vulkan() && target.is_glsl() {
        return Ok(Vec::new());
    }
    let mut constants = Vec::new();
    let mut in_formulas = FxHashSet::default();
    for (root, variable) in shader.globals_of(Storage::Specialised) {
        variable.formula.iter().for_each(|formula| formula.names(&mut |name| _ = in_formulas.insert(name.to_owned())));
        let value = shader.initializer(root, &variable.ty);
        if let Some((id, value)) = variable.qualifiers.number(LayoutName::ConstantId).zip(value) {
            constants.push((variable, id, value));
        }
    }
    // The loops and indices of ES 1.00 can be checked only against numbers.
    let fixes_all = !target.has(feature::GENERAL_LOOPS) || !target.language.has_open_constants();
    let sizes: FxHashSet<u32> = constants
        .iter()
        .filter(|(v, ..)| fixes_all || v.is_built_in() || shader.is_length(&v.name) || in_formulas.contains(&v.name))
        .map(|&(_, id, _)| id)
        .collect();
    // A work-group size that shares its id with a constant of the shader's takes that one's default.
    constants.sort_by_key(|(variable, ..)| variable.is_built_in());
    let mut fixed = Vec::new();
    for (variable, id, value) in constants.into_iter().filter(|(_, id, _)| sizes.contains(id)) {
        let name = variable.name.clone();
        if specialisation::fix(shader, &name, &value)? {
            let message =
                format!("the target cannot leave `{name}` open, so it is {value}; `--set` gives another value");
            let token = if variable.is_built_in() { "local_size" } else { &name };
            let warning = Diagnostic::warning(Span::default(), message).at_token(token);
            fixed.push((Remap::SpecialisationConstant { name, id, value: value.floats()[0], r#macro: None }, warning));
        }
    }
    Ok(fixed)
}
