//! What each optimisation does, and what it must leave. Each shader is also run, before and after.

use crate::support::{Folder, assert_has, assert_lacks};

const HEAD: &str = "#version 430
in vec4 a; in vec4 b; flat in ivec2 n; flat in uvec2 u;
uniform mat4 P; uniform mat4 V; uniform mat4 M; uniform vec3 tint; uniform float s; uniform float t; uniform int count;
uniform sampler2D image; uniform samplerCube sky;
out vec4 o;
";

fn shader(body: &str) -> Folder {
    Folder::with(&[("x.frag", &format!("{HEAD}void main() {{ {body} }}"))])
}

fn main_of(folder: &Folder, options: &str) -> String {
    let output = folder.run(&format!("{options} x.frag")).output();
    output.split_once("void main()").unwrap().1.to_owned()
}

/// Asserts that the driver finds it the same, that it has and lacks some text, and that `name` turns the change off.
#[track_caller]
fn rewrites(options: &str, name: &str, body: &str, has: &[&str], lacks: &[&str]) {
    let folder = shader(body);
    let output = main_of(&folder, options);
    assert_has(&output, has);
    assert_lacks(&output, lacks);
    assert_ne!(output, main_of(&folder, &format!("{options} --disable {name}")), "`{name}` changes nothing");
    assert_has(&folder.run(&format!("verify {options} x.frag")).output(), &["same"]);
}

#[track_caller]
fn keeps(options: &str, body: &str, has: &[&str]) {
    assert_has(&main_of(&shader(body), options), has);
}

#[test]
fn matrix_chains_are_applied_to_the_vector() {
    rewrites("", "matrix-chains", "mat4 all = P * V * M; o = all * a;", &["P * (V * (M * a))"], &[]);
    let corner = "mat4 vm = V * M; o = vm * a + vec4(mat3(vm) * b.xyz, 0.0) + vm[3];";
    rewrites("", "reassociate", corner, &["V * (M * a)", "V * M[3]"], &["V * M;"]);
    keeps("--float strict", "o = P * V * a;", &["P * V * a"]);
    keeps("", "precise vec4 p = P * V * a; o = p;", &["P * V * a"]);
    keeps("", "mat4 m = P * V; o = m * a + m * b + m * a.wzyx + m * b.wzyx;", &["= P * V;"]);
}

#[test]
fn only_the_needed_part_of_a_matrix_product_is_computed() {
    rewrites("", "matrices", "o = vec4((M * vec4(a.xyz, 0.0)).xyz, 1.0);", &["mat3(M) * a.xyz"], &[]);
    rewrites("", "narrow", "o = vec4((a * M).z);", &["dot(a, M[2])"], &[]);
    let turn = "o = mat4(1, 0, 0, 0,  0, s, t, 0,  0, -t, s, 0,  0, 0, 0, 1) * a;";
    rewrites("", "matrices", turn, &["a.x", "a.w"], &["mat4"]);
}

#[test]
fn a_vector_goes_through_an_inverse_without_it() {
    for product in ["transpose(inverse(m)) * a", "inverse(m) * a", "vec4(inverse(mat3(m)) * a.xyz, 1.0)"] {
        rewrites(
            "--float fast",
            "matrices",
            &format!("mat4 m = M * 0.1 + mat4(2.0); o = {product};"),
            &["cross("],
            &["inverse("],
        );
    }
}

#[test]
fn scalars_meet_before_they_meet_a_vector() {
    rewrites("", "reassociate", "o = a * s * b * 2.0 * t;", &["a * b * (s * t * 2.0)"], &[]);
    rewrites("", "reassociate", "o = vec4(dot(a * s, b));", &["dot(a, b) * s"], &[]);
    rewrites(
        "",
        "divisions",
        "float d = s * s + 1.0; o = vec4(a.x / d, b.y / d, a.z / d, 1.0);",
        &["1.0 / "],
        &["a.x / "],
    );
}

#[test]
fn mediump_products_keep_their_order_unless_they_are_small() {
    let shader = |product: &str| {
        let text = format!(
            "#version 300 es\nprecision mediump float; in vec4 a; in float s, t; out vec4 o;\nvoid main() {{ o = {product}; }}"
        );
        main_of(&Folder::with(&[("x.frag", &text)]), "")
    };
    assert_has(&shader("a * s * t"), &["a * s * t"]);
    assert_has(&shader("fract(a) * fract(s) * fract(t)"), &["fract(a) * (fract(s) * fract(t))"]);
}

#[test]
fn what_leads_to_a_step_is_rounded_as_written() {
    keeps("", "o = floor(a * s * t);", &["a * s * t"]);
    keeps("", "o = vec4(ivec4(a / s));", &["a / s"]);
    keeps("", "o = vec4(0); for (int i = 40; i < 43; i++) o += floor(float(i) / 41.0);", &["o = vec4(2.0);"]);
    keeps("--float fast", "o = fract(sin(a * s + a * t) * 43758.5);", &["a * s + a * t"]);
}

#[test]
fn many_small_divisors_are_not_multiplied() {
    let body = "vec4 d = max(a, 1e-12); o = vec4(1e-12 / d.x * (1e-12 / d.y) * (1e-12 / d.z) * (1e-12 / d.w));";
    assert_has(&shader(body).run("verify x.frag").output(), &["same"]);
}

#[test]
fn needless_lengths_go() {
    let twice = "o = vec4(normalize(mat3(M) * normalize(a.xyz)), length(normalize(b)));";
    rewrites("", "geometry", twice, &["normalize(mat3(M) * a.xyz), 1.0"], &[]);
    rewrites("", "geometry", "o = textureLod(sky, normalize(a.xyz), 0.0);", &[], &["normalize"]);
    rewrites("", "geometry", "o = distance(a, b) < 1.5 ? a : b;", &["2.25"], &["length", "distance"]);
    keeps("", "vec4 v = normalize(a); o = length(v) > 0.5 ? v : b;", &["? v : b"]);
    keeps("", "vec4 v = a; for (int i = 0; i < count; i++) v = normalize(v); o = v;", &["normalize"]);
}

#[test]
fn small_powers_are_products() {
    rewrites("", "powers", "o = pow(abs(a), vec4(5.0)) + pow(abs(b), vec4(0.5));", &["sqrt"], &["pow"]);
    keeps("", "o = pow(pow(a, b), vec4(s));", &["pow(pow(a, b)"]);
}

#[test]
fn a_quotient_and_its_remainder_take_one_division() {
    rewrites("", "divisions", "uint d = u.y | 1u; o = vec4(u.x / d, u.x % d, 0, 0);", &["/"], &["%"]);
    rewrites("", "divisions", "o = floor(a / (s * s + 1.0)) + mod(a, s * s + 1.0);", &["floor"], &["mod"]);
}

#[test]
fn known_ranges_remove_bounds_and_tests() {
    let needless = "o = vec4(abs(s * s), max(exp(t), 0.0), clamp(fract(a.x) * 0.5, 0.0, 1.0), isnan(float(n.x)));";
    rewrites("", "ranges", needless, &[], &["abs", "max", "clamp", "isnan"]);
    keeps(
        "",
        "o = vec4(max(sqrt(s), 0.0), isnan(a.x * a.x), clamp(sin(t), -1.0, 1.0), 0);",
        &["max(", "isnan(", "clamp("],
    );
    keeps("", "o = vec4(max(u.x, 1u), abs(n.x * n.x), 0, 0);", &["max(", "abs("]);
}

#[test]
fn masks_and_shifts_simplify_through_bit_fields() {
    rewrites("", "bits", "o = vec4(bitfieldExtract(u.x * 977u & 4095u, 1, 8) >> 1);", &[", 2, 7)"], &[]);
    rewrites("", "bits", "o = vec4(bitfieldInsert(u.x, u.y, 8, 8) & 255u);", &["u.x & 255u"], &["bitfieldInsert"]);
    rewrites("", "bits", "o = vec4(packUnorm4x8(vec4(a.x, 0, 0, 0)) & 255u);", &[], &["&"]);
    keeps("", "o = vec4(bitfieldExtract((u.x & 0xF0u) | 0x0Fu, 0, 8));", &["u.x | 15u"]);
    keeps("", "o = vec4(bitfieldExtract(n.x, 4, 8) & 255);", &["& 255"]);
}

#[test]
fn a_loops_invariant_factor_leaves_its_sum() {
    let body = "vec3 sum = a.xyz; for (int i = 0; i < count; i++) if (b[i & 3] > 0.0) sum += tint * cos(float(i)) * s; o = vec4(sum, 1);";
    rewrites("", "loop-sums", body, &["float sum = 0.0", "sum + cos(float(i))"], &[]);
    // With no trips, the quotient would be 0 / 0.
    keeps(
        "",
        "vec4 sum = vec4(0); for (int i = 0; i < count; i++) sum += sin(a * float(i)) / float(count); o = sum;",
        &["o = sum;"],
    );
}

#[test]
fn fast_takes_out_common_factors_and_relaxed_does_not() {
    let body = "o = a * b * s + a * b.wzyx * t + a * 2.0;";
    rewrites("--float fast", "factor", body, &["a * ("], &[]);
    keeps("", body, &["a * b * s + a * b.wzyx * t + a * 2.0"]);
}

#[test]
fn what_both_sides_of_a_branch_compute_is_computed_once() {
    let body = "if (s > t) o = sin(texture(image, a.xy)) * b; else o = cos(texture(image, a.xy)) + b;";
    rewrites("", "merge", body, &["= texture(image, a.xy);"], &["(texture("]);
}

#[test]
fn lanes_are_gathered_into_vectors() {
    rewrites("", "coalesce", "o = vec4(a.x * b.y + s, a.z * b.w + s, t, 1.0);", &["a.xz * b.yw + s"], &[]);
}

#[test]
fn the_shortest_text_computes_the_same() {
    let body = "vec4 sum = vec4(0.5); vec4 more = -a;
        for (int i = 0; i < count; i++) { if (a[i & 3] > 0.0) { if (s > t) sum -= -more; } else sum += 100000.0 * b; }
        if (s > 0.0) o = sin(sum); else o = texture(image, sum.xy * 0.001);";
    let folder = shader(body);
    let output = folder.run("-Os --obfuscate x.frag").output();
    assert_eq!(output.lines().count(), 3);
    assert_has(&output, &["uniform mat4 P,V,M;", "vec4(.5)", "1e5", "o=s>0.?sin("]);
    assert_has(&folder.run("verify -Os --obfuscate x.frag").output(), &["same"]);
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
    assert_eq!(main_of(&folder, "").matches("a * a").count(), 1);
}

#[test]
fn a_vector_meets_a_chain_in_the_branch_that_chose_it() {
    let choose = "mat4 m; if (s > t) m = P * V; else m = M;";
    rewrites("", "matrix-chains", &format!("{choose} o = m * vec4(a.xyz, 1.0);"), &["P * (V * "], &["P * V"]);
    rewrites("", "matrix-chains", &format!("{choose} o = a * m;"), &["a * P * V", "a * M"], &[]);
    rewrites("", "matrix-chains", "mat4 m = M; if (s > t) m = V * M; o = m * a;", &[], &["V * M"]);
    keeps("", &format!("{choose} o = m * sin(a);"), &["= P * V;"]);
    keeps("", &format!("{choose} o = m * a + m[1];"), &["= P * V;"]);
}

#[test]
fn a_chain_that_no_trip_changes_is_multiplied_before_the_loop() {
    let looped = |step: &str| format!("o = a; for (int i = 0; i < count; i++) o = fract({step});");
    keeps("", &looped("P * V * o"), &["\n    mat4 H_", " = P * V;"]);
    keeps("", &looped("o + P * V * b"), &["P * (V * b)"]);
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
    let output = |text: &str| Folder::with(&[("x.vert", text)]).run("x.vert").output();
    assert_lacks(&output(text), &["if ("]);
    assert_has(&output(&text.replace("invariant gl_Position;", "")), &["if ("]);
}

#[test]
fn a_sum_or_a_product_with_zero_is_not_computed() {
    let lit = "vec4 light = vec4(0.0); if (a.w > t) light = tan(b) * asin(fract(a));";
    rewrites("", "sink", &format!("{lit} o = a + light;"), &[" = a;"], &["0.0"]);
    rewrites("", "sink", &format!("{lit} o = a - light;"), &[" = a;"], &["0.0"]);
    rewrites("", "sink", &format!("{lit} o = light * b.wzyx;"), &[" = b.wzyx * (tan("], &[]);
    let shared = format!("{lit} float k = normalize(exp(b)).y; o = light * k; o.x += sin(k);");
    assert_eq!(main_of(&shader(&shared), "").matches("exp(").count(), 1);
    keeps("", &format!("{lit} o = light - a;"), &["light - a"]);
    keeps("--float strict", &format!("{lit} o = light * b;"), &["light * b"]);
    keeps("", &format!("{lit} o = light * dFdx(b);"), &["light * dFdx(b)"]);
}

#[test]
fn equal_lanes_of_different_vectors_are_computed_once() {
    let folder = shader("o = vec4(tan(a.xy), tan(vec2(a.x, b.y)));");
    assert_lacks(&main_of(&folder, ""), &["vec2(a.x, b.y)"]);
    rewrites("", "narrow", "o = tan(a) + tan(a.y);", &[], &["tan(a.y)"]);
    keeps("", "o = tan(a) + tan(vec4(a.x, b.yzw));", &["tan(vec4(a.x, b.yzw))"]);
    keeps("", "if (s > t) o = tan(a) * exp(b); else o = vec4(tan(a.y) * exp(b.z));", &["tan(a)", "tan(a.y)"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_chain_of_conditions_needs_no_brackets() {
    keeps("", "o = vec4(a.x > s || (a.y > t || b.x > b.y));", &["a.x > s || a.y > t || b.x > b.y"]);
}

#[test]
fn the_lanes_of_a_texel_are_widened_together() {
    let text = "#version 300 es\nprecision highp float; uniform sampler2D image; in vec2 uv; out float o;
        void main() { vec2 h = texture(image, uv).xy; o = h.y * 1.9 + h.x; }";
    assert_has(&main_of(&Folder::with(&[("x.frag", text)]), ""), &["vec2 h = texture(image, uv).xy;"]);
}

#[test]
fn a_folded_comparison_of_vectors_is_a_bool_like_any_other() {
    let body = "const bool k = vec2(1) == vec2(1); struct S { bool b; float f; };
        o = vec4(k == true, false != (mat2(1) == mat2(2)), (k ? k : k) == true, S(k, 2.0) == S(true, 2.0));";
    keeps("", body, &["o = vec4(1.0, 0.0, 1.0, 1.0);"]);
}

#[test]
fn a_finite_number_times_zero_is_translated() {
    let body = "float v = a.x > s ? 1.0 : a.y > t ? -1.0 : 0.0; o = b * (v * 0.0 + a.z) * v;";
    assert_has(&shader(body).run("verify --float strict x.frag").output(), &["same"]);
}

#[test]
fn a_lane_index_that_folds_out_of_range_does_no_harm() {
    for access in ["o[max(k, 4)] = s;", "o.x = b[max(k, 4)];", "vec4 v = b; v[abs(-k)] = s; o = v;"] {
        let folder = shader(&format!("o = a; int k = 5; if (count == -12345) {{ {access} }}"));
        assert_has(&folder.run("verify x.frag").output(), &["same"]);
    }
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
fn a_long_chain_of_constants_folds_whole() {
    let body = format!("vec2 x = vec2(0.5, 1.0); {} o = x.xyxy;", "x = cos(x.yx + 0.25) * 0.5;".repeat(100));
    assert_lacks(&main_of(&shader(&body), ""), &["cos"]);
}

#[test]
fn a_lane_survives_many_writes_to_the_others() {
    let writes = "c.x = fract(c.y + c.w); c.yz = c.zx * 0.5;".repeat(50);
    assert_has(&shader(&format!("vec4 c = a; {writes} o = c;")).run("verify x.frag").output(), &["same"]);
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
fn a_mix_by_a_mask_is_a_choice() {
    let inside = "step(0.0, a.x) * step(a.x, s) * (1.0 - float(n.x > 2))";
    rewrites("", "identities", &format!("o = mix(a, b, {inside});"), &["a.x >= 0.0 && ", " ? b : a"], &["step", "mix"]);
    rewrites("", "identities", "o = mix(a, b, max(step(s, a.x), a.y > t ? 1.0 : 0.0));", &[" || "], &["mix"]);
    keeps("", "o = mix(a, b, step(0.0, a.x) * a.y);", &["mix("]);
    keeps("", "float m = step(0.0, a.x) * step(a.y, s); o = mix(a, b, m) + m;", &["mix("]);
}

#[test]
fn a_mix_does_less_where_its_operands_allow() {
    rewrites("", "identities", "o = mix(a, b, 1.0 - s);", &["mix(b, a, s)"], &[]);
    rewrites("", "identities", "o = mix(a, vec4(0.0), s);", &["a * (1.0 - s)"], &["mix"]);
    rewrites("", "identities", "o = mix(vec4(1.0), a, s);", &["a * s"], &["mix"]);
    rewrites("", "identities", "o = mix(a, vec4(t), s);", &["a * (1.0 - s)"], &["mix"]);
    rewrites("", "narrow", "o = mix(a, vec4(b.xyz, a.w), s);", &["mix(a.xyz, b.xyz, s), a.w"], &[]);
    keeps("--float strict", "o = mix(a, vec4(0.0), 1.0 - s);", &["mix(a, vec4(0.0), 1.0 - s)"]);
}

#[test]
fn a_power_of_two_moves_into_the_sum_that_it_scales() {
    rewrites("", "reassociate", "o = (a - 0.5) * 2.0;", &["a * 2.0 - 1.0"], &[]);
    rewrites("", "reassociate", "o = abs(0.75 - a) * 4.0;", &["abs(3.0 - a * 4.0)"], &[]);
    rewrites("", "reassociate", "o = (a * 3.0 + 1.0) * -0.5;", &["a * -1.5 - 0.5"], &[]);
    keeps("", "o = (a - 0.5) * 3.0;", &["(a - 0.5) * 3.0"]);
    keeps("", "o = (a - 0.5) * 2.0 + b;", &["(a - 0.5) * 2.0"]);
    keeps("", "o = abs(a - 0.5) * -2.0;", &["abs(a - 0.5) * -2.0"]);
}

#[test]
fn short_ways_replace_long_ones() {
    rewrites("", "identities", "o = a - floor(a);", &["fract(a)"], &["floor"]);
    keeps("", "o = floor((a - floor(a)) * s);", &["a - floor(a)"]);
    rewrites("", "geometry", "o = vec4(length(s), distance(a.x, t), 0, 0);", &["abs("], &["length", "distance"]);
}

#[test]
fn a_reflection_shares_the_dot_product_of_the_light() {
    for incident in ["a", "-a"] {
        let body = format!("o = reflect({incident}, b) * max(dot(b, a), 0.0);");
        rewrites("", "geometry", &body, &["dot(b, a)"], &["reflect"]);
        assert_eq!(main_of(&shader(&body), "").matches("dot(").count(), 1);
    }
    keeps("", "o = reflect(a, b) * dot(a, a);", &["reflect(a, b)"]);
}

#[test]
fn at_mediump_only_a_halfway_vector_is_scaled_after_its_dot_product() {
    let folder = |vector: &str| {
        let text = format!(
            "#version 300 es\nprecision mediump float; in vec3 l, v, n; out float o;
            void main() {{ o = dot(normalize({vector}), normalize(n)); }}"
        );
        Folder::with(&[("x.frag", &text)])
    };
    let halfway = folder("normalize(l) + normalize(v)");
    assert_has(&main_of(&halfway, ""), &["inversesqrt(", "normalize(n)"]);
    assert_has(&halfway.run("verify x.frag").output(), &["same"]);
    assert_lacks(&main_of(&folder("normalize(l) + v"), ""), &["inversesqrt("]);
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
fn every_product_can_join_an_addition() {
    keeps("", "o = M * vec4(a.xy, 0.0, 1.0);", &["M[3] + M[0] * a.x + M[1] * a.y"]);
    keeps("", "o = sin(a + b * s) * cos(a - b * s);", &["sin(a + b * s) * cos(a - b * s)"]);
    keeps("", "o = sin(a + b * s) * cos(b * s);", &["= b * s;"]);
}

#[test]
fn a_lane_is_shared_however_its_sum_is_spelt() {
    let folder = shader("o = vec4(tan(a.xy - vec2(0.5, t)), exp(a.x - 0.5), 1.0);");
    assert_eq!(main_of(&folder, "").matches("0.5").count(), 1);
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
fn a_length_is_never_nearer_than_itself() {
    let search = |nearest: &str| {
        format!("float d = {nearest}; o = a; for (int i = 0; i < count; i++) if (distance(a, M[i & 3]) < d) o += b;")
    };
    let output = main_of(&shader(&search("distance(a, M[n.x & 3])")), "");
    assert_lacks(&output, &["length", "d * d"]);
    keeps("", &search("min(distance(a, M[0]), distance(a, M[1]))"), &[") < d ?"]);
    keeps("", &search("abs(s)"), &["d * d"]);
}

#[test]
fn a_loop_stays_where_unrolling_would_fold_a_hash() {
    let looped = |x: &str| format!("o = a; for (int i = 1; i < 3; i++) o *= {x};");
    keeps("", &looped("fract(sin(float(i)) * 43758.5)"), &["for (", "sin("]);
    assert_lacks(&main_of(&shader(&looped("sin(float(i))")), ""), &["for (", "sin("]);
    assert_lacks(&main_of(&shader(&looped("fract(sin(float(i) + s) * 43758.5)")), ""), &["for ("]);
}
