//! Vulkan GLSL in and out. The golden files show the usual forms; these are the edges.

use crate::support::{Folder, assert_has, assert_lacks, lunargoo};

const SIZED: &str = "\
#version 450
layout(local_size_x_id = 7) in;
layout(constant_id = 0) const int COUNT = 4;
layout(constant_id = 7) const uint WIDTH = 1u;
layout(set = 0, binding = 0) buffer Data { float head[COUNT]; float rest[]; };
shared float tile[COUNT * 2];
void main() {
    tile[gl_LocalInvocationIndex] = head[0];
    barrier();
    rest[gl_WorkGroupSize.x] = tile[COUNT] + float(WIDTH);
}
";

/// The output for `text`, which is itself taken as Vulkan GLSL.
fn translate(options: &str, name: &str, text: &str) -> String {
    let folder = Folder::with(&[(name, text)]);
    let output = folder.run(&format!("{options} {name}")).output();
    folder.write(name, &output);
    folder.run(&format!("--vulkan {name}")).exits(0);
    output
}

#[test]
fn a_shader_that_is_valid_for_both_is_opengl_unless_told() {
    let text = "#version 450\nlayout(location = 0) out mediump vec4 colour;\nvoid main() {\n\
                #ifdef VULKAN\ncolour = vec4(2.0);\n#else\ncolour = vec4(3.0);\n#endif\n}";
    assert_has(&translate("", "a.frag", text), &["out vec4 colour", "vec4(3.0)"]);
    assert_has(&translate("--vulkan", "a.frag", text), &["out mediump vec4 colour", "vec4(2.0)"]);
    let with_set = text.replace("void main", "layout(set = 0, binding = 0) uniform sampler2D s;\nvoid main");
    assert_has(&translate("", "a.frag", &with_set), &["vec4(2.0)"]);
}

#[test]
fn one_stage_makes_the_whole_program_vulkan() {
    let vertex = "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex); }";
    let fragment = "#version 450\nlayout(location = 0) out mediump vec4 colour;\nvoid main() { colour = vec4(1.0); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]);
    assert_has(&folder.run("a.vert a.frag").output(), &["gl_VertexIndex", "out mediump vec4 colour"]);
}

#[test]
fn an_error_in_a_vulkan_shader_is_its_own() {
    let folder = Folder::with(&[("a.comp", &SIZED.replace("float(WIDTH)", "missing"))]);
    assert_has(&folder.run("a.comp").fails(1), &["a.comp:10:", "`missing`"]);
}

#[test]
fn what_vulkan_lacks_is_refused_when_it_is_asked_for() {
    let folder = Folder::with(&[
        ("a.frag", "#version 450\nuniform float loose;\nvoid main() {}"),
        ("old.frag", "void main() {}"),
    ]);
    assert_has(&folder.run("--vulkan a.frag").fails(1), &["a.frag:2:", "outside a block"]);
    assert_has(&folder.run("--vulkan old.frag").fails(1), &["Vulkan needs version"]);
}

#[test]
fn specialisation_constants_stay_in_every_size() {
    let output = translate("", "a.comp", SIZED);
    assert_has(&output, &["local_size_x_id = 7", "head[COUNT]", "= COUNT * 2;", "rest[gl_WorkGroupSize.x]"]);
}

#[test]
fn a_fixed_constant_sizes_arrays_and_moves_no_member() {
    let output = translate("--set COUNT=3", "a.comp", SIZED);
    assert_has(&output, &["float head[3];", "layout(offset = 16) float rest[];", "shared float tile[6];", "tile[3]"]);
    assert_lacks(&output, &["COUNT"]);
}

#[test]
fn a_fixed_constant_sizes_the_work_group_that_shares_its_id() {
    let output = translate("--set WIDTH=32", "a.comp", SIZED);
    assert_has(&output, &["layout(local_size_x = 32) in;", "rest[32]", "32.0"]);
}

#[test]
fn a_size_cannot_be_fixed_to_nothing() {
    assert_has(&Folder::with(&[("a.comp", SIZED)]).run("--set COUNT=0 a.comp").fails(1), &["`COUNT` would be 0"]);
}

#[test]
fn dropping_unused_declarations_keeps_the_constants_that_size_others() {
    let output = lunargoo("-f test/vulkan/specialised.comp").output();
    assert_has(&output, &["const int TAPS", "const int WIDTH"]);
    assert_lacks(&output, &["UNUSED"]);
}

#[test]
fn a_derived_constant_of_a_function_does_not_hide_another_name() {
    let text = "#version 450\nlayout(constant_id = 0) const int N = 2;\nlayout(set = 0, binding = 0) buffer B { int size; };\n\
                int f(int i) { const int size = N + 1; int a[size]; a[i] = 1; return a[N]; }\n\
                void main() { size = f(size); }";
    let output = translate("", "a.comp", text);
    assert_has(&output, &["int size;", "= N + 1;", "size = a[N];"]);
    assert_lacks(&output, &["const int size "]);
}

#[test]
fn a_member_is_read_through_a_reference_only_after_its_test() {
    let text = "#version 450\n#extension GL_EXT_buffer_reference : require\n\
                layout(buffer_reference) readonly buffer R { float x; };\n\
                layout(set = 0, binding = 0) buffer B { R r; int has; float result; };\n\
                void main() { R own = r; bool isSet = has > 0; result = isSet ? own.x : 0.0; }";
    let output = translate("", "a.comp", text);
    assert!(output.find("if (").unwrap() < output.find(".x").unwrap(), "{output}");
}

#[test]
fn coherent_on_a_reference_holds_for_what_it_leads_to() {
    let text = "#version 450\n#extension GL_EXT_buffer_reference : require\n\
                layout(buffer_reference) buffer R { int x; };\nlayout(push_constant) uniform P { R r; };\n\
                void wait(coherent R flag) { while (flag.x == 0) {} }\nvoid main() { wait(r); }";
    assert_has(&translate("", "a.comp", text), &["coherent buffer R", ".x"]);
}

#[test]
fn shared_blocks_lie_over_one_another() {
    let text = "#version 450\n#extension GL_EXT_shared_memory_block : require\n\
                shared Reals { float real; };\nshared Words { uint word; };\n\
                layout(set = 0, binding = 0) buffer B { float result; };\n\
                void main() { real = 2.0; word = 0u; result = real; }";
    assert_lacks(&translate("", "a.comp", text), &["result = 2.0"]);
}

#[test]
fn a_type_that_we_lack_is_refused() {
    let text = "#version 460\n#extension GL_NV_cooperative_matrix : require\n#extension GL_KHR_memory_scope_semantics : require\n\
                fcoopmatNV<32, gl_ScopeSubgroup, 16, 16> tile;\nvoid main() {}";
    assert_has(&Folder::with(&[("a.comp", text)]).run("a.comp").fails(1), &["a.comp:4:", "is not supported"]);
}
