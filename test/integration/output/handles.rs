//! Textures and samplers that are passed to functions.

use super::apis::{alone, assert_same_output};
use crate::support::{Folder, assert_has, assert_lacks};

/// Each of 24 functions calls the next twice. `leaf` is the last one's result.
fn call_tree(parameters: &str, [first, second]: [&str; 2], leaf: &str) -> String {
    let level =
        |n: u32| format!("vec2 f{n}({parameters}, vec2 p) {{ return f{0}({first}, f{0}({second}, p)); }}\n", n + 1);
    format!("vec2 f24({parameters}, vec2 p) {{ return {leaf}; }}\n") + &(0..24).rev().map(level).collect::<String>()
}

fn shader(start: &str, functions: &str, value: &str) -> String {
    format!(
        "#version 450\n{start}\nlayout(location = 0) in vec2 uv; layout(location = 0) out vec2 c;
        {functions}void main() {{ c = {value}; }}"
    )
}

#[test]
fn a_tree_of_calls_stays_a_tree_for_another_api() {
    let map = "struct Map { sampler2D image; float gain; }; uniform Map maps[2]; uniform int pick;";
    let apart = "layout(binding = 0) uniform texture2D a; layout(binding = 1) uniform texture2D b;
        layout(binding = 2) uniform sampler how;";
    let combined = "texture(sampler2D(t, s), p).xy + texture(sampler2D(u, s), p).zw";
    for (target, start, tree, value) in [
        ("vulkan", map, call_tree("Map m", ["m"; 2], "texture(m.image, p).xy * m.gain"), "f0(maps[pick], uv)"),
        (
            "vulkan",
            "uniform sampler2D all[2];",
            call_tree("sampler2D s[2]", ["s"; 2], "texture(s[1], p).xy"),
            "f0(all, uv)",
        ),
        (
            "300es",
            apart,
            call_tree("texture2D t, texture2D u, sampler s", ["t, u, s", "u, t, s"], combined),
            "f0(a, b, how, uv)",
        ),
        (
            "300es",
            &format!("{apart} layout(binding = 3) uniform sampler2D pair[2];"),
            call_tree("texture2D t, sampler2D s", ["t, s"; 2], "texture(sampler2D(t, how), p).xy + texture(s, p).xy"),
            "f0(a, pair[int(uv.x)], uv)",
        ),
    ] {
        for level in ["-O0", "-O2"] {
            let folder = Folder::with(&[("a.frag", &shader(start, &tree, value))]);
            folder.run(&format!("{level} --target {target} a.frag -o b.frag")).exits(0);
            assert!(folder.read("b.frag").len() < 12_000, "{}", folder.read("b.frag"));
            folder.shell(&format!("glslangValidator {} b.frag", if target == "vulkan" { "-V" } else { "" })).output();
        }
    }
}

#[test]
fn each_copy_of_a_function_reads_its_own_textures() {
    let declared = "layout(binding = 0) uniform texture2D one; layout(binding = 1) uniform texture2D two[2];
        layout(binding = 3) uniform sampler how; layout(push_constant) uniform Push { int pick; };";
    let functions = "
        vec2 inner(out vec2 r, texture2D t, vec2 p) { vec4 v = texture(sampler2D(t, how), p); r = v.zw; return v.xy; }
        vec2 outer(texture2D t, texture2D all[2], int i) {
            vec2 r, v = inner(r, t, uv);
            return v + 2.0 * r + 4.0 * inner(r, all[i], v);
        }";
    let value = "outer(one_how, two_how, pick & 1) - 3.0 * outer(two_how[pick >> 1 & 1], two_how, 0)";
    // Mesa 22.3 reads the wrong texture if `outer` is a function.
    let expected = shader(
        "uniform sampler2D one_how, two_how[2]; uniform int pick_frag;\n#define pick pick_frag\n",
        "vec2 mixed(vec4 a, vec4 b) { return a.xy + 2.0 * a.zw + 4.0 * b.xy; }
        #define outer(t, all, i) mixed(texture(t, uv), texture(all[i], texture(t, uv).xy))\n",
        value,
    );
    for level in ["-O0", "-O2"] {
        let source = shader(declared, functions, &value.replace("_how", ""));
        assert_same_output("frag", &expected, &alone(&format!("{level} --target 450"), "a.frag", &source).out);
    }
}

#[test]
fn calls_that_need_too_many_copies_are_refused() {
    let names = ["a", "b", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m"];
    let declared =
        (0..).zip(names).map(|(binding, name)| format!("layout(binding = {binding}) uniform texture2D {name};"));
    let start = declared.collect::<String>() + "layout(binding = 20) uniform sampler how;";
    let (mut turned, mut swapped) = (names, names);
    turned.rotate_left(1);
    swapped.swap(0, 1);
    let parameters = names.map(|name| format!("texture2D {name}")).join(", ");
    let tree = call_tree(&parameters, [&turned.join(", "), &swapped.join(", ")], "texture(sampler2D(a, how), p).xy");
    let folder = Folder::with(&[("a.frag", &shader(&start, &tree, &format!("f0({}, uv)", names.join(", "))))]);
    assert_has(&folder.run("--target 450 a.frag").fails(1), &["for each set of textures", "limit", "a.frag:"]);
}

fn look_up(declared: &str, parameter: &str, call: &str) -> String {
    format!(
        "#version 310 es\nprecision highp float;\n{declared}
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 c;
        vec4 fine({parameter}) {{ return texture({call}, uv) * 1000.0; }}
        void main() {{ c = fine(map); }}"
    )
}

#[test]
fn a_look_up_keeps_the_precision_of_its_parameter() {
    let raised = look_up("uniform lowp sampler2D map;", "highp sampler2D s", "s");
    assert_has(&alone("", "a.frag", &raised).out, &["uniform sampler2D map", "fine(highp sampler2D s)"]);
    let equal = look_up("uniform highp sampler2D map;", "highp sampler2D s", "s");
    assert_lacks(&alone("", "a.frag", &equal).out, &["fine("]);

    // The parameter cannot stay, so the variable takes its precision.
    let array = look_up("uniform lowp sampler2D map[2];", "highp sampler2D s[2]", "s[1]");
    assert_has(&alone("--target vulkan", "a.frag", &array).out, &["#version 460", "uniform sampler2D map[2]"]);
    let declared = "layout(binding = 0) uniform lowp texture2D map; layout(binding = 1) uniform lowp sampler how;";
    let texture = look_up(declared, "highp texture2D t", "sampler2D(t, how)");
    assert_has(&alone("--target 310es", "a.frag", &texture).out, &["highp sampler2D map_how"]);
}
