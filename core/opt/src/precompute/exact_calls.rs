//! Inlines the functions that a position goes through. Whether one is inlined otherwise depends on how often the rest
//! of the shader calls it, and the host can only have work that no call divides.

use lunargoo_gla::{Shader, Value, reachable};
use lunargoo_lang::{Span, Storage};
use rustc_hash::FxHashMap;

use crate::analysis::precision::Precisions;

/// How many instructions the copies may add in all.
const MAX_GROWTH: usize = 20_000;

/// Returns whether it inlined any, and the place of a call that had to stay.
pub fn inline(shader: &Shader) -> (bool, Option<Span>) {
    let exact = shader.instructions().filter(|&i| shader.is_exact(i)).collect();
    let read = reachable(exact, |value: Value, next| next.extend(value.operands()));
    // A global stays in memory while any other function names it.
    let shares_global = |i: Value| {
        shader.access(i).is_some_and(|it| it.variable.storage == Storage::Private && read.contains(&it.root))
    };
    let (mut sizes, mut growth, mut left) = (FxHashMap::<Value, usize>::default(), 0, None);
    let mut chosen = Vec::new();
    for function in shader.functions_in_call_order().into_iter().filter(|&function| function != shader.main()) {
        let instructions = function.instructions();
        let inlined_size = |i: Value| i.called().and_then(|callee| sizes.get(&callee).copied());
        let is_wanted =
            instructions.iter().any(|&i| shader.is_exact(i) || shares_global(i) || inlined_size(i).is_some())
                || function.users().any(|call| read.contains(&call));
        if !is_wanted {
            continue;
        }
        let size: usize = instructions.iter().map(|&i| inlined_size(i).unwrap_or(1)).sum();
        let added = size * function.users().count();
        if growth + added > MAX_GROWTH || raises_a_handle(shader, function) {
            left = function.users().next().map(Value::span);
            continue;
        }
        growth += added;
        chosen.push(function);
        sizes.insert(function, size);
    }
    shader.inline(&chosen);
    (!sizes.is_empty(), left)
}

/// Inlined, a look-up would lose the precision of the parameter that it names.
fn raises_a_handle(shader: &Shader, function: Value) -> bool {
    let signature = shader.signature_of(function);
    (0..).zip(signature.inputs()).filter(|(_, input)| input.ty.contains_opaque()).any(|(index, parameter)| {
        let given = |call: Value| Precisions::infer(shader, call.block().function()).of(call.operand(index));
        function.users().filter_map(given).any(|given| Some(given) < parameter.qualifiers.precision)
    })
}
