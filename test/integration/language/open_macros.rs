//! Macros and limits that are not known until a shader is loaded.

use crate::support::{Folder, assert_has, assert_lacks};

fn fragment(version: &str, declarations: &str, body: &str) -> Folder {
    let (input, output, colour) =
        if version == "100" { ("varying", "", "gl_FragColor") } else { ("in", "out vec4 colour;", "colour") };
    let text = format!(
        "#version {version}\n{declarations}\nprecision mediump float; {input} vec4 v; {output}\n\
         void main() {{ vec4 c = v;\n{body}\n{colour} = c; }}\n"
    );
    Folder::with(&[("a.frag", &text)])
}

/// With each of `settings`, the output must be the very text that the source gives with that setting decided.
#[track_caller]
fn assert_holds_each(folder: &Folder, options: &str, settings: &[&str]) -> String {
    let output = folder.run(&format!("a.frag {options}")).output();
    folder.write("kept.frag", &output);
    let words = |text: String| text.split_whitespace().collect::<String>();
    for setting in settings {
        folder.run(&format!("a.frag {options} {setting} -o decided.frag")).output();
        let [kept, decided] = ["kept", "decided"].map(|name| folder.run(&format!("-E {name}.frag {setting}")).output());
        assert_eq!(words(kept), words(decided), "with {setting}, in:\n{output}");
    }
    output
}

#[test]
fn each_setting_of_the_device_is_translated_and_what_is_equal_is_shared() {
    let folder = fragment(
        "100",
        "#ifdef GL_OES_standard_derivatives\n#extension GL_OES_standard_derivatives : enable\n#endif\n\
         #if GL_FRAGMENT_PRECISION_HIGH\nuniform highp float u;\n#else\nuniform mediump float u;\n#endif",
        "c.y = u;\n#ifdef GL_OES_standard_derivatives\nc.x = dFdx(v.y);\n#endif",
    );
    let settings = ["-D", "-U"].map(|how| format!("{how} GL_OES_standard_derivatives -D GL_FRAGMENT_PRECISION_HIGH"));
    let output = assert_holds_each(&folder, "", &[&settings[0], &settings[1]]);
    for once in ["void main", "#extension", "uniform"] {
        assert_eq!(output.matches(once).count(), 1, "{output}");
    }
    let weakest = folder.run("-E kept.frag -U GL_OES_standard_derivatives -U GL_FRAGMENT_PRECISION_HIGH").output();
    assert_lacks(&weakest, &["#if", "highp", "dFdx"]);
    assert_eq!(folder.run("a.frag").exits(0).err, "");
    assert_has(&folder.run("verify a.frag").output(), &["same"]);
    // Both are in the language there.
    assert_lacks(&folder.run("a.frag --target 300es").output(), &["#if"]);
}

#[test]
fn a_shader_with_no_version_chooses_its_precision_on_the_device() {
    let text = "#ifdef GL_ES\n#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n#else\nprecision mediump float;\n\
                #endif\n#endif\nvarying vec4 v;\nvoid main() { gl_FragColor = v; }\n";
    let folder = Folder::with(&[("a.frag", text)]);
    assert_holds_each(&folder, "", &["-D GL_FRAGMENT_PRECISION_HIGH", "-U GL_FRAGMENT_PRECISION_HIGH"]);
    assert_eq!(folder.run("a.frag").exits(0).err, "");
}

#[test]
fn equal_results_need_no_test() {
    let folder = fragment("300 es", "", "#ifdef GL_A_b\nc *= 2.0 * 2.0;\n#else\nc *= 4.0;\n#endif");
    assert_lacks(&folder.run("a.frag").output(), &["#if"]);
}

#[test]
fn the_applications_macros_keep_their_values() {
    let folder = fragment(
        "330",
        "#ifndef Q\n#define Q 1\n#endif\n#if Q == 2\n#define K 2.0\n#endif\n#if 2 != Q\n#define K 3.0\n#endif",
        "#if defined(A) || defined(B)\nfor (int i = 0; i < int(v.w); i++) { c = sin(c);\n#if Q > 2\nc.x += K;\n#endif\n}\n\
         #elif (B + A) & 1 || !Q\nc.y = 1.0;\n#elif -Q * 2 < -3\nc.z = K;\n#endif",
    );
    let each = |q: &'static str| ["-U A -U B", "-D A -U B", "-U A -D B"].map(|others| format!("{q} {others}"));
    let settings: Vec<String> = ["-U Q", "-D Q=0", "-D Q=1", "-D Q=2", "-D Q=7"].into_iter().flat_map(each).collect();
    let settings: Vec<&str> = settings.iter().map(String::as_str).collect();
    assert_holds_each(&folder, "--keep-macro A,B,Q", &settings);
    assert_holds_each(&folder, "--keep-macro A,B,Q -O0 --obfuscate", &settings[10..]);
    folder.run("a.frag --keep-macro A,B,Q -Os -o small.frag").output();
    for setting in &settings[9..] {
        assert_has(&folder.run(&format!("verify a.frag --against small.frag {setting}")).output(), &["same"]);
    }
}

#[test]
fn tests_that_lead_to_one_text_become_one() {
    let folder = fragment("330", "", "#if defined(A) || defined(B) && !defined(C)\nc = sin(c);\n#endif");
    assert_has(&folder.run("a.frag --keep-macro A,B,C").output(), &["#if defined(A) || defined(B) && !defined(C)\n"]);
}

#[test]
fn a_kept_macro_that_cannot_be_kept_is_refused() {
    let folder = fragment("330", "", "c *= float(N);");
    assert_has(&folder.run("a.frag --keep-macro N").fails(1), &["`N`", "-D", "a.frag:5"]);
    let folder = fragment("330", "", "#ifdef A\nc = missing;\n#endif");
    assert_has(&folder.run("a.frag --keep-macro A").fails(1), &["`A` is defined", "a.frag:6"]);
    assert_has(
        &folder.run("a.frag --keep-macro A --emit spirv --auto-map-locations").fails(1),
        &["SPIR-V", "a.frag:5"],
    );
    assert_has(&folder.run("a.frag --keep-macro A --emit reflect").exits(0).err, &["taken to be undefined"]);
}

#[test]
fn an_error_directive_stays_under_its_test() {
    let folder = fragment("330", "#ifndef GL_A_b\n#error needs b /* \\ \"\n*/\n#endif", "");
    assert_has(&folder.run("a.frag").output(), &["#ifndef GL_A_b\n#error needs b\n#endif\n", "void main"]);
    assert_has(&folder.run("a.frag -U GL_A_b").fails(1), &["needs b"]);
}

#[test]
fn a_side_that_cannot_be_translated_gives_way_with_a_warning() {
    let unknown = fragment("330", "", "#ifdef GL_A_b\nc = shadeAB(c);\n#endif").run("a.frag").exits(0);
    assert_has(&unknown.err, &["`GL_A_b` is defined", "a.frag:6"]);
    assert_lacks(&unknown.out, &["#if"]);
    let guard = "#ifdef GL_OES_standard_derivatives\n#extension GL_OES_standard_derivatives : enable\n#endif";
    let no_fallback = fragment("100", guard, "c = dFdx(c);").run("a.frag").exits(0);
    assert_has(&no_fallback.err, &["`GL_OES_standard_derivatives` is undefined"]);
    let mistake = fragment("100", guard, "#ifdef GL_OES_standard_derivatives\nc = dFdz(c);\n#endif");
    assert_has(&mistake.run("a.frag").fails(1), &["dFdz"]);
}

#[test]
fn too_many_settings_are_refused() {
    let tests: String = (0..9).map(|n| format!("#ifdef GL_A_b{n}\n#endif\n")).collect();
    let folder = fragment("330", &tests, "");
    assert_has(&folder.run("a.frag -O0").fails(1), &["limit of 256 settings", "-D or -U", "a.frag:"]);
    folder.run("a.frag -O0 -U GL_A_b0").output();
}

#[test]
fn linked_stages_do_not_rest_on_each_others_extensions() {
    let folder = fragment("100", "varying lowp float w;", "#ifdef MACRO\nc.x = w;\n#endif");
    let vertex = "#version 100\nattribute vec4 p; varying vec4 v; varying float w;\n\
                  void main() { gl_Position = p; v = p; w = sin(p.x); }\n";
    folder.write("a.vert", vertex);
    folder.run("--link a.vert a.frag --keep-macro MACRO --out-dir built").output();
    assert_has(&folder.read("built/a.vert"), &["#ifdef MACRO"]);
    folder.write("a.frag", folder.read("a.frag").replace("MACRO", "GL_A_b"));
    assert_has(&folder.run("--link a.vert a.frag --out-dir built").exits(0).err, &["not linked", "GL_A_b"]);
    assert_lacks(&folder.read("built/a.vert"), &["#if"]);
}

#[test]
fn reflection_says_when_it_is_of_one_setting() {
    let folder = fragment("330", "#ifdef GL_A_b\nuniform int u;\n#endif", "");
    let streams = folder.run("a.frag -o b.frag --reflect b.json").exits(0);
    assert_has(&streams.err, &["reflection gives it where `GL_A_b` is undefined"]);
}

#[test]
fn a_limit_stays_a_name() {
    let declarations = "const int N = gl_MaxVertexUniformVectors - 8;\nuniform mediump vec4 u[N];";
    let folder = fragment("300 es", declarations, "for (int i = 0; i < N; i++) c += u[i] / float(gl_MaxDrawBuffers);");
    let streams = folder.run("a.frag").exits(0);
    assert_has(&streams.out, &["gl_MaxVertexUniformVectors - 8", "u[N]", "gl_MaxDrawBuffers"]);
    assert_eq!(streams.err, "");
    folder.write("phone.conf", "MaxDrawBuffers 4");
    let output = folder.run("a.frag --limits phone.conf").output();
    assert_has(&output, &["gl_MaxVertexUniformVectors"]);
    assert_lacks(&output, &["gl_MaxDrawBuffers"]);
    assert_has(&folder.run("a.frag --target 330").output(), &["u[120]", "gl_MaxDrawBuffers"]);
}

#[test]
fn a_limit_whose_number_is_needed_is_assumed_with_a_warning() {
    for (version, declarations, body, options) in [
        ("330", "", "switch (int(v.x)) { case gl_MaxDrawBuffers: c.x = 1.0; }", ""),
        ("330", "uniform B { vec4 a[gl_MaxDrawBuffers]; vec4 b; };", "c = b;", ""),
        ("330", "const float k = 1.0 / float(gl_MaxDrawBuffers);", "c *= k;", ""),
        ("300 es", "", "float a[gl_MaxDrawBuffers]; a[int(v.x)] += 1.0; c.x = a[0];", ""),
        ("330", "const int k = gl_MaxDrawBuffers;", "", "--keep k"),
        ("100", "", "for (int i = 0; i < gl_MaxDrawBuffers; i++) c = sin(c);", ""),
        ("330", "", "c.x = float(gl_MaxClipDistances);", "--target 100"),
    ] {
        let streams = fragment(version, declarations, body).run(&format!("a.frag {options}")).exits(0);
        assert_has(&streams.err, &["give it with --limits"]);
        assert_lacks(&streams.out, &["gl_Max"]);
    }
}
