//! `--emit reflect`

use serde_json::{Value, json};

use crate::support::{Folder, assert_has, repository};

/// `PACKING` and `STORAGE` are filled in.
const LAYOUTS: &str = "\
#version 450
struct Leaf { vec2 a; bool b; mat2x3 c; };
struct Branch { float a; Leaf leaves[2]; dvec3 b; int c[3]; };
layout(PACKING, binding = 3) STORAGE Block {
    float a; vec3 b; uint c; mat3 d; layout(row_major) mat4x2 e[2]; float f[2][3];
    Branch g; layout(row_major) Leaf h; double i; layout(offset = 2048) ivec3 j; layout(align = 64) bvec2 k;
} blocks[2];
layout(PACKING, row_major) STORAGE Rows { Leaf l[2]; layout(column_major) mat3x2 m; dmat2x3 n; };
layout(std430, binding = 1) buffer Tail { int count; Branch tail[]; };
layout(location = 7) uniform Leaf loose[2];
layout(binding = 2) uniform usampler2DArray layers;
layout(binding = 5, r32f) uniform readonly image2D picture;
layout(binding = 0, offset = 8) uniform atomic_uint first;
layout(binding = 0) uniform atomic_uint second;
layout(location = 2) in Surface { mat2 turn; vec3 normal; layout(location = 9) vec2 uv; } surface;
layout(location = 1) out vec4 colour;
void main() {
    colour = vec4(blocks[count].a + m[0].x + tail[count].a + loose[count].a.x) + vec4(texture(layers, surface.normal));
    colour += imageLoad(picture, ivec2(surface.turn * surface.uv)) * float(atomicCounter(first) + atomicCounter(second));
}
";

fn reflect(options: &str, source: &str) -> Value {
    serde_json::from_str(&Folder::with(&[]).pipe(&format!("{options} --emit reflect -"), source).output()).unwrap()
}

fn check_on_driver(folder: &Folder, shaders: &str) -> String {
    let script = repository().join("scripts/check-reflection");
    folder.shell(&format!("'{}' {shaders}", script.display())).output()
}

#[test]
fn offsets_strides_and_types_are_the_drivers() {
    let folder = Folder::with(&[]);
    for (packing, storage) in [("std140", "uniform"), ("std140", "buffer"), ("std430", "buffer")] {
        let source = LAYOUTS.replace("PACKING", packing).replace("STORAGE", storage);
        folder.write(&format!("in/{packing}-{storage}.frag"), source);
    }
    assert_has(&check_on_driver(&folder, "in"), &["3 of 3 linked shaders agree", "matrix stride: "]);
}

#[test]
fn the_interface_of_every_test_shader_is_the_drivers() {
    let summary = check_on_driver(&Folder::with(&[]), &format!("'{}'", repository().join("test").display()));
    let linked: u32 = summary.lines().last().unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(linked > 100, "{summary}");
}

#[test]
fn use_is_that_of_the_optimised_code() {
    let source = "#version 300 es
        precision mediump float;
        layout(std140) uniform Camera { highp mat4 view; float gain[2]; } camera;
        uniform Loose { vec4 tint; };
        uniform lowp sampler2D dead;
        layout(location = 1) out vec4 colour;
        void main() { vec4 unused = texture(dead, camera.view[0].xy); colour = gl_FragCoord * camera.gain[1]; }";
    let report = reflect("--stage frag", source);
    assert_eq!(
        [&report["version"], &report["language"], &report["api"]],
        [&json!(1), &json!("300 es"), &json!("opengl")]
    );
    let blocks = json!([
        { "name": "Camera", "instance": "camera", "type": "Camera", "used": true, "packing": "std140", "size": 96, "members": [
            { "name": "view", "type": "mat4", "precision": "highp", "used": false,
              "offset": 0, "size": 64, "matrix_stride": 16, "row_major": false },
            { "name": "gain", "type": "float", "array": [{ "length": 2, "stride": 16 }], "precision": "mediump",
              "used": true, "offset": 64, "size": 32 },
        ] },
        { "name": "Loose", "type": "Loose", "used": false, "packing": "shared", "members": [
            { "name": "tint", "type": "vec4", "precision": "mediump", "used": false },
        ] },
    ]);
    assert_eq!(report["uniform_blocks"], blocks);
    assert_eq!(
        report["samplers"],
        json!([{ "name": "dead", "type": "sampler2D", "precision": "lowp", "used": false }])
    );
    assert_eq!(
        [&report["inputs"][0]["name"], &report["inputs"][0]["built_in"]],
        [&json!("gl_FragCoord"), &json!(true)]
    );
    assert_eq!(report["outputs"][0]["location"], 1);
    assert_eq!(reflect("--stage frag -f", source)["samplers"], json!([]));
}

#[test]
fn the_layout_of_a_stage_is_given() {
    let source = "#version 430
        layout(triangles, invocations = 2) in;
        layout(points, max_vertices = 1) out;
        in float size[];
        uniform vec2 scale = vec2(0.5, 2.0);
        void main() { gl_PointSize = size[0] * scale.x; EmitVertex(); }";
    let report = reflect("--stage geom", source);
    let expected = json!([
        { "storage": "in", "layout": { "triangles": true, "invocations": 2 } },
        { "storage": "out", "layout": { "points": true, "max_vertices": 1 } },
    ]);
    assert_eq!(report["stage_layout"], expected);
    let size = json!({ "name": "size", "type": "float", "array": [{ "length": 3 }], "used": true, "per_vertex": true, "locations": 1 });
    assert_eq!((&report["inputs"][0], &report["uniforms"][0]["initial_value"]), (&size, &json!([0.5, 2.0])));
}

#[test]
fn what_a_target_renames_is_listed_under_its_new_name() {
    let source = "uniform vec4 sample;\nvoid main() { gl_Position = gl_Vertex + sample; }";
    let report = reflect("--stage vert --target 430", source);
    assert_eq!(
        (&report["renames"], &report["uniforms"][0]["name"]),
        (&json!({ "sample": "sample_" }), &json!("sample_"))
    );
    assert_eq!(
        report["remaps"],
        json!([{ "kind": "variable", "name": report["inputs"][0]["name"], "from": "gl_Vertex" }])
    );
}

#[test]
fn vulkan_resources_have_their_sets_and_constants_their_ids() {
    let source = "#version 450
        #extension GL_EXT_buffer_reference : require
        layout(constant_id = 4) const int N = 3;
        layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { vec3 value; Node next; };
        layout(set = 1, binding = 2) uniform Lights { vec3 lights[N + 1]; };
        layout(push_constant) uniform Push { float gains[2]; Node head; };
        layout(binding = 0) uniform texture2D picture;
        layout(binding = 1) uniform sampler smoothly;
        layout(binding = 2, input_attachment_index = 6) uniform subpassInput under;
        layout(location = 0) out vec4 colour;
        void main() {
            colour = subpassLoad(under) + texture(sampler2D(picture, smoothly), lights[0].xy + head.next.value.xy);
        }";
    let report = reflect("--stage frag", source);
    for (pointer, expected) in [
        ("/api", json!("vulkan")),
        ("/specialisation_constants/0/constant_id", json!(4)),
        ("/specialisation_constants/0/initial_value", json!([3])),
        ("/uniform_blocks/0/set", json!(1)),
        ("/uniform_blocks/0/size", json!(64)),
        ("/uniform_blocks/0/members/0/array/0/length", json!(4)),
        ("/push_constants/0/packing", json!("std430")),
        ("/push_constants/0/members/1/offset", json!(8)),
        ("/push_constants/0/members/1/type", json!("Node")),
        ("/referenced_blocks/0/members/1/offset", json!(16)),
        ("/referenced_blocks/0/members/1/used", json!(true)),
        ("/textures/0/set", json!(0)),
        ("/samplers/0/type", json!("sampler")),
        ("/subpass_inputs/0/input_attachment_index", json!(6)),
    ] {
        assert_eq!(report.pointer(pointer), Some(&expected), "{pointer} in {report:#}");
    }
    assert_eq!(report["specialisation_constants"].as_array().unwrap().len(), 1);
}

#[test]
fn one_run_writes_a_module_and_the_bindings_that_it_was_given() {
    let source = "#version 330\nuniform sampler2D a, b;\nout vec4 o;\nvoid main() { o = texture(b, vec2(0.5)); }";
    let folder = Folder::with(&[("a.frag", source)]);
    folder.run("a.frag --target vulkan --emit spirv -o a.spv --reflect a.json").exits(0);
    let report = folder.json("a.json");
    assert_ne!(report["samplers"][0]["binding"], report["samplers"][1]["binding"]);
    let decoration = format!("OpDecorate %b Binding {}", report["samplers"][1]["binding"]);
    assert_has(&folder.shell("spirv-dis a.spv").output(), &[&decoration]);
}
