//! Qualifiers as the source wrote them, from what glslang made of them.

use lunargoo_lang::LayoutName::*;
use lunargoo_lang::{Diagnostic, Layout, Precision, Qualifiers, Result, Span, decorations};

use crate::ast;

/// All of them, inherited ones too.
pub fn convert(from: &ast::Qualifiers, precision: Option<Precision>, span: Span) -> Result<Qualifiers> {
    let mut qualifiers = Qualifiers { precision, keywords: Vec::new(), layout: from.layout.clone() };
    for word in &from.keywords {
        let refusal = || Diagnostic::error(span, format!("the qualifier `{word}` is not supported")).at_token(word);
        qualifiers.add(word.parse().map_err(|_| refusal())?);
    }
    for number in from.layout.iter().filter_map(|entry| entry.name.decoration()) {
        let why = match from.storage.as_str() {
            _ if !decorations::can_be_opaque(number) => "GLSL has a word of its own for it",
            "in" | "out" | "uniform" | "buffer" => continue,
            _ => "it is not on an input, an output, a uniform or a buffer",
        };
        let message = format!("`spirv_decorate({number})` is not supported, since {why}");
        return Err(Diagnostic::error(span, message).at_token("spirv_decorate"));
    }
    Ok(qualifiers)
}

fn is_default(entry: &Layout) -> bool {
    matches!((entry.name, entry.value), (Shared | ColumnMajor, _) | (Stream, Some(0)))
}

/// `captures` says whether transform feedback takes a member of it.
pub fn drop_defaults(qualifiers: &mut Qualifiers, captures: bool) {
    let is_captured = captures || qualifiers.layout(XfbOffset).or(qualifiers.layout(XfbStride)).is_some();
    qualifiers.layout.retain(|entry| !is_default(entry) && (entry.name != XfbBuffer || is_captured));
}

pub fn drop_inherited(member: &mut Qualifiers, block: &Qualifiers) {
    member.keywords.retain(|keyword| !block.has(*keyword));
    let is_own = |entry: &Layout| match entry.name {
        XfbBuffer | XfbStride | Stream | BufferReference | BufferReferenceAlign => false,
        Location | Component | Offset | XfbOffset => true,
        ColumnMajor => block.layout(RowMajor).is_some(),
        _ => !block.layout.contains(entry),
    };
    member.layout.retain(is_own);
}
