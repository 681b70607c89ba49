//! The counts of `--emit stats`.

use lunargoo_driver::{Compiler, Emit, Options, Source, Stage};
use serde_json::{Value, json};

fn stats(text: &str) -> Value {
    let mut options = Options::default();
    options.emit = vec![Emit::Stats];
    let translation = Compiler::new(options).compile(&[Source::new("stats.frag", Stage::Fragment, text)]).unwrap();
    serde_json::from_str(translation.stages[0].text(Emit::Stats).unwrap()).unwrap()
}

#[test]
fn operations_are_counted_by_kind_and_precision() {
    let mut found = stats(
        "#version 300 es
         uniform lowp sampler2D image; in highp vec2 uv; uniform mediump float gain; out lowp vec4 colour;
         mediump float square(mediump float x) { return x * x; }
         void main() { colour = texture(image, uv * 3.0 * 5.0) * (square(gain) + square(gain) + 0.0); }",
    );
    let side = |highp: u32, products: u32, sums: u32, cost: u32| {
        json!({
            "cost": cost,
            "total": {"highp": highp, "mediump": products + sums, "lowp": 1},
            "operations": {
                "add": {"mediump": sums},
                "multiply": {"highp": highp, "mediump": products},
                "texture": {"lowp": 1},
            },
        })
    };
    found.as_object_mut().unwrap().remove("estimates");
    assert_eq!(found, json!({"version": 1, "stage": "frag", "before": side(2, 3, 2, 20), "after": side(2, 2, 1, 18)}));
}

#[test]
fn a_desktop_shader_has_no_precisions() {
    let found = stats("#version 330\nin mediump float x; out float colour; void main() { colour = sin(x); }");
    assert_eq!(found["after"], json!({"cost": 4, "total": {"none": 1}, "operations": {"sin": {"none": 1}}}));
}

#[test]
fn each_gpu_is_charged_for_what_it_runs_in_each_invocation() {
    let estimates = |precision: &str, body: &str| {
        let head = "uniform vec4 u; uniform int count; in vec4 a; out vec4 o;";
        let found = stats(&format!("#version 300 es\nprecision {precision} float; {head} void main() {{ {body} }}"));
        ["adreno", "amd"].map(|gpu| ["before", "after"].map(|side| found["estimates"][gpu][side].as_u64().unwrap()))
    };
    let [adreno, amd] = estimates("highp", "o = a * u;");
    // What a driver would drop is no gain of ours.
    assert_eq!(estimates("highp", "vec4 unused = sin(a); o = a * u * 1.0;"), [adreno, amd]);

    let [with_preamble, without] = estimates("highp", "o = a * exp2(u);");
    assert_eq!(with_preamble, adreno);
    assert!(without[1] > amd[1]);

    let [halved, unchanged] = estimates("mediump", "o = a * u;");
    assert!(halved[1] < adreno[1]);
    assert_eq!(unchanged, amd);

    // Four roots leave a loop that is taken to run eight times.
    let [[before, after], _] = estimates("highp", "o = u; for (int i = 0; i < count; i++) o *= sqrt(a);");
    assert!(before - after >= 7 * 4 * 4, "{before} to {after}");
}
