//! `lunargoo verify --precompute` runs the shader with the uniforms that the library computes for it.

use std::time::Duration;

use lunargoo::{Compiler, Gpu, Options, Source, Stage};
use lunargoo_verify::{Driver, Settings, Sides, Verdict, Verifier};

use super::verify::VERIFY;
use crate::support::{Folder, assert_has};

/// Each declares `a`, `m` and `n`, under these names.
const SOURCES: [(&str, [&str; 3], &[&str]); 4] = [
    (
        "#version 330\nin vec4 v; out vec4 c; uniform vec4 a; uniform mat4 m; uniform int n[2];",
        ["a", "m", "n[1]"],
        &["", "--target 100", "--target vulkan", "--set a=1,2,3,4", "--range '*=2..3'"],
    ),
    (
        "#version 330\nin vec4 v; out vec4 c; struct S { vec4 a; int n; };
        layout(std140) uniform B { S all[2]; layout(row_major) mat4 m; } b[2];",
        ["b[1].all[1].a", "b[0].m", "b[1].all[0].n"],
        &["", "--target 300es"],
    ),
    (
        "#version 450\nlayout(location = 0) in vec4 v; layout(location = 0) out vec4 c;
        layout(set = 1, binding = 0) uniform B { mat4 m; }; layout(push_constant) uniform P { vec4 a; int n; } p;",
        ["p.a", "m", "p.n"],
        &["", "--target 300es"],
    ),
    (
        "#version 450\nlayout(location = 0) in vec4 v; layout(location = 0) out vec4 c;
        layout(push_constant) uniform P { mat4 m; vec4 a; int n; };",
        ["a", "m", "n"],
        &[""],
    ),
];

fn shader(head: &str, [a, m, n]: [&str; 3]) -> String {
    format!("{head}\nvoid main() {{ c = {m} * {m} * v * ({a} * {a} * 3.0 + float({n})); }}")
}

#[test]
fn the_two_halves_are_checked_together() {
    for (head, names, all_options) in SOURCES {
        let folder = Folder::with(&[("a.frag", &shader(head, names))]);
        for options in all_options {
            let options = format!("--precompute --gpu amd {options}");
            let output = folder.run(&format!("{options} a.frag")).output();
            assert_has(&output, &["gla_frag0"]);
            assert_has(&folder.run(&format!("{VERIFY} {options} --trials 2 a.frag")).output(), &["a.frag: same"]);
        }
    }
}

#[test]
fn another_file_gets_the_new_uniforms_too() {
    let text = shader(SOURCES[0].0, SOURCES[0].1);
    let folder = Folder::with(&[("a.frag", &text)]);
    let output = folder.run("--precompute --gpu amd a.frag").output();
    let verify = format!("{VERIFY} --gpu amd --trials 2 a.frag --against b.frag");
    folder.write("b.frag", &output);
    assert_has(&folder.run(&format!("{verify} --precompute")).output(), &["same"]);
    assert_has(&folder.run(&verify).exits(1).out, &["`gla_frag0` is not in the original"]);
}

/// The two sources have one translation, so only the values of the new uniforms tell them apart.
#[test]
fn a_wrong_precomputation_is_caught() {
    let mut options = Options::default();
    (options.precompute, options.gpus) = (true, vec![Gpu::Amd]);
    let (compiler, text) = (Compiler::new(options), shader(SOURCES[0].0, SOURCES[0].1));
    let settings = Settings { trials: 2, has_special_inputs: false, ..Settings::default() };
    let [mut request, wrong] = [text.clone(), text.replace("3.0", "3.01")].map(|text| {
        let sides = Sides::new(&compiler, &[Source::new("a.frag", Stage::Fragment, text)], &[]).unwrap();
        sides.request(&[Stage::Fragment], &settings).unwrap()
    });
    assert_eq!(request.other, wrong.other);
    let program = env!("CARGO_BIN_EXE_lunargoo");
    let mut verifier = Verifier::new(program, &["verify", "--serve"], Driver::Llvmpipe, Duration::from_secs(600));
    assert_eq!(verifier.compare(&request).verdict, Verdict::Same);
    request.settings.precomputed = wrong.settings.precomputed;
    assert!(matches!(verifier.compare(&request).verdict, Verdict::Different(_)));
}

/// Mesa would make `a * (b * p)` of the original, which far from the origin is another number.
#[test]
fn a_chain_of_matrices_is_compared_as_it_is_written() {
    let text = "#version 450\nout gl_PerVertex { vec4 gl_Position; }; in vec4 p; uniform mat4 a, b;
        void main() { gl_Position = a * b * p; }";
    let folder = Folder::with(&[("a.vert", text)]);
    assert_has(&folder.run("--precompute --gpu amd a.vert").output(), &["gla_vert0 * p"]);
    assert_has(&folder.run(&format!("{VERIFY} --precompute --gpu amd a.vert")).output(), &["same"]);
}

#[test]
fn a_stage_may_declare_the_uniforms_of_its_neighbour() {
    let vertex =
        "#version 330\nuniform mat4 P, V; in vec4 p; out vec4 v; void main() { gl_Position = P * V * p; v = p; }";
    let fragment = "#version 330\nuniform float s; in vec4 v; out vec4 c; void main() { c = v * log(abs(s) + 1.0); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]);
    let options = "--precompute --gpu amd --target vulkan a.vert a.frag";
    assert_has(&folder.run(options).output(), &["gla_vert0", "gla_frag0"]);
    assert_has(&folder.run(&format!("{VERIFY} --trials 2 {options}")).output(), &["3 same"]);
}
