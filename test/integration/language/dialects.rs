//! What drivers take and glslang alone does not.

use crate::support::{Folder, assert_has, assert_lacks};

fn translated(options: &str, name: &str, text: &str) -> String {
    Folder::with(&[(name, text)]).run(&format!("{options} {name}")).exits(0).out
}

fn refused(options: &str, name: &str, text: &str) -> String {
    Folder::with(&[(name, text)]).run(&format!("{options} {name}")).fails(1)
}

fn assert_verified(options: &str, name: &str, text: &str) {
    assert_has(&translated(&format!("verify --trials 2 {options}"), name, text), &["same"]);
}

#[test]
fn a_name_is_free_where_no_version_or_extension_has_taken_it() {
    let text = "#version 300 es\nprecision highp float; struct Ray { float length; }; uniform Ray ray;
        uniform float step; in vec3 v; out float o;
        float average(vec3 c) { return c.x + c.y; } float fma(float a, float b, float c) { return a - b - c; }
        void main() { o = average(v) * ray.length + length(v) + fma(v.x, v.y, step); }";
    for options in ["-O0", "", "-V"] {
        let output = translated(options, "a.frag", text);
        assert_has(&output, &["float length;", "uniform float step;", "length(v)", "ray.length"]);
        assert_lacks(&output, &["lunargooWord"]);
        assert_verified(options, "a.frag", text);
    }
    let old = "#version 100\nuniform vec4 filter, sample; attribute vec4 lunargooWordx;
        void main() { gl_Position = filter * sample + lunargooWordx; }";
    assert_has(&translated("", "a.vert", old), &["vec4 filter;", "vec4 sample;", "vec4 lunargooWordx;"]);
    assert_has(&refused("", "a.vert", "#version 300 es\nuniform vec4 filter;\nvoid main() {}"), &["a.vert:2"]);
    assert_has(&refused("", "a.frag", &text.replace("average(v)", "average(1)")), &["`average`", "a.frag:5"]);
}

#[test]
fn a_later_grammar_leaves_the_old_versions_functions_and_names() {
    let text = "#version 120\n#extension GL_ARB_arrays_of_arrays : require
        uniform float cells[2][3], patch, buffer; uniform int n; float round(float x) { return x * 3.0; }
        void main() { gl_FragColor = vec4(cells[1][2] + patch + buffer, pow(n, 2) / 2, round(patch), abs(-3) / 2); }";
    assert_has(&translated("", "a.frag", text), &["#version 120", "cells[2][3]", "patch * 3.0", "1.5"]);
    assert_has(&refused("", "a.frag", &text.replace("round(patch)", "trunc(patch)")), &["`trunc`", "a.frag:4"]);
    assert_has(&refused("", "a.frag", &text.replace("require", "disable")), &["a.frag:3"]);
    assert_lacks(&translated("--target vulkan", "a.frag", text), &["#extension"]);
}

#[test]
fn gpu_shader4_keeps_its_spellings_and_loses_them_for_a_later_target() {
    let text = "#version 120\n#extension GL_EXT_gpu_shader4 : require
        uniform sampler2D image; uniform sampler2DShadow depths; uniform unsigned int mask; flat varying int n;
        varying vec3 p; varying out vec4 colour;
        void main() {
            colour = texelFetch2D(image, textureSize2D(image, 0) / 2, 0) * float(mask >> 3u) + float(abs(n) / 2);
            colour += shadow2DOffset(depths, p, ivec2(1)).x + truncate(p.x);
        }";
    let own = ["uniform unsigned int mask;", "varying out vec4 colour;", "texelFetch2D(", "truncate(", "abs(n) / 2"];
    assert_has(&translated("-O0", "a.frag", text), &own);
    for target in ["330", "300es"] {
        let output = translated(&format!("--target {target}"), "a.frag", text);
        assert_has(&output, &["uint mask;", "texelFetch(", "textureSize(", "textureOffset(", "trunc("]);
        assert_lacks(&output, &["#extension"]);
        Folder::with(&[("b.frag", &output)]).shell("glslangValidator b.frag").output();
    }
    assert_verified("", "a.frag", text);
}

#[test]
fn an_extension_brings_a_stage() {
    let text = "#version 330\n#extension GL_ARB_compute_shader : require
        #extension GL_ARB_shader_storage_buffer_object : require
        layout(local_size_x = 4) in; layout(std430) buffer B { uint sums[]; }; shared uint total;
        void main() { total = 0u; barrier(); atomicAdd(total, sums[gl_LocalInvocationIndex]); barrier(); sums[4] = total; }";
    assert_has(&translated("", "a.comp", text), &["#version 330", "barrier();", "shared uint total;"]);
    assert_has(&refused("", "a.comp", "#version 330\nvoid main() {}"), &["GL_ARB_compute_shader", "a.comp:1"]);
}

#[test]
fn any_function_of_constants_is_a_constant() {
    let text = "#version 450\n#extension GL_ARB_gpu_shader_int64 : require
        const mat2 undo = inverse(mat2(2, 0, 0, 4)); const float area = determinant(transpose(undo)) * 2.0;
        uniform float cells[bitCount(0xF0) + findMSB(8u)]; out vec4 o;
        void main() { o = vec4(undo[1].y, area, uintBitsToFloat(0x40400000u), (0x100000005ul % 0x100000000ul)); }";
    assert_has(&translated("", "a.frag", text), &["cells[7]", "vec4(0.25, 0.25, 3.0, 5.0)"]);
}

#[test]
fn an_array_that_its_indices_size_has_a_length() {
    let text = "#version 430\nout int o; void main() { int a[]; int n = a.length(); a[4] = 1; o = n + a[4]; }";
    assert_has(&translated("", "a.frag", text), &["o = 6;"]);
}

#[test]
fn a_stage_may_leave_its_layouts_to_another_unit_in_opengl_alone() {
    let text = "#version 330\nin vec4 p[]; void main() { gl_Position = p[1]; EmitVertex(); }";
    assert_lacks(&translated("", "a.geom", text), &["triangles", "max_vertices"]);
    assert_has(&refused("--emit spirv", "a.geom", text), &["input primitive", "a.geom:1"]);
    let layouts = "#version 330\nlayout(triangles) in; layout(points, max_vertices = 1) out;";
    let output = Folder::with(&[("a.geom", text), ("b.geom", layouts)]).run("b.geom a.geom").output();
    assert_has(&output, &["triangles", "p[1]"]);
}

#[test]
fn what_mesa_lets_pass_comes_out_valid_by_the_letter() {
    for text in [
        "#version 100\n#pragma optimize\nprecision mediump float; uniform float u;
        float first(float[2] all) { return all[0]; } void main() { float a[2]; a[0] = u * 2.0f; gl_FragColor = vec4(first(a)); };",
        "#version 110\nstruct A { struct B { float x; } b; }; uniform A a; void main() { gl_FragColor = vec4(a.b.x); }",
        "#version 300 es\nuniform sampler2D s; in highp vec2 p; out lowp vec4 o; void main() { o = texture2D(s, p); }",
    ] {
        Folder::with(&[("b.frag", &translated("-O0", "a.frag", text))]).shell("glslangValidator b.frag").output();
        assert_verified("", "a.frag", text);
    }
}

#[test]
fn a_huge_index_does_not_size_a_built_in_array() {
    let text = "#version 120\nvoid main() { gl_TexCoord[2000000000] = gl_Vertex; }";
    assert_has(&refused("--target 460", "a.vert", text), &["limit of 65535", "a.vert:2"]);
}

const SUBROUTINES: &str = "#version 430
    struct Light { vec3 colour; };
    subroutine void Shade(Light, inout vec3 sum, float[2]); subroutine float Fade(void);
    layout(index = 3) subroutine(Shade) void lit(Light l, inout vec3 s, float w[2]) { s += l.colour * w[0]; }
    subroutine(Shade) void dark(Light l, inout vec3 s, float w[2]) { s *= w[1]; }
    subroutine(Fade) float faint() { return 0.5; }
    layout(location = 1) subroutine uniform Shade shades[2]; subroutine uniform Fade fade;
    uniform Light light; uniform int n; out vec3 o;
    void main() { o = light.colour; shades[n & 1](light, o, float[2](n > 0 ? fade() : 1.0, 2.0)); }";

#[test]
fn subroutines_come_back_with_their_names_and_numbers() {
    for options in ["", "--obfuscate", "--target 450"] {
        let output = translated(options, "a.frag", SUBROUTINES);
        assert_has(&output, &["subroutine void Shade(", "subroutine float Fade();", "subroutine(Shade) void dark("]);
        assert_has(&output, &["layout(index = 3) subroutine(Shade) void lit(", "= fade()", "shades[n & 1](light, "]);
        assert_has(&output, &["layout(location = 1) subroutine uniform Shade shades[2];"]);
        assert_has(&translated("", "b.frag", &output), &["subroutine uniform Fade fade;"]);
    }
    assert_verified("", "a.frag", SUBROUTINES);
}

#[test]
fn subroutines_keep_the_order_that_numbers_them() {
    let text =
        "#version 430\nsubroutine float F(float); subroutine uniform F f; in float x; out float o; float b(float);
        subroutine(F) float a(float v) { return b(v) + 1.0; } subroutine(F) float b(float v) { return v * v; }
        void main() { o = f(x); }";
    let output = translated("", "a.frag", text);
    assert!(output.find("(F) float a(").unwrap() < output.find("(F) float b(").unwrap(), "{output}");
    assert_verified("", "a.frag", text);
}

#[test]
fn subroutines_are_refused_where_they_cannot_be_kept() {
    for options in ["--target 320es", "--target 330", "--emit spirv", "-V"] {
        assert_has(&refused(options, "a.frag", SUBROUTINES), &["subroutine", "a.frag:3"]);
    }
    for (old, new, place) in [
        ("(Fade) float", "(Faed) float", ":6"),
        ("fade() :", "fade(1) :", ":9"),
        ("= 3", "= n", ":4"),
        ("= 3", "= 010", ":4"),
        ("faint", "sin", ":6"),
        ("fade() :", "Fade(0) :", ":9"),
        ("n & 1", "i++", ":9"),
    ] {
        assert_has(&refused("", "a.frag", &SUBROUTINES.replace(old, new)), &[&format!("a.frag{place}")]);
    }
}
