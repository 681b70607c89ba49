//! Branches, choices, and the variables that cross them.

use super::{FAST, HEAD, keeps, main_of, rewrites, shader};
use crate::support::{Folder, assert_has, assert_lacks};

#[test]
fn what_both_sides_of_a_branch_compute_is_computed_once() {
    let body = "if (s > t) o = sin(texture(image, a.xy)) * b; else o = cos(texture(image, a.xy)) + b;";
    rewrites("", "merge", body, &["= texture(image, a.xy);"], &["(texture("]);
}

#[test]
fn a_costly_condition_needs_no_flag() {
    let body = "if (s > t || sin(a.x) * cos(a.y) > exp(b.x) || textureLod(image, b.xy, 0.0).x > 0.5) o = tan(a); else o = asin(fract(b));";
    let folder = shader(body);
    assert_lacks(&main_of(&folder, ""), &["skip"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_scaled_sum_may_reach_a_join_by_several_cases() {
    let body = "vec3 sum = vec3(0); for (int i = 0; i < count; i++) sum += tint * cos(float(i));
        switch (n.x) { case 0: case 5: break; case 2: sum = tan(a.xyz); break; default: sum = asin(fract(b.xyz)); }
        o = vec4(sum, 1);";
    assert_has(&shader(body).run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_global_that_is_set_on_some_paths_is_zero_on_the_others() {
    let text = "#version 330\nin float x; out float o; float g; void main() { if (x > 0.0) g = 2.0; o = g; }";
    assert_has(&main_of(&Folder::with(&[("x.frag", text)]), ""), &["x > 0.0 ? 2.0 : 0.0"]);
}

#[test]
fn what_one_side_computes_twice_is_merged_once() {
    let sum = "pow(a, vec4(3)) + pow(a, vec4(4))";
    let folder = shader(&format!("if (s > t) o = tan({sum}); else o = atan({sum});"));
    assert_eq!(main_of(&folder, FAST).matches("a * a").count(), 1);
}

#[test]
fn a_costly_side_of_a_choice_takes_all_its_work_along() {
    let body = "vec4 wave = sin(a * s); vec4 costly = wave * cos(wave); o = s > t ? costly : b;";
    rewrites("", "sink", body, &["if (s > t) {\n        vec4 wave = sin("], &[]);
    let in_loop = format!("o = a; for (int i = 0; i < count; i++) {{ {} }}", body.replace("a * s", "o"));
    rewrites("", "sink", &in_loop, &["{\n            vec4 wave = sin("], &[]);
    keeps("", &format!("{body} o += wave;"), &["s > t ? "]);
    keeps("", "vec4 seen = texture(image, a.xy); o = a.z > t ? seen * seen : b;", &["\n    vec4 seen = texture("]);
}

#[test]
fn choices_within_choices_nest_only_a_few_branches() {
    let step = |index: u32| format!("w = sin(x); x = w * cos(w) + tan(w); x = a.x > 0.0{index} ? x : b;");
    let folder = shader(&format!("vec4 x = a, w; {} o = x;", (1..10).map(step).collect::<String>()));
    let deepest = main_of(&folder, "").lines().map(|line| (line.len() - line.trim_start().len()) / 4).max();
    assert_eq!(deepest, Some(5));
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn what_is_invariant_stays_out_of_a_branch() {
    let text = "#version 330\nin vec4 a; uniform float s; invariant gl_Position;
        void main() { vec4 wave = sin(a * s); vec4 costly = wave * cos(wave); gl_Position = s > 1.0 ? costly : a; }";
    let output = |text: &str| Folder::with(&[("x.vert", text)]).run("--float fast x.vert").output();
    assert_lacks(&output(text), &["if ("]);
    assert_has(&output(&text.replace("invariant gl_Position;", "")), &["if ("]);
}

#[test]
fn a_chain_of_conditions_needs_no_brackets() {
    keeps("", "o = vec4(a.x > s || (a.y > t || b.x > b.y));", &["a.x > s || a.y > t || b.x > b.y"]);
}

#[test]
fn a_part_of_what_was_just_stored_is_not_read_back() {
    let folder = shader(
        "struct Pair { vec4 first; float second[2]; }; Pair all[4];
        for (int i = 0; i < 4; i++) all[i] = Pair(b, float[](0.0, 1.0));
        int at = n.x & 3; all[at] = Pair(a, float[](s, t)); float known = all[at].second[1];
        all[n.y & 3].second[1] = 2.0; o = all[at].first * known + all[at].second[1];",
    );
    assert_eq!(main_of(&folder, "").matches("all[at].second[1]").count(), 1);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn each_of_many_early_returns_gives_its_own_result() {
    let exit =
        |index: u32| format!("x = fract(x * 1.7 + 0.{index}); if (x > 0.97) {{ o = vec4(x, {index}, b.xy); return; }}");
    let folder = shader(&format!("float x = a.x; {} o = -b;", (0..60).map(exit).collect::<String>()));
    for level in ["-O0", "-O2"] {
        assert_has(&main_of(&folder, level), &["return;"]);
        assert_has(&folder.run(&format!("verify {level} x.frag")).output(), &["same"]);
    }
}

#[test]
fn what_every_side_of_a_branch_ends_with_is_computed_once() {
    let branch = |first: &str, second: &str| format!("vec4 c; if (a.w > t) c = {first}; else c = {second}; o = c;");
    let body = branch("mix(tan(a), b, s)", "mix(exp(b), b, s)");
    rewrites("", "merge", &body, &["tan(a);", "exp(b);"], &[]);
    assert_eq!(main_of(&shader(&body), "").matches("mix(").count(), 1);
    keeps("", &branch("mix(tan(a), b, s)", "mix(exp(b), b, t)"), &["mix(tan(a), b, s)"]);
    keeps("", &branch("texture(image, tan(a.xy))", "texture(image, exp(b.xy))"), &["texture(image, tan("]);
}

#[test]
fn a_chain_of_ifs_does_not_become_a_switch() {
    let folder = shader(
        "if (count == 0) o = a; else { vec4 c = b;
            if (count == 1) c = tan(a); else if (count == 2) c = exp(a); else if (count == 3) c = texture(image, a.xy);
            o = sin(c) * cos(c); }",
    );
    assert_lacks(&main_of(&folder, ""), &["switch", "skip"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
    let cases = "switch (count) { case 0: o = a; break; case 1: o = tan(a); break; case 2: o = exp(a); break; }";
    keeps("", cases, &["switch (count)"]);
}

#[test]
fn a_scalars_factor_stays_beside_the_sum_of_vectors() {
    let folder = shader("float k = 0.0; if (s > 0.0) k = tan(exp(a.x)) * tan(a.y) * 0.3; o = sin(b) + k;");
    assert_has(&main_of(&folder, ""), &["sin(b) + k * 0.3"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_call_hides_no_global_that_only_main_writes() {
    let work = "v = sin(v * g) * cos(v.yzwx) + atan(v, v.wxyz);".repeat(8);
    for (write, tangents) in [("", 1), ("g += v.x;", 6)] {
        let calls = "o = f(o) + tan(g);".repeat(6);
        let text = format!(
            "{HEAD}float g; vec4 f(vec4 v) {{ {work} {write} return v; }}
            void main() {{ g = s * t; o = a; {calls} }}"
        );
        let folder = Folder::with(&[("x.frag", &text)]);
        let output = main_of(&folder, "");
        assert_has(&output, &["g = ", "f("]);
        assert_eq!(output.matches("tan(").count(), tangents);
        assert_has(&folder.run("verify x.frag").output(), &["same"]);
    }
}

#[test]
fn a_precise_global_is_one_variable_in_all_functions() {
    let text = format!(
        "{HEAD}precise float g; precise vec2 h[2]; precise float k = 2.0;
        float f() {{ h[1] = a.zw; k += a.y; return g; }}
        void main() {{ g = a.x; o.x = f(); o.yzw = vec3(h[1], k); }}"
    );
    let folder = Folder::with(&[("x.frag", &text)]);
    assert_has(&main_of(&folder, ""), &["a.x", "a.zw"]);
    for options in ["", "-O0"] {
        assert_has(&folder.run(&format!("verify {options} x.frag")).output(), &["same"]);
    }
}
