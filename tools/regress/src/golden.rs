//! What a golden file holds.

use lunargoo_driver::{Compiler, Diagnostic, Emit, Options, Source, Target};
use serde::Serialize;

#[derive(Default, Serialize)]
struct Golden<'a> {
    name: &'a str,
    options: &'a str,
    diagnostics: Vec<String>,
    top: &'a str,
    bottom: &'a str,
    /// The heading of `glsl`.
    language: String,
    glsl: &'a str,
    second_trip: &'a str,
}

/// Fails for what must never be blessed: a fault, or output that we cannot read back.
pub fn make(source: &Source, name: &str, written_options: &str, mut options: Options) -> Result<String, String> {
    let texts = |diagnostics: &[Diagnostic]| diagnostics.iter().map(Diagnostic::to_string).collect();
    let other_target = options.target.filter(|target| !target.is_glsl());
    let language = other_target.map_or("glsl", Target::language).to_uppercase();
    let golden = Golden { name, options: written_options, language, ..Golden::default() };
    options.emit = vec![Emit::Top, Emit::Bottom, Emit::Glsl];
    let first = match Compiler::new(options.clone()).compile(std::slice::from_ref(source)) {
        Ok(first) => first,
        Err(error) if error.is_fault() => return Err(error.to_string()),
        Err(error) => return render(&Golden { diagnostics: texts(error.diagnostics()), ..golden }),
    };
    let [top, bottom, glsl] =
        [Emit::Top, Emit::Bottom, Emit::Glsl].map(|form| first.stages[0].text(form).unwrap_or_default());
    let golden = Golden { diagnostics: texts(&first.warnings), top, bottom, glsl, ..golden };
    if other_target.is_some() {
        return render(&golden);
    }
    options.emit = vec![Emit::Glsl];
    let again = Source::new(format!("output of {name}"), source.stage(), glsl);
    let second = Compiler::new(options.without_preludes())
        .compile(&[again])
        .map_err(|error| format!("the second trip failed: {error}"))?;
    let second_trip = second.stages[0].text(Emit::Glsl).unwrap_or_default();
    render(&Golden { second_trip, ..golden })
}

/// Whether [`make`] wrote it: other programs name their files `*.out` too.
pub fn is_one(text: &str) -> bool {
    let mut lines = text.lines().skip(1);
    lines.next() == Some("") && matches!(lines.next(), Some("Diagnostics:" | "Top IR:"))
}

fn render(golden: &Golden<'_>) -> Result<String, String> {
    let context = tera::Context::from_serialize(golden).map_err(|error| error.to_string())?;
    tera::Tera::one_off(include_str!("golden.tera"), &context, false).map_err(|error| error.to_string())
}
