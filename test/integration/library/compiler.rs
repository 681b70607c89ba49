//! The `lunargoo` crate, as a program that depends on it sees it.

use std::io;

use lunargoo::{Compiler, Emit, ErrorKind, Included, Options, Severity, Source, Stage};

use crate::support::{BAD, FOLDED, FRAGMENT, Folder, VERTEX, assert_has, assert_lacks, repository};

// The example is compiled as it stands, and the tests do not call all of it.
#[allow(dead_code)]
#[path = "../../../examples/build-script/build.rs"]
mod build_script;

const INCLUDER: &str = "#version 330\n#include <gain>\nout float o;\nvoid main() { o = gain(); }\n";

fn fragment(text: &str) -> [Source; 1] {
    [Source::new("a.frag", Stage::Fragment, text)]
}

#[test]
fn the_example_of_a_build_script_optimises_its_shaders() {
    let folder = Folder::with(&[]);
    build_script::build(&repository().join("examples/build-script/shaders"), &folder.path("")).unwrap();
    assert_has(&folder.read("quad.frag"), &["#version 300 es", "texture(picture, uv)"]);
    assert_lacks(&(folder.read("quad.frag") + &folder.read("quad.vert")), &["premultiplied(", "to_clip("]);
}

#[test]
fn a_program_gives_each_stage_in_each_form() {
    let mut options = Options::default();
    options.emit = vec![Emit::Glsl, Emit::Reflect];
    let sources = [Source::new("a.frag", Stage::Fragment, FRAGMENT), Source::new("a.vert", Stage::Vertex, VERTEX)];
    let translation = Compiler::new(options).compile(&sources).unwrap();
    assert_has(translation.stage(Stage::Fragment).unwrap().glsl().unwrap(), &[FOLDED]);
    assert_has(translation.stage(Stage::Vertex).unwrap().text(Emit::Reflect).unwrap(), &["\"position\""]);
    assert!(translation.stage(Stage::Geometry).is_none());
}

#[test]
fn an_error_has_a_kind_and_a_span() {
    let error = Compiler::default().compile(&fragment(BAD)).unwrap_err();
    let (first, span) = (&error.diagnostics()[0], error.diagnostics()[0].span().unwrap());
    assert_eq!((error.kind(), first.severity(), first.file()), (ErrorKind::Source, Severity::Error, "a.frag"));
    assert_eq!((span.line, span.columns), (3, 29..36));

    let mut options = Options::default();
    options.target = Some("300es".parse().unwrap());
    let too_new = "#version 450\nin float x;\nout float o;\nvoid main() { o = dFdxFine(x); }";
    let error = Compiler::new(options).compile(&fragment(too_new)).unwrap_err();
    assert_eq!((error.kind(), error.diagnostics()[0].line()), (ErrorKind::Translation, Some(4)));
}

#[test]
fn the_includer_answers_each_include_and_errors_point_into_its_text() {
    let with_value = |value: &'static str| {
        let mut options = Options::default();
        options.set_includer(move |include| match (include.name, include.from, include.is_system) {
            ("gain", "a.frag", true) => Ok(Included::new("pak:gain", "#include \"value\"\nfloat gain() { return V; }")),
            ("value", "pak:gain", false) if !value.is_empty() => Ok(Included::new("pak:value", value)),
            _ => Err(io::Error::other("not in the archive")),
        });
        Compiler::new(options).compile(&fragment(INCLUDER))
    };
    assert_has(with_value("const float V = 2.5;").unwrap().stages[0].glsl().unwrap(), &["o = 2.5;"]);
    assert_has(&with_value("\nconst float V = W;").unwrap_err().to_string(), &["pak:value:2:", "float V = W"]);
    assert_has(&with_value("").unwrap_err().to_string(), &["pak:gain:1", "`value`", "not in the archive"]);
}

#[test]
fn no_sources_are_an_error() {
    let error = Compiler::new(Options::default()).compile(&[]).unwrap_err();
    assert_has(&error.to_string(), &["there is no source"]);
}

#[test]
fn with_no_includer_no_file_is_read() {
    let source = INCLUDER.replace("<gain>", &format!("{:?}", repository().join("Cargo.toml")));
    assert_has(&Compiler::default().compile(&fragment(&source)).unwrap_err().to_string(), &["no includer"]);
}

#[test]
fn threads_share_one_compiler() {
    let compiler = Compiler::default();
    let glsl = |gain: u32| {
        let translation = compiler.compile(&fragment(&FRAGMENT.replace("3.5", &format!("{gain}.0")))).unwrap();
        assert_has(translation.stages[0].glsl().unwrap(), &[&format!("{}.0", 2 * gain)]);
    };
    std::thread::scope(|scope| (10..18).for_each(|gain| _ = scope.spawn(move || glsl(gain))));
}

/// This program has not asked to survive glslang's faults, and would not.
#[test]
fn what_would_crash_glslang_is_refused_with_no_handler() {
    for text in [
        "#version 330\nvoid f() {}\nuniform f { float x; };\nvoid main() {}",
        "#version 300 es\nuniform sin { highp float x; };\nvoid main() {}",
        "#version 460\nuniform sampler2D s;\nvoid main() { texelProjFetch(s, ivec3(1), 0); }",
        "#version 460\nvoid main() { coopMatPerElementNV(); }",
        "#version 460\nvoid main() { saturatedConvertEXT(); }",
    ] {
        assert_eq!(Compiler::default().compile(&fragment(text)).unwrap_err().kind(), ErrorKind::Source);
    }
}
