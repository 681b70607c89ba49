//! Any subsequence of a log gives a valid shader with the interface of its source.

use lunargoo_driver::{Compiler, Emit, Error, Options, Source};
use lunargoo_mutate::{Log, shrink};
use serde_json::Value;

use crate::support::{SHADERS, mutant, replayed, seeds, shader, unoptimised};

/// Optimises the shader on the way. Built-in inputs are left out, since conditions read them.
fn interface(source: &Source) -> Result<Value, Error> {
    let mut options = Options::default();
    options.emit.push(Emit::Reflect);
    let translation = Compiler::new(options).compile(std::slice::from_ref(source))?;
    let mut found: Value = serde_json::from_str(translation.stages[0].text(Emit::Reflect).unwrap()).unwrap();
    found["inputs"].as_array_mut().unwrap().retain(|input| input["built_in"] != true);
    Ok(found)
}

fn check(source: &Source, log: &Log) {
    let mutant = Source::new("mutant", source.stage(), replayed(source, log).glsl());
    let blame = || format!("{}\n{}", log.to_json(), mutant.text());
    let found = interface(&mutant).unwrap_or_else(|error| panic!("{error}\n{}", blame()));
    assert_eq!(found, interface(source).unwrap(), "{}", blame());
    if source.text().starts_with("#version 100") {
        // Naming the target brings a warning for each loop and index that Appendix A does not allow.
        let mut options = unoptimised().options().clone();
        options.target = Some("100".parse().unwrap());
        let warnings = Compiler::new(options).compile(std::slice::from_ref(&mutant)).unwrap().warnings;
        assert!(warnings.is_empty(), "{}\n{}", warnings[0], blame());
    }
}

#[test]
fn any_subsequence_replays() {
    for source in SHADERS.map(shader) {
        for seed in seeds(2) {
            let (log, mut random) = (mutant(&source, seed, 30).log, fastrand::Rng::with_seed(seed));
            for kept_of_8 in [8, 7, 4] {
                let steps = log.steps.iter().filter(|_| random.u8(..8) < kept_of_8).cloned().collect();
                check(&source, &log.with_steps(steps));
            }
        }
    }
}

#[test]
fn steps_in_any_order_replay() {
    for (seed, source) in (0..).zip(SHADERS.map(shader)) {
        let mut log = mutant(&source, seed, 30).log;
        fastrand::Rng::with_seed(seed).shuffle(&mut log.steps);
        check(&source, &log);
    }
}

#[test]
fn a_stored_log_gives_the_same_bytes() {
    for source in SHADERS.map(shader) {
        let made = mutant(&source, 5, 40);
        let again = replayed(&source, &Log::from_json(&made.log.to_json()).unwrap());
        assert_eq!((again.glsl(), &again.log, again.skipped.len()), (made.glsl(), &made.log, 0));
        let plain = unoptimised().compile(std::slice::from_ref(&source)).unwrap();
        assert_ne!(plain.stages[0].text(Emit::Glsl), Some(made.glsl()));
    }
}

#[test]
fn a_mutant_can_be_mutated() {
    let once = mutant(&shader("lights.frag"), 2, 40);
    let source = Source::new("once", once.translation.stages[0].stage(), once.glsl());
    check(&source, &mutant(&source, 2, 40).log);
}

#[test]
fn a_hundred_steps_shrink_to_those_that_matter() {
    let source = shader("lights.frag");
    let is_interesting =
        |log: &Log| ["switch", "discard"].iter().all(|word| replayed(&source, log).glsl().contains(word));
    let log = (0..).map(|seed| mutant(&source, seed, 100).log).find(is_interesting).unwrap();
    let Ok(shrunk) = shrink(&log, |log| Ok::<_, std::convert::Infallible>(is_interesting(log)));
    assert!(is_interesting(&shrunk) && shrunk.steps.len() <= 5, "{}", shrunk.to_json());
    for index in 0..shrunk.steps.len() {
        let mut shorter = shrunk.clone();
        shorter.steps.remove(index);
        assert!(!is_interesting(&shorter));
    }
}
