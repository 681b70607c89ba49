//! Writes `docs/operations.md` from the table, and checks that the page is up to date.

use std::fmt::Write;

use super::{Effects, Glsl, Op, PrecisionRule};

const INTRODUCTION: &str = "\
# Operations

This page is generated from the operation table, `core/lang/src/ops/table.rs`, by
`LUNARGOO_BLESS=1 cargo test -p lunargoo-lang manual`. [The language](language.md) covers everything else.

Old spellings, such as `texture2DLod` or `anyInvocationARB`, share the row of the modern name. A built-in function
that glslang knows and that has no row goes through under its own name, and nothing is moved across it.

- **Desktop** and **ES** give the first version that has the operation in core.
- **Folded** is `exactly` where GLSL allows one result only. The others are not folded under `--float strict`, or
  where `precise` or `invariant` reaches them. An undefined result is never folded.
- **Expanded** operations can be written for a [target](targets.md) that lacks them.
- `genF`, `genI`, `genB`, `genN`, `genS` and `genT` are scalars or vectors of floats, integers, bools, numbers,
  signed numbers and anything, in any width. `vecN` is a scalar or vector of just that type.

| Operation | Prototype | Desktop | ES | Extensions | Effects | Result precision | Folded | Expanded |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |
";

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    let is_internal = |op: &Op| {
        matches!(op.info().effects, Effects::Marker | Effects::Access)
            || matches!(op, Op::At | Op::Cast | Op::Precise | Op::Unknown)
    };
    for info in Op::ALL.iter().filter(|op| !is_internal(op)).map(|op| op.info()) {
        let name = match info.glsl {
            Glsl::Prefix(symbol) | Glsl::Infix(symbol) => format!("`{}` ({})", symbol.replace('|', "\\|"), info.name),
            Glsl::Relation(symbol) => format!("`{symbol}`, `{}`", info.name),
            Glsl::Call | Glsl::Special => format!("`{}`", info.name),
        };
        let [desktop, es] =
            [info.since.desktop, info.since.es].map(|first| first.map_or(String::new(), |first| first.to_string()));
        let effects =
            if info.effects == Effects::Pure { String::new() } else { format!("{:?}", info.effects).to_lowercase() };
        let precision = if let PrecisionRule::Fixed(precision) = info.precision { precision.into() } else { "" };
        let folded = info.fold.map_or("", |_| if info.is_exact { "exactly" } else { "yes" });
        let expanded = if info.expands { "yes" } else { "" };
        let (prototype, extensions) = (info.prototype.0, info.since.extensions.join(", ").replace("GL_", ""));
        _ = writeln!(
            page,
            "| {name} | `{prototype}` | {desktop} | {es} | {extensions} | {effects} | {precision} | {folded} | {expanded} |"
        );
    }
    page
}

#[test]
fn the_page_agrees_with_the_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/operations.md");
    if std::env::var_os("LUNARGOO_BLESS").is_some() {
        std::fs::write(path, page()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page(),
        "docs/operations.md is out of date; it says how to write it again"
    );
}
