//! `-g`: each operation of the output is at the file and line of its source.

use super::contracts::listing;
use crate::support::{Folder, assert_has, assert_lacks};

const SOURCE: &str = "#version 450
#include \"wave.glsl\"
layout(location = 0) in float x;
layout(location = 0) out vec4 colour;
void main() {
    float y = wave(x);
    if (x > 3.0)
        discard;
    for (int i = 0; i < int(x); i++)
        y = cos(y);
    colour = vec4(tan(y));
}";

fn folder() -> Folder {
    Folder::with(&[("a.frag", SOURCE), ("wave.glsl", "\nfloat wave(float x) {\n    return sin(x);\n}\n")])
}

/// The last line that starts with `mark` before the first that has `operation`.
fn place<'t>(text: &'t str, mark: &str, operation: &str) -> &'t str {
    let before = text.split_once(operation).unwrap_or_else(|| panic!("no `{operation}`:\n{text}")).0;
    before.lines().rfind(|line| line.starts_with(mark)).unwrap_or_default()
}

#[test]
fn a_module_has_the_lines_and_the_text() {
    let folder = folder();
    folder.run("-g --emit spirv a.frag -o a.spv").exits(0);
    folder.run("-g --emit spirv a.spv -o b.spv").exits(0);
    for module in ["a.spv", "b.spv"] {
        let text = listing(&folder, module, "vulkan1.1");
        let id =
            |file: &str| text.lines().find_map(|line| line.strip_suffix(&format!(" = OpString \"{file}\""))).unwrap();
        for (operation, file, line) in [(" Sin ", "wave.glsl", 3), (" Cos ", "a.frag", 10), (" Tan ", "a.frag", 11)] {
            assert_eq!(place(&text, "OpLine", operation), format!("OpLine {} {line} 0", id(file)), "{text}");
        }
        assert_has(&text, &["return sin(x);"]);
    }
    folder.run("--emit spirv a.spv -o c.spv").exits(0);
    assert_lacks(&listing(&folder, "c.spv", "vulkan1.1"), &["OpLine", "OpString"]);
}

#[test]
fn a_compilers_error_in_the_output_points_at_the_source() {
    let folder = folder();
    for (options, glslang, expected) in [
        ("--target 120", "", ["1:3:", "0:10:"]),
        ("--target 300es -Os", "", ["1:3:", "0:10:"]),
        ("--vulkan", "-V", ["wave.glsl:3:", "a.frag:10:"]),
    ] {
        let output = folder.run(&format!("-g {options} a.frag")).output();
        folder.write("b.frag", &output);
        folder.shell(&format!("glslangValidator {glslang} b.frag")).output();
        for (function, place) in ["sin(", "cos("].into_iter().zip(expected) {
            folder.write("b.frag", output.replace(function, "missing("));
            assert_has(&folder.shell(&format!("! glslangValidator {glslang} b.frag 2>&1")).output(), &[place]);
        }
    }
}

#[test]
fn a_line_stays_with_its_statement_among_open_macros() {
    let source = "#version 300 es\nin highp float x;\nout highp float o;\nvoid main() {\n    o =\n#ifdef A\nsin(x)\n#else\ncos(x)\n#endif\n;\n}";
    let output = Folder::with(&[("a.frag", source)]).run("-g --keep-macro A a.frag").output();
    assert_has(&output, &["#line 7 0\n    o = sin(x);", "#line 9 0\n    o = cos(x);"]);
}

#[test]
fn the_name_of_a_file_stays_text() {
    let name = "a\"\n#error b\\.frag";
    let folder =
        Folder::with(&[(name, "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = gl_FragCoord; }")]);
    for (options, glslang) in [("", ""), ("--vulkan", "-V")] {
        folder.shell(&format!("lunargoo -g {options} a*.frag -o b.frag && glslangValidator {glslang} b.frag")).output();
    }
}

#[test]
fn an_obfuscated_module_has_the_lines_and_not_the_text() {
    let folder = folder();
    folder.run("-g --obfuscate --emit spirv a.frag -o a.spv").exits(0);
    let text = listing(&folder, "a.spv", "vulkan1.1");
    assert_has(&text, &["OpLine", "\"wave.glsl\""]);
    assert_lacks(&text, &["sin(x)", "colour"]);
}
