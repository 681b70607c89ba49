//! Wrong translations that ordinary inputs do not show, and right ones that special inputs must not condemn.

use super::verify::{VERIFY, against, fragment};
use crate::support::{Folder, assert_has};

/// Each row has the declarations, the right body, the wrong one, and part of what `verify` says of it.
fn assert_told(shader: fn(&str, &str) -> String, rows: &[[&str; 4]]) {
    let pairs: Vec<_> = rows.iter().map(|[around, old, new, _]| (shader(around, old), shader(around, new))).collect();
    let findings = against(&pairs, 1);
    assert_eq!(findings.len(), rows.len());
    for (finding, [_, old, _, part]) in findings.iter().zip(rows) {
        assert!(finding.starts_with("different: ") && finding.contains(part), "{old}\n{finding}");
    }
}

fn vertex(declarations: &str, body: &str) -> String {
    format!("#version 330\nin vec4 p; {declarations}\nvoid main() {{ {body} }}\n")
}

#[test]
fn a_regrouped_position_is_different() {
    let (matrices, far) = ("uniform mat4 projection, view, model;", "far from the origin");
    let regrouped = "gl_Position = projection * (view * (model * p));";
    assert_told(
        vertex,
        &[
            [matrices, "mat4 both = view * model; gl_Position = projection * (both * p);", regrouped, far],
            // Mesa would regroup this one itself.
            [matrices, "gl_Position = projection * view * model * p;", regrouped, far],
            // A depth pre-pass, whose colour pass keeps the product.
            [
                matrices,
                "vec4 world = model * vec4(p.xyz, 1.0); gl_Position = view * vec4(world.xyz, 1.0);",
                "vec3 world = model[3].xyz + model[0].xyz * p.x + model[1].xyz * p.y + model[2].xyz * p.z;
                gl_Position = view * vec4(world, 1.0);",
                far,
            ],
        ],
    );
}

#[test]
fn a_quotient_that_misses_its_threshold_is_different() {
    let (level, part) = ("uniform float level;", "level = 41.0");
    assert_told(
        fragment,
        &[
            [level, "colour = v * step(1.0, level / 41.0);", "colour = v * step(1.0, level * 0.024390243);", part],
            [level, "colour = level / 41.0 >= 1.0 ? v : -v;", "colour = level * 0.024390243 >= 1.0 ? v : -v;", part],
            ["", "colour = floor(v / 41.0);", "colour = floor(v * 0.024390243);", "constant"],
            [
                "uniform float tile, a, b; uniform vec4 palette[4]; vec4 shade(float row) { return palette[int(row)]; }",
                "colour = shade(tile / 41.0) + 0.0001 * (shade(a) + shade(b));",
                "colour = shade(tile * 0.024390243) + 0.0001 * (shade(a) + shade(b));",
                "tile = 41.0",
            ],
        ],
    );
}

#[test]
fn a_rewrite_that_fails_at_the_extremes_is_different() {
    assert_told(
        fragment,
        &[
            [
                "uniform int count; uniform vec4 lights[8]; flat in float share;",
                "colour = v; for (int i = 0; i < count; i++) colour += lights[i] * lights[i].x * share;",
                "vec4 sum = vec4(0.0); for (int i = 0; i < count; i++) sum += lights[i] * lights[i].x;
                colour = v + sum * share;",
                "is NaN",
            ],
            [
                "uniform vec3 eye, p;",
                "vec3 t = (step(0.0, p - eye) - fract(eye)) / (p - eye);
                colour = vec4(min(min(t.x, t.y), t.z), length(eye - p), 0.0, 1.0);",
                "vec3 back = eye - p, t = (step(0.0, -back) - fract(eye)) / -back;
                colour = vec4(min(min(t.x, t.y), t.z), length(back), 0.0, 1.0);",
                "is -inf",
            ],
            ["uniform float a, b;", "colour = v / a / b;", "colour = v / (a * b);", "inputs"],
            ["uniform float a;", "colour = (v + a) - a;", "colour = v;", "inputs"],
            [
                "uniform vec3 sun, moon;",
                "colour = vec4(normalize(cross(normalize(sun), normalize(moon))), 1.0);",
                "colour = vec4(normalize(cross(sun, moon)), 1.0);",
                "inputs",
            ],
        ],
    );
}

#[test]
fn a_dropped_guard_is_different() {
    let u = "uniform float u;";
    assert_told(
        fragment,
        &[
            [u, "colour = u == 0.0 ? v : v / u;", "colour = v / u;", "u = 0.0"],
            [u, "colour = v / max(abs(u), 1e-9);", "colour = v / abs(u);", "u = "],
            ["", "colour = dot(v, v) > 0.0 ? normalize(v) : v;", "colour = normalize(v);", "is NaN"],
            [u, "colour = isnan(u) ? v : v * u;", "colour = v * u;", "u = NaN"],
            ["", "colour = vec4(isinf(v.x) ? 0.5 : min(v.x, 1.0));", "colour = vec4(min(v.x, 1.0));", "not finite"],
            [u, "colour = u < 0.0 || u >= 0.0 ? v * u : v;", "colour = v * u;", "u = NaN"],
            [
                u,
                "float t = u; if (!(t > 0.0)) t = 0.0; colour = v * t;",
                "float t = u; if (t <= 0.0) t = 0.0; colour = v * t;",
                "u = NaN",
            ],
            [u, "colour = u == 1.0 / 0.0 ? v : v / u;", "colour = v / u;", "u = inf"],
            [
                "",
                "colour = clamp(abs(v) / (abs(v) + v * v), 0.0, 1.0);",
                "colour = abs(v) / (abs(v) + v * v);",
                "is NaN",
            ],
            [
                "uniform sampler2D map;",
                "colour = texture(map, v.xy); colour = mix(colour, v, isinf(colour));",
                "colour = texture(map, v.xy);",
                "not finite",
            ],
            ["", "colour = min(v, 65504.0);", "colour = v;", "inputs"],
        ],
    );
}

#[test]
fn a_fault_that_needs_a_rare_integer_is_different() {
    let (n, bits) = ("uniform int n;", "flat in uint bits;");
    assert_told(
        fragment,
        &[
            [n, "colour = v * float(n / 4);", "colour = v * float(n >> 2);", "n = -"],
            [n, "colour = v * float(min(n, 3));", "colour = v * float(n);", "n = "],
            [n, "colour = n == 1234 ? -v : v;", "colour = v;", "n = 1234"],
            [n, "colour = n == 100000 ? -v : v;", "colour = v;", "n = 100000"],
            [bits, "colour = v * float(bits >> 28);", "colour = v * float(int(bits) >> 28);", "bits = "],
            [bits, "colour = v * float(bits % 3u);", "colour = v * float((bits & 0x7FFFFFFFu) % 3u);", "bits = "],
        ],
    );
    let instance = ["", "gl_Position = p + gl_InstanceID;", "gl_Position = p + (gl_InstanceID & 3);", "gl_Position"];
    assert_told(vertex, &[instance]);
}

#[test]
fn a_comparison_that_loses_its_equality_is_different() {
    let rows = [
        ["uniform float u;", "colour = u >= 0.3 ? v : -v;"],
        ["", "colour = v.x >= 0.75 ? v : -v;"],
        ["uniform float u;", "colour = v.x >= u ? v : v + 1.0;"],
        ["uniform float u;", "colour = u >= -2.7 ? v : -v;"],
        ["uniform float u;", "colour = u * 2.0 >= 0.6 ? v : -v;"],
        ["uniform float u;", "colour = u >= 1.0 / 3.0 ? v : -v;"],
        ["uniform float a, b;", "colour = a * b >= 0.5 ? v : -v;"],
        ["uniform float a, b;", "colour = a >= 0.3 && b > 0.6 ? v : -v;"],
        ["uniform float u;", "colour = gl_FragCoord.x >= u ? v : -v;"],
        ["uniform int n;", "colour = n >= 100 ? v : -v;"],
        ["uniform sampler2D map;", "colour = texture(map, v.xy).a >= 0.5 ? v : -v;"],
    ];
    let wrong = rows.map(|row| row[1].replace(">=", ">"));
    assert_told(fragment, &std::array::from_fn::<_, 11, _>(|at| [rows[at][0], rows[at][1], &wrong[at], "inputs"]));
}

#[test]
fn webgl_starts_a_local_as_zero() {
    let shader = |declarations: &str, body: &str| {
        format!("#version 100\nprecision mediump float; {declarations}\nvoid main() {{ {body} }}")
    };
    let around = "struct Light { vec4 colour; }; uniform Light torch; uniform bool on;";
    let right = "Light light; if (on) light = torch; gl_FragColor = light.colour;";
    assert_told(shader, &[[around, right, "gl_FragColor = torch.colour;", "was 0.0"]]);
}

#[test]
fn every_qualifier_is_compared() {
    let text = "#version 310 es
        #pragma optimize(off)
        precision highp float; invariant gl_Position; in vec4 p;
        uniform mediump float u; struct S { lowp float f; }; uniform S s; uniform highp sampler2D map;
        layout(std140, binding = 2) uniform B { vec4 b; };
        flat out vec4 a; centroid out vec4 c; invariant out vec4 i; out vec4 plain;
        void main() { gl_Position = p; a = p * u; c = p * s.f; i = b; plain = texture(map, p.xy); }";
    let rows = [
        ["invariant gl_Position;", "", "`gl_Position` is no longer `invariant`"],
        ["invariant out", "out", "`i` is no longer `invariant`"],
        ["flat out", "out", "`a` is no longer `flat`"],
        ["centroid out", "out", "`c` is no longer `centroid`"],
        ["out vec4 plain", "flat out vec4 plain", "`plain` is `flat`, and was not"],
        ["mediump float u", "float u", "`u` is highp, and was mediump"],
        ["lowp float f", "mediump float f", "`s.f` is mediump, and was lowp"],
        ["highp sampler2D", "sampler2D", "`map` is lowp, and was highp"],
        ["#pragma optimize(off)", "", "`#pragma optimize(off)` is gone"],
        ["std140, ", "", "`b` has lost its `std140`"],
        ["binding = 2", "binding = 1", "`b` has `binding = 1`, and had `binding = 2`"],
    ];
    let mut pairs = Vec::from(rows.map(|[old, new, _]| (text.to_owned(), text.replace(old, new))));
    let early = fragment("layout(early_fragment_tests) in;", "colour = v;").replace("330", "420");
    pairs.push((early, fragment("", "colour = v;").replace("330", "420")));
    let parts = rows.iter().map(|row| row[2]).chain(["has lost its `early_fragment_tests`"]);
    let findings = against(&pairs, 1);
    assert_eq!(findings.len(), pairs.len());
    findings.iter().zip(parts).for_each(|(finding, part)| assert_has(finding, &["different: ", part]));
}

#[test]
fn special_inputs_condemn_nothing_that_is_right() {
    let rows = [
        ["uniform float u;", "colour = u >= 0.3 ? v : -v;", "colour = 0.3 <= u ? v : -v;"],
        ["", "colour = v / 41.0;", "colour = v * 0.024390243;"],
        ["", "colour = max(v * v, 0.0) + 0.0 * v;", "colour = v * v;"],
        // llvmpipe's `pow` makes 0 of a NaN.
        ["", "colour = pow(abs(v), vec4(2.0));", "colour = v * v;"],
        // What a clamp makes of a NaN is open.
        ["", "colour = clamp(v / abs(v), 0.0, 1.0);", "colour = max(min(v / abs(v), 1.0), 0.0);"],
        // A sine of a huge angle is noise.
        ["", "colour = sin(v * 0.1 * 3.0);", "colour = sin(v * 0.30000004);"],
        [
            "uniform int n; uniform vec4 t[4];",
            "colour = v; for (int i = n; i < 4; i++) colour += t[i];",
            "colour = v; for (int i = max(n, 0); i < 4; i++) colour += t[i];",
        ],
    ];
    let findings = against(&rows.map(|[around, old, new]| (fragment(around, old), fragment(around, new))), 0);
    assert!(findings.iter().all(|finding| finding.starts_with("same")), "{findings:?}");
}

/// Softpipe would never end these loops, with a step of 0 or a count of two thousand million.
#[test]
fn special_inputs_hang_no_driver() {
    let body = "colour = v; for (float x = 0.0; x < 0.01; x += u * u) colour += v; if (u == 0.0 || v.x > 0.5) discard;";
    let compute = "#version 430
        layout(local_size_x = 1) in; uniform int n; layout(std430) buffer B { float b[]; };
        void main() { for (int i = 0; i < n; i++) b[gl_WorkGroupID.x + 2u * gl_WorkGroupID.y] += 1.0; }";
    let discards = fragment("uniform float u;", body);
    let folder = Folder::with(&[("a.frag", &discards), ("b.comp", compute)]);
    let out = folder.run(&format!("{} --trials 2 .", VERIFY.replace("llvmpipe", "softpipe"))).output();
    assert_eq!(out, "./a.frag: same\n./b.comp: same\n2 same, 0 different, 0 not judged, 0 refused\n");
}
