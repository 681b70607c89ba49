//! What the tests share.

use std::path::{Path, PathBuf};

use lunargoo_driver::{ErrorKind, FloatMode, Gpu, Level, Options};
use lunargoo_lang::Stage;
use lunargoo_precision::{Compiled, Tree, files};

pub const LEVELS: [Level; 2] = [Level::None, Level::Speed];

/// Uniforms named for their precision, in ES 3.20.
const PRELUDE: &str = "#version 320 es
uniform lowp float l; uniform mediump float m, n; uniform highp float h, g; uniform bool b;
uniform mediump int mi; uniform highp int hi; uniform highp vec4 v; uniform highp mat4 A, B;
";

pub fn vertex(rest: &str) -> Tree {
    Tree::parse(&format!("{PRELUDE}{rest}"), Stage::Vertex).unwrap_or_else(|why| panic!("{why}\n{rest}"))
}

fn options(level: Level, float: FloatMode) -> Options {
    let mut options = Options::default();
    (options.level, options.float) = (level, float);
    options
}

pub fn compile(source: &Tree, level: Level, float: FloatMode) -> Compiled {
    let mut options = options(level, float);
    // It has no preamble, so products of uniforms are rewritten too.
    options.gpus = vec![Gpu::Amd];
    Compiled::new(source, options).unwrap()
}

/// What is printed for `main` when it is given `body`, on one line. The output `o` is a highp colour.
pub fn translate_body(body: &str, float: FloatMode) -> String {
    let outputs = "precision highp float; layout(location = 0) out float o; layout(location = 1) out vec4 p;";
    let source = Tree::parse(&format!("{PRELUDE}{outputs} void main() {{ {body} }}"), Stage::Fragment).unwrap();
    let text = compile(&source, Level::Speed, float).text();
    let body = text.split_once("void main() {").unwrap().1.trim_end().trim_end_matches('}');
    body.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Calls `check` on each ES shader of this crate and of the project's regression tests.
pub fn for_each_shader_file(level: Level, mut check: impl FnMut(&Path, &Tree, &Compiled)) {
    for folder in ["tests/shaders", "../../test"] {
        let mut checked = 0;
        for (path, source) in files::es_shaders(&PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
            match Compiled::new(&source, options(level, FloatMode::default())) {
                Ok(compiled) => {
                    check(&path, &source, &compiled);
                    checked += 1;
                }
                // Some regression tests are of refusals.
                Err(error) => assert_ne!(error.kind(), ErrorKind::Fault, "{}: {error}", path.display()),
            }
        }
        assert!(checked > 0, "{folder} has no ES shaders");
    }
}
