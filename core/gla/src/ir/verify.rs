//! Says what is legal in each IR, and checks it.
//!
//! In both:
//! - LLVM's own verifier is content.
//! - Every `gla.*` call fits its row's prototype, and every path leads to the type that its call names.
//! - There is no address arithmetic, and a pointer is only ever the variable of an access.
//!
//! In Bottom IR also:
//! - Every `alloca` is a variable: no plain slots are left.
//! - Every instruction is a `gla.*` call, a call of the shader's own, a row of the table, a move of
//!   lanes or parts at constant indices, a phi or a terminator.
//! - Every type is one of GLSL's, and the target has every operator used on it.
//! - No constant index is out of range.
//! - No tuple is chosen by a phi or a select, and no handle unless the target is bindless.
//! - Control flow is reducible, and has a `switch` only if the target does.
//! - Every number that can have a precision has one.

use lunargoo_lang::{Capabilities, Diagnostic, Op, Result, Span, Type};

use super::{Callee, Native, Shader};
use crate::cfg::Cfg;
use crate::llvm::{Opcode, Value};

fn fault(instruction: Value, rule: &str) -> Diagnostic {
    Diagnostic::fault(instruction.span(), format!("{rule}: {instruction:?}"))
}

pub fn top(shader: &Shader) -> Result<()> {
    shader.module.verify().map_err(|message| Diagnostic::fault(Span::default(), message))?;
    for call in shader.module.functions().into_iter().filter_map(|function| function.users().next()) {
        if shader.callee(call).is_some_and(|callee| !fits_prototype(&callee)) {
            return Err(fault(call, "a call does not fit its prototype"));
        }
    }
    for instruction in shader.instructions() {
        if let Some(rule) = broken_top_rule(shader, instruction) {
            return Err(fault(instruction, rule));
        }
    }
    Ok(())
}

fn fits_prototype(callee: &Callee) -> bool {
    let parameters: Vec<Type> = callee.parameters.iter().map(|(_, ty)| ty.clone()).collect();
    callee.op.info().prototype.accepts(&callee.result, &parameters)
}

fn broken_top_rule(shader: &Shader, instruction: Value) -> Option<&'static str> {
    if instruction.ty().is_pointer() && !instruction.is(Opcode::Alloca) {
        return Some("a pointer is computed");
    }
    if !shader.callee(instruction)?.takes_place() {
        return None;
    }
    let Some(access) = shader.access(instruction) else { return Some("an access is to no variable") };
    let last = access.indexed_types().pop().zip(access.path.last());
    let reached = last.map_or(access.variable.ty.clone(), |(ty, index)| ty.part(index.as_int().unwrap_or(0) as u32));
    (reached != *access.ty()).then_some("a path leads to another type")
}

/// Only the rules that Bottom IR adds.
pub fn bottom(shader: &Shader, target: &Capabilities) -> Result<()> {
    for function in shader.functions() {
        if !Cfg::new(function).is_reducible() {
            let message = format!("`{}` has irreducible control flow", function.name());
            return Err(Diagnostic::fault(Span::default(), message));
        }
        for instruction in function.instructions() {
            if let Some(rule) = broken_bottom_rule(shader, target, instruction) {
                return Err(fault(instruction, rule));
            }
        }
    }
    Ok(())
}

fn broken_bottom_rule(shader: &Shader, target: &Capabilities, instruction: Value) -> Option<&'static str> {
    if instruction.is(Opcode::Alloca) {
        return shader.variable(instruction).is_none().then_some("a plain slot is left");
    }
    let Some(ty) = shader.glsl_type(instruction.ty()) else { return Some("GLSL has no such type") };
    let is_number = ty.is_number() && ty.takes_precision();
    if is_number
        && shader.header.ceiling.is_some()
        && !shader.is_marker(instruction)
        && shader.precision(instruction).is_none()
    {
        return Some("a number has no precision");
    }
    let is_choice = instruction.is_phi() || instruction.is(Opcode::Select);
    if is_choice && (matches!(ty, Type::Tuple(_)) || (ty.contains_opaque() && !target.bindless_handles)) {
        return Some("a tuple or a handle is chosen at run time");
    }
    if let Some(native) = Native::of(instruction) {
        let needs_full_integers = native.signed == Some(false) || !target.knows(native.op);
        let is_lane_select = native.op == Op::Select && native.operands[0].ty().is_vector();
        let is_missing = (needs_full_integers && !target.full_integers)
            || (is_lane_select && !ty.scalar().is_some_and(|scalar| target.has_lane_select(scalar)));
        return is_missing.then_some("the target lacks an operator");
    }
    if let Some(access) = shader.access(instruction) {
        let is_outside = access.indexed_types().iter().zip(&access.path).any(|(ty, &i)| is_out_of_range(ty, i));
        return is_outside.then_some("an index is out of range");
    }
    let is_legal = match instruction.opcode()? {
        Opcode::Call => shader.callee(instruction).is_some() || shader.called_function(instruction).is_some(),
        Opcode::ExtractElement => instruction.operand(1).as_int().is_some(),
        Opcode::InsertElement => instruction.operand(2).as_int().is_some(),
        Opcode::Switch => target.switch,
        Opcode::ShuffleVector | Opcode::ExtractValue | Opcode::InsertValue | Opcode::Phi => true,
        Opcode::Br | Opcode::Return | Opcode::Unreachable => true,
        _ => false,
    };
    (!is_legal).then_some("Bottom IR has no such instruction")
}

/// Whether `index` is a constant that no compiler would take as an index into `ty`.
pub fn is_out_of_range(ty: &Type, index: Value) -> bool {
    let length = if ty.part_count() == 0 { 1 << 31 } else { ty.part_count() };
    index.is_undefined() || index.as_int().is_some_and(|index| index >= length.into())
}
