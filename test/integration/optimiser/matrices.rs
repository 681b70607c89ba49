//! Products of matrices.

use super::{FAST, keeps, main_of, rewrites, shader};
use crate::support::assert_has;

const UNCHAINED: &str = "--float fast --gpu amd";
const CHAINS: &str = "--enable matrix-chains";

#[test]
fn matrix_chains_are_applied_to_the_vector() {
    rewrites(UNCHAINED, "matrix-chains", "mat4 all = P * V * M; o = all * a;", &["P * (V * (M * a))"], &[]);
    let corner = "mat4 vm = V * M; o = vm * a + vec4(mat3(vm) * b.xyz, 0.0) + vm[3];";
    rewrites(UNCHAINED, "reassociate", corner, &["V * (M * a)", "V * M[3]"], &["V * M;"]);
    keeps(CHAINS, "o = P * V * a;", &["P * (V * a)"]);
    keeps("", "o = P * V * a;", &["P * V * a"]);
    keeps(CHAINS, "precise vec4 p = P * V * a; o = p;", &["P * V * a"]);
    keeps(CHAINS, "mat4 m = P * V; o = m * a + m * b + m * a.wzyx + m * b.wzyx;", &["= P * V;"]);
}

#[test]
fn only_the_needed_part_of_a_matrix_product_is_computed() {
    rewrites(FAST, "matrices", "o = vec4((M * vec4(a.xyz, 0.0)).xyz, 1.0);", &["mat3(M) * a.xyz"], &[]);
    rewrites(FAST, "narrow", "o = vec4((a * M).z);", &["dot(a, M[2])"], &[]);
    let turn = "o = mat4(1, 0, 0, 0,  0, s, t, 0,  0, -t, s, 0,  0, 0, 0, 1) * a;";
    rewrites(FAST, "matrices", turn, &["a.x", "a.w"], &["mat4"]);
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
fn a_vector_meets_a_chain_in_the_branch_that_chose_it() {
    let choose = "mat4 m; if (s > t) m = P * V; else m = M;";
    rewrites(UNCHAINED, "matrix-chains", &format!("{choose} o = m * vec4(a.xyz, 1.0);"), &["P * (V * "], &["P * V"]);
    rewrites(UNCHAINED, "matrix-chains", &format!("{choose} o = a * m;"), &[" * P * V;", " * M;"], &["= P * V"]);
    rewrites(UNCHAINED, "matrix-chains", "mat4 m = M; if (s > t) m = V * M; o = m * a;", &[], &["V * M"]);
    keeps(CHAINS, &format!("{choose} o = m * sin(a);"), &["= P * V;"]);
    keeps(CHAINS, &format!("{choose} o = m * a + m[1];"), &["= P * V;"]);
}

#[test]
fn a_chain_that_no_trip_changes_is_multiplied_before_the_loop() {
    let looped = |step: &str| format!("o = a; for (int i = 0; i < count; i++) o = tanh({step});");
    keeps(CHAINS, &looped("P * V * o"), &["\n    mat4 ", " = P * V;"]);
    keeps(CHAINS, &looped("o + P * V * b"), &["P * (V * b)"]);
}

#[test]
fn every_product_can_join_an_addition() {
    keeps(FAST, "o = M * vec4(a.xy, 0.0, 1.0);", &["M[3] + M[0] * a.x + M[1] * a.y"]);
    keeps("", "o = sin(a + b * s) * cos(a - b * s);", &["sin(a + b * s) * cos(a - b * s)"]);
    keeps("", "o = sin(a + b * s) * cos(b * s);", &["= b * s;"]);
}

#[test]
fn a_matrix_that_was_widened_is_applied_as_it_was() {
    rewrites(FAST, "matrices", "o = mat4(mat3(V)) * a;", &["vec4(mat3(V) * a.xyz, a.w)"], &[]);
    rewrites(FAST, "matrices", "o = a * mat4(mat2(V));", &["vec4(a.xy * mat2(V), a.zw)"], &[]);
    rewrites(FAST, "matrices", "mat4 m = mat4(mat3(V)); m[3].x = 1.0; o = m * a;", &["a.w + "], &["mat4(", "mat3("]);
}

#[test]
fn a_matrix_of_scalars_is_one_constructor() {
    let folder = shader("o = (mat2(s, -t, t, s) * a.xy).xyxy + (mat2(b.xy, s, t) * a.zw).xyxy;");
    assert_has(&main_of(&folder, ""), &["mat2(s, -t, t, s)", "mat2(b.xy, vec2(s, t))"]);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}
