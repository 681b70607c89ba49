//! Chooses `int` or `uint` for the values where LLVM does not care, so that few conversions are
//! printed. The next step converts wherever two types differ, so at highp any choice is right. Below
//! it the two have different ranges, and a choice between values keeps the sign of its cast.

use lunargoo_gla::{Native, Opcode, Shader, Value};
use lunargoo_lang::{Op, Precision, Type};
use rustc_hash::FxHashMap;

/// Whether each value is signed. One that is left out is.
pub(super) fn choose<'c>(
    shader: &Shader,
    function: Value<'c>,
    instructions: &[Value<'c>],
) -> FxHashMap<Value<'c>, bool> {
    let mut produced: Vec<(Value, bool)> = Vec::new();
    let mut wanted: Vec<(Value, bool)> = Vec::new();
    let mut cast: Vec<(Value, bool)> = Vec::new();
    let sign_of = |(value, ty): (Value<'c>, &Type)| ty.is_integer().then(|| (value, ty.is_signed()));
    let signature = shader.signature_of(function);
    produced.extend(function.arguments().into_iter().zip(signature.inputs().map(|p| &p.ty)).filter_map(sign_of));
    for &i in instructions {
        if let Some(callee) = shader.callee(i) {
            produced.extend(sign_of((i, &callee.result)));
            wanted.extend(i.operands().zip(callee.inputs()).filter_map(sign_of));
            let is_narrow = callee.op == Op::At
                && i.operand(0).is_instruction()
                && shader.precision(i.operand(0)).is_some_and(|held| held < Precision::High);
            cast.extend(i.operands().zip(callee.inputs()).take(usize::from(is_narrow)).filter_map(sign_of));
        } else if let Some(called) = shader.called_function(i).and_then(|called| shader.signature(called)) {
            produced.extend(sign_of((i, &called.result)));
            wanted.extend(i.operands().zip(called.inputs().map(|p| &p.ty)).filter_map(sign_of));
        } else if let Some(signed) = Native::of(i).and_then(|native| native.signed) {
            produced.extend((!i.ty().is_bool()).then_some((i, signed)));
            wanted.extend(i.operands().map(|operand| (operand, signed)));
        } else if i.is(Opcode::Return) {
            wanted.extend(i.operands().zip([&signature.result]).filter_map(sign_of));
        }
    }

    let mut signs: FxHashMap<Value, bool> = produced.iter().copied().collect();
    let is_free = |value: Value| {
        let ty = value.ty();
        value.is_instruction() && value.called().is_none() && !ty.is_void() && !ty.is_float() && !ty.is_bool()
    };
    while let Some((choice, signed)) = cast.pop() {
        if (choice.is_phi() || choice.is(Opcode::Select)) && is_free(choice) && !signs.contains_key(&choice) {
            signs.insert(choice, signed);
            produced.push((choice, signed));
            cast.extend(choice.operands().map(|operand| (operand, signed)));
        }
    }
    // What a value is made from counts for more than what it is used for.
    for (seeds, backwards) in [(produced, false), (wanted, true)] {
        for (seed, signed) in seeds {
            let mut pending = if backwards { vec![seed] } else { seed.users().collect() };
            while let Some(value) = pending.pop() {
                if is_free(value) && !signs.contains_key(&value) {
                    signs.insert(value, signed);
                    pending.extend(value.users().chain(value.operands().filter(|_| backwards)));
                }
            }
        }
    }
    signs
}
