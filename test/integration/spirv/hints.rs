//! The hints of loops and branches steer the optimiser, and reach the driver on what remains.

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
fn a_branch_is_flattened_or_kept_as_its_hint_says() {
    let [dear, cheap] = [
        "float x = v[0], y = v[1]; HINT if (n > 0) { y = pow(sin(x), y); y = cos(y) * tan(y) + exp(y) * log(y); } v[2] = y;",
        "float x = v[0], y = v[1]; HINT if (x > y) y = x + 1.0; else y = -x; v[2] = y;",
    ];
    let output = |code: &str, hint: &str| shader(&code.replace("HINT", hint)).run("a.comp").output();
    assert_has(&output(dear, ""), &["if ("]);
    assert_lacks(&output(dear, "[[flatten]]"), &["if (", "#extension"]);
    assert_lacks(&output(cheap, ""), &["if ("]);
    assert_has(&output(cheap, "[[branch]]"), &["[[branch]] if ("]);
}

#[test]
fn what_remains_keeps_its_hint() {
    let folder = shader(
        "[[flatten]] if (n > 0 && v[3] > 1.0) { [[unroll]] for (int i = 0; i < n; ++i) if (v[i] > 0.0) v[i] = 1.0; } else v[2] = 3.0;\n\
         [[dont_unroll]] do { v[0] += 1.0; } while (v[0] < v[1]);\n\
         [[branch]] switch (n) { case 1: v[1] = 2.0; case 2: v[2] += 1.0; break; case 7: v[5] = 0.0; }",
    );
    let list = "spirv-val b.spv && spirv-dis b.spv";
    for steps in [
        "lunargoo --emit spirv a.comp -o b.spv".to_owned(),
        format!("lunargoo a.comp -o b.comp && {GLSLANG} b.comp -o b.spv"),
        format!("lunargoo -Os a.comp -o b.comp && {GLSLANG} b.comp -o b.spv"),
        format!("{GLSLANG} a.comp -o a.spv && lunargoo a.spv -o b.comp && {GLSLANG} b.comp -o b.spv"),
    ] {
        assert_has(
            &folder.shell(&format!("{steps} && {list}")).output(),
            &[" Unroll\n", " DontUnroll\n", " Flatten\n", " DontFlatten\n"],
        );
    }
    assert_lacks(&folder.run("--target 310es a.comp").output(), &["[[", "#extension"]);
}
