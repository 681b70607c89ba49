//! Modules with no names, translated apart for OpenGL, get one name for one thing and never for two.

use std::collections::BTreeSet;

use crate::support::Folder;

/// The names of the uniforms and blocks of a stage whose position or colour is `value`.
fn names(stage: &str, declarations: &str, value: &str) -> BTreeSet<String> {
    let (output, target) =
        if stage == "vert" { ("", "gl_Position") } else { ("layout(location = 0) out vec4 c;", "c") };
    let source = format!("#version 450\n{declarations}\n{output}\nvoid main() {{ {target} = {value}; }}");
    let folder = Folder::with(&[(&format!("a.{stage}"), &source)]);
    let line = format!("glslangValidator --quiet -V -g0 a.{stage} -o a.spv && lunargoo a.spv --target 300es");
    let output = folder.shell(&line).output();
    let declared = output.lines().filter(|line| line.contains("uniform "));
    declared.filter_map(|line| Some(line.trim_end_matches([';', '{', ' ']).rsplit(' ').next()?.to_owned())).collect()
}

#[test]
fn push_constants_are_named_by_offset_and_type() {
    let vertex = names("vert", "layout(push_constant) uniform P { vec4 a, b; } p;", "p.a + p.b");
    let fragment = "layout(push_constant) uniform P { layout(offset = 16) vec4 b; float c; } p;";
    assert_eq!(Vec::from_iter(vertex), ["Push_vec4_at0", "Push_vec4_at16"]);
    assert_eq!(Vec::from_iter(names("frag", fragment, "p.b * p.c")), ["Push_float_at32", "Push_vec4_at16"]);
}

#[test]
fn blocks_share_a_name_only_if_they_are_alike() {
    let shared = "struct L { vec4 a; }; layout(binding = 2) uniform S { L l; } s;";
    let own = "struct M { mat4 m; }; layout(binding = 0) uniform B { M a; } b;";
    let vertex = names("vert", &format!("{own}\n{shared}"), "b.a.m[0] + s.l.a");
    let own = "layout(binding = 0) uniform B { layout(offset = 64) vec4 a; } b;";
    let fragment = names("frag", &format!("{shared}\n{own}"), "b.a + s.l.a");
    let common = Vec::from_iter(vertex.intersection(&fragment));
    assert!(matches!(common[..], [only] if only.starts_with("Block_resource_0_2_")), "{vertex:?} {fragment:?}");
}
