//! Finds the GLSL type of a value. LLVM's integers have no sign, but a new variable needs the right one: below
//! highp, an `int` need not hold what a `uint` does.

use lunargoo_gla::{Opcode, Shader, Value};
use lunargoo_lang::Type;
use rustc_hash::FxHashSet;

/// For a slot, the type that it holds. What a value is made from counts for more than what it is used for.
pub fn type_of(shader: &Shader, value: Value) -> Type {
    let held = if value.is(Opcode::Alloca) { value.held_type() } else { value.ty() };
    let ty = declared(shader, value).or_else(|| shader.glsl_type(held)).expect("Top IR has only the types of GLSL");
    if !ty.is_integer() || value.is_constant() {
        return ty;
    }
    let sign = |ty: Type| ty.is_integer().then(|| ty.is_signed());
    let made = nearest(value, sources, |value| declared(shader, value).and_then(sign));
    let wanted =
        |value: Value| value.uses().into_iter().find_map(|(user, index)| wanted_by(shader, user, index).and_then(sign));
    ty.with_sign(made.or_else(|| nearest(value, destinations, wanted)).unwrap_or(true))
}

/// The type of a result, an argument, or a part of either.
fn declared<'c>(shader: &'c Shader, value: Value) -> Option<Type> {
    if value.is(Opcode::ExtractValue) {
        let whole = declared(shader, value.operand(0)).or_else(|| shader.glsl_type(value.operand(0).ty()))?;
        return Some(value.indices().into_iter().fold(whole, |ty, index| ty.part(index)));
    }
    if !value.is_instruction() && !value.is_constant() {
        let place =
            |function: Value<'c>| Some((function, function.arguments().iter().position(|&given| given == value)?));
        let (function, index) = shader.functions().into_iter().find_map(place)?;
        return Some(shader.signature(function)?.inputs().nth(index)?.ty.clone());
    }
    let of_own_function = || Some(shader.signature(shader.called_function(value)?)?.returned_type());
    shader.callee(value).map(|callee| callee.returned_type()).or_else(of_own_function)
}

fn wanted_by(shader: &Shader, user: Value, index: u32) -> Option<Type> {
    if user.is(Opcode::Return) {
        return Some(shader.signature(user.block().function())?.result.clone());
    }
    match shader.called_function(user) {
        Some(function) => Some(shader.signature(function)?.inputs().nth(index as usize)?.ty.clone()),
        None => shader.callee(user)?.inputs().nth(index as usize).cloned(),
    }
}

pub fn is_integer(value: Value) -> bool {
    value.ty().int_bits().is_some_and(|bits| bits > 1)
}

fn sources(value: Value<'_>) -> Vec<Value<'_>> {
    match value.opcode() {
        Some(Opcode::Alloca) => value.users().filter(|i| i.is(Opcode::Store)).map(|i| i.operand(0)).collect(),
        _ => value.operands().filter(|&operand| is_integer(operand) || operand.is(Opcode::Alloca)).collect(),
    }
}

fn destinations<'c>(value: Value<'c>) -> Vec<Value<'c>> {
    let onwards = |user: Value<'c>| match user.opcode()? {
        Opcode::Store => Some(user.operand(1)),
        Opcode::Call => None,
        _ => is_integer(user).then_some(user),
    };
    value.users().filter_map(onwards).collect()
}

/// Searches breadth first.
fn nearest<'c>(
    start: Value<'c>,
    next: fn(Value) -> Vec<Value>,
    sign: impl Fn(Value<'c>) -> Option<bool>,
) -> Option<bool> {
    let (mut found, mut seen, mut index) = (vec![start], FxHashSet::from_iter([start]), 0);
    while let Some(&value) = found.get(index) {
        if let Some(is_signed) = sign(value) {
            return Some(is_signed);
        }
        found.extend(next(value).into_iter().filter(|&other| !other.is_constant() && seen.insert(other)));
        index += 1;
    }
    None
}
