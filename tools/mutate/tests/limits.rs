//! Steps refuse what would change a shader or make it invalid, whatever a log says.

use lunargoo_driver::{Source, Stage};
use serde_json::{Value, json};

use crate::support::{log_of, mutant, replayed, shader};

const X: &str = "gl_FragCoord.x";

#[track_caller]
fn applies(source: &Source, step: Value) -> bool {
    replayed(source, &log_of(source, &[step])).skipped.is_empty()
}

fn region(first: &str, last: &str) -> Value {
    json!({"from": {"before": first}, "to": {"after": last}})
}

#[test]
fn a_region_has_one_entry_and_one_exit_in_one_loop() {
    let source = shader("lights.frag");
    let wraps = |first, last| applies(&source, json!({"kind": "wrap-in-loop", "region": region(first, last)}));
    assert!(wraps("main:19:total=", "main:25:gain="));
    assert!(wraps("shade:11:dot", "shade:12:choice"));
    for (first, last, why) in [
        ("shade:11:dot", "shade:13:level=", "the exit does not post-dominate"),
        ("shade:13:level=", "shade:14:result=", "the entry does not dominate"),
        ("main:19:total=", "main:22:total=", "it ends in a loop"),
        ("main:22:add", "main:25:gain=", "it starts in a loop"),
        ("main:25:gain=", "main:19:total=", "it runs backwards"),
        ("shade:11:dot", "main:25:gain=", "it spans two functions"),
        ("main:18:texture", "main:18:base=", "a sampler would have to go through a variable"),
    ] {
        assert!(!wraps(first, last), "{why}");
    }
}

#[test]
fn a_derivative_gets_only_a_uniform_condition() {
    let source = shader("lights.frag");
    for region in [region("main:26:dFdx", "main:26:colour="), region("main:18:multiply", "main:18:base=")] {
        assert!(applies(&source, json!({"kind": "wrap-in-selection", "region": region, "probe": X})));
        assert!(!applies(&source, json!({"kind": "wrap-in-selection", "region": region, "probe": X, "bound": 3})));
    }
}

#[test]
fn a_derivative_in_a_called_function_counts() {
    let (source, region) = (shader("blur.frag"), region("main:20:multiply", "main:20:sum="));
    assert!(applies(&source, json!({"kind": "wrap-in-selection", "region": region, "probe": X})));
    assert!(!applies(&source, json!({"kind": "wrap-in-selection", "region": region, "probe": X, "bound": 3})));
}

#[test]
fn a_control_shaders_barrier_stays_outside_all_control_flow() {
    let (source, probe) = (shader("levels.tesc"), "gl_InvocationID");
    let around = region("main:12:barrier", "main:12:barrier");
    assert!(!applies(&source, json!({"kind": "wrap-in-guard", "region": around, "probe": probe})));
    assert!(!applies(&source, json!({"kind": "outline-function", "region": around})));
    assert!(!applies(&source, json!({"kind": "dead-return", "at": {"before": "main:12:barrier"}, "probe": probe})));
    assert!(applies(&source, json!({"kind": "dead-return", "at": {"before": "scaled:7:greaterThan"}, "probe": probe})));
}

#[test]
fn es_100_keeps_its_loop_headers_indices_and_operators() {
    let source = shader("blur.frag");
    let identity = |value: &str, identity: &str| {
        applies(&source, json!({"kind": "integer-identity", "value": value, "identity": identity, "probe": X}))
    };
    assert!(identity("main:21:add", "x + 0"));
    assert!(!identity("main:21:add", "x ^ 0"));
    for fixed in ["main:17:i=", "main:17:add", "main:19:add"] {
        assert!(!identity(fixed, "x + 0"), "{fixed}");
    }
    let region = region("main:21:add", "main:21:taken=");
    assert!(applies(&source, json!({"kind": "wrap-in-loop", "region": region})));
    assert!(!applies(&source, json!({"kind": "wrap-in-loop", "region": region, "probe": X})));
    assert!(!applies(&source, json!({"kind": "wrap-in-switch", "region": region, "probe": X})));
    assert!(!applies(&source, json!({"kind": "through-array", "value": "main:21:add", "probe": X})));
}

#[test]
fn no_discard_is_added_where_early_tests_would_show() {
    let gains_discard = |layout: &str, statement: &str| {
        let text = format!(
            "#version 430\n{layout} buffer B {{ uint n; }}; out vec4 c;\nvoid main() {{ {statement}; c = vec4(n); }}"
        );
        let step = json!({"kind": "dead-discard", "at": {"before": "main:3:c="}, "probe": X});
        applies(&Source::new("a.frag", Stage::Fragment, text), step)
    };
    assert!(gains_discard("", ""));
    assert!(!gains_discard("", "n = 1u"));
    assert!(!gains_discard("", "atomicAdd(n, 1u)"));
    assert!(gains_discard("layout(early_fragment_tests) in;", "n = 1u"));
}

#[test]
fn random_steps_leave_the_colour_of_es_100_outside_all_branches() {
    for seed in 0..4 {
        let made = mutant(&shader("blur.frag"), seed, 40);
        let text = made.glsl();
        let (earlier, _) = text.split_once("void main").unwrap().1.split_once("\n    gl_FragColor = ").unwrap();
        assert!(text.matches("gl_FragColor").count() == 1 && !earlier.contains("return"), "{text}");
    }
}

#[test]
fn random_steps_spare_a_derivative_only_behind_a_branch_that_varies() {
    let is_touched = |test: &str| {
        let text = format!(
            "#version 330\nuniform sampler2D s; uniform float u; in vec2 v; out vec4 c;
            void main() {{ float x = {test}; if (x > 0.5) {{\nvec2 at = v * 2.0; c = texture(s, at); }}\n}}"
        );
        mutant(&Source::new("a.frag", Stage::Fragment, text), 1, 40).log.to_json().contains("main:4:")
    };
    assert!(is_touched("u") && !is_touched("v.x"));
}

#[test]
fn a_probe_must_be_of_the_stage_and_version() {
    let source = shader("skin.vert");
    let takes =
        |probe: Value| applies(&source, json!({"kind": "through-select", "value": "main:10:shade=", "probe": probe}));
    assert!(takes(json!({"variable": "position"})));
    assert!(!takes(json!(X)) && !takes(json!("gl_InstanceID")) && !takes(json!({"variable": "shade"})));
}

#[test]
fn a_shader_with_next_to_nothing_in_it_is_taken() {
    for (stage, text) in [(Stage::Vertex, "void main() {}"), (Stage::Fragment, "void main() { discard; }")] {
        let made = mutant(&Source::new("empty", stage, text), 1, 5);
        assert_eq!(made.log.steps.len(), 5);
    }
}
