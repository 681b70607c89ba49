//! Gives a back end the form that it asked for.
//!
//! It runs after optimisation, so that no pass puts together again what was taken apart here.

mod hoist_discards;
mod scalarise;

use lunargoo_gla::{Callee, Pass, Value};
use lunargoo_lang::{Diagnostic, Result};

use super::{Level, Session, algebra, constant_fold, legalise, precision_casts};
use crate::retarget;

/// Far more than any chain of expansions takes. One that goes on has come back to an operation that it replaced.
const MAX_ROUNDS: usize = 12;
/// Each takes instructions of its own once a comparison is taken apart.
const MAX_COMPARED_SCALARS: u64 = 16_384;

pub fn grant(s: &Session) -> Result<()> {
    let settings = s.settings;
    if settings.hoists_discards {
        s.each("hoist_discards", hoist_discards::hoist)?;
    }
    if !settings.scalarize && settings.decomposed.is_empty() {
        return Ok(());
    }
    check_comparisons(s)?;
    take_apart(s)?;
    if settings.level != Level::None {
        // Single lanes have constants and identities that their vectors had not.
        s.each("constant_fold", constant_fold::run)?;
        s.each("precision_casts", precision_casts::run)?;
        s.each("algebra", algebra::run)?;
        take_apart(s)?;
    }
    s.llvm(&[Pass::EarlyCse, Pass::Adce]);
    for instruction in s.shader.instructions() {
        if let Some(op) = s.shader.op(instruction).filter(|op| settings.decomposed.contains(op)) {
            let message = format!("the back end has no `{}`, and there is no other way to say it here", op.info().name);
            return Err(Diagnostic::error(instruction.span(), message));
        }
    }
    Ok(())
}

fn take_apart(s: &Session) -> Result<()> {
    // What LLVM has made of the operations must first be rows of the table again.
    s.each("legalise", legalise::run)?;
    s.each("decompose", decompose)?;
    if s.settings.scalarize {
        s.each("scalarise", scalarise::split)?;
    }
    Ok(())
}

fn is_unwanted(s: &Session, callee: &Callee) -> bool {
    s.settings.decomposed.contains(&callee.op) || (s.settings.scalarize && scalarise::mixes_lanes(callee))
}

fn check_comparisons(s: &Session) -> Result<()> {
    for call in s.shader.instructions() {
        let is_too_large = |callee: &Callee| callee.inputs().any(|ty| ty.size() > MAX_COMPARED_SCALARS);
        if s.shader.callee(call).is_some_and(|callee| is_unwanted(s, &callee) && is_too_large(&callee)) {
            let message = format!("a comparison of more than {MAX_COMPARED_SCALARS} numbers cannot be taken apart");
            return Err(Diagnostic::error(call.span(), message));
        }
    }
    Ok(())
}

fn decompose(s: &Session, function: Value) -> bool {
    let is_unwanted = |callee: &Callee| is_unwanted(s, callee);
    (0..MAX_ROUNDS).take_while(|_| !retarget::expand(&s.b, function, &is_unwanted).is_empty()).count() > 0
}
