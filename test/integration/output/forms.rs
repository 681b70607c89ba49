//! Forms that drivers get wrong are not invented, and `--avoid` removes them. Each shader is also run, before and after.

use lunargoo::Options;

use crate::support::{Folder, assert_has, assert_lacks};

const HEAD: &str = "#version 310 es
precision highp float;
in vec4 a; flat in ivec2 n; uniform int count; uniform sampler2D image;
layout(std140, row_major) uniform Camera { mat4 view; layout(column_major) mat4 model; };
out vec4 o;
";

/// The translation of `code`, which the driver must find the same.
#[track_caller]
fn translated(options: &str, code: &str) -> String {
    let folder = Folder::with(&[("x.frag", &format!("{HEAD}{code}"))]);
    assert_has(&folder.run(&format!("verify {options} x.frag")).output(), &["same"]);
    folder.run(&format!("{options} x.frag")).output()
}

/// The source's own `sign` of the form stays, until it is avoided.
#[track_caller]
fn goes_only_on_request(form: &str, code: &str, sign: &str, counts: [usize; 2]) {
    for level in ["-O0", "-O2"] {
        for (options, count) in [level.to_owned(), format!("{level} --avoid {form}")].into_iter().zip(counts) {
            let output = translated(&options, code);
            assert_eq!(output.matches(sign).count(), count, "with `{options}`:\n{output}");
        }
    }
}

const INNER: &str =
    "switch (n.y + 1 & 3) { case 0: o = sin(o); break; case 1: o = cos(o); break; case 2: o = exp2(a); }";

fn around(inner: &str) -> String {
    format!("o = a; switch (n.x & 3) {{ case 0: o = fract(o); break; case 1: {inner} break; case 2: o = tanh(o); }}")
}

#[test]
fn switches() {
    let nested = format!("void main() {{ {} }}", around(INNER));
    goes_only_on_request("switch", &nested, "switch", [2, 0]);
    goes_only_on_request("nested-switch", &nested, "switch", [2, 1]);
    let falls = "void main() { o = a; switch (n.x & 3) { case 0: o = sin(o); case 1: o = cos(o); break; case 2: o = tanh(o); } }";
    goes_only_on_request("fall-through", falls, "switch", [1, 0]);
}

#[test]
fn inlining_nests_no_switch_even_through_a_loop() {
    let main = around("for (int i = 0; i < (count & 3); i++) shape();");
    let output = translated("", &format!("void shape() {{ {INNER} }} void main() {{ {main} }}"));
    assert_eq!(output.matches("switch").count(), 1, "{output}");
}

#[test]
fn continue_in_a_switch() {
    let looped = |default: &str| {
        format!(
            "void main() {{ o = a; for (int i = 0; i < (count & 7); i++) {{ bool used = true;
            switch (n.x + i & 3) {{ case 0: o = sin(o); break; case 1: o = cos(o); break; case 2: o = tanh(o); break;
            default: {default}; }} if (used) o = normalize(o + textureLod(image, o.xy, 0.0)); }} }}"
        )
    };
    assert_lacks(&translated("", &looped("used = false")), &["continue"]);
    goes_only_on_request("continue-in-switch", &looped("continue"), "continue", [1, 0]);
}

#[test]
fn do_while() {
    let written = "void main() { o = a; int i = 0; do { o = sin(o); i++; } while (i < (count & 7)); }";
    goes_only_on_request("do-while", written, "do {", [1, 0]);
    let endless = "void main() { o = a; int i = 0; while (true) { o = sin(o); i++; if (i >= (count & 7)) break; } }";
    assert_lacks(&translated("", endless), &["do {"]);
}

#[test]
fn one_trip_loops() {
    let once = "void main() { o = a; bool once = true; while (once) { once = false; if (a.x > 0.5) break;
        for (int i = 0; i < (count & 7); i++) o = sin(o); o.x += dFdx(a.y) * 0.0; } }";
    for level in ["-O0", "-O2"] {
        let output = translated(&format!("{level} --avoid one-trip-loops"), once);
        assert_eq!(output.matches("while (").count() + output.matches("for (").count(), 1, "{output}");
    }
    let exits = "vec4 pick() { if (a.x > 0.5) { if (a.y > 0.5) return sin(a); o = a; } return cos(o); }
        void main() { o = a.wzyx; do { if (n.x > 1) break; o = pick(); } while (false); }";
    assert_lacks(&translated("", exits), &["while", "for (", "switch"]);
}

#[test]
fn array_constructors() {
    let code = "struct Ramp { float at[2]; float gain; };
        const Ramp ramps[2] = Ramp[2](Ramp(float[2](0.1, 0.2), 2.0), Ramp(float[2](0.3, 0.4), 3.0));
        float last(float v[3]) { return v[n.x & 1] + ramps[n.y & 1].at[n.x & 1]; }
        void main() {
            float v[3] = float[3](a.x, a.y, a.z);
            for (int i = 0; i < (count & 3); i++) { v = float[3](v[1], v[2], v[0]); v[i] += 1.0; }
            o = vec4(last(v), last(float[3](1.0, a.w, 3.0)), v == float[3](1.0, 2.0, 3.0), v[n.y & 1]);
        }";
    for level in ["-O0", "-O2", "-Os"] {
        assert_has(&translated(level, code), &["]("]);
        assert_lacks(&translated(&format!("{level} --avoid array-constructors"), code), &["]("]);
    }
}

#[test]
fn clearing_an_array_or_passing_a_row_invents_no_constructor() {
    let cleared = "void main() { o = a; for (int i = 0; i < (count & 3); i++) {
        float big[100]; if (i > 0) o += big[n.x & 63]; big[n.y & 63] = a.x; o += big[i]; } }";
    let output = translated("", cleared);
    assert!(!output.contains("](") && output.lines().count() < 50, "{output}");
    let rows = "float sum(float row[2]) { return row[0] + row[n.y & 1]; }
        void main() { float grid[2][2]; for (int i = 0; i < 4; i++) grid[i / 2][i & 1] = a[i]; o = vec4(sum(grid[n.x & 1])); }";
    assert_lacks(&translated("-O0 --target 300es", rows), &["]("]);
}

#[test]
fn a_constructor_that_cannot_go_is_an_error() {
    let initialised =
        "#version 400\nuniform float w[2] = float[2](1.0, 2.0); out vec4 o; void main() { o = vec4(w[1]); }";
    let gathers = "#version 400\nuniform sampler2D image; out vec4 o; void main() {
        o = textureGatherOffsets(image, vec2(0.5), ivec2[4](ivec2(0), ivec2(1), ivec2(2), ivec2(3))); }";
    for (text, cause) in [(initialised, "`w`"), (gathers, "textureGatherOffsets")] {
        let folder = Folder::with(&[("x.frag", text)]);
        assert_has(&folder.run("x.frag").output(), &["]("]);
        assert_has(&folder.run("--avoid array-constructors x.frag").fails(1), &[cause, "array constructor"]);
    }
}

#[test]
fn row_major_swizzles() {
    let written = "void main() { o = vec4(view[3].xyz, model[2].x); }";
    goes_only_on_request("row-major-swizzles", written, "view[3].", [1, 0]);
    assert_has(&translated("--avoid row-major-swizzles", written), &["model[2].x"]);
    let product = "void main() { o = vec4((view * vec4(0.0, 0.0, 0.0, 1.0)).xyz, view[1][2]); }";
    for options in ["-O0", "--float fast"] {
        assert_lacks(&translated(options, product), &["view[3].", "view[1]."]);
    }
}

#[test]
fn every_way_in_takes_the_names() {
    let manifest = "version = 1\n[[shader]]\nfile = \"x.frag\"\noptions = \"--avoid do-while,switch\"\n";
    let folder =
        Folder::with(&[("x.frag", &format!("{HEAD}void main() {{ {} }}", around(INNER))), ("m.toml", manifest)]);
    folder.run("batch --manifest m.toml --out-dir built").exits(0);
    assert_lacks(&folder.read("built/x.frag"), &["switch"]);
    assert_has(&folder.run("--avoid goto x.frag").fails(2), &["goto", "do-while"]);
    assert_has(&Options::default().avoid("goto").unwrap_err().to_string(), &["goto", "do-while"]);
}
