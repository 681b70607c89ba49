//! The hints of loops steer the unroller, and reach the driver on the loops that remain.

use crate::support::{Folder, assert_has, assert_lacks};

const GLSLANG: &str = "glslangValidator --quiet --target-env vulkan1.1";

fn shader(code: &str) -> Folder {
    let start = "#version 450\n#extension GL_EXT_control_flow_attributes : require\nlayout(local_size_x = 1) in;\n\
                 layout(set = 0, binding = 0) buffer B { int n; float v[]; };";
    Folder::with(&[("a.comp", &format!("{start}\nvoid main() {{ {code} }}"))])
}

#[test]
fn a_hint_overrules_the_cost_model() {
    let [long, short] = [
        "for (int i = 0; i < 24; ++i) v[i] = sqrt(v[i + n]) * v[n];",
        "for (int i = 0; i < 2; ++i) v[i] = float(i) * 0.5;",
    ];
    let output = |code: &str| shader(code).run("a.comp").output();
    assert_has(&output(long), &["for ("]);
    assert_lacks(&output(&format!("[[unroll]] {long}")), &["for (", "#extension"]);
    assert_lacks(&output(short), &["for ("]);
    assert_has(&output(&format!("[[dont_unroll]] {short}")), &["[[dont_unroll]] for ("]);
}

#[test]
fn a_loop_that_remains_keeps_its_hint() {
    let folder = shader(
        "if (n > 0) { [[unroll]] for (int i = 0; i < n; ++i) if (v[i] > 0.0) v[i] = 1.0; } else v[2] = 3.0;\n\
         [[dont_unroll]] do { v[0] += 1.0; } while (v[0] < v[1]);",
    );
    let list = "spirv-val b.spv && spirv-dis b.spv";
    for steps in [
        "lunargoo --emit spirv a.comp -o b.spv".to_owned(),
        format!("lunargoo a.comp -o b.comp && {GLSLANG} b.comp -o b.spv"),
        format!("lunargoo -Os a.comp -o b.comp && {GLSLANG} b.comp -o b.spv"),
        format!("{GLSLANG} a.comp -o a.spv && lunargoo a.spv -o b.comp && {GLSLANG} b.comp -o b.spv"),
    ] {
        assert_has(&folder.shell(&format!("{steps} && {list}")).output(), &[" Unroll\n", " DontUnroll\n"]);
    }
    assert_lacks(&folder.run("--target 310es a.comp").output(), &["[[", "#extension"]);
}
