//! Nothing is raised to highp without need.

use lunargoo_driver::{FloatMode, Level};
use lunargoo_lang::Stage;
use lunargoo_precision::highp::{Count, count};
use lunargoo_precision::{Tree, generate};

use crate::support::{compile, for_each_shader_file, vertex};

#[test]
fn calls_trips_and_lanes_are_counted() {
    let source = vertex(
        "out vec4 o;
         float scale(float x) { return x * h; }
         void main() {
             o = A * v;
             for (mediump int i = 0; i < 5; i += 2) o.x += scale(scale(m * n));
         }",
    );
    assert_eq!(count(&source), Count { highp: 16 + 3 * 3, lower: 3 * 3 });
}

#[test]
fn the_shader_files_gain_no_highp_arithmetic() {
    let (mut before, mut after) = (0, 0);
    for_each_shader_file(Level::Speed, |_, source, compiled| {
        if count(source).lower > 0 {
            before += count(source).highp;
            after += count(&compiled.reparsed().unwrap()).highp;
        }
    });
    assert!(before > 0 && after <= before, "highp went from {before} to {after}");
}

#[test]
fn generated_shaders_gain_no_highp_arithmetic() {
    let (mut before, mut after) = (0, 0);
    for seed in 0..20 {
        let source = Tree::parse(&generate::shader(seed), Stage::Vertex).unwrap();
        before += count(&source).highp;
        after += count(&compile(&source, Level::Speed, FloatMode::Relaxed).reparsed().unwrap()).highp;
    }
    assert!(before > 0 && after <= before, "highp went from {before} to {after}");
}

#[test]
fn lower_arithmetic_stays_so_beside_highp() {
    for (rest, highp) in [
        ("mediump float f(mediump float x) { return x * x + x; } void main() { o = f(h); }", 0),
        ("void main() { mediump float t = h; o = t * t + h * h; }", 2),
        ("void main() { mediump float t = b ? 0.3 : 0.7; o = sin(t) * t; }", 0),
        ("void main() { mediump float t = 0.0; for (mediump int i = 0; i < 3; i++) t += m * float(i); o = t; }", 0),
        ("void main() { mediump float t[2]; t[0] = h; t[1] = g; o = t[0] * t[1]; }", 0),
        ("struct S { mediump float x; }; void main() { S s = S(h); o = s.x * s.x; }", 0),
        // glslang gives no precision to a constructor with one argument.
        ("void main() { o = (vec2(m) * vec2(0.3, 0.7)).y; }", 0),
        ("out vec3 p; void main() { mediump vec4 t = v; p = vec3(t) * 0.3; }", 0),
        ("out vec3 p; void main() { mediump vec4 t = v; p = max(vec3(t), 0.3); }", 0),
        ("void main() { mediump float t = 0.3; o = sin(t) * m; }", 0),
    ] {
        let source = vertex(&format!("out float o; {rest}"));
        assert_eq!(count(&source).highp, highp, "{rest}");
        for float in [FloatMode::Strict, FloatMode::Relaxed] {
            let compiled = compile(&source, Level::Speed, float);
            assert_eq!(count(&compiled.reparsed().unwrap()).highp, highp, "{rest}\n{}", compiled.text());
        }
    }
}
