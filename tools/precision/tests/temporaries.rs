//! A temporary appears where writing a value in place would change a precision, and not otherwise.

use lunargoo_driver::FloatMode;

use crate::support::translate_body;

fn temporaries(body: &str) -> usize {
    translate_body(body, FloatMode::Strict).matches(';').count() - 1
}

#[test]
fn none_where_the_rules_give_the_precision_anyway() {
    for body in [
        "highp float t = m; o = t * h;",
        "mediump float t = m * n; o = t + m;",
        "mediump float t = l; o = t * m;",
        "mediump float t = m * n; o = t + h;",
        "highp float t = m * n; o = t;",
        "highp float t = m; p = vec4(t, l, h, 1.0);",
        "highp float t = m; o = b ? t : 0.5;",
        "mediump float t = float(b); o = t * m;",
        "highp int t = mi; o = float(t + hi);",
    ] {
        assert_eq!(temporaries(body), 0, "{body}");
    }
}

#[test]
fn one_where_they_do_not() {
    for body in [
        "highp float t = m; o = t * 3.0;",
        "highp float t = m, u = n; o = t * u;",
        "mediump float t = h; o = t * m;",
        "highp float t = m; o = b ? t : 70001.5;",
        "highp int t = mi; o = float(t * 300);",
    ] {
        assert_eq!(temporaries(body), 1, "{body}");
    }
}
