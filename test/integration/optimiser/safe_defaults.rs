//! What a default run must leave as written, though GLSL would allow a change.

use super::{FAST, keeps, main_of, shader};
use crate::support::{Folder, assert_has, assert_lacks};

/// A rewrite that only rounds differently, and what it gives.
const ROUNDED: [&str; 2] = ["s * 3.0 * 5.0", "s * 15.0"];

fn translate(name: &str, text: &str, options: &str) -> String {
    Folder::with(&[(name, text)]).run(&format!("{options} {name}")).output()
}

#[test]
fn what_holds_only_for_real_numbers_needs_fast() {
    for written in [
        "P * V * M * a",
        "a / 41.0",
        "a / s / t",
        "normalize(vec4(cross(normalize(a.xyz), b.xyz), 0.0))",
        "a * s * b * t",
        "pow(a, vec4(3.0))",
        "mix(a, b, 1.0 - s)",
        "mix(a, a, s)",
    ] {
        let folder = shader(&format!("o = {written};"));
        assert_has(&main_of(&folder, ""), &[written]);
        assert_lacks(&main_of(&folder, &format!("{FAST} --gpu amd")), &[written]);
    }
    let sum = "vec4 sum = vec4(0); for (int i = 0; i < count; i++) sum += cos(a * float(i)) * s; o = sum;";
    keeps("", sum, &["o = sum;"]);
}

#[test]
fn a_value_is_rounded_as_written_if_anything_can_magnify_it() {
    let [written, rounded] = ROUNDED;
    keeps("", &format!("o = sin(a) + ({written});"), &[rounded]);
    for user in [
        "a * floor(x)",
        "a * fract(x)",
        "a * step(t, x)",
        "a * sign(x)",
        "a * mod(x, t)",
        "x >= t ? a : b",
        "M[int(x) & 3]",
        "texture(image, vec2(x))",
        "a * sin(x)",
        "a / (x - t)",
        "a * (x - t) * 1e6",
        "a * sqrt(x - t)",
        "dFdx(a * x)",
        "vec4(x - t)",
        "vec4((x - 0.5) * t)",
        "vec4((x - 0.5) * 200.0)",
        "vec4(fma(x - 0.5, 1e8, 0.0))",
        "vec4(x - 0.5) / vec4(1e-8, 1, 1, 1)",
        "smoothstep(vec4(0, -2, -2, -2), vec4(1e-8, -1, -1, -1), vec4(x))",
        "vec4(x); for (int i = 0; i < count; i++) o = o * o",
    ] {
        keeps("", &format!("float x = {written}; o = {user};"), &[written]);
    }
    keeps("", &format!("o = a; gl_FragDepth = {written};"), &[written]);
    keeps("", "o = vec4(1.0 / (t - s), 1.0 / (s - t), 0, 0);", &["t - s", "s - t"]);
}

#[test]
fn a_step_is_seen_through_calls_and_memory() {
    let [written, rounded] = ROUNDED;
    let head = "#version 430\nuniform float s; uniform int n; out float o; float g; buffer B { float kept; };";
    for rest in [
        "float f(float x) { return floor(x); } void main() { o = f(VALUE); }",
        "float f() { return VALUE; } void main() { o = floor(f()); }",
        "void f() { g = VALUE; } void main() { f(); o = floor(g); }",
        "void f(out float x) { x = VALUE; } void main() { float x; f(x); o = floor(x); }",
        "void main() { float all[4] = float[](1.0, 2.0, 3.0, 4.0); all[n & 3] = VALUE; o = floor(all[n >> 2 & 3]); }",
    ] {
        let text = format!("{head}{}", rest.replace("VALUE", written));
        assert_has(&translate("x.frag", &text, "--disable inline"), &[written]);
        assert_has(&translate("x.frag", &text.replace("floor", "abs"), "--disable inline"), &[rounded]);
    }
    assert_has(&translate("x.frag", &format!("{head}void main() {{ kept = {written}; }}"), ""), &[written]);
}

#[test]
fn a_varying_is_rounded_anew_only_if_the_next_stage_is_known_to_bear_it() {
    let [written, rounded] = ROUNDED;
    let vertex =
        format!("#version 330\nin float s; out float v; void main() {{ v = {written}; gl_Position = vec4(s); }}");
    let linked = |colour: &str| {
        let fragment = format!("#version 330\nin float v; out float o; void main() {{ o = {colour}; }}");
        Folder::with(&[("p.vert", &vertex), ("p.frag", &fragment)]).run("--link p.vert p.frag").output()
    };
    assert_has(&translate("p.vert", &vertex, ""), &[written]);
    assert_has(&linked("floor(v)"), &[written]);
    assert_has(&linked("abs(v)"), &[rounded]);
}

#[test]
fn a_position_is_spelled_alike_whatever_else_the_shader_uses() {
    for rest in ["", "place = world;", "place = vec4(world.x * 2.0);"] {
        let text = format!(
            "#version 330\nuniform mat4 model, camera; in vec3 corner; out vec4 place;
            void main() {{ vec4 world = model * vec4(corner, 1.0); gl_Position = camera * vec4(world.xyz, 1.0); {rest} }}"
        );
        assert_has(&translate("x.vert", &text, ""), &["model * vec4(corner, 1.0)", "camera * vec4("]);
    }
}

#[test]
fn a_position_keeps_its_branches_whatever_else_they_do() {
    for rest in ["", "other = x;"] {
        let text = format!(
            "#version 330\nuniform float a, b, c; in float x, y; out float other; void main() {{
            float k; if (y > 0.0) {{ {rest} k = x * a + b; }} else k = x * a + c; gl_Position = vec4(k); }}"
        );
        assert_has(&translate("x.vert", &text, ""), &["if (", "x * a + b", "x * a + c"]);
    }
}

#[test]
fn a_guard_stays_where_drivers_give_what_glsl_does_not_promise() {
    keeps("", "o = abs(pow(a, vec4(3.0)));", &["abs("]);
    keeps("", "o = pow(1.0 - s * s, 2.0) > 2.0 ? a : b;", &["> 2.0"]);
    keeps("", "vec4 v = normalize(a); o = isinf(v.x) || v.y > 2.0 ? b : v;", &["isinf(", "> 2.0"]);
}

#[test]
fn an_index_does_not_take_the_precision_of_its_array() {
    let text = "#version 100\nprecision mediump float; uniform sampler2D maps[4]; varying vec2 uv; void main() { vec4 c = vec4(0.0);
        for (int i = 0; i < 3; i++) { c += texture2D(maps[i + 1], uv); if (c.a > 1.0) break; } gl_FragColor = c; }";
    for level in ["-O0", "--disable unroll"] {
        assert_has(&translate("x.frag", text, level), &["maps[i + 1]"]);
    }
}

#[test]
fn a_remainder_that_may_be_negative_is_left_to_the_driver() {
    keeps("", "int j = int(s); o = vec4(j % count, j / count, 0, 0);", &["% count"]);
    keeps("", "int j = int(s); o = vec4((j - j % 4) / 4);", &["% 4"]);
}

#[test]
fn an_index_into_samplers_stays_uniform() {
    let head = "#version 430\nuniform sampler2D maps[8]; uniform int count; flat in int id; out vec4 o;";
    let text = format!(
        "{head} void main() {{ o = vec4(0);
            for (int i = 0; i < count; i++) if (i == id) {{ o = textureLod(maps[i], vec2(0.5), 0.0); break; }} }}"
    );
    let output = translate("x.frag", &text, "");
    let (inside, _) = output.split_once("for (").unwrap().1.split_once("break;").unwrap();
    assert_has(inside, &["maps[i]"]);
}

#[test]
fn a_waterfall_loop_stays_whole() {
    let text = "#version 450\n#extension GL_KHR_shader_subgroup_ballot : require
        layout(binding = 0) uniform sampler2D maps[8]; layout(location = 0) flat in int id; layout(location = 0) out vec4 o;
        void main() { for (;;) { int first = subgroupBroadcastFirst(id);
            if (first == id) { o = textureLod(maps[first], vec2(0.5), 0.0); break; } } }";
    let output = translate("x.frag", text, "");
    let (inside, _) = output.split_once("subgroupBroadcastFirst(").unwrap().1.split_once("break;").unwrap();
    assert_has(inside, &["maps[first]"]);
}

#[test]
fn what_may_be_unset_reads_no_later_store() {
    let head = "#version 300 es\nprecision highp float; struct Light { vec4 colour; }; uniform Light torch;
        uniform bool enabled; uniform int n; out vec4 o;";
    for rest in [
        "void main() { Light light; if (enabled) light = torch; o = light.colour; }",
        "Light light; void main() { if (enabled) light = torch; o = light.colour; }",
        "void main() { float all[2]; if (enabled) { all[0] = 1.0; all[1] = 2.0; } o = vec4(all[n & 1]); }",
    ] {
        let output = translate("x.frag", &format!("{head}{rest}"), "");
        assert_has(output.split_once("void main()").unwrap().1, &["enabled"]);
    }
}

#[test]
fn a_webgl_1_loop_keeps_its_counter() {
    let text = "#version 100\nprecision mediump float; varying vec2 c; void main() { vec2 z = c; int steps = 0;
        for (int i = 0; i < 200; i++) { if (dot(z, z) > 4.0) break; z = z * z.yx + c; steps = i + 1; }
        gl_FragColor = vec4(steps); }";
    let folder = Folder::with(&[("x.frag", text)]);
    assert_has(&main_of(&folder, ""), &["for (int i = 0; i < 200; i++)"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_shader_with_no_version_gains_nothing_that_the_desktop_lacks() {
    let text = "uniform mat4 world; attribute vec3 up; varying vec3 turned;
        void main() { turned = (world * vec4(up, 0.0)).xyz; gl_Position = vec4(up, 1.0); }";
    assert_lacks(&translate("x.vert", text, FAST), &["mat3(world)"]);
    assert_has(&translate("x.vert", &format!("#version 100\n{text}"), FAST), &["mat3(world)"]);
}

/// Drivers read such an input at more than its precision, but would round a variable.
#[test]
fn an_input_below_highp_is_not_copied_for_a_loop() {
    let text = "precision highp float; varying mediump vec2 near; varying vec2 far; uniform float t;
        void main() {
            vec2 sum = vec2(0.0);
            for (int i = 0; i < 90; i++) {
                sum = fract(sum * t + gl_FragCoord.xy) * near + far;
                if (sum.x > t) break;
            }
            gl_FragColor = sum.xyxy;
        }";
    let output = translate("a.frag", &format!("#version 100\n{text}"), "");
    assert_has(&output, &["= far;"]);
    assert_lacks(&output, &["= near;", "= gl_FragCoord"]);
}

#[test]
fn coordinates_stay_before_a_branch_that_neighbours_may_skip() {
    let is_before = |condition: &str| {
        let body = format!("vec4 q = M * a; o = b; if ({condition}) o = texture(image, q.xy / q.w);");
        let main = main_of(&shader(&body), "");
        main.find("M * a") < main.find("if (")
    };
    assert!(is_before("b.x > 0.5"));
    assert!(!is_before("count > 1"));
}
