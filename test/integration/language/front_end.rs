//! What glslang by itself would read wrongly, or forget.

use crate::support::{Folder, assert_has, assert_lacks};

fn translated(options: &str, name: &str, text: &str) -> String {
    Folder::with(&[(name, text)]).run(&format!("{options} {name}")).exits(0).out
}

/// What is left of `main`.
fn result(globals: &str, body: &str) -> String {
    let output = translated("", "a.frag", &format!("#version 450\nout float o;\n{globals}\nvoid main() {{ {body} }}"));
    output.split_once("void main() {").unwrap().1.trim_matches([' ', '\n', '}']).to_owned()
}

#[test]
fn qualifiers_are_read_after_macros_and_conditions() {
    let text = "#version 330\n#define VARYING smooth out\nVARYING vec4 a;\n#if 0\nsmooth\n#endif\nout vec4 b;\n\
                #if 0\nvoid f() {\n#endif\nsmooth out struct S { float x; } c;\nvoid main() {}";
    assert_has(&translated("", "a.vert", text), &["smooth out vec4 a;", "\nout vec4 b;", "smooth out S c;"]);
    let text = "#version 300 es\n#extension GL_OVR_multiview2 : require\n#define VIEWS(n) layout(num_views = n) in\n\
                VIEWS(2);\nvoid main() {}";
    assert_has(&translated("", "a.vert", text), &["layout(num_views = 2) in;"]);
    let text = "#version 300 es\n#extension GL_EXT_shader_framebuffer_fetch : require\n#define FETCHED inout\n\
                FETCHED lowp vec4 c;\nvoid main() { c *= 0.5; }";
    assert_has(&translated("", "a.frag", text), &["\ninout "]);
}

#[test]
fn a_built_in_colour_keeps_its_smooth() {
    let text = "#version 330 compatibility\nsmooth out vec4 gl_FrontColor;\nvoid main() { gl_FrontColor = gl_Vertex; }";
    assert_has(&translated("", "a.vert", text), &["smooth out vec4 gl_FrontColor;"]);
    let text = "#version 330 compatibility\nsmooth in vec4 gl_Color;\nvoid main() { gl_FragColor = gl_Color; }";
    assert_has(&translated("", "a.frag", text), &["smooth in vec4 gl_Color;"]);
}

#[test]
fn multi_draw_has_its_macro_and_its_index() {
    let text = |version: &str, behaviour: &str| {
        format!(
            "#version {version}\n#extension GL_ANGLE_multi_draw : {behaviour}\n#ifndef GL_ANGLE_multi_draw\n\
             #define gl_DrawID part\nuniform int part;\n#endif\nvoid main() {{ gl_Position = vec4(gl_DrawID); }}"
        )
    };
    for (version, behaviour, options) in
        [("300 es", "require", ""), ("100", "enable", ""), ("300 es", "require", "--target 100")]
    {
        assert_has(&translated(options, "a.vert", &text(version, behaviour)), &["gl_DrawID", "GL_ANGLE_multi_draw"]);
    }
    assert_lacks(&translated("--target 460", "a.vert", &text("300 es", "require")), &["ANGLE"]);
    assert_lacks(&translated("-U GL_ANGLE_multi_draw", "a.vert", &text("100", "enable")), &["gl_DrawID"]);
}

#[test]
fn the_target_vulkan_defines_its_macro() {
    let text = |own: &str| {
        format!(
            "#version 450\n#ifdef VULKAN\n{own}\n#else\nconst float u = 2.0;\n#endif\n\
             layout(location = 0) out float o;\nvoid main() {{ o = u; }}"
        )
    };
    let pushed = text("layout(push_constant) uniform Draw { float u; };");
    assert_has(&translated("--target vulkan", "a.frag", &pushed), &["push_constant"]);
    assert_has(&translated("--target vulkan -D VULKAN", "a.frag", &pushed), &["push_constant"]);
    assert_has(&translated("--target vulkan -U VULKAN", "a.frag", &pushed), &["o = 2.0;"]);
    assert_has(&translated("", "a.frag", &pushed), &["o = 2.0;"]);
    // Only OpenGL has uniforms outside blocks.
    assert_lacks(&translated("--target vulkan", "a.frag", &text("uniform float u;")), &["o = 2.0;"]);
}

#[test]
fn a_name_ends_with_its_scope() {
    let inner = "for (int n = 0; n < 3; n++)";
    for statement in [
        format!("{inner} if (n > 5) c++;"),
        format!("{inner} if (n > 5) c++; else if (n > 6) if (n > 7) c++;"),
        format!("if (c == 0) {inner} while (c < 0) if (n > 5) c++;"),
        format!("switch (c) {{ case true ? 0 : 1: {inner} if (n > 5) c++; n = 7; }} if (n == 7)"),
        "while (bool n = c < 0) if (n) c++;".to_owned(),
    ] {
        assert_eq!(result("", &format!("int c = 0, n = 0; {statement} n = 7; o = n + c;")), "o = 7.0;", "{statement}");
    }
    let output =
        result("struct S { float x; };", "for (int S = 0; S < 3; S++) if (S > 5) o = 1.0; S s = S(7.0); o = s.x;");
    assert_eq!(output, "o = 7.0;");
    let output = result("", "bool more = false; int c = 0; do bool more = ++c < 3; while (more); o = c;");
    assert_eq!(output, "o = 1.0;");
    assert_eq!(result("", "o = 1.0; while (const bool more = false) o = 2.0;"), "o = 1.0;");
}

#[test]
fn the_name_of_a_struct_is_a_type_or_a_declarator_by_its_place() {
    let globals = "struct S { float x; }; float f(float a, S s) { return a + s.x; }";
    for body in [
        "float a, S; S = 3.0; o = S;",
        "float a[2], S = 3.0; o = S;",
        "float a, b; S s = S(3.0); o = s.x;",
        "float a, b = f(1.0, S(2.0)); o = b;",
        "{ float a, S; } S s = S(3.0); o = s.x;",
        "bool c = 1 < 2; float a, S; S = 3.0; o = S;",
        "struct T { float S, y; } t = T(3.0, 0.0); S s = S(t.S); o = s.x;",
    ] {
        assert_eq!(result(globals, body), "o = 3.0;", "{body}");
    }
}

#[test]
fn an_extension_is_on_only_between_its_lines() {
    let text = |first: &str, second: &str| {
        format!(
            "#version 330\n#extension {first}\n#extension {second}\nuniform double d;\nout float o;\n\
             void main() {{ o = float(d); }}"
        )
    };
    let [on, off] = ["enable", "disable"].map(|behaviour| format!("GL_ARB_gpu_shader_fp64 : {behaviour}"));
    assert_has(&translated("", "a.frag", &text(&off, &on)), &["uniform double d;"]);
    for last in [&off, "all : disable"] {
        assert_has(&Folder::with(&[("a.frag", &text(&on, last))]).run("a.frag").exits(1).err, &["a.frag:4"]);
    }
}

#[test]
fn a_function_that_nothing_calls_is_checked_but_not_lowered() {
    let text =
        |body: &str| format!("#version 330\nout float o;\nvoid unused() {{ {body} }}\nvoid main() {{ o = 1.0; }}");
    assert_lacks(&translated("--emit top", "a.frag", &text("o = 2.0;")), &["unused"]);
    assert_has(&Folder::with(&[("a.frag", &text("o = vec2(2.0);"))]).run("a.frag").exits(1).err, &["a.frag:3"]);
}

#[test]
fn a_long_constant_is_held_once_for_all_its_uses() {
    let table = |name: &str, fraction: &str| {
        let values: Vec<String> = (0..100).map(|index| format!("{index}.{fraction}")).collect();
        format!("const float {name}[100] = float[]({});", values.join(", "))
    };
    let globals = table("a", "5") + &table("b", "25");
    assert_eq!(result(&globals, "int i = 7; o = a[i] + b[i + 1] * a[i - 7];"), "o = 11.625;");
    let count = |uses: usize| {
        let body = "o += a[i];".repeat(uses);
        let text = format!("#version 450\nout float o; uniform int i;\n{globals}\nvoid main() {{ {body} }}");
        translated("--emit ast", "a.frag", &text).matches("99.5").count()
    };
    assert_eq!((count(1), count(20)), (2, 2));
}

#[test]
fn every_call_of_a_long_function_is_followed() {
    let shader = |first: &str| {
        let functions: String = (1..1000).map(|index| format!("void f{index}() {{ o += 1.0; }}\n")).collect();
        let calls: String = (0..1000).map(|index| format!("f{index}();")).collect();
        format!("#version 450\nout float o;\n{first}\n{functions}void main() {{ o = 0.0; {calls} }}")
    };
    assert_has(&translated("", "a.frag", &shader("void f0() { o += 1.0; }")), &["o = 1000.0;"]);
    assert_has(&Folder::with(&[("a.frag", &shader("void f0();"))]).run("a.frag").exits(1).err, &["`f0`"]);
}

#[test]
fn constants_are_folded_in_floats() {
    let globals = "const float big = 16777216.0, sum = 0.1 + 0.2, third = 1.0 / 3.0; const double wide = 1.0 / 3.0;\n\
                   struct S { float a; double b; }; const S s = { 0.1 + 0.2, 0.1lf };";
    for truth in [
        "(big + 1.0) - big == 0.0",
        "0.1 + 0.2 == 0.3 && all(equal(vec2(sum, 0.1 + 0.2), vec2(0.3)))",
        "int(degrees(3.1415926535)) == 180",
        "floor(0.7 * 10.0) == 7.0 && int(vec2(0.7, 0.0)[0] * 10.0) == 7",
        "16777217 - big == 0.0 && int(float(16777217)) == 16777216",
        "wide == double(third) && wide != 1.0lf / 3.0lf",
        "s == S(0.3, 0.1lf) && s.b != 0.1",
        "-16777217 != -16777216 && 0.1lf + 0.2lf != 0.3lf",
    ] {
        assert_eq!(result(globals, &format!("const bool holds = {truth}; o = float(holds);")), "o = 1.0;", "{truth}");
    }
    let text = "#version 300 es\nout float o;\nvoid main() { o = 3.402823466e38; }";
    assert_has(&translated("", "a.vert", text), &["o = 3.4028235e38;"]);
}

#[test]
fn a_shader_that_turns_optimisation_off_is_not_optimised() {
    let text = |pragmas: &str| {
        format!(
            "#version 330\n{pragmas}\nuniform float u; out float o;\nfloat f() {{ return u; }}\nvoid main() {{ o = f(); }}"
        )
    };
    let off = text("#pragma optimize(off)\n#pragma optionNV(fastmath off)");
    assert_has(&translated("", "a.frag", &off), &["#pragma optimize(off)", "#pragma optionNV(fastmath off)", "f()"]);
    for pragmas in ["#pragma optimize(off)\n#pragma optimize(on)", "#if 0\n#pragma optimize(off)\n#endif"] {
        assert_lacks(&translated("", "a.frag", &text(pragmas)), &["#pragma", "f()"]);
    }
}

#[test]
fn an_error_in_an_argument_of_a_macro_points_at_the_argument() {
    let text = "#version 330\n#define SET(x) gl_Position = vec4(x)\nvoid main() { SET(1.0 +\n  missing); }";
    assert_has(&Folder::with(&[("a.vert", text)]).run("a.vert").fails(1), &["a.vert:4:3", "`missing`"]);
}

#[test]
fn an_unset_local_is_zero_on_each_trip() {
    let globals = "struct S { float x; vec2 y; };\n\
                   float f(int i) { S s; float a[3]; if (i == 0) { s.x = 1.0; a[1] = 1.0; } return (s.x + a[1]) / 2.0; }";
    for trip in [
        "float t; if (i == 0) t = 1.0; sum += t;",
        "float u = 1.0, t; t += u; sum += t * float(i == 2);",
        "S s; if (i == 0) s.y.x = 1.0; sum += s.y.x;",
        "float a[3]; a[i] = 1.0; sum += a[0];",
        "float a[40]; a[0] += 1.0; sum += a[0] * float(i == 2);",
        "for (int k; k < 1; k++) sum += float(i == 2);",
        "sum += f(i);",
    ] {
        let body = format!("float sum = 0.0; for (int i = 0; i < 3; i++) {{ {trip} }} o = sum;");
        assert_eq!(result(globals, &body), "o = 1.0;", "{trip}");
    }
}

#[test]
fn an_array_in_memory_is_cleared_only_where_that_is_needed_and_cheap() {
    let looped =
        |trip: &str| result("uniform int n, k;", &format!("for (int i = 0; i < n; i++) {{ {trip} o += a[k]; }}"));
    assert_has(&looped("float a[3]; a[i] = 1.0;"), &["a[2] = 0.0;"]);
    assert_lacks(&looped("float a[3]; a[0] = 1.0; a[1] = 2.0; a[2] = o; a[i] = 3.0;"), &["] = 0.0;"]);
    assert_lacks(&looped("float a[64]; a[i] = 1.0;"), &["] = 0.0;"]);
    assert_has(&looped("float a[900]; a[i] += 1.0;"), &["< 900; ", "] = 0.0;"]);
}

#[test]
fn webgl_has_an_array_of_any_length_cleared_on_each_trip() {
    for (version, colour) in [("100", "#define o gl_FragColor"), ("300 es", "out vec4 o;")] {
        let text = format!(
            "#version {version}\nprecision mediump float;\n{colour}\nuniform float u; void main() {{ vec4 sum = vec4(0.0);
            for (int i = 0; i < 90; i++) {{ float a[100]; a[i] = u; sum += a[i / 2]; }} o = sum; }}"
        );
        let run = Folder::with(&[("a.frag", &text)]).run("a.frag").exits(0);
        assert_has(&run.out, &["< 100; ", "] = 0.0;"]);
        assert_lacks(&run.out, &["highp"]);
    }
}
