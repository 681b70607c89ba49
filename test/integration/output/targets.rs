//! `--target`: what the output computes, what it declares, and what the user is told.

use std::fs;
use std::process::Command;

use lunargoo_gl::generate::{self, Dialect};

use crate::support::{Folder, Run, Streams, assert_has, assert_lacks, assert_line, lunargoo, repository};

/// Runs each `test/targets/NAME` and its translation on llvmpipe, and asserts that they agree.
#[track_caller]
fn assert_same_output(options: &str, names: &[&str]) {
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_lunargoo")).unwrap();
    let mut judge = Command::new(repository().join("scripts/judges/same-output/same-output"));
    judge.current_dir(repository()).args(["--tool", &format!("{program} {options}")]);
    judge.args(names.iter().map(|name| format!("test/targets/{name}")));
    // A shader that it could not judge would be missing from both numbers.
    assert_has(&Run::of(judge, "").output(), &[&format!(" {0}/{0} pass", names.len())]);
}

fn golden(name: &str) -> Streams {
    let source = fs::read_to_string(repository().join(format!("test/targets/{name}"))).unwrap();
    let options = source.lines().find_map(|line| line.strip_prefix("// options:")).unwrap();
    lunargoo(&format!("{options} test/targets/{name}")).exits(0)
}

fn run(options: &str, name: &str, source: &str) -> Run {
    Folder::with(&[(name, source)]).run(&format!("{options} {name}"))
}

/// Also asserts that glslang accepts the output.
#[track_caller]
fn translate(options: &str, name: &str, source: &str) -> Streams {
    let streams = run(options, name, source).exits(0);
    run("-O0", name, &streams.out).exits(0);
    streams
}

#[test]
fn expansions_for_the_oldest_versions_compute_the_same() {
    let functions = ["matrices.vert", "rounding.frag", "hyperbolics.frag", "integers.frag"];
    let statements = ["switch.frag", "arrays.frag", "indices.frag", "appendix-a.frag"];
    for options in ["--target 100", "-O0 --target 110"] {
        assert_same_output(options, &[functions, statements].concat());
    }
}

#[test]
fn expansions_of_bits_and_nested_arrays_compute_the_same() {
    for options in ["--target 300es", "-O0 --target 330"] {
        assert_same_output(options, &["bits.frag", "packing.frag", "nested-arrays.frag", "shadow.frag"]);
    }
}

#[test]
fn desktop_stages_compute_the_same_under_the_android_pack() {
    assert_same_output("--target 310es-aep", &["aep.vert", "aep.tese", "aep.geom"]);
}

#[test]
fn every_stage_goes_to_the_android_pack_and_back() {
    for stage in ["vert", "tesc", "tese", "geom", "frag", "comp"] {
        let name = format!("aep.{stage}");
        let glsl = golden(&name).out;
        assert_has(&glsl, &["#version 310 es"]);
        assert_eq!(glsl.contains("GL_ANDROID_extension_pack_es31a"), stage != "comp", "{glsl}");
        for target in ["320es", "450"] {
            assert_lacks(&translate(&format!("--target {target}"), &name, &glsl).out, &["GL_ANDROID", "BoxEXT"]);
        }
    }
    assert_has(&golden("aep.tesc").out, &["gl_BoundingBoxEXT[1] = "]);
    assert_line(&golden("aep.geom").out, "extension GL_EXT_geometry_point_size");
    assert_line(&golden("aep.comp").out, "rgba8 readonly highp image2D source");
    assert_line(&golden("aep.comp").out, "rgba32f writeonly highp image2D result");
}

#[test]
fn what_es_cannot_say_is_dropped_with_a_warning() {
    assert_has(&golden("aep.vert").err, &["must set `scale` to vec2(2.0, 0.5)", "aep.vert:3:"]);
    assert_has(&golden("blocks.vert").err, &["members of `Camera` become plain uniforms", "`location = 2`"]);
    let source = "#version 430\nlayout(local_size_x = 1) in;\nbuffer Sums { int sum; };\nvoid main() { sum = 1; }";
    assert_has(&translate("--target 310es", "a.comp", source).err, &["`Sums` has no `binding`"]);
    assert_eq!(translate("--target 450", "a.comp", source).err, "");
}

#[test]
fn spellings_change_both_ways() {
    let new = golden("old-spellings.frag").out;
    assert_has(&new, &["textureLod(", "textureGrad(", "textureProj(", "gl_FragDepth =", "gla_FragColor ="]);
    assert_lacks(&new, &["#extension", "varying"]);
    let old = golden("new-spellings.frag").out;
    assert_has(&old, &["texture2DLodEXT(", "textureCube(", "gl_FragDepthEXT =", "gl_FragData[1].xy =", "varying"]);
    assert_has(&old, &["OES_standard_derivatives", "EXT_shader_texture_lod", "EXT_frag_depth", "EXT_draw_buffers"]);
    assert_has(
        &lunargoo("--target 100 test/targets/shadow.frag").output(),
        &["shadow2DProjEXT(", "EXT_shadow_samplers"],
    );
}

#[test]
fn names_that_the_application_sees_change_with_a_warning() {
    let reserved = golden("reserved.frag").err;
    for name in ["layout", "texture", "round", "sample", "patch", "uint"] {
        assert_has(&reserved, &[&format!("`{name}`, so it becomes `{name}_`")]);
    }
    assert_lacks(&reserved, &["`smooth`"]);
    let fixed = golden("fixed-function.vert");
    for name in ["gla_Vertex", "gla_ModelViewProjectionMatrix", "gla_FrontColor", "gla_LightSource"] {
        assert_has(&fixed.out, &[name]);
        assert_has(&fixed.err, &[name]);
    }
}

#[test]
fn a_name_that_we_make_up_gives_way_to_the_shaders_own() {
    let source = "#version 120\nuniform vec4 gla_FragColor;\nvoid main() { gl_FragColor = gla_FragColor; }";
    let streams = translate("--target 330", "a.frag", source);
    assert_has(&streams.out, &["gla_FragColor_ = gla_FragColor;"]);
    assert_has(&streams.err, &["becomes `gla_FragColor_`"]);
    let source = "#version 330\nuniform A { vec4 x; } a;\nuniform vec4 A_x;\nvoid main() { gl_Position = a.x - A_x; }";
    assert_has(&translate("--target 100", "a.vert", source).out, &["A_x_ - A_x;"]);
}

#[test]
fn a_refusal_names_the_feature_the_line_and_the_lowest_target() {
    let cases = [
        ("uniform double d;\nout vec4 c;\nvoid main() { c = vec4(d); }", "320es", "`double` needs the target 400", 4),
        (
            "out vec4 c;\nuniform sampler2D s;\nvoid main() { c = textureGather(s, vec2(0)); }",
            "330",
            "`textureGather` needs the target 310es or 400",
            4,
        ),
        (
            "in vec2 v;\nout uint c;\nvoid main() { c = packHalf2x16(v); }",
            "130",
            "`packHalf2x16` cannot be expanded",
            4,
        ),
        (
            "in float v[2][2];\nout vec4 c;\nvoid main() { c = vec4(v[1][0]); }",
            "320es",
            "array or struct within another",
            2,
        ),
    ];
    for (body, target, message, line) in cases {
        let error = run(&format!("--target {target}"), "a.frag", &format!("#version 450\n{body}")).fails(1);
        assert_has(&error, &[message, &format!("a.frag:{line}:")]);
    }
    assert_has(&lunargoo("--target 300es test/targets/aep.comp").fails(1), &["needs the target 310es or 430"]);
}

#[test]
fn es_gets_no_output_that_it_forbids() {
    let source = "#version 120\nuniform int n;\nvoid main() { gl_FragData[n] = gl_FragCoord; }";
    for target in ["100", "300es"] {
        let streams = translate(&format!("--target {target}"), "a.frag", source);
        assert_has(&streams.out, &["_FragData[3] = "]);
        assert_has(&streams.err, &["taken to have 4 elements"]);
    }
    let source = "#version 420\nlayout(early_fragment_tests) in;\nvoid main() { gl_FragDepth = 0.5; }";
    assert_lacks(&translate("--target 310es", "a.frag", source).out, &["gl_FragDepth"]);
}

#[test]
fn dead_code_needs_nothing() {
    let streams = golden("dead-code.frag");
    assert_has(&streams.out, &["gl_FragColor = "]);
    assert_has(&streams.err, &["`unused` is never used, and is left out"]);
}

#[test]
fn nothing_comes_before_the_test_of_a_counted_loop() {
    let bodies = [
        "o.x = sin(o.x) * s; o.y = cos(o.x);",
        "o.xy = sin(o.yx); if (o.x > s) break; o.y += s;",
        "o.x = sin(o.x + f); float t = f; f = o.y; o.y = t;",
        "for (int j = 0; j < 2; j++) {
            if (o.x > float(j)) { if (o.y > s) { gl_FragColor = o; return; } o = sin(o * a); } else o = sin(o + s); }",
        "for (int j = 0; j < 2; j++) { if (a.z >= f) break; f = o.x; o.x = a.y; }",
        "o.zw = cos(o.wz); f = (f + o.z) * s;",
        "if (o.x > s) { o.y = f; break; } o.zw = cos(o.wz); f = (f + o.z) * s;",
        "if (float(i) > s) { if (a.w > 0.25) { o.xyz = o.yxz * 0.75; continue; } o.y += a.x;
            if (s < 0.0) { o.z += a.z; break; } }
         for (int j = 0; j < 30; j++) { o.zx = vec2(i); if (float(j) > a.y) break; }",
    ];
    for body in bodies {
        let source = format!(
            "#version 100\nprecision highp float; uniform float s; varying vec4 a;
            void main() {{ vec4 o = a; float f = (a.x + a.y) * s;
                for (int i = 0; i < 30; i++) {{ {body} }} gl_FragColor = o * f; }}"
        );
        let folder = Folder::with(&[("x.frag", &source)]);
        let output = folder.run("x.frag").output();
        assert_has(&output, &["for (int i = 0; i < 30; i++)"]);
        assert_eq!(folder.run("--target 100 x.frag").exits(0).err, "");
        assert_has(&folder.run("verify x.frag").output(), &["same"]);
    }
}

#[test]
fn webgl_1_is_warned_of_only_where_the_output_breaks_its_rules() {
    assert_eq!(golden("appendix-a.frag").err, "");
    assert_lacks(&golden("indices.frag").err, &["WebGL"]);
    let source = "#version 330\nuniform vec4 table[99];\nuniform int n;\nout vec4 c;\nvoid main() { c = table[n]; }";
    assert_has(&translate("--target 100", "a.frag", source).err, &["this index into `table`", "a.frag:5:"]);
    assert_eq!(translate("--target 100", "a.vert", source).err, "");
    assert_eq!(translate("--target 300es", "a.frag", source).err, "");
}

#[test]
fn what_is_assumed_of_the_device_is_said_until_it_is_given() {
    let source = "#version 100\nvoid main() {\n#ifdef GL_FRAGMENT_PRECISION_HIGH\n\
        gl_FragColor = vec4(gl_MaxDrawBuffers);\n#else\ngl_FragColor = vec4(0.5);\n#endif\n}\n";
    let folder = Folder::with(&[("a.frag", source), ("phone.conf", "MaxDrawBuffers 4\n")]);
    let assumed = folder.run("a.frag --emit reflect").exits(0).err;
    assert_line(&assumed, "GL_FRAGMENT_PRECISION_HIGH defined");
    assert_line(&assumed, "gl_MaxDrawBuffers 32");
    let given = folder.run("--limits phone.conf -D GL_FRAGMENT_PRECISION_HIGH a.frag").exits(0);
    assert_has(&given.out, &["vec4(4.0)"]);
    assert_eq!(given.err, "");
    assert_has(&folder.run("-U GL_FRAGMENT_PRECISION_HIGH a.frag").output(), &["vec4(0.5)"]);
}

#[test]
fn the_flags_of_lunargoo_keep_their_meaning() {
    let source =
        "#version 330\nuniform vec4 spare, tint;\nout vec4 c;\nvoid main() { vec4 wave = sin(tint); c = wave * wave; }";
    assert_has(&translate("-300es", "a.frag", source).out, &["#version 300 es", "spare", "wave"]);
    assert_has(&translate("-430compatibility", "a.frag", source).out, &["#version 430 compatibility"]);
    let hidden = translate("-f --obfuscate -100", "a.frag", source).out;
    assert_has(&hidden, &["tint"]);
    assert_lacks(&hidden, &["spare", "wave"]);
}

#[test]
fn an_extension_stays_with_a_function_that_has_no_row() {
    let source = "#version 450\n#extension GL_QCOM_image_processing3 : require
        uniform sampler2D s; in vec2 p; out vec4 o; void main() { o = textureGatherDQCOM(s, p); }";
    assert_has(&run("--target 460", "x.frag", source).output(), &["#extension GL_QCOM_image_processing3"]);
}

#[test]
fn random_shaders_that_fit_webgl_1_still_do_once_optimised() {
    let folder = Folder::with(&[]);
    // The later ones have a test that fails into a jump, or a choice that `sink` splits first in its function.
    for seed in (0..100).chain([253, 378, 885, 1811, 2139, 2529, 2694]) {
        folder.write(&format!("in/{seed}.frag"), generate::shader(Dialect::Es100, seed));
    }
    assert_lacks(&folder.run("batch in --target 100 --out-dir out").exits(0).err, &["WebGL"]);
}
