//! Mutants keep the precision of every operation, by an evaluator that shares nothing with the compiler.

use lunargoo_core::interface::Stage;
use lunargoo_driver::Source;
use lunargoo_precision::{Tree, accuracy, generate};

use crate::support::mutant;

fn tree(text: &str) -> Tree {
    // The evaluator would give an integer input negative values too.
    let text = text.replace("gl_InstanceID", "instance");
    let (version, rest) = text.split_once('\n').unwrap();
    Tree::parse(&format!("{version}\nhighp int instance = 3;\n{rest}"), Stage::Vertex).unwrap()
}

#[test]
fn no_mutant_is_less_accurate_than_its_source() {
    let count = std::env::var("LUNARGOO_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(24);
    let mut compared = 0;
    for seed in 0..count {
        let text = generate::shader(seed);
        let made = mutant(&Source::new("random.vert", lunargoo_driver::Stage::Vertex, &text), seed, 30);
        let report = accuracy::check(&tree(&text), &tree(made.glsl()), 6);
        assert!(report.faults.is_empty(), "seed {seed}: {}\n{text}\n{}", report.faults[0], made.glsl());
        compared += report.compared as u64;
    }
    assert!(compared > 20 * count, "only {compared} results had bounds");
}
