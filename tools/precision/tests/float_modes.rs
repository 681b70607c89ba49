//! What each float mode may rewrite.

use lunargoo_driver::FloatMode::{self, Fast, Relaxed, Strict};

use crate::support::translate_body;

/// The statement, what it becomes, and the first mode that may do that.
const REWRITES: &[(&str, &str, FloatMode)] = &[
    ("o = abs(abs(h));", "o = abs(h);", Strict),
    ("o = h + 0.0;", "o = h;", Relaxed),
    ("o = m + 0.0;", "o = m;", Relaxed),
    ("o = h * 0.0;", "o = 0.0;", Relaxed),
    ("o = pow(abs(h), 2.0);", "o = h * h;", Relaxed),
    ("o = mix(h, g, 1.0);", "o = g;", Relaxed),
    ("o = h * 3.0 * 5.0;", "o = h * 15.0;", Relaxed),
    ("o = pow(h, 2.0);", "o = h * h;", Fast),
    ("o = h / 5.0;", "o = h * 0.2;", Fast),
    ("o = h / sqrt(g);", "o = h * inversesqrt(g);", Fast),
    ("p = A * B * v;", "p = A * (B * v);", Fast),
    // Only highp is taken never to overflow.
    ("o = m * 30.0 * 0.1;", "o = m * 3.0;", Fast),
    ("o = h + 3.0 + 5.0;", "o = h + 8.0;", Fast),
    ("o = h * 3.0 + h * 5.0;", "o = h * 8.0;", Fast),
];

#[test]
fn each_rewrite_starts_at_its_mode() {
    for &(written, rewritten, first) in REWRITES {
        for mode in [Strict, Relaxed, Fast] {
            assert_eq!(translate_body(written, mode), if mode >= first { rewritten } else { written }, "{mode:?}");
        }
    }
}

#[test]
fn relaxed_never_cancels_or_reorders_a_sum() {
    for written in ["o = h + 1000.0 - 1000.0;", "o = h + 0.1 - g + 0.3;", "o = h - g - h;"] {
        assert_eq!(translate_body(written, Relaxed), written);
    }
}

#[test]
fn no_mode_makes_a_constant_that_its_precision_cannot_hold() {
    for written in ["o = m * 300.0 * 300.0;", "o = m / 1e-5;", "o = l / 0.3;", "o = l / 0.25;"] {
        assert_eq!(translate_body(written, Fast), written);
    }
}

#[test]
fn strict_leaves_inexact_functions_to_the_device() {
    let body = "float t = 0.5; o = sin(t);";
    assert!(translate_body(body, Strict).contains("sin("));
    assert_eq!(translate_body(body, Relaxed), "o = 0.47942555;");
}
