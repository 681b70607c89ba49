//! Spells the few declarations that the shaders around the one under test need.

use std::fmt::Write;

use lunargoo_lang::{Header, Keyword, LayoutName, Qualifiers, Stage, Storage, Struct, Type};

/// With no array dimensions.
pub fn name_of(ty: &Type) -> String {
    match ty.innermost() {
        Type::Struct(fields) => fields.name().to_owned(),
        other => other.to_string(),
    }
}

/// A value whose every component is the float `value`.
pub fn filled(ty: &Type, value: &str) -> String {
    let count = if ty.is_matrix() { ty.size() } else { 1 };
    format!("{ty}({})", vec![value; count as usize].join(", "))
}

/// The keyword for it in `stage`, in the version of `header`.
pub fn storage(header: &Header, stage: Stage, storage: Storage) -> &'static str {
    match storage {
        Storage::In if header.version.number < 130 && stage == Stage::Vertex => "attribute",
        Storage::In | Storage::Out if header.version.number < 130 => "varying",
        other => other.into(),
    }
}

/// Those that must match between stages, each with a space after it.
pub fn qualifiers(qualifiers: &Qualifiers, may_be_invariant: bool) -> String {
    let places =
        qualifiers.layout.iter().filter(|entry| matches!(entry.name, LayoutName::Location | LayoutName::Component));
    let places: Vec<String> = places.map(ToString::to_string).collect();
    let layout = if places.is_empty() { String::new() } else { format!("layout({}) ", places.join(", ")) };
    let is_kept =
        |keyword: &&Keyword| **keyword != Keyword::Precise && (**keyword != Keyword::Invariant || may_be_invariant);
    qualifiers.keywords.iter().filter(is_kept).fold(layout, |text, &keyword| text + keyword.into() + " ")
}

/// In braces.
pub fn members(fields: &Struct, may_be_invariant: bool) -> String {
    let mut text = "{ ".to_owned();
    for member in &fields.members {
        let qualifiers = qualifiers(&member.qualifiers, may_be_invariant);
        _ = write!(text, "{qualifiers}{} {}{}; ", name_of(&member.ty), member.name, member.ty.dimensions());
    }
    text + "}"
}

/// The definitions of the structs in these types, each after those that it holds.
pub fn structs<'t>(types: impl IntoIterator<Item = &'t Type>) -> String {
    fn add(ty: &Type, lines: &mut Vec<String>) {
        let Type::Struct(fields) = ty.innermost() else { return };
        fields.members.iter().for_each(|member| add(&member.ty, lines));
        let line = format!("struct {} {};\n", fields.name(), members(fields, false));
        if !fields.is_block && !lines.contains(&line) {
            lines.push(line);
        }
    }
    let mut lines = Vec::new();
    types.into_iter().for_each(|ty| add(ty, &mut lines));
    lines.concat()
}
