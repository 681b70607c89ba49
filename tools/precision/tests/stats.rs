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
    let found = stats(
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
    assert_eq!(found, json!({"version": 1, "stage": "frag", "before": side(2, 3, 2, 20), "after": side(2, 2, 1, 18)}));
}

#[test]
fn a_desktop_shader_has_no_precisions() {
    let found = stats("#version 330\nin mediump float x; out float colour; void main() { colour = sin(x); }");
    assert_eq!(found["after"], json!({"cost": 4, "total": {"none": 1}, "operations": {"sin": {"none": 1}}}));
}
