//! The output is never less accurate than the source.

use std::ops::Range;

use lunargoo_driver::{FloatMode, Level};
use lunargoo_lang::Precision::{self, Low, Medium};
use lunargoo_lang::{Op, Stage};
use lunargoo_precision::{Compiled, Tree, accuracy, generate, printed};

use crate::support::{LEVELS, compile, vertex};

const SAMPLES: u64 = 8;

/// Returns how many results were compared.
fn assert_sound(source: &Tree, name: &str) -> usize {
    let check = |level: Level| {
        let compiled = compile(source, level, FloatMode::Strict);
        let output = compiled.reparsed().unwrap();
        let report = accuracy::check(source, &output, SAMPLES);
        let faults = [report.faults, printed::check(&compiled, &output).faults].concat();
        assert!(faults.is_empty(), "{}\n{name}\nbecame\n{}", faults.join("\n"), compiled.text());
        report.compared
    };
    LEVELS.into_iter().map(check).sum()
}

fn check_seeds(seeds: Range<u64>) {
    let mut compared = 0;
    for seed in seeds.clone() {
        let text = generate::shader(seed);
        let source = Tree::parse(&text, Stage::Vertex).unwrap_or_else(|why| panic!("{why}\n{text}"));
        compared += assert_sound(&source, &format!("// seed {seed}\n{text}"));
        let relaxed = compile(&source, Level::Speed, FloatMode::Relaxed);
        assert_eq!(printed::check(&relaxed, &relaxed.reparsed().unwrap()).faults, [""; 0], "seed {seed}");
    }
    assert!(compared > 80 * seeds.count(), "only {compared} results had bounds");
}

#[test]
fn generated_shaders_first_half() {
    check_seeds(0..100);
}

#[test]
fn generated_shaders_second_half() {
    check_seeds(100..200);
}

#[test]
fn shapes_that_once_lost_precision() {
    for rest in [
        // Arithmetic on constants and bools took the precision of where it was moved to.
        "void main() { highp vec2 t = vec2(float(b) * 0.7001, 0.5) + 0.3; lowp float u = t.x; o = u + l; }",
        "void main() { highp float t = b ? 0.7001 : 0.3; lowp vec2 u = (vec2(t, 0.5) * t * t).yx; o = u.y; }",
        "struct S { highp float x; lowp float y; }; S f() { return S(float(b) * 0.7001 + 0.3, l); } void main() { o = f().x; }",
        "lowp float f(out highp float x) { x = float(b) * 0.7001 + 0.3; return l; } void main() { f(o); }",
        // What an inlined function gave back all seemed to have its highest precision.
        "highp int f(inout lowp float x) { return hi; }
         void main() { highp float t = h; int i = f(t); o = (b ? 0.37 : t) * 0.3; }",
        "lowp float f(inout highp float x) { x *= g; return l; } void main() { float t = h; highp float u = f(t); o = u * 0.3; }",
        // A variable made for the last use changed what the first one saw.
        "out float p; void main() { mediump float t = h; highp float u = l; o = u + (b ? t : m); p = t * m; }",
        // lowp holds neither reciprocal nor sum.
        "void main() { lowp float t = l * 0.25; o = t / 0.25; }",
        "void main() { lowp int t = b ? -200 : -190; highp int u = (t + 200) + 200; o = float(u); }",
        // Below highp, the two signs have different ranges.
        "void main() { mediump uint t = b ? 40000u : uint(abs(mi)); highp uint u = t; o = float(u); }",
        "void main() { mediump uint w = uint(mi) % 7u; mediump int t = b ? mi : int(w); highp int u = t; o = float(u); }",
        "void main() { mediump int t = uint(hi) < 7u ? mi : 3; highp int u = t; o = float(u); }",
    ] {
        assert!(assert_sound(&vertex(&format!("out float o; {rest}")), rest) > 0, "{rest}");
    }
}

/// What the two checks find once the first `op` in Bottom IR is lowered to `precision`.
fn faults_after_lowering(body: &str, op: Op, precision: Precision) -> (Vec<String>, Vec<String>) {
    let source = vertex(&format!("out float o; void main() {{ {body} }}"));
    assert_sound(&source, body);
    let shader = compile(&source, Level::Speed, FloatMode::Strict).shader;
    let value = shader.main().instructions().into_iter().find(|&i| shader.op(i) == Some(op)).unwrap();
    shader.set_precision(value, precision);
    let program = lunargoo_structurize::structurize(&shader, &shader.target().capabilities());
    let compiled = Compiled { shader, program };
    let output = compiled.reparsed().unwrap();
    (accuracy::check(&source, &output, SAMPLES).faults, printed::check(&compiled, &output).faults)
}

#[test]
fn one_lowered_value_is_found_though_it_is_printed_faithfully() {
    for (body, op, precision) in [
        ("o = (h + g) * h;", Op::Add, Medium),
        ("o = m * n + m;", Op::Multiply, Low),
        ("o = sin(h) + dot(v, v);", Op::Sin, Medium),
        ("o = float(hi * 3);", Op::Multiply, Medium),
        ("highp int t = mi + 250; o = float(t);", Op::Add, Low),
        ("float t = b ? 0.3 : h; o = t * t;", Op::Select, Medium),
    ] {
        let (inaccurate, misprinted) = faults_after_lowering(body, op, precision);
        assert!(!inaccurate.is_empty(), "{body}");
        assert_eq!(misprinted, [""; 0], "{body}");
    }
}
