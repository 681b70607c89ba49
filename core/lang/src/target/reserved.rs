//! The words that later versions of GLSL took for themselves.

use crate::{Op, Since, Type, Version};

#[rustfmt::skip]
const KEYWORDS: &[(Since, &[&str])] = &[
    (
        Since::ALWAYS,
        &[
            "asm", "class", "union", "enum", "typedef", "template", "this", "goto", "inline", "noinline", "volatile",
            "public", "static", "extern", "external", "interface", "long", "short", "double", "half", "fixed",
            "unsigned", "input", "output", "hvec2", "hvec3", "hvec4", "fvec2", "fvec3", "fvec4", "sizeof", "cast",
            "namespace", "using", "switch", "default", "packed", "attribute", "varying", "lowp", "mediump", "highp",
            "precision", "invariant", "flat", "superp",
        ],
    ),
    (Since::both(120, 300), &["centroid"]),
    (Since::both(130, 300), &["case", "smooth", "noperspective", "layout", "common", "partition", "active", "filter"]),
    (Since::both(140, 300), &["shared"]),
    (
        Since::both(150, 300),
        &["patch", "sample", "subroutine", "coherent", "restrict", "readonly", "writeonly", "resource", "atomic_uint"],
    ),
    (Since::both(400, 310), &["precise"]),
    (Since::both(430, 310), &["buffer"]),
];

/// Whether a variable, member, type or function of that name would not compile.
pub(super) fn is_keyword(name: &str, version: Version) -> bool {
    let is_handle = is_handle("sampler", name) || is_handle("image", name);
    let is_number = |ty: Type| {
        ty.scalar().is_some_and(|scalar| scalar.bits() >= 32 && !name.contains("64"))
            && (1..=16).contains(&ty.size())
            && ty.lanes() <= 4
    };
    let has_new_types = version.has(Since::both(120, 300));
    let is_listed = KEYWORDS.iter().any(|(since, words)| version.has(*since) && words.contains(&name));
    is_listed || is_handle || (has_new_types && Type::parse(name, &|_| None).is_some_and(is_number))
}

pub(super) fn is_vulkan_keyword(name: &str) -> bool {
    let is_subpass = matches!(name.trim_start_matches(['i', 'u']), "subpassInput" | "subpassInputMS");
    matches!(name, "sampler" | "samplerShadow") || is_subpass || is_handle("texture", name)
}

/// Whether `name` is a type such as `usampler2DArray`, whose `kind` is `sampler`.
fn is_handle(kind: &str, name: &str) -> bool {
    let bare = name.strip_prefix(['i', 'u']).filter(|rest| rest.starts_with(kind)).unwrap_or(name);
    let Some(shape) = bare.strip_prefix(kind) else { return false };
    ["1D", "2D", "3D", "Cube", "Buffer"].iter().filter_map(|start| shape.strip_prefix(start)).any(|rest| {
        ["Rect", "MS", "Array", "Shadow"]
            .iter()
            .fold(rest, |rest, part| rest.strip_prefix(part).unwrap_or(rest))
            .is_empty()
    })
}

/// From ES 3.00 on, no global may have the name of a built-in function.
pub(super) fn is_built_in_function(name: &str, version: Version) -> bool {
    let (op, info) = (Op::named(name), Op::named(name).info());
    let is_function = op != Op::Unknown && op.is_function() && info.name == name;
    // glslang declares those of ES 3.20, and some of the desktop's, in every ES 3 version.
    version.is_es()
        && version.number >= 300
        && is_function
        && (info.since.es.is_some() || !info.since.extensions.is_empty())
}
