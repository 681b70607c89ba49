//! The entry points of one module stay in one.

use super::contracts::listing;
use crate::support::{Folder, assert_has};

const SHARED: &str = "#version 450\n#extension GL_EXT_buffer_reference : require
layout(set = 0, binding = 0) uniform Scene { vec4 tint; } scene;
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; vec4 value; };
layout(push_constant) uniform Push { Node first; };
layout(constant_id = 4) const float GAIN = 2.0;\n";

/// `shaders` are the names of the entry points, as files, and their code.
fn linked(shaders: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[]);
    for (name, code) in shaders {
        folder.write(name, format!("{SHARED}{code}"));
        let entry = name.split('.').next().unwrap();
        let glslang = format!("glslangValidator --quiet --target-env vulkan1.3 -e {entry} --source-entrypoint main");
        folder.shell(&format!("{glslang} {name} -o {name}.part")).output();
    }
    folder.shell("spirv-link --target-env vulkan1.3 *.part -o all.spv").output();
    folder
}

const DRAWING: [(&str, &str); 3] = [
    ("place.vert", "void main() { gl_Position = scene.tint * GAIN; }"),
    ("plain.frag", "layout(location = 0) out vec4 c; void main() { c = sqrt(scene.tint) * 0.25; }"),
    ("walk.frag", "layout(location = 0) out vec4 c; void main() { c = first.next.value * sin(scene.tint); }"),
];

#[test]
fn each_has_the_code_that_it_has_alone() {
    let folder = linked(&DRAWING);
    folder.run("--emit spirv all.spv -o out.spv").exits(0);
    let text = listing(&folder, "out.spv", "vulkan1.3");
    assert_eq!(text.matches("OpEntryPoint").count(), 3, "{text}");
    assert_eq!(text.matches(" Binding 0").count(), 1, "{text}");
    for entry in ["place", "plain", "walk"] {
        let alone = format!("lunargoo --emit spirv --entry {entry} all.spv -o one.spv && lunargoo -f one.spv");
        let texts = [folder.run(&format!("-f --entry {entry} out.spv")).output(), folder.shell(&alone).output()];
        let [joined, alone] = texts.each_ref().map(|text| text.split_once("void main").unwrap().1);
        assert_eq!(joined, alone);
    }
    folder.run("batch --emit spirv -g all.spv --out-dir built").exits(0);
    assert_has(&listing(&folder, "built/all.spv", "vulkan1.3"), &["\"place\"", "\"plain\"", "\"walk\""]);
}

#[test]
fn a_form_that_describes_one_stage_needs_one_entry_point() {
    let folder = linked(&DRAWING);
    for arguments in ["", "--emit reflect", "--emit spirv --reflect r.json", "--emit spirv --precompute"] {
        assert_has(&folder.run(&format!("{arguments} all.spv -o out")).fails(1), &["--entry", "`walk` (frag)"]);
    }
}

#[test]
fn each_keeps_its_own_work_group() {
    let code = "layout(local_size_x_id = ID, local_size_y = 3) in; void main() { first.value = vec4(gl_LocalInvocationIndex); }";
    let folder = linked(&[("a.comp", &code.replace("ID", "1")), ("b.comp", &code.replace("ID", "2"))]);
    folder.run("--emit spirv all.spv -o out.spv").exits(0);
    listing(&folder, "out.spv", "vulkan1.3");
    for (entry, id) in [("a", 1), ("b", 2)] {
        assert_has(&folder.run(&format!("--entry {entry} out.spv")).output(), &[&format!("local_size_x_id = {id}")]);
    }
    assert_has(&folder.run("--target vulkan1.2 --emit spirv all.spv -o old.spv").fails(1), &["vulkan1.3"]);
}

#[test]
fn all_are_for_one_api() {
    // Outside ray tracing only OpenGL has `InstanceId`.
    let hit = "#version 460\n#extension GL_EXT_ray_tracing : require
        layout(location = 0) rayPayloadInEXT int found;
        void main() { found = gl_InstanceID; }";
    let count = "#version 450\nlayout(set = 2, binding = 0) buffer Data { uint total; };\nvoid main() { total++; }";
    let folder = Folder::with(&[("a.rchit", hit), ("a.comp", count)]);
    folder.shell("for f in a.rchit a.comp; do glslangValidator --target-env vulkan1.2 $f -o $f.part; done").output();
    folder.shell("spirv-link --target-env vulkan1.2 *.part -o all.spv").output();
    folder.run("--emit spirv all.spv -o out.spv").exits(0);
    assert_has(&listing(&folder, "out.spv", "vulkan1.2"), &["DescriptorSet 2"]);
    assert_has(&folder.run("--stage comp all.spv").output(), &["set = 2"]);

    // Only the origin of the fragment shader tells that these are OpenGL's.
    let folder = Folder::with(&[
        ("a.comp", &count.replace("set = 2, ", "")),
        ("a.frag", "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = gl_FragCoord; }"),
    ]);
    folder.shell("for f in a.frag a.comp; do glslangValidator -G $f -o $f.part; done").output();
    folder.shell("spirv-link --target-env opengl4.5 *.part -o all.spv").output();
    folder.run("--target vulkan1.2 --emit spirv all.spv -o out.spv").exits(0);
    assert_has(&listing(&folder, "out.spv", "vulkan1.2"), &["OriginUpperLeft", "DescriptorSet 0"]);
    folder.run("--emit spirv all.spv -o out.spv").exits(0);
    assert_has(&listing(&folder, "out.spv", "opengl4.5"), &["OriginLowerLeft", "BufferBlock"]);
}

#[test]
fn a_counter_comes_before_its_buffer_though_a_later_entry_point_brings_it() {
    let source = "RWStructuredBuffer<uint> found : register(u1);
        [numthreads(1, 1, 1)] void clear() { found[0] = 0; }
        [numthreads(1, 1, 1)] void count() { found[found.IncrementCounter()] = 1; }";
    let folder = Folder::with(&[("a.comp", source)]);
    let glslang = "glslangValidator -D -V -fhlsl_functionality1 --auto-map-bindings a.comp";
    folder.shell(&format!("for e in clear count; do {glslang} -e $e -o $e.part; done")).output();
    folder.shell("spirv-link --target-env vulkan1.0 clear.part count.part -o all.spv").output();
    folder.run("--emit spirv all.spv -o out.spv").exits(0);
    let text = listing(&folder, "out.spv", "vulkan1.0");
    assert_has(&text, &["OpDecorateId %found CounterBuffer %found_count"]);
    assert_has(text.split_once("%found_count = OpVariable").unwrap().1, &["%found = OpVariable"]);
}
