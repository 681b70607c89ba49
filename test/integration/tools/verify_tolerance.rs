//! `lunargoo verify --tolerance`, and the ranges that it draws inputs from.

use super::verify::{VERIFY, fragment};
use crate::support::{Folder, assert_has, assert_lacks};

const ES: &str = "#version 300 es\nprecision highp float; in vec4 v; out vec4 c;";
const VULKAN: &str = "#version 450\nlayout(location = 0) in vec4 v; layout(location = 0) out vec4 c;
    layout(set = 1, binding = 0) uniform OnlyInVulkan { float unused; };";

/// Without F16C, llvmpipe computes mediump in 32 bits.
fn has_halves() -> bool {
    std::fs::read_to_string("/proc/cpuinfo").is_ok_and(|info| info.contains("f16c"))
}

/// `a.frag` computes `value` from `w` at highp, and `b.frag` at mediump.
fn high_and_low(head: &str, value: &str) -> Folder {
    let [high, low] = ["highp", "mediump"].map(|at| format!("{head}\nvoid main() {{ {at} vec4 w = v; c = {value}; }}"));
    Folder::with(&[("a.frag", &high), ("b.frag", &low)])
}

fn against(folder: &Folder, options: &str, status: i32) -> String {
    folder.run(&format!("{VERIFY} a.frag --against b.frag --trials 4 {options}")).exits(status).out
}

fn largest_error(out: &str) -> f64 {
    out.split("the largest error is ").nth(1).unwrap().split(',').next().unwrap().parse().unwrap()
}

#[test]
fn the_error_of_16_bits_is_measured() {
    for head in [ES, VULKAN].into_iter().filter(|_| has_halves()) {
        let folder = high_and_low(head, "w * w");
        let out = against(&folder, "--tolerance 0.004 --range v=0..1", 0);
        assert!((2e-4..2e-3).contains(&largest_error(&out)), "{out}");
        assert_has(&against(&folder, "--tolerance 0.0002 --range v=0..1", 1), &["`c` is over the tolerance"]);
        let out = against(&folder, "--tolerance 0.004 --range v=0..8", 1);
        assert!((0.01..0.1).contains(&largest_error(&out)), "{out}");
        folder.write("b.frag", folder.read("a.frag"));
        assert_has(&against(&folder, "--tolerance 0.004 --range v=0..8", 0), &["16 bits changed nothing"]);
        let folder = high_and_low(head, "w * w");
        // With no range, an input may be too large for 16 bits.
        against(&folder, "--tolerance 1000", 1);
    }
}

#[test]
fn a_driver_that_ignores_mediump_gives_no_verdict() {
    let folder = high_and_low(ES, "w * w");
    let out = folder.run("verify --driver softpipe a.frag --against b.frag --trials 1 --tolerance 0.004").exits(3).out;
    assert_has(&out, &["could not judge: nothing was measured at 16 bits"]);
}

#[test]
fn a_shader_that_only_the_desktop_runs_gives_no_verdict() {
    let folder = high_and_low(VULKAN, "w * dFdxFine(v)");
    assert_has(&against(&folder, "--tolerance 0.004", 3), &["nothing was measured", "no translation for ES"]);
}

#[test]
fn colours_may_move_by_the_tolerance_and_depths_may_not() {
    let folder = Folder::with(&[("a.frag", &fragment("", "colour = v; gl_FragDepth = v.x;"))]);
    folder.write("b.frag", fragment("", "colour = v + 0.003; gl_FragDepth = v.x;"));
    let out = against(&folder, "--tolerance 0.004 --range v=0..1 --pictures out", 0);
    assert_has(&out, &["the largest error is 3.00e-3", "ran at 32 bits"]);
    assert!(folder.path("out/a.frag.difference.png").exists());
    against(&folder, "--tolerance 0.002 --range v=0..1", 1);
    folder.write("b.frag", fragment("", "colour = v; gl_FragDepth = v.x + 0.003;"));
    assert_has(&against(&folder, "--tolerance 0.004 --range v=0..1", 1), &["the depth differs"]);
}

#[test]
fn each_kind_of_input_keeps_to_its_range_and_reaches_its_ends() {
    let opengl = "#version 330\nin vec4 v; out vec4 c; uniform sampler2D map; uniform int n;
        struct L { float a; }; uniform B { L all[2]; } b;";
    let vulkan = format!(
        "{VULKAN} layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;
        layout(push_constant) uniform P {{ float x; }} p;"
    );
    let inputs = [
        (opengl, "v", "v.y"),
        (opengl, "n", "float(n)"),
        (opengl, "map", "texelFetch(map, ivec2(0), 0).z"),
        (opengl, "b.all[1].a", "b.all[1].a"),
        (opengl, "B.*.a", "b.all[0].a"),
        (&vulkan, "t", "texelFetch(sampler2D(t, s), ivec2(0), 0).z"),
        (&vulkan, "p.x", "p.x"),
    ];
    for (head, name, value) in inputs {
        let text = |value: &str| format!("{head}\nvoid main() {{ c = vec4({value}); }}");
        let folder = Folder::with(&[("a.frag", &text(value))]);
        for (other, status) in [("clamp(X, 29.99, 40.01)", 0), ("X == 40.0 ? 0.0 : X", 1), ("X == 30.0 ? 0.0 : X", 1)] {
            folder.write("b.frag", text(&other.replace('X', value)));
            let line = format!("{VERIFY} a.frag --against b.frag --range '*=0..1' --range '{name}=30..40'");
            folder.run(&line).exits(status);
        }
    }
}

#[test]
fn in_a_program_only_pixels_with_inputs_in_range_count() {
    let folder = high_and_low(ES, "w * w");
    folder.write("a.vert", "#version 300 es\nin vec4 p; out vec4 v; void main() { v = p * 3.0; gl_Position = p; }");
    let line = format!("{VERIFY} --link a.vert a.frag --against a.vert --against b.frag --tolerance 0.004");
    if has_halves() {
        assert_lacks(&folder.run(&format!("{line} --range '*=0..1'")).output(), &["error is 0"]);
        folder.run(&format!("{line} --range p=0..1")).exits(1);
        let out = folder.run(&format!("{line} --range p=0..1 --range v=-2..-1")).exits(3).out;
        assert_has(&out, &["no pixel had its inputs within their ranges"]);
    }
}

#[test]
fn a_campaign_refuses_what_it_cannot_check() {
    for option in ["--tolerance 0.004", "--precompute"] {
        assert_has(&Folder::with(&[]).run(&format!("campaign --generated 1 {option}")).fails(2), &["`verify` checks"]);
    }
}
