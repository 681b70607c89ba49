//! Inlines the functions that a position goes through. Whether one is inlined otherwise depends on how often the rest of
//! the shader calls it, and the host can only have work that no call divides.

use lunargoo_gla::{Attribute, Shader, Value};
use lunargoo_lang::Span;
use rustc_hash::FxHashMap;

/// How many instructions the copies may add in all.
const MAX_GROWTH: usize = 20_000;

/// Returns the place of a call that had to stay.
pub fn inline(shader: &Shader) -> Option<Span> {
    let (mut sizes, mut growth, mut left) = (FxHashMap::<Value, usize>::default(), 0, None);
    for function in shader.functions_in_call_order().into_iter().filter(|&function| function != shader.main()) {
        let instructions = function.instructions();
        let inlined_size = |i: &Value| i.called().and_then(|callee| sizes.get(&callee).copied());
        let is_exact = instructions.iter().any(|i| shader.is_exact(*i) || inlined_size(i).is_some())
            || function.users().flat_map(Value::users).any(|user| shader.is_exact(user));
        // A look-up would lose the precision of the parameter that it names.
        let takes_handle = shader.signature_of(function).inputs().any(|input| input.ty.contains_opaque());
        if !is_exact || (takes_handle && shader.header.ceiling.is_some()) {
            continue;
        }
        let size: usize = instructions.iter().map(|i| inlined_size(i).unwrap_or(1)).sum();
        match growth + size * function.users().count() {
            total if total <= MAX_GROWTH => growth = total,
            _ => {
                left = function.users().next().map(|call| call.span());
                continue;
            }
        }
        function.add_attribute(Attribute::Named("alwaysinline"));
        sizes.insert(function, size);
    }
    if !sizes.is_empty() {
        shader.module().inline_marked();
        shader.functions().into_iter().for_each(|function| _ = function.remove_unreachable_blocks());
    }
    left
}
