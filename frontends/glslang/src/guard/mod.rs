//! Turns down input that would take glslang minutes or gigabytes, before glslang sees it.
//!
//! The preprocessor keeps to the first two limits as it goes. `docs/language.md` lists them all.

mod structs;

use lunargoo_lang::{Diagnostic, Result, Span};
use structs::Structs;

use crate::tokens::Unit;

pub const MAX_BYTES: usize = 16 << 20;
/// In one shader, once its macros are expanded.
pub const MAX_TOKENS: usize = 1_000_000;
/// With no comma, semicolon or brace among them.
pub const MAX_EXPRESSION_TOKENS: usize = 20_000;
const MAX_STRUCT_MEMBERS: usize = 10_000;

pub fn check(unit: &Unit) -> Result<()> {
    let (mut structs, mut run) = (Structs::default(), 0);
    for (index, token) in unit.code.iter().enumerate() {
        let text = unit.words.spelling(token.word);
        run = if matches!(text, "," | ";" | "{" | "}") { 0 } else { run + 1 };
        if run > MAX_EXPRESSION_TOKENS {
            return Err(long_expression(token.span));
        }
        if structs.read(text) > MAX_STRUCT_MEMBERS {
            let limit = format!("the limit of {MAX_STRUCT_MEMBERS}, counting those of its members");
            return Err(unit.error(index, format!("a struct has more members than {limit}")));
        }
    }
    Ok(())
}

pub fn long_expression(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("an expression is longer than the limit of {MAX_EXPRESSION_TOKENS} tokens"))
}
