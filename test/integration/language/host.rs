//! What the host puts before a shader, and what it reads from one.

use crate::support::{FRAGMENT, Folder, VERTEX, assert_has, assert_lacks};

fn with_line(line: &str) -> Folder {
    Folder::with(&[("a.frag", &FRAGMENT.replacen('\n', &format!("\n{line}\n"), 1))])
}

#[test]
fn pragmas_that_mean_nothing_here_are_passed_on_at_every_level() {
    let lines =
        "#pragma parameter A \"Gain  (é) {\" 1.0.0 0x\n#pragma mine(on) {\n#pragma mine(off)\n#pragma mine(on) {\n";
    let folder = with_line(&format!("{lines}#pragma debug(on)\n#if 0\n#pragma unseen\n#endif"));
    for level in ["-O0", "-O2", "-Os --obfuscate"] {
        let output = folder.run(&format!("a.frag {level}")).output();
        assert_has(&output, &[lines]);
        assert_lacks(&output, &["debug", "unseen"]);
    }
}

#[test]
fn a_pragma_that_would_swallow_code_is_left_out() {
    for line in ["#pragma a \\ ", "#pragma a \\// b", "#pragma a \"/*\"", "#pragma a \"\u{2028}int b;\""] {
        for options in ["", "-E"] {
            let streams = with_line(line).run(&format!("a.frag {options}")).exits(0);
            assert_lacks(&streams.out, &["#pragma"]);
            assert_has(&streams.err, &["is left out", "a.frag:2"]);
        }
    }
}

#[test]
fn comments_that_match_are_kept_where_they_are_active() {
    let folder = with_line(
        "// Copyright A\n// All rights reserved.\n\n// Other\n#ifdef B\n/* DRAWBUFFERS:01 */\n#else\n\
         int i; /* DRAWBUFFERS:0 */\n#endif",
    );
    for options in ["", "-Os", "-E"] {
        let output =
            folder.run(&format!("a.frag --keep-comments Copyright --keep-comments DRAWB.*: {options}")).output();
        assert_has(&output, &["\n// Copyright A\n// All rights reserved.\n/* DRAWBUFFERS:0 */\n"]);
        assert_lacks(&output, &["Other", ":01"]);
    }
    assert_lacks(&folder.run("a.frag").output(), &["Copyright"]);
    assert_has(&folder.run("a.frag --keep-comments '('").fails(2), &["--keep-comments"]);
}

#[test]
fn a_kept_comment_stays_a_comment() {
    let folder = with_line("// keep \\ \n/* keep *\\\\\n\n/ int hidden; */\n// keep \\\\\n\n");
    let output = folder.run("a.frag --keep-comments keep").output();
    assert_lacks(&output, &["\\"]);
    folder.write("b.frag", &output);
    assert_eq!(folder.run("b.frag").output(), folder.run("a.frag").output());
}

#[test]
fn a_kept_constant_has_a_line_of_its_own() {
    let folder = with_line("const int a = 1024 * 2, b = 3; const vec2 c = vec2(-40, 1); const int d[1] = int[](1);");
    folder.write("a.vert", VERTEX);
    for options in ["", "-Os --obfuscate", "--target 100", "--link a.vert"] {
        let output = folder.run(&format!("a.frag --keep a,b,c {options}")).output();
        assert_has(&output, &["\nconst int a = 2048;\nconst int b = 3;\nconst vec2 c = vec2(-40.0, 1.0);\n"]);
    }
    folder.run("a.frag -O0 --obfuscate --keep a,b,c -o b.frag").output();
    folder.run("b.frag").output();
    assert_has(&folder.run("a.frag --keep d").fails(1), &["`d` cannot be kept", "a.frag:2"]);
    assert_has(&folder.run("a.frag a.vert --link --keep e").fails(1), &["`e`"]);
}

#[test]
fn preprocessing_alone_takes_any_code_and_joins_no_tokens() {
    let text =
        "#version 300 es\n#include \"b.h\"\n#extension GL_A_b : enable\n  x = -M/S*N(a,\nb) ;\n#if FOG\nfog\n#endif\n";
    let folder = Folder::with(&[("a.frag", text), ("b.h", "#define M -1\n#define S\n#define N(a, b) b a\nfirst\n")]);
    let expected = "#version 300 es\nfirst\n#extension GL_A_b : enable\n  x = - -1/ *\nb a ;\nfog\n";
    assert_eq!(folder.run("-E -D FOG a.frag").output(), expected);
    assert_eq!(folder.run("--emit preprocessed -D FOG a.frag").output(), expected);
    assert_has(&folder.run("-E --keep-macro FOG a.frag").output(), &["#if FOG\nfog\n#endif\n"]);
    assert_has(&folder.run("-E a.frag").fails(1), &["a.frag:6"]);
}

const PRELUDE: &str = "#version 300 es\n#include \"precision.h\"\nuniform float iTime;\nout vec4 colour;\n\
                       void mainImage(out vec4 c, vec2 p);\nvoid main() { mainImage(colour, gl_FragCoord.xy); }\n";
const TOY: &str = "void mainImage(out vec4 c, vec2 p) {\n    c = vec4(fract(p * 0.01), sin(iTime), 1.0);\n}\n";

fn toy() -> Folder {
    Folder::with(&[("toy.frag", TOY), ("host/toy.glsl", PRELUDE), ("host/precision.h", "precision highp float;\n")])
}

#[test]
fn a_prelude_comes_after_the_version_and_keeps_its_own_lines() {
    let folder = toy();
    let run = || folder.run("toy.frag --prelude host/toy.glsl");
    assert!(run().output().starts_with("#version 300 es\n"));
    assert_has(&folder.run("verify toy.frag --prelude host/toy.glsl").output(), &["same"]);
    folder.write("toy.frag", format!("#version 310 es\n{TOY}"));
    assert!(run().output().starts_with("#version 310 es\n"));
    folder.write("toy.frag", TOY.replace("iTime", "iDate"));
    assert_has(&run().fails(1), &["toy.frag:2"]);
    folder.write("host/toy.glsl", PRELUDE.replace("out vec4 colour", "out vec5 colour"));
    assert_has(&run().fails(1), &["host/toy.glsl:4"]);
}

#[test]
fn a_prelude_is_a_file_that_is_read() {
    let folder = toy();
    folder.run("toy.frag --prelude host/toy.glsl -o out.frag --depfile out.d").output();
    assert_has(&folder.read("out.d"), &["host/toy.glsl:", "host/precision.h:"]);
    for file in ["host/toy.glsl", "host/precision.h"] {
        assert_has(&folder.run(&format!("toy.frag --prelude host/toy.glsl --in-place -o {file}")).fails(2), &["input"]);
    }
    let entry = "file = \"../toy.frag\"\noptions = \"--prelude toy.glsl\"\nemit = [\"glsl\", \"preprocessed\"]";
    folder.write("host/m.toml", format!("version = 1\n[[shader]]\n{entry}\n"));
    let build = || folder.run("batch --manifest host/m.toml --out-dir built").exits(0).err;
    assert_has(&build(), &["1 translated"]);
    assert_has(&build(), &["1 up to date"]);
    folder.write("host/toy.glsl", format!("{PRELUDE}uniform int iFrame;\n"));
    assert_has(&build(), &["1 translated"]);
    assert_has(&folder.read("built/toy.frag"), &["iFrame"]);
    assert_has(&folder.read("built/toy.frag.preprocessed.glsl"), &["iFrame", "mainImage"]);
}
