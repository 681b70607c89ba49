//! `#include`, and the relaxed errors of `-r`.

use crate::support::{Folder, assert_has, assert_lacks};

fn shader(lines: &str, value: &str) -> String {
    format!("#version 330\n{lines}\nuniform float u;\nout float o;\nvoid main() {{ o = {value}; }}\n")
}

#[test]
fn both_forms_are_found_with_or_without_the_extension() {
    for extension in ["", "#extension GL_GOOGLE_include_directive : require\n"] {
        let folder = Folder::with(&[
            ("src/a.frag", &shader(&format!("{extension}#include \"near.h\"\n#include <lib//far.h>"), "far(u) * NEAR")),
            ("src/near.h", "#define NEAR 3.0"),
            ("include/lib/far.h", "#include \"beside.h\"\nfloat far(float x) { return beside(x); }"),
            ("include/lib/beside.h", "float beside(float x) { return atanh(x); }\n"),
        ]);
        let output = folder.run("-I include src/a.frag").output();
        assert_has(&output, &["o = atanh(u) * 3.0;"]);
        assert_lacks(&output, &["include"]);
    }
}

#[test]
fn an_error_points_into_the_file_that_has_it() {
    let folder = Folder::with(&[("bad.h", "// one\n\nfloat f() { return missing; }\n"), ("good.h", "\n\n\n\n\n\n\n")]);
    for version in ["#version 330", "#version 100"] {
        folder
            .write("a.frag", format!("{version}\nprecision mediump float;\n#include \"good.h\"\n#include \"bad.h\"\n"));
        assert_has(&folder.run("a.frag").fails(1), &["bad.h:3:20", "return missing;"]);
        folder.write("a.frag", format!("{version}\n#include \"good.h\"\nvoid main() {{ absent; }}\n"));
        assert_has(&folder.run("a.frag").fails(1), &["a.frag:3:", "absent;"]);
    }
}

#[test]
fn a_late_error_points_into_the_file_too() {
    let folder = Folder::with(&[
        ("a.frag", &shader("#include \"slope.h\"", "slope(gl_FragCoord.x)").replace("330", "450")),
        ("slope.h", "\nfloat slope(float x) { return dFdxFine(x); }\n"),
    ]);
    assert_has(&folder.run("--target 300es a.frag").fails(1), &["slope.h:2:", "dFdxFine"]);
}

#[test]
fn a_missing_file_is_an_error_only_where_it_is_reached() {
    let folder = Folder::with(&[("a.frag", &shader("#ifdef WANTED\n#include \"café.h\"\n#endif", "u"))]);
    folder.run("a.frag").exits(0);
    assert_has(&folder.run("-D WANTED a.frag").fails(1), &["a.frag:3:", "cannot include `café.h`"]);
}

#[test]
fn guards_and_pragma_once_end_a_cycle() {
    let folder = Folder::with(&[
        ("a.frag", &shader("#include \"x.h\"\n#include \"y.h\"\n#include \"./x.h\"", "x + y")),
        ("x.h", "#pragma once\n#include \"y.h\"\nconst float x = 1.0;"),
        ("y.h", "#ifndef Y\n#define Y\n#include \"x.h\"\nconst float y = 2.0;\n#endif"),
    ]);
    let streams = folder.run("a.frag").exits(0);
    assert_has(&streams.out, &["o = 3.0;"]);
    assert_eq!(streams.err, "");
}

#[test]
fn a_cycle_that_does_not_end_is_named() {
    let folder = Folder::with(&[
        ("a.frag", &shader("#include \"x.h\"", "u")),
        ("x.h", "#include \"y.h\""),
        ("y.h", "#include \"x.h\""),
    ]);
    assert_has(&folder.run("a.frag").fails(1), &["cycle: x.h includes y.h includes x.h", "y.h:1:"]);
}

#[test]
fn an_included_file_is_decoded_and_keeps_what_glslang_forgets() {
    let folder = Folder::with(&[("a.frag", &shader("#include \"in.h\"", "level"))]);
    folder.write(
        "in.h",
        "\u{FEFF}// é\r\nsmooth in float level;".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    assert_has(&folder.run("a.frag").output(), &["smooth in float level;"]);
}

#[test]
fn each_dialect_has_its_own_includes() {
    let text = "#version 450\n#ifdef VULKAN\n#include \"vk.h\"\n#else\n#include \"gl.h\"\n#endif\n\
                void main() { gl_Position = vec4(gl_VertexIndex * SCALE); }";
    let folder = Folder::with(&[("a.vert", text), ("vk.h", "#define SCALE 5"), ("gl.h", "#define SCALE 9")]);
    assert_has(&folder.run("a.vert").output(), &["gl_VertexIndex * 5"]);
}

#[test]
fn relaxed_errors_are_mended_in_the_output() {
    let text = "precision mediump int;\n#version 100\nvarying float v;\nvoid main() { gl_FragColor = vec4(dFdx(v)); }";
    let folder = Folder::with(&[("a.frag", text)]);
    folder.run("a.frag").fails(1);
    let streams = folder.run("-r a.frag").exits(0);
    assert_has(&streams.err, &["warning", "#version", "GL_OES_standard_derivatives"]);
    folder.write("mended.frag", &streams.out);
    assert_eq!(folder.run("mended.frag").exits(0).err, "");
}
