//! A very large function is optimised as a small one is, though LLVM is shown less of it.

use super::{keeps, main_of, shader};
use crate::support::{assert_has, assert_lacks, lines};

#[track_caller]
fn verified(body: &str) -> String {
    let folder = shader(body);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
    main_of(&folder, "")
}

/// Only `instcombine` makes a mask of the two shifts.
fn changing_variables(count: usize) -> String {
    let start = lines(count, |at| format!("uint x{at} = u.x + {at}u;"));
    let trip = lines(count, |at| format!("x{at} = x{at} * 3u + x{};", (at + 1) % count));
    let sum = lines(count, |at| format!("h = h * 5u ^ x{at};"));
    format!(
        "{start} for (int i = 0; i < (n.x & 3); i++) {{ {trip} }} uint h = 0u; {sum} o = vec4(h << 24 >> 24) / 255.0;"
    )
}

#[test]
fn any_number_of_changing_variables_are_combined() {
    assert_has(&verified(&changing_variables(300)), &["& 255u"]);
    keeps("", &changing_variables(1_100), &["& 255u", "x1099"]);
}

#[test]
fn a_value_may_be_tested_any_number_of_times() {
    let tests = lines(300, |at| format!("if ((n.x & 511) > {at}) {{ h = h * h + {at}u; h ^= h / (u.y | 1u); }}"));
    verified(&format!("uint h = u.x; {tests} o = vec4(h & 255u) / 255.0;"));
}

#[test]
fn any_number_of_loops_are_unrolled() {
    let loops = lines(40, |at| match at % 4 {
        0 => format!("for (uint i = 0u; i < 3u; i++) {{ uint old = g; g = h; h = old * 3u + i * {at}u; }}"),
        1 => "{ uint i = 0u; do { h = h * 7u + i; i++; } while (i < 2u); g += i; }".into(),
        2 => "for (int i = 0; i < 2; i++) { if (h > g) h = t[i] / (g | 1u); else t[i] = g % (h | 1u); }".into(),
        _ => "for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++) { t[j] += h; h ^= t[i] * 9u; }".into(),
    });
    let start = "uint h = u.x, g = u.y, t[2] = uint[](u.x, 5u);";
    let output = verified(&format!("{start} {loops} o = vec4(uvec4(h, g, t[0], t[1]) & 255u) / 255.0;"));
    assert_lacks(&output, &["for", "while", "["]);
}

#[test]
fn a_long_run_of_exits_from_a_trip_is_not_nested() {
    let exit = |at: usize| ["continue", "break", "break"][at % 3];
    let exits = lines(400, |at| format!("h = h * 5u + {at}u; if (h % 397u == 0u) {};", exit(at)));
    let output = verified(&format!(
        "uint h = u.x; for (int i = 0; i < (n.x & 3) + 2; i++) {{ {exits} h ^= u.y; }} o = vec4(h & 255u) / 255.0;"
    ));
    let depths = output.chars().scan(0, |depth, next| {
        *depth += i32::from(next == '{') - i32::from(next == '}');
        Some(*depth)
    });
    assert!(depths.max() < Some(30), "{output}");
}
