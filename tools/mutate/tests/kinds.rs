//! Each kind of step applies, and shows in the output.

use lunargoo_driver::{Compiler, Emit};
use lunargoo_mutate::{Step, replay};
use serde_json::{Value, json};

use crate::support::{SHADERS, log_of, mutant, on_one_line, replayed, shader, unoptimised};

const X: &str = "gl_FragCoord.x";

/// Steps on `lights.frag`, each with text that only its mutant has.
fn examples() -> Vec<(Value, &'static str)> {
    let region = json!({"from": {"before": "main:23:multiply"}, "to": {"after": "main:23:total="}});
    let at = json!({"after": "main:22:total="});
    vec![
        (json!({"kind": "wrap-in-selection", "region": region, "probe": X, "bound": 7}), "if (gl_FragCoord.x < 7.0) {"),
        (json!({"kind": "wrap-in-guard", "region": region, "probe": X}), "if (!(gl_FragCoord.x < -1.0)) {"),
        (json!({"kind": "wrap-in-loop", "region": region}), "m1_i < 1; m1_i++) {"),
        (json!({"kind": "wrap-in-switch", "region": region, "probe": X}), "switch ("),
        (json!({"kind": "dead-block", "region": region, "probe": X}), "if (gl_FragCoord.x < -1.0) { total"),
        (json!({"kind": "dead-store", "assignment": "main:26:colour=", "probe": X}), "{ colour = vec4(0.75); }"),
        (json!({"kind": "dead-break", "at": at, "probe": X}), "break; }"),
        (json!({"kind": "dead-continue", "at": at, "probe": X}), "if (!(gl_FragCoord.x < -1.0)) { total"),
        (json!({"kind": "dead-return", "at": at, "probe": X}), "if (gl_FragCoord.x < -1.0) { return; }"),
        (json!({"kind": "dead-discard", "at": at, "probe": X}), "if (gl_FragCoord.x < -1.0) { discard; }"),
        (json!({"kind": "split-block", "at": at}), "= total + shadeResult"),
        (json!({"kind": "swap-branches", "choice": "shade:12:choice", "probe": X}), "gl_FragCoord.x < -1.0"),
        (json!({"kind": "branch-to-select", "choice": "shade:12:choice"}), " ? 0.25 : level"),
        (json!({"kind": "select-to-branch", "choice": "main:25:choice"}), " > 1.0) { m1_chosen = 0.5; }"),
        (json!({"kind": "outline-function", "region": region}), "void m1_outlined(inout float total) {"),
        (
            json!({"kind": "add-parameter", "call": "main:22:shade()", "probe": X}),
            "float shade(vec3 light, bool m1_false) {",
        ),
        (json!({"kind": "through-array", "value": "shade:11:dot", "probe": X}), "m1_array[0] = dot(normal, light);"),
        (json!({"kind": "through-struct", "value": "shade:11:dot"}), "m1_unpack(m1_Pair(0.75, dot(normal, light)))"),
        (json!({"kind": "through-swizzle", "value": "main:26:dFdx", "lanes": [2, 0, 3, 1]}), "dFdx(base).zxwy"),
        (json!({"kind": "through-select", "value": "shade:11:dot", "probe": X}), "gl_FragCoord.x < -1.0 ? 0.75 : "),
        (json!({"kind": "integer-identity", "value": "main:21:bitAnd", "identity": "x ^ 0", "probe": X}), " ^ int("),
        (json!({"kind": "disguise-constant", "operation": "main:23:multiply", "probe": X}), "? 0.75 : 0.875"),
        (json!({"kind": "swap-operands", "operation": "shade:12:lessThan"}), "0.25 > level"),
        (json!({"kind": "split-lanes", "operation": "main:18:multiply"}), "vec2(uv.x * 2.0, uv.y * 2.0)"),
    ]
}

#[test]
fn every_kind_has_an_example() {
    let kinds: Vec<Value> = examples().into_iter().map(|(step, _)| step["kind"].clone()).collect();
    assert_eq!(kinds, Step::KINDS);
}

#[test]
fn each_example_shows_in_the_output() {
    let source = shader("lights.frag");
    let plain = on_one_line(mutant(&source, 0, 0).glsl());
    let mut faults = Vec::new();
    for (step, wanted) in examples() {
        let made = replayed(&source, &log_of(&source, std::slice::from_ref(&step)));
        if !made.skipped.is_empty() || plain.contains(wanted) || !on_one_line(made.glsl()).contains(wanted) {
            faults.push(format!("{step} should bring `{wanted}`:\n{}", made.glsl()));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_selection_has_the_region_on_both_sides() {
    let source = shader("lights.frag");
    let made = replayed(&source, &log_of(&source, &[examples().remove(0).0]));
    assert_eq!(made.glsl().matches("0.875").count(), 2, "{}", made.glsl());
}

#[test]
fn a_step_can_use_what_another_made() {
    let source = shader("lights.frag");
    let steps = [
        json!({"kind": "add-parameter", "call": "main:22:shade()", "probe": X}),
        json!({"kind": "dead-discard", "at": {"after": "shade:11:dot"}, "probe": {"parameter": "m1.parameter"}}),
    ];
    let mut log = log_of(&source, &steps);
    assert!(on_one_line(replayed(&source, &log).glsl()).contains("if (m1_false) { discard; }"));
    log.steps.remove(0);
    assert_eq!(replayed(&source, &log).skipped, ["m2"]);
}

#[test]
fn seeds_reach_every_kind() {
    let logs = SHADERS.map(|name| mutant(&shader(name), 1, 60).log);
    assert!(logs.iter().all(|log| log.steps.len() == 60));
    let is_reached = |kind: &str| logs.iter().flat_map(|log| &log.steps).any(|step| step.kind() == kind);
    assert_eq!(Step::KINDS.iter().filter(|kind| !is_reached(kind)).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn the_compilers_options_hold_for_the_mutant() {
    let source = shader("lights.frag");
    let mut options = unoptimised().options().clone();
    options.emit = vec![Emit::Top];
    let log = log_of(&source, &[json!({"kind": "split-block", "at": {"after": "main:22:total="}})]);
    let made = replay(&Compiler::new(options), &source, &log).unwrap();
    assert!(made.translation.stages[0].text(Emit::Top).unwrap().contains("br label %split"));
}
