//! Qualifiers as the source wrote them, from what glslang made of them.

use lunargoo_lang::{Diagnostic, Layout, LayoutName, Precision, Qualifiers, Result, Span};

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
    matches!(
        (entry.name, entry.value),
        (LayoutName::Shared | LayoutName::ColumnMajor, _) | (LayoutName::Stream, Some(0))
    )
}

/// `captures` says whether transform feedback takes a member of it.
pub fn drop_defaults(qualifiers: &mut Qualifiers, captures: bool) {
    let is_captured =
        captures || qualifiers.layout(LayoutName::XfbOffset).or(qualifiers.layout(LayoutName::XfbStride)).is_some();
    qualifiers.layout.retain(|entry| !is_default(entry) && (entry.name != LayoutName::XfbBuffer || is_captured));
}

pub fn drop_inherited(member: &mut Qualifiers, block: &Qualifiers) {
    member.keywords.retain(|keyword| !block.has(*keyword));
    let is_own = |entry: &Layout| match entry.name {
        LayoutName::XfbBuffer
        | LayoutName::XfbStride
        | LayoutName::Stream
        | LayoutName::BufferReference
        | LayoutName::BufferReferenceAlign => false,
        LayoutName::Location | LayoutName::Component | LayoutName::Offset | LayoutName::XfbOffset => true,
        LayoutName::ColumnMajor => block.layout(LayoutName::RowMajor).is_some(),
        _ => !block.layout.contains(entry),
    };
    member.layout.retain(is_own);
}
