//! What the author of a bad shader is told.

use crate::support::{BAD, FRAGMENT, Folder, assert_has, assert_lacks, lunargoo};

#[test]
fn an_error_gives_file_line_and_text_and_no_output() {
    for (name, line, text) in [
        ("errors/undeclared.frag", 7, "colour = vec4(brightness);"),
        ("errors/types.frag", 7, "float alpha = 1;"),
        ("errors/recursion.vert", 3, "int count(int n)"),
        ("errors/subroutine.frag", 4, "subroutine(Shadow) vec4 red() { return vec4(1.0, 0.0, 0.0, 1.0); }"),
    ] {
        let messages = lunargoo(&format!("-a test/{name}")).fails(1);
        assert_has(&messages, &["error", &format!("test/{name}:{line}:"), text]);
    }
}

#[test]
fn a_macro_from_the_options_does_not_shift_lines() {
    let folder = Folder::with(&[("bad.frag", BAD)]);
    assert_has(&folder.run("-D A -D B=2 bad.frag").fails(1), &["bad.frag:3:", "vec4(missing)"]);
}

#[test]
fn an_error_names_the_unit_that_it_is_in() {
    let folder = Folder::with(&[("good.frag", FRAGMENT), ("bad.frag", &BAD.replace("main", "other"))]);
    let messages = folder.run("good.frag bad.frag").fails(1);
    assert_has(&messages, &["bad.frag:3:"]);
    assert_lacks(&messages, &["good.frag"]);
}

#[test]
fn a_file_that_is_no_shader_is_refused() {
    let folder = Folder::with(&[]);
    for bytes in [&b""[..], b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff", b"#version 330\nvoid main() { /* never closed"] {
        folder.write("a.frag", bytes);
        assert_has(&folder.run("a.frag").fails(1), &["error", "a.frag"]);
    }
}

#[test]
fn the_bits_of_a_bindless_handle_are_refused_without_a_crash() {
    let text = "#version 450\n#extension GL_ARB_bindless_texture : require\nuniform sampler2D s; out uvec2 bits;\n\
                void main() { bits = uvec2(s); }";
    assert_has(&Folder::with(&[("a.frag", text)]).run("a.frag").fails(1), &["a.frag:4:", "bindless handle"]);
}

#[test]
fn a_call_that_a_later_uniform_would_hide_is_refused() {
    let text = "#version 330\nuniform float u; out float o;\nfloat f() { return step(u, 1.0); }\n\
                uniform float step;\nvoid main() { o = f() * step; }";
    assert_has(&Folder::with(&[("a.frag", text)]).run("a.frag").fails(1), &["a.frag:3:", "`step`"]);
}

#[test]
fn a_type_of_a_later_version_is_refused_without_a_crash() {
    for ty in ["mat4x3", "uint", "uvec2"] {
        let folder = Folder::with(&[("a.vert", &format!("#version 110\nvoid main() {{ {ty} m; }}"))]);
        assert_has(&folder.run("a.vert").fails(1), &["a.vert:2:", &format!("`{ty}`: undeclared")]);
    }
}

#[test]
fn a_type_of_a_later_version_is_a_name_like_any_other() {
    let text = "#version 110\nvoid main() { float a = 1.0, uint, mat2x3; uint = a + 1.0; mat2x3 = 3.0;\n\
                gl_Position = vec4(a, uint, mat2x3, 4.0); }";
    let streams = Folder::with(&[("a.vert", text)]).run("a.vert").exits(0);
    assert_has(&streams.out, &["vec4(1.0, 2.0, 3.0, 4.0)"]);
    assert_eq!(streams.err, "");
}

#[test]
fn what_glslang_cannot_handle_stops_no_other_shader() {
    let calling = |call: &str| format!("#version 460\nuniform sampler2D s; out vec4 o;\nvoid main() {{ {call}; }}");
    let folder = Folder::with(&[
        ("a.frag", &calling("o = texelProjFetch(s, ivec3(1), 0)")),
        ("b.frag", &calling("saturatedConvertEXT()")),
        ("c.frag", &calling("o = texelFetch(s, ivec2(1), 0)")),
    ]);
    let messages = folder.run("batch -j 1 a.frag b.frag c.frag --out-dir out").fails(1);
    assert_has(
        &messages,
        &["`texelProjFetch`: this function is not supported", "a.frag:3:", "b.frag:3:", "1 translated, 2 failed"],
    );
}

/// glslang would follow whatever pointer an earlier shader had left on the stack, which only valgrind always sees.
#[test]
fn precise_under_an_extension_that_warns_reads_nothing_unset() {
    let shader = "#version 150\n#extension GL_ARB_gpu_shader5 : warn\nprecise out vec4 x;\nvoid main() {}";
    let folder = Folder::with(&[("a.vert", shader)]);
    let run = folder.shell("valgrind --quiet --read-inline-info=no lunargoo --emit preprocessed a.vert").exits(0);
    assert_has(&run.out, &["precise"]);
    assert_lacks(&run.err, &["glslang::"]);
}

#[test]
fn a_block_with_the_name_of_a_function_is_refused() {
    let block = |name: &str| format!("#version 330\nvoid f() {{}}\nuniform {name} {{ float x; }};\nvoid main() {{}}");
    let folder = Folder::with(&[("a.frag", &block("f")), ("b.frag", &block("f")), ("c.frag", &block("g"))]);
    let messages = folder.run("batch -j 1 a.frag b.frag c.frag --out-dir out").fails(1);
    assert_has(&messages, &["the name of a function", "a.frag:3:", "b.frag:3:", "1 translated, 2 failed"]);
}
