//! Arrays that are too large to be copied or compared element by element.

use super::apis::{alone, assert_same_output};
use crate::support::{Folder, assert_has};

fn copies(length: u32) -> String {
    format!(
        "#version 300 es\nprecision highp float;
        struct Row {{ vec2 cells[{length}]; float weight; }};
        in vec2 uv; out vec4 c;
        void main() {{
            Row a;
            for (int i = 0; i < {length}; i++) a.cells[i] = uv * float(i);
            a.weight = uv.x;
            Row b = a;
            for (int i = 0; i < {length}; i++) if (i == {length} - 1 && uv.y > 0.5) b.cells[i].y += 1.0;
            int trips = 0;
            for (int i = 0; i < 3; i++) {{ if (a.cells == b.cells) break; trips++; b.cells = a.cells; b.weight++; }}
            c = vec4(a == b, a.cells != b.cells, trips, b.cells[7].x);
        }}"
    )
}

#[test]
fn loops_give_what_the_whole_arrays_gave() {
    let source = copies(200).replace("out vec4 c;", "layout(location = 0) out vec4 c;");
    for level in ["-O0", "-O2"] {
        let old = alone(&format!("{level} --target 100"), "a.frag", &source);
        assert!(old.out.len() < 3000, "{}", old.out);
        assert_eq!(old.err, "", "WebGL 1 takes the loops");
        let back = alone("-O0 --target 300es", "a.frag", &old.out).out;
        assert_same_output("frag", &source, &back.replace("gla_FragColor", "c"));
    }
}

#[test]
fn the_output_does_not_grow_with_the_array() {
    let folder = Folder::with(&[("a.frag", &copies(2_000_000))]);
    for options in ["--target 100", "--target 110", "--target vulkan --emit spirv"] {
        folder.run(&format!("{options} a.frag -o result")).exits(0);
        assert!(folder.path("result").metadata().unwrap().len() < 5000, "{options}");
    }
    folder.shell("spirv-val --target-env vulkan1.1 result").output();
    assert_has(&folder.run("--target 100 a.frag").output(), &["< 2000000;"]);
    assert_has(&folder.run("--scalarize a.frag").fails(1), &["more than 16384 numbers", "a.frag:"]);
}
