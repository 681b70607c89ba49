//! Mutants keep the precision of every operation.

use std::collections::BTreeSet;

use lunargoo_driver::{Compiler, Emit, Source};
use lunargoo_lang::Stage;
use lunargoo_mutate::mutate;
use lunargoo_precision::{Tree, accuracy, generate};

use crate::support::{mutant, seeds, unoptimised};

fn tree(text: &str) -> Tree {
    // The evaluator would give an integer input negative values too.
    let text = text.replace("gl_InstanceID", "instance");
    let (version, rest) = text.split_once('\n').unwrap();
    Tree::parse(&format!("{version}\nhighp int instance = 3;\n{rest}"), Stage::Vertex).unwrap()
}

#[test]
fn no_mutant_is_less_accurate_than_its_source() {
    let (count, mut compared) = (seeds(12).end, 0);
    // In the last, a mediump `uint` is too large for an `int`.
    for seed in (0..count).chain([37]) {
        let text = generate::shader(seed);
        let made = mutant(&Source::new("random.vert", lunargoo_driver::Stage::Vertex, &text), seed, 30);
        let report = accuracy::check(&tree(&text), &tree(made.glsl()), 6);
        assert!(report.faults.is_empty(), "seed {seed}: {}\n{text}\n{}", report.faults[0], made.glsl());
        compared += report.compared as u64;
    }
    assert!(compared > 20 * count, "only {compared} results had bounds");
}

/// No two of its built-in functions are the same.
const MIXED: &str = "#version 300 es
uniform lowp vec2 l; uniform mediump float m; uniform highp float h; uniform mediump uint u; uniform bool b;
out highp vec4 o;
lowp float low(lowp float x, inout mediump float y) { y = sqrt(y); return x > 0.5 ? fract(x) : 0.25; }
void main() {
    mediump float a = sin(h), c = b ? 0.25 : 0.5;
    lowp vec2 d = floor(l * 0.5);
    mediump float list[2];
    for (mediump int i = 0; i < 2; i++) { list[i] = cos(a) + float(abs(i)); a = exp(c); if (b) d = ceil(d); }
    highp float e = low(d.x, a);
    o = vec4(log(e), tan(list[1]), dot(d, l + l) * pow(m, 2.0 * c), float(min(u * 3u, 7u)) + sign(d.y - 0.25));
}";

/// Each built-in function of Bottom IR, with each precision that it runs at.
fn built_ins(seed: u64, count: usize) -> BTreeSet<(&'static str, String)> {
    const NAMES: [&str; 14] =
        ["sqrt", "fract", "sin", "floor", "cos", "abs", "exp", "ceil", "log", "tan", "dot", "pow", "min", "sign"];
    let mut options = unoptimised().options().clone();
    options.emit = vec![Emit::Bottom];
    let source = Source::new("mixed.vert", lunargoo_driver::Stage::Vertex, MIXED);
    let made = mutate(&Compiler::new(options), &source, seed, count).unwrap();
    let text = made.translation.stages[0].text(Emit::Bottom).unwrap();
    let found = text.lines().filter_map(|line| {
        let name = NAMES.into_iter().find(|name| line.contains(&format!("@gla.{name}.")))?;
        let node = format!("{} = ", line.split_once("!gla.precision ")?.1);
        Some((name, text.lines().find_map(|line| line.strip_prefix(&node))?.to_owned()))
    });
    found.collect()
}

#[test]
fn no_operation_is_raised_or_lowered() {
    let plain = built_ins(0, 0);
    assert_eq!(plain.len(), 14);
    for seed in seeds(12) {
        assert_eq!(built_ins(seed, 40), plain, "seed {seed}");
    }
}
