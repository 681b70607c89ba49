//! With a tolerance, colours stay within it on inputs that the search never saw, by an evaluator that shares nothing with it.

use fastrand::Rng;
use lunargoo_driver::{Gpu, Options};
use lunargoo_lang::Stage;
use lunargoo_precision::{Compiled, Tree, printed, tolerance};

const TOLERANCE: f32 = 0.004;

/// Statements that each make a new `vec3` of earlier ones: shading, and the traps beside it.
fn shader(seed: u64) -> Tree {
    let mut random = Rng::with_seed(seed);
    let mut names = ["a", "b", "c", "tint", "glow"].map(String::from).to_vec();
    let (mut body, count) = (String::new(), random.usize(3..9));
    for index in 0..count {
        let [y, z] = [(); 2].map(|()| names[random.usize(..names.len())].clone());
        let (x, k) = (&names[names.len() - 1], random.u32(1..20) as f32 / 21.0);
        let value = match random.u8(..22) {
            0..4 => format!("{x} * {y}"),
            4..7 => format!("{x} * {k} + {y} * {}", 1.0 - k),
            7 | 8 => format!("mix({x}, {y}, {z}.x)"),
            9 => format!("{x} * max(dot({y}, {z}) * 0.3 - 0.1, 0.0)"),
            10 => format!("clamp({x} * 1.5 - {y}, 0.0, 1.0)"),
            11 => format!("{x} * texture(image, a.xy).xyz * {k}"),
            12 => format!("{x} / (1.0 + abs({y}))"),
            13 => format!("normalize({x}) * {y}"),
            14 => format!("pow(abs({x}), vec3({})) * {y}", ["0.45", "2.2", "12.0"][random.usize(..3)]),
            15 => format!("{y} * max({x} - 0.9, 0.0) * 10.0"),
            16 => format!("{x} * step({k}, {y}.x)"),
            17 => format!("(is_on ? {x} * {z} : {y} * {k})"),
            18 => format!("blend({x}, {y})"),
            19 => format!("{x} * 0.5; for (int i = 0; i < 20; i++) v{index} += {y} * {z} * 0.02"),
            20 => format!("{x}; if (a.z > {k}) v{index} = v{index} * texture(image, b.xy).zyx * 0.5 + {y} * 0.25"),
            _ => format!("vec3({x}.zy * {y}.x, length({z} + 0.5) * 0.3)"),
        };
        let precision = if random.u8(..12) == 0 { "mediump " } else { "" };
        body += &format!("    {precision}vec3 v{index} = {value};\n");
        names.push(format!("v{index}"));
    }
    let text = format!(
        "#version 310 es\nprecision highp float;
in vec3 a, b, c; uniform vec3 tint, glow; uniform bool is_on; uniform highp sampler2D image; out vec4 colour;
vec3 blend(vec3 under, vec3 over) {{ return 1.0 - (1.0 - under) * (1.0 - over); }}
void main() {{\n{body}    colour = vec4(v{}, 1.0);\n}}",
        count - 1
    );
    Tree::parse(&text, Stage::Fragment).unwrap_or_else(|why| panic!("{why}\n{text}"))
}

/// The largest error, and the output. Any translation may leave out roundings of a source's own mediump variables, so
/// the measure is from the one with no tolerance.
fn measure(source: &Tree, allowed: f32) -> (f64, String) {
    let mut options = Options::default();
    options.gpus = vec![Gpu::Adreno];
    let plain = Compiled::new(source, options.clone()).unwrap().reparsed().unwrap();
    options.tolerance = Some(allowed);
    options.set_range("*", 0.0..=1.0).unwrap().set_range("image", -1.0..=2.0).unwrap();
    let compiled = Compiled::new(source, options).unwrap();
    let output = compiled.reparsed().unwrap();
    assert_eq!(printed::check(&compiled, &output).faults, [""; 0], "{}", compiled.text());
    (tolerance::largest_error(&plain, &output, 100).unwrap(), compiled.text())
}

#[test]
fn generated_shaders_stay_within_the_tolerance() {
    let seeds: u64 = std::env::var("LUNARGOO_SEEDS").map_or(40, |count| count.parse().unwrap());
    let mut close = 0;
    for source in (0..seeds).map(shader) {
        let (error, output) = measure(&source, TOLERANCE);
        assert!(error <= TOLERANCE.into(), "{}\nis off by {error} as\n{output}", source.text);
        close += u64::from(error > f64::from(TOLERANCE) / 4.0);
    }
    assert!(close > seeds / 4, "only {close} shaders used a good part of the tolerance");
}

#[test]
fn the_measure_notices_a_wider_tolerance() {
    assert!((0..40).any(|seed| measure(&shader(seed), 4.0 * TOLERANCE).0 > TOLERANCE.into()));
}
