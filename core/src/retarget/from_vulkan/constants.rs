//! A specialisation constant becomes a macro, which the application may define before the text.
//!
//! One that a size or another constant depends on is fixed instead, since the rest of the translation needs its value.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::Storage;
use crate::ir::Shader;
use crate::ir::specialisation::{self, CONSTANT_ID};
use crate::retarget::Remap;
use crate::retarget::edit::layout_value;
use crate::retarget::needs::Needs;
use crate::structure::{Global, Program};
use crate::target::{Api, Target, feature};

/// It goes by the id, as Vulkan does.
pub fn constant_macro(id: u32) -> String {
    format!("GLA_CONSTANT_{id}")
}

/// Works on Top IR, so that the optimiser sees the values. Returns a record and a warning for each constant.
pub fn fix_sizes(shader: &Shader, target: &Target) -> Result<Vec<(Remap, Diagnostic)>> {
    if !target.leaves_vulkan() {
        return Ok(Vec::new());
    }
    let mut constants = Vec::new();
    let mut in_formulas = FxHashSet::default();
    for (root, variable) in shader.globals().into_iter().filter(|(_, v)| v.storage == Storage::Specialised) {
        variable.formula.iter().for_each(|formula| formula.names(&mut |name| _ = in_formulas.insert(name.to_owned())));
        let value = root.initializer().and_then(|value| shader.constant(value, &variable.ty));
        if let Some((id, value)) = layout_value(&variable.qualifiers, CONSTANT_ID).zip(value) {
            constants.push((variable, id, value));
        }
    }
    // The loops and indices of ES 1.00 can be checked only against numbers.
    let fixes_all = !target.has(feature::GENERAL_LOOPS);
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

/// SPIR-V keeps them as they are.
pub(super) fn record_macros(program: &Program, needs: &mut Needs<'_>) {
    for Global { variable, initializer } in program.globals.iter().filter(|_| needs.target.api == Api::OpenGl) {
        if let (Storage::Specialised, Some(id), Some(value)) =
            (variable.storage, layout_value(&variable.qualifiers, CONSTANT_ID), initializer)
        {
            let (name, value) = (variable.name.clone(), value.floats()[0]);
            needs.remaps.push(Remap::SpecialisationConstant { name, id, value, r#macro: Some(constant_macro(id)) });
        }
    }
}
