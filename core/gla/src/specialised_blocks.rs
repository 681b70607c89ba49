//! Blocks with an array whose length is a specialisation constant. Their offsets are those of the default lengths.

use lunargoo_lang::{Constant, Diagnostic, Result, Rules, Span, Storage, Type, layout};
use rustc_hash::FxHashMap;

use crate::ir::Shader;

/// `ty` with each specialised length at its default, or at the value that it was fixed to.
pub fn with_known_lengths(shader: &Shader, ty: &Type) -> Type {
    let mut values: FxHashMap<String, Constant> = FxHashMap::default();
    let mut constants = shader.globals();
    constants.retain(|(_, v)| matches!(v.storage, Storage::Specialised | Storage::Const) && !v.ty.is_aggregate());
    // A formula names only earlier constants, but a fixed one is declared again at the end.
    constants.sort_by_key(|(_, variable)| variable.formula.is_some());
    for (root, variable) in constants {
        let value = match &variable.formula {
            Some(formula) => formula.given(&|name| values.get(name).cloned()).literal().cloned(),
            None => shader.initializer(root, &variable.ty),
        };
        values.extend(value.map(|value| (variable.name.clone(), value)));
    }
    layout::with_default_lengths(ty, &|name| values.get(name).map_or(1, |value| value.scalars[0].int() as u32))
}

/// Refuses such an array if it runs into another member.
pub fn check(shader: &Shader) -> Result<()> {
    for (_, variable) in shader.globals() {
        let has_offsets = matches!(variable.storage, Storage::Uniform | Storage::Buffer);
        let Some(block) = variable.block().filter(|_| has_offsets && variable.ty.contains_specialised_array()) else {
            continue;
        };
        let Type::Struct(sized) = with_known_lengths(shader, variable.ty.innermost()) else { continue };
        let placed = Rules::of_block(&variable).members(&sized);
        let mut order: Vec<usize> = (0..placed.len()).collect();
        order.sort_by_key(|&index| placed[index].offset);
        for (&array, &next) in order.iter().zip(&order[1..]) {
            let end = placed[array].offset.saturating_add(placed[array].rules.size(&sized.members[array].ty));
            if block.members[array].ty.contains_specialised_array() && end > placed[next].offset {
                let (array, offset, next) =
                    (&block.members[array].name, placed[next].offset, &block.members[next].name);
                let message = format!(
                    "a specialisation constant makes `{array}` end at byte {end}, but `{next}` starts at byte {offset}"
                );
                return Err(Diagnostic::error(Span::default(), message).at_token(next));
            }
        }
    }
    Ok(())
}
