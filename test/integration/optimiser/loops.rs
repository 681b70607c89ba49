//! Loops: what leaves them, and the form that they keep.

use super::{FAST, HEAD, keeps, main_of, rewrites, shader};
use crate::support::{Folder, assert_has, assert_lacks};

#[test]
fn a_loops_invariant_factor_leaves_its_sum() {
    let body = "vec3 sum = a.xyz; for (int i = 0; i < count; i++) if (b[i & 3] > 0.0) sum += tint * cos(float(i)) * s; o = vec4(sum, 1);";
    rewrites(FAST, "loop-sums", body, &["float sum = 0.0"], &[]);
    keeps("--enable loop-sums", body, &["float sum = 0.0", "sum + cos(float(i))"]);
    // With no trips, the quotient would be 0 / 0.
    keeps(
        "--enable loop-sums",
        "vec4 sum = vec4(0); for (int i = 0; i < count; i++) sum += sin(a * float(i)) / float(count); o = sum;",
        &["o = sum;"],
    );
}

#[test]
fn only_what_every_trip_computes_is_left_out_of_a_loops_size() {
    let heavy = "sin(a) * cos(b) + tan(a * s) * exp(b * t) - asin(fract(a.wzyx)) * log(abs(b) + 1.0) + P * (V * b)";
    let looped = |step: &str| format!("o = a; for (int i = 0; i < 6; i++) {{ {step} }}");
    assert_lacks(&main_of(&shader(&looped(&format!("o = o * o + ({heavy});"))), ""), &["for ("]);
    keeps("", &looped(&format!("if (o.x > t) o = o * o + ({heavy});")), &["for ("]);
}

#[test]
fn a_comparison_that_no_trip_changes_is_made_once() {
    let body = "o = a; for (int i = 0; i < count; i++) { if (b.x < t) o = sin(o); o *= b; }";
    rewrites("", "hoist", body, &["= b.x < t;"], &[]);
}

#[test]
fn a_loop_that_searches_stays_a_for_loop() {
    let search =
        "bool found = false; for (int i = 0; i < count; i++) { if (M[i & 3].x > a.x) { found = true; break; } }";
    let folder = shader(&format!("{search} o = found ? a : b;"));
    assert_has(&main_of(&folder, ""), &["for (int i = 0; i < count; i++)"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_continue_that_only_moves_values_needs_no_flag() {
    let folder = shader(
        "vec4 c = fract(a); while (c.w < 3.0) { c += 1.0;
            if (c.x < b.x) { c.z = sin(c.z) + exp(c.y); if (c.z < t) { c.x = tan(c.x) * cos(c.y); continue; } }
            c.xy = cos(c.yx); } o = c;",
    );
    assert_has(&main_of(&folder, ""), &["continue;"]);
    assert_lacks(&main_of(&folder, ""), &["skip"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_loops_test_stays_one_condition() {
    let folder = shader(
        "float all[4] = float[](a.x, a.y, a.z, a.w); int j = n.x & 3;
        while (j > 0 && s > all[j - 1]) { all[j] = b[j - 1]; --j; }
        all[j] = s; o = vec4(all[0], all[1], all[2], all[3]);",
    );
    let output = main_of(&folder, "");
    assert_has(&output, &[" && s > all[j - 1]"]);
    assert_lacks(&output, &["break", "!("]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn what_a_flag_sets_in_a_loop_has_a_first_value() {
    let text = format!(
        "{HEAD}float find(vec4 v) {{ for (int i = 0; i < count; i++) {{ for (int j = 0; j < count; j++)
            if (M[i & 3][j & 3] > v.x) return tan(v.y + float(j)); }} return exp(v.z) * sin(v.w); }}
        void main() {{ o = a; for (int k = 0; k < count; k++) o = fract(o.yzwx + find(o)); }}"
    );
    let folder = Folder::with(&[("x.frag", &text)]);
    assert_has(&main_of(&folder, ""), &["skip", "float result = 0.0;"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn the_last_trips_members_are_dropped_where_all_are_set_again() {
    let each = |line: &dyn Fn(u32) -> String| (0..14).map(line).collect::<String>();
    let text = format!(
        "{HEAD}struct Big {{ float k; {} }};
        float total(Big x) {{ float sum = x.k; if (sum > t) {{ {} }} return sum; }}
        void fill(inout Big x, float k) {{ {} }}
        void main() {{ Big x; x.k = s; o = a;
            for (int i = 0; i < count; i++) {{ fill(x, o.x); o.x = total(x); x.k = t; o.y = total(x); x.k = o.y; }} }}",
        each(&|i| format!("float m{i};")),
        each(&|i| format!("sum = sin(sum) * cos(x.m{i}) + atan(sum);")),
        each(&|i| format!("x.m{i} = k + {i}.5;")),
    );
    let folder = Folder::with(&[("x.frag", &text)]);
    assert_lacks(&main_of(&folder, ""), &["= 0.0;"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_loop_stays_where_unrolling_would_fold_a_hash() {
    let looped = |x: &str| format!("o = a; for (int i = 1; i < 3; i++) o *= {x};");
    keeps("", &looped("fract(sin(float(i)) * 43758.5)"), &["for (", "sin("]);
    keeps("", &(looped("sin(float(i)) * 437.5") + "o = fract(o);"), &["for (", "sin("]);
    keeps("", "vec2 p = vec2(1.0); for (int i = 0; i < 2; i++) p = fract(sin(p) * 437.5); o = p.xyxy;", &["sin("]);
    assert_lacks(
        &main_of(&shader("o = a; for (int i = 0; i < 2; i++) o.x = fract(sin(o.x) * 437.5);"), ""),
        &["for ("],
    );
    assert_lacks(&main_of(&shader(&looped("sin(float(i))")), ""), &["for (", "sin("]);
    assert_lacks(&main_of(&shader(&looped("fract(sin(float(i) + s) * 43758.5)")), ""), &["for ("]);
}
