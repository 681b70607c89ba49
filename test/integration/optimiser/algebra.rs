//! Identities, ranges and the order of arithmetic.

use super::{FAST, keeps, main_of, rewrites, shader};
use crate::support::{Folder, assert_has, assert_lacks};

#[test]
fn scalars_meet_before_they_meet_a_vector() {
    rewrites(FAST, "reassociate", "o = a * s * b * 2.0 * t;", &["s * t * 2.0 * a * b"], &[]);
    rewrites(FAST, "reassociate", "o = vec4(dot(a * s, b));", &["dot(a, b) * s"], &[]);
    rewrites(
        FAST,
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
    keeps("", "o = vec4(0); for (int i = 40; i < 43; i++) o += floor(float(i) / 41.0);", &["floor(float(i) / 41.0)"]);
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
    rewrites(FAST, "geometry", twice, &["normalize(mat3(M) * a.xyz), 1.0"], &[]);
    rewrites(FAST, "geometry", "o = textureLod(sky, normalize(a.xyz), 0.0);", &[], &["normalize"]);
    rewrites(FAST, "geometry", "o = distance(a, b) < 1.5 ? a : b;", &["2.25"], &["length", "distance"]);
    keeps(FAST, "vec4 v = normalize(a); o = length(v) > 0.5 ? v : b;", &["? v : b"]);
    keeps(FAST, "vec4 v = a; for (int i = 0; i < count; i++) v = normalize(v); o = v;", &["normalize"]);
}

#[test]
fn small_powers_are_products() {
    let natural = "vec4 x = vec4(n & 255, u & 15u); o = pow(x, vec4(5.0)) + pow(x, vec4(0.5));";
    rewrites("", "powers", natural, &["sqrt"], &["pow"]);
    keeps("", "o = pow(pow(a, b), vec4(s));", &["pow(pow(a, b)"]);
}

#[test]
fn a_quotient_and_its_remainder_take_one_division() {
    rewrites("", "divisions", "uint d = u.y | 1u; o = vec4(u.x / d, u.x % d, 0, 0);", &["/"], &["%"]);
    rewrites(FAST, "divisions", "o = floor(a / (s * s + 1.0)) + mod(a, s * s + 1.0);", &["floor"], &["mod"]);
}

#[test]
fn known_ranges_remove_bounds_and_tests() {
    let needless = "o = vec4(abs(s * s), max(exp(t), 0.0), clamp(fract(a.x) * 0.5, 0.0, 1.0), isnan(float(n.x)));";
    rewrites(FAST, "ranges", needless, &[], &["abs", "max", "clamp", "isnan"]);
    keeps(
        FAST,
        "o = vec4(max(sqrt(s), 0.0), isnan(a.x * a.x), clamp(sin(t), -1.0, 1.0), 0);",
        &["max(", "isnan(", "clamp("],
    );
    keeps(FAST, "o = vec4(max(u.x, 1u), abs(n.x * n.x), 0, 0);", &["max(", "abs("]);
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
fn fast_takes_out_common_factors_and_relaxed_does_not() {
    let body = "o = a * b * s + a * b.wzyx * t + a * 2.0;";
    rewrites("--float fast", "factor", body, &["a * ("], &[]);
    keeps("", body, &["a * b * s + a * b.wzyx * t + a * 2.0"]);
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
fn a_long_chain_of_constants_folds_whole() {
    let body = format!("vec2 x = vec2(0.5, 1.0); {} o = x.xyxy;", "x = cos(x.yx + 0.25) * 0.5;".repeat(100));
    assert_lacks(&main_of(&shader(&body), FAST), &["cos"]);
}

#[test]
fn a_mix_by_a_mask_is_a_choice() {
    let inside = "step(0.0, a.x) * step(a.x, s) * (1.0 - float(n.x > 2))";
    rewrites(
        FAST,
        "identities",
        &format!("o = mix(a, b, {inside});"),
        &["a.x >= 0.0 && ", " ? b : a"],
        &["step", "mix"],
    );
    rewrites(FAST, "identities", "o = mix(a, b, max(step(s, a.x), a.y > t ? 1.0 : 0.0));", &[" || "], &["mix"]);
    keeps(FAST, "o = mix(a, b, step(0.0, a.x) * a.y);", &["mix("]);
    keeps(FAST, "float m = step(0.0, a.x) * step(a.y, s); o = mix(a, b, m) + m;", &["mix("]);
}

#[test]
fn a_mix_does_less_where_its_operands_allow() {
    rewrites(FAST, "identities", "o = mix(a, b, 1.0 - s);", &["mix(b, a, s)"], &[]);
    rewrites(FAST, "identities", "o = mix(a, vec4(0.0), s);", &["a - s * a"], &["mix"]);
    rewrites(FAST, "identities", "o = mix(vec4(1.0), a, s);", &["a * s"], &["mix"]);
    rewrites(FAST, "identities", "o = mix(a, vec4(t), s);", &["t * s"], &["mix"]);
    rewrites(FAST, "narrow", "o = mix(a, vec4(b.xyz, a.w), s);", &["mix(a.xyz, b.xyz, s), a.w"], &[]);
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
    rewrites(FAST, "geometry", "o = vec4(length(s), distance(a.x, t), 0, 0);", &["abs("], &["length", "distance"]);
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
fn a_length_is_never_nearer_than_itself() {
    let search = |nearest: &str| {
        format!("float d = {nearest}; o = a; for (int i = 0; i < count; i++) if (distance(a, M[i & 3]) < d) o += b;")
    };
    let output = main_of(&shader(&search("distance(a, M[n.x & 3])")), FAST);
    assert_lacks(&output, &["length", "d * d"]);
    keeps(FAST, &search("min(distance(a, M[0]), distance(a, M[1]))"), &[") < d ?"]);
    keeps(FAST, &search("abs(s)"), &["s * s", "dot("]);
}

#[test]
fn a_length_still_ties_with_a_constant_root() {
    let body = "vec2 p = vec2(ivec2(gl_FragCoord.xy) & 3);
        o = vec4(length(p) <= sqrt(2.0), sqrt(5.0) > length(p + 1.0),
            length(p - 1.0) >= sqrt(8.0), sqrt(10.0) < length(p - 3.0));";
    rewrites(FAST, "geometry", body, &["dot("], &["length"]);
    rewrites(FAST, "geometry", "o = vec4(length(a) <= 0.5);", &["<= 0.25)"], &[]);
}
