//! Rewrites what LLVM left that the target cannot say, by general rules.
//!
//! Guarantees: all that `ir/verify.rs` asks of Bottom IR, precision aside.

mod aggregates;
mod control;
mod counted_loops;
mod intrinsics;
mod operators;
mod reversals;
mod widths;

use lunargoo_gla::{Callee, Value};
use lunargoo_lang::{Diagnostic, Glsl, Op, Result, Span};

use super::{Session, constant_fold};

pub(super) fn run(s: &Session, function: Value) -> bool {
    control::make_reducible(function);
    constant_fold::bring_indices_into_range(s, function);
    aggregates::split_choices(s, function);
    // Each step may make what a later one rewrites.
    s.rewrite(function.instructions(), |test| intrinsics::test_for_one_bit(s, test));
    s.rewrite(function.instructions(), |shift| reversals::of_whole_word(s, shift));
    remove_dead_code(s, function);
    s.rewrite(function.instructions(), |i| intrinsics::expand(s, i).or_else(|| intrinsics::read_part_of_lane(s, i)));
    remove_dead_code(s, function);
    widths::widen(s, function);
    control::lower_switches(s, function);
    while s.rewrite(function.instructions(), |instruction| operators::rewrite(s, instruction)) {}
    control::split_at_merges(s, function);
    counted_loops::shape(s, function);
    remove_dead_code(s, function);
    true
}

/// The output declares the interface first, so a call that stood before a variable of its name is lost.
pub(super) fn check_names(s: &Session) -> Result<()> {
    // GLSL 1.10 keeps the names of functions and of variables apart.
    if !s.target.hides_built_ins {
        return Ok(());
    }
    let is_hidden = |callee: &Callee| callee.op.info().glsl == Glsl::Call && s.target.hides(&callee.name);
    for call in s.shader.functions().into_iter().flat_map(|function| s.shader.calls_in(function, is_hidden)) {
        if let Some(callee) = s.shader.callee(call) {
            let message =
                format!("`{}` is called here, and is later the name of a variable of the interface", callee.name);
            return Err(Diagnostic::error(call.span(), message));
        }
    }
    Ok(())
}

/// Two things can only be written as array constructors.
pub(super) fn check_constructors(s: &Session) -> Result<()> {
    if !s.target.forbids_array_constructors {
        return Ok(());
    }
    let refuse = |span: Span, what: &str| {
        Err(Diagnostic::error(span, format!("{what} must be an array constructor, and those are to be avoided")))
    };
    for (root, variable) in s.shader.globals() {
        if variable.storage.is_interface() && variable.ty.contains_array() && root.initializer().is_some() {
            return refuse(Span::default(), &format!("the initialiser of `{}`", variable.name));
        }
    }
    let gathers = |function| s.shader.calls_in(function, |callee| callee.op == Op::TextureGatherOffsets);
    match s.shader.functions_in_call_order().into_iter().flat_map(gathers).next() {
        Some(call) => refuse(call.span(), "the list of offsets of `textureGatherOffsets`"),
        None => Ok(()),
    }
}

/// Early, since LLVM would make masks and range checks of a `switch`, which such a target lacks too.
pub(super) fn lower_missing_switches(s: &Session, function: Value) -> bool {
    let is_missing = !s.target.switch;
    if is_missing {
        control::lower_switches(s, function);
    }
    is_missing
}

fn remove_dead_code(s: &Session, function: Value) {
    let assume = s.shader.module().function("llvm.assume");
    for instruction in lunargoo_gla::Cfg::new(function).instructions().into_iter().rev() {
        let is_assumption = assume.is_some() && instruction.called() == assume;
        let is_dead = !instruction.is_used() && !instruction.ty().is_void() && !s.shader.behaviour(instruction).writes;
        if (is_dead && !s.shader.is_marker(instruction)) || is_assumption {
            instruction.erase();
        }
    }
}
