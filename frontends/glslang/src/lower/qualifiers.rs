//! Qualifiers as the source wrote them, from what glslang made of them.

use lunargoo_core::diagnostic::{Diagnostic, Result, Span};
use lunargoo_core::interface::{Layout, Qualifiers};
use lunargoo_core::types::Precision;

use crate::ast;

/// All of them, inherited ones too.
pub fn convert(from: &ast::Qualifiers, precision: Option<Precision>, span: Span) -> Result<Qualifiers> {
    let mut qualifiers = Qualifiers { precision, keywords: Vec::new(), layout: from.layout.clone() };
    for word in &from.keywords {
        qualifiers.add(
            word.parse().map_err(|_| {
                Diagnostic::error(span, format!("the qualifier `{word}` is not supported")).at_token(word)
            })?,
        );
    }
    Ok(qualifiers)
}

fn is_default(entry: &Layout) -> bool {
    matches!((entry.name.as_str(), entry.value), ("shared" | "column_major", _) | ("stream", Some(0)))
}

/// `captures` says whether transform feedback takes a member of it.
pub fn drop_defaults(qualifiers: &mut Qualifiers, captures: bool) {
    let is_captured = captures || qualifiers.layout("xfb_offset").or(qualifiers.layout("xfb_stride")).is_some();
    qualifiers.layout.retain(|entry| !is_default(entry) && (entry.name != "xfb_buffer" || is_captured));
}

pub fn drop_inherited(member: &mut Qualifiers, block: &Qualifiers) {
    member.keywords.retain(|keyword| !block.has(*keyword));
    let is_own = |entry: &Layout| match entry.name.as_str() {
        "xfb_buffer" | "xfb_stride" | "stream" | "buffer_reference" | "buffer_reference_align" => false,
        "location" | "component" | "offset" | "xfb_offset" => true,
        "column_major" => block.layout("row_major").is_some(),
        _ => !block.layout.contains(entry),
    };
    member.layout.retain(is_own);
}
