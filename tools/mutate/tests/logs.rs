//! Logs that users have stored keep working, and bad ones get an error.

use lunargoo_driver::{Compiler, Source, Stage};
use lunargoo_mutate::{Error, Log, LogError, Step, replay};
use serde_json::json;

use crate::support::{SHADERS, log_of, mutant, read, replayed, shader, unoptimised};

/// The files in `logs` and `shaders` stand for those of users. If this fails, mend the compiler, never the files.
#[test]
fn logs_of_version_1_replay_whole() {
    let mut kinds = Vec::new();
    for name in SHADERS {
        let text = read(&format!("logs/{name}.v1.json"));
        let log = Log::from_json(&text).unwrap();
        assert_eq!(log.steps.len(), text.matches("\"fresh\"").count());
        assert_eq!(replayed(&shader(name), &log).skipped, [""; 0], "{name}");
        assert_eq!(Log::from_json(&log.to_json()).as_ref(), Ok(&log));
        kinds.extend(log.steps.iter().map(Step::kind));
    }
    kinds.sort_unstable();
    kinds.dedup();
    assert_eq!(kinds.len(), 24);
}

fn error_of(source: &Source, text: &str) -> LogError {
    match Log::from_json(text).map(|log| replay(&unoptimised(), source, &log)) {
        Err(error) | Ok(Err(Error::Log(error))) => error,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_log_is_tied_to_the_text_and_stage_but_not_the_name_or_line_ends() {
    let source = shader("lights.frag");
    let made = mutant(&source, 1, 5);
    let saved = Source::new("other.fs", Stage::Fragment, source.text().replace('\n', "\r\n"));
    assert_eq!(replayed(&saved, &made.log).glsl(), made.glsl());
    let edited = Source::new("lights.frag", Stage::Fragment, source.text().replace("0.875", "0.876"));
    assert_eq!(error_of(&edited, &made.log.to_json()), LogError::OtherText);
    assert_eq!(error_of(&shader("skin.vert"), &made.log.to_json()), LogError::OtherStage("frag".into()));
}

#[test]
fn other_macros_show_as_a_missing_name() {
    let text = "void main() {\n#ifndef PLAIN\ngl_Position = vec4(1.0);\n#endif\n}";
    let source = Source::new("a.vert", Stage::Vertex, text);
    let log = log_of(&source, &[json!({"kind": "through-struct", "value": "main:3:gl_Position="})]);
    assert!(replayed(&source, &log).skipped.is_empty());
    let mut options = unoptimised().options().clone();
    options.define("PLAIN", "1");
    let error = replay(&Compiler::new(options), &source, &log).unwrap_err();
    assert!(error.to_string().contains("step m1 names `main:3:gl_Position=`"), "{error}");
}

#[test]
fn damage_is_named() {
    let source = shader("lights.frag");
    let swizzle = json!({"kind": "through-swizzle", "value": "shade:11:dot", "lanes": [0, 1, 2, 3]});
    let text = log_of(&source, &[swizzle.clone(), swizzle]).to_json();
    for (old, new, message) in [
        ("\"version\": 1", "\"version\": 2, \"new\": 0", "has version 2"),
        ("\"version\": 1,", "", "missing field `version`"),
        ("\"seed\"", "\"sed\"", "unknown field `sed`"),
        ("through-swizzle", "through-mud", "unknown variant `through-mud`"),
        ("\"lanes\"", "\"extra\":1,\"lanes\"", "unknown field `extra`"),
        ("[0,1,2,3]", "[0,1,2,9]", "its lanes are not"),
        ("\"m2\"", "\"m1\"", "another step has its name"),
        ("\"m2\"", "\"gl_\\u0000\"", "its name is not"),
        ("shade:11:dot", "shade:99:dot", "which the shader does not have"),
    ] {
        let error = error_of(&source, &text.replace(old, new)).to_string();
        assert!(error.contains(message), "{error}");
    }
    for length in 0..text.trim_end().len() {
        assert!(matches!(Log::from_json(&text[..length]), Err(LogError::Damaged(_))));
    }
}

/// Such a log is well formed, so nothing but each step's own check stands between it and the IR.
#[test]
fn steps_that_name_the_wrong_things_are_skipped_or_harmless() {
    for (seed, name) in (0..).zip(SHADERS) {
        let (source, text) = (shader(name), read(&format!("logs/{name}.v1.json")));
        let (head, steps) = text.split_once("\"steps\"").unwrap();
        let words: Vec<&str> = steps.split('"').collect();
        let is_name =
            |word: &str| word.starts_with(char::is_alphabetic) && word.contains([':', '.']) && !word.starts_with("gl_");
        let names: Vec<&str> = words.iter().copied().filter(|word| is_name(word)).collect();
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..4 {
            let muddle = |&word| if is_name(word) && random.bool() { names[random.usize(..names.len())] } else { word };
            let muddled = format!("{head}\"steps\"{}", words.iter().map(muddle).collect::<Vec<_>>().join("\""));
            let made = replayed(&source, &Log::from_json(&muddled).unwrap());
            assert!((1..made.log.steps.len()).contains(&made.skipped.len()));
        }
    }
}
