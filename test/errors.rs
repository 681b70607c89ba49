//! What the author of a bad shader is told.

use crate::support::{BAD, FRAGMENT, Folder, assert_has, assert_lacks, lunargoo};

#[test]
fn an_error_gives_file_line_and_text_and_no_output() {
    for (name, line, text) in [
        ("error-undeclared.frag", 7, "colour = vec4(brightness);"),
        ("error-types.frag", 7, "float alpha = 1;"),
        ("error-recursion.vert", 3, "int count(int n)"),
        ("error-subroutine.frag", 3, "subroutine vec4 Shade();"),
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
