//! Lanes that are unused, equal, or better together.

use super::{keeps, main_of, rewrites, shader};
use crate::support::{Folder, assert_has, assert_lacks};

#[test]
fn lanes_are_gathered_into_vectors() {
    rewrites("", "coalesce", "o = vec4(a.x * b.y + s, a.z * b.w + s, t, 1.0);", &["a.xz * b.yw + s"], &[]);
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
fn the_lanes_of_a_texel_are_widened_together() {
    let text = "#version 300 es\nprecision highp float; uniform sampler2D image; in vec2 uv; out float o;
        void main() { vec2 h = texture(image, uv).xy; o = h.y * 1.9 + h.x; }";
    assert_has(&main_of(&Folder::with(&[("x.frag", text)]), ""), &["vec2 h = texture(image, uv).xy;"]);
}

#[test]
fn a_lane_index_that_folds_out_of_range_does_no_harm() {
    for access in ["o[max(k, 4)] = s;", "o.x = b[max(k, 4)];", "vec4 v = b; v[abs(-k)] = s; o = v;"] {
        let folder = shader(&format!("o = a; int k = 5; if (count * count == 5) {{ {access} }}"));
        assert_has(&folder.run("verify x.frag").output(), &["same"]);
    }
}

#[test]
fn a_lane_survives_many_writes_to_the_others() {
    let writes = "c.x = fract(c.y + c.w); c.yz = c.zx * 0.5;".repeat(50);
    assert_has(&shader(&format!("vec4 c = a; {writes} o = c;")).run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_lane_is_shared_however_its_sum_is_spelt() {
    let folder = shader("o = vec4(tan(a.xy - vec2(0.5, t)), exp(a.x - 0.5), 1.0);");
    assert_eq!(main_of(&folder, "").matches("0.5").count(), 1);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
}

#[test]
fn a_function_of_each_lane_is_one_call() {
    let body = "o = vec4(pow(abs(a.x), s), pow(abs(a.y), s), pow(abs(a.z), s), 1.0);";
    rewrites("", "coalesce", body, &["pow(abs(a.xyz), vec3(s))"], &[]);
    keeps("", "o = vec4(sin(a.x), cos(a.y), length(a.zw), length(b.zw));", &["sin(a.x), cos(a.y)"]);
}

#[test]
fn a_sign_hides_no_equal_lane() {
    let folder = shader("vec2 d = vec2(b.x, -b.y); o = vec4(tan(a.xy + b.xy), exp(a.xy - d));");
    assert_eq!(main_of(&folder, "").matches("b.").count(), 2);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
    rewrites("", "identities", "o = pow(abs(a), vec4(2.0));", &["a * a"], &["abs"]);
}
