//! Translation between OpenGL and Vulkan.

use std::fs;
use std::process::Command;

use lunargoo::{Compiler, Emit, Options, Source, Stage};
use serde_json::{Value, json};

use crate::support::{FRAGMENT, Folder, Run, Streams, assert_has, assert_lacks, assert_line, repository};

/// A folder with each `test/apis/NAME` in it, as `NAME`.
fn with_shaders(names: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    names.iter().for_each(|name| folder.write(name, fs::read(repository().join(format!("test/apis/{name}"))).unwrap()));
    folder
}

/// Translates the files as one program into `out`, and asserts that glslang links what comes out.
#[track_caller]
fn program(folder: &Folder, options: &str, files: &str) -> Streams {
    let streams = folder.run(&format!("{options} {files} --out-dir out")).exits(0);
    let client = if options.contains("--target vulkan") { "-V" } else { "" };
    folder.shell(&format!("cd out && glslangValidator {client} -l {files}")).exits(0);
    streams
}

#[track_caller]
pub fn alone(options: &str, name: &str, source: &str) -> Streams {
    let folder = Folder::with(&[(name, source)]);
    let err = program(&folder, options, name).err;
    Streams { out: folder.read(&format!("out/{name}")), err }
}

#[track_caller]
fn assert_recorded(folder: &Folder, arguments: &str, wanted: &[Value]) {
    let report: Value = serde_json::from_str(&folder.run(&format!("--emit reflect {arguments}")).output()).unwrap();
    for entry in wanted {
        assert!(report["remaps"].as_array().unwrap().contains(entry), "{entry} is not in {:#}", report["remaps"]);
    }
}

/// Runs both on llvmpipe.
#[track_caller]
pub fn assert_same_output(stage: &str, expected: &str, translated: &str) {
    let [first, second] = ["a", "b"].map(|name| format!("{name}.{stage}"));
    let folder = Folder::with(&[(&first, expected), (&second, translated)]);
    let mut judge = Command::new(repository().join("scripts/judges/same-output/same-output"));
    judge.arg("--pair").args([folder.path(&first), folder.path(&second)]);
    let verdict = Run::of(judge, "").output();
    assert!(verdict.contains("same-output: pass"), "{verdict}\n{translated}");
}

fn block<'t>(text: &'t str, name: &str) -> &'t str {
    let start = text[..text.find(&format!("uniform {name} {{")).unwrap()].rfind('\n').unwrap();
    &text[start..start + text[start..].find('}').unwrap()]
}

#[test]
fn the_stages_of_a_program_agree_under_vulkan() {
    let folder = with_shaders(&["uniforms.vert", "uniforms.frag"]);
    for level in ["-O0", "-O2"] {
        let err = program(&folder, &format!("{level} --target vulkan"), "uniforms.vert uniforms.frag").err;
        assert_has(&err, &["must set `time` to 0.5", "`noise` is in set 1"]);
        let [vertex, fragment] = ["vert", "frag"].map(|stage| folder.read(&format!("out/uniforms.{stage}")));
        assert_eq!(block(&vertex, "gla_Uniforms"), block(&fragment, "gla_Uniforms"));
        for (name, location) in [("depth", 0), ("instance", 1), ("uv", 4)] {
            assert_line(&vertex, &format!("location {location} out {name}"));
            assert_line(&fragment, &format!("location {location} in {name}"));
        }
        assert_line(&vertex, "location 4 in place");
        assert_has(&vertex, &["gl_InstanceIndex - gl_BaseInstance"]);
        assert_has(&fragment, &["set = 0, binding = 0) uniform Fog", "lights_maps_shadows[3]"]);
    }
}

#[test]
fn stages_that_are_compiled_apart_agree_and_do_not_collide() {
    let vertex = "#version 330\nuniform sampler2D height; uniform float scale; out vec2 b; out mat2 a;
        void main() { b = vec2(scale); a = mat2(scale); gl_Position = texture(height, b); }";
    let fragment = "#version 330\nuniform sampler2D paint; uniform vec2 shift; in mat2 a; in vec2 b; out vec4 colour;
        void main() { colour = texture(paint, a * b + shift); }";
    let [vertex, fragment] = [("a.vert", vertex), ("a.frag", fragment)]
        .map(|(name, text)| alone("--target vulkan --auto-map-locations", name, text).out);
    assert_has(
        &vertex,
        &["location = 2) out vec2 b", "binding = 0) uniform gla_VertexUniforms", "binding = 1) uniform sampler2D"],
    );
    assert_has(
        &fragment,
        &["location = 2) in vec2 b", "binding = 64) uniform gla_FragmentUniforms", "binding = 65) uniform sampler2D"],
    );
}

#[test]
fn a_lone_stage_is_refused_where_its_neighbour_could_choose_other_locations() {
    let vertex = |outputs: &str| format!("#version 410\n{outputs}\nout vec2 uv;\nvoid main() {{ uv = vec2(1); }}");
    let fragment = |inputs: &str| format!("#version 410\n{inputs}\nin vec2 uv; out vec2 c;\nvoid main() {{ c = uv; }}");
    assert_has(&alone("--target vulkan", "a.vert", &vertex("")).out, &["location = 0) out vec2 uv"]);
    assert_has(&alone("--target vulkan", "a.frag", &fragment("")).out, &["location = 0) in vec2 uv"]);
    let folder = Folder::with(&[
        ("two.vert", &vertex("out vec3 normal;")),
        ("stated.vert", &vertex("layout(location = 0) out vec3 normal;")),
        ("unread.frag", &fragment("in vec3 normal;")),
        ("one.frag", &fragment("")),
    ]);
    for options in ["--target vulkan", "--emit spirv"] {
        for file in ["two.vert", "stated.vert", "unread.frag"] {
            let err = folder.run(&format!("{options} {file} -o result")).fails(1);
            assert_has(&err, &["`uv` has no location", &format!("{file}:3:")]);
        }
    }
    // Nothing is written here, so there is no neighbour to disagree with.
    folder.write("drawn.vert", vertex("out vec3 normal;").replace("uv = ", "gl_Position = vec4(1); uv = "));
    folder.run("verify --target vulkan drawn.vert").exits(0);
    program(&folder, "--target vulkan", "two.vert one.frag");
    assert_has(&folder.read("out/one.frag"), &["location = 1) in vec2 uv"]);
}

#[test]
fn lone_stages_for_opengl_give_their_uniforms_different_locations() {
    let vertex = |length: u32| {
        format!("#version 330\nuniform vec4 at[{length}];\nvoid main() {{ gl_Position = at[gl_VertexID]; }}")
    };
    let fragment = "#version 330\nuniform vec4 tint; out vec4 c; void main() { c = tint; }";
    let folder = Folder::with(&[("a.vert", &vertex(512)), ("many.vert", &vertex(513)), ("a.frag", fragment)]);
    let listing = |file: &str| folder.shell(&format!("lunargoo --emit spirv {file} -o a && spirv-dis a")).output();
    assert_has(&listing("a.vert"), &["%at Location 0"]);
    assert_has(&listing("a.frag"), &["%tint Location 704"]);
    assert_has(&folder.run("--emit spirv many.vert -o a").fails(1), &["`at` is past the 512", "many.vert:2:"]);
    folder.run("--emit spirv many.vert a.frag --out-dir out").exits(0);
    assert_has(&folder.shell("spirv-dis out/a.frag*").output(), &["%tint Location 513"]);
}

#[test]
fn what_one_stage_states_holds_for_the_other() {
    let vertex = "#version 430\nlayout(binding = 3) uniform sampler2D map; layout(location = 1) out vec2 z; out mat2 a;
        void main() { z = vec2(1); a = mat2(2); gl_Position = texture(map, z); }";
    let fragment = "#version 430\nuniform sampler2D map; in vec2 z; in mat2 a; out vec4 colour;
        void main() { colour = texture(map, a * z); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]);
    program(&folder, "--target vulkan", "a.vert a.frag");
    assert_has(&folder.read("out/a.frag"), &["binding = 3) uniform sampler2D map", "1) in vec2 z", "2) in mat2 a"]);
}

#[test]
fn a_uniform_of_two_types_is_refused() {
    let vertex = "uniform float size;\nvoid main() { gl_Position = vec4(size); }";
    let fragment = "\nuniform vec4 size;\nvoid main() { gl_FragColor = size; }";
    let err = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]).run("--target vulkan a.vert a.frag").fails(1);
    assert_has(&err, &["`size` has another type in an earlier stage", "a.frag:2:"]);
}

#[test]
fn precision_is_kept_for_vulkan() {
    let folder = with_shaders(&["precision.frag"]);
    program(&folder, "--target vulkan", "precision.frag");
    let module = folder.shell("spirv-dis out/frag.spv").output();
    assert_has(&module, &["OpDecorate %mask RelaxedPrecision", "Uniforms 1 RelaxedPrecision"]);
    assert_lacks(&module, &["OpDecorate %uv RelaxedPrecision", "Uniforms 0 RelaxedPrecision"]);
}

#[test]
fn counters_keep_their_places_and_their_results() {
    let source = "#version 460\nlayout(local_size_x = 1) in;
        layout(binding = 0, offset = 4) uniform atomic_uint bins[2][2];
        layout(binding = 1) buffer Results { uint row; uvec4 seen; };
        uint drain(atomic_uint counter) { return atomicCounterDecrement(counter); }
        void main() {
            seen.x = atomicCounterIncrement(bins[0][1]);
            seen.y = drain(bins[row & 1u][0]);
            seen.z = atomicCounterSubtract(bins[1][1], 5u);
            seen.w = atomicCounter(bins[1][1]);
        }";
    let expected = "#version 450\nlayout(local_size_x = 1) in;
        layout(std430, binding = 1) buffer Results { uint row; uvec4 seen; };
        layout(std430, binding = 0) buffer gla_Counters0 { uint values[]; } c;
        void main() {
            seen.x = c.values[2]++;
            seen.y = --c.values[1u + 2u * (row & 1u)];
            seen.z = c.values[4];
            seen.w = c.values[4] -= 5u;
        }";
    let vulkan = alone("-O0 --target vulkan", "a.comp", source).out;
    assert_same_output("comp", expected, &alone("--target 450", "a.comp", &vulkan).out);
}

#[test]
fn rectangles_are_read_at_the_same_texels() {
    let source = "#version 450\nuniform sampler2DRect map; layout(location = 0) in vec3 p; layout(location = 0) out vec4 c;
        void main() {
            c = texture(map, p.xy * 9.0) + textureProj(map, vec3(p.xy * 9.0, 2.0)) + texelFetch(map, textureSize(map) / 2);
        }";
    let expected =
        "#version 450\nuniform sampler2D map; layout(location = 0) in vec3 p; layout(location = 0) out vec4 c;
        void main() {
            vec2 q = p.xy * 9.0 / vec2(textureSize(map, 0));
            c = texture(map, q) + texture(map, q / 2.0) + texelFetch(map, textureSize(map, 0) / 2, 0);
        }";
    let vulkan = alone("--target vulkan", "a.frag", source).out;
    assert_same_output("frag", expected, &alone("--target 450", "a.frag", &vulkan).out);
}

#[test]
fn the_choices_for_vulkan_are_recorded() {
    assert_recorded(
        &with_shaders(&["uniforms.vert"]),
        "--target vulkan --auto-map-locations uniforms.vert",
        &[
            json!({"kind": "gathered_uniform", "name": "time", "block": "gla_VertexUniforms", "initial_value": [0.5]}),
            json!({"kind": "location", "name": "place", "storage": "in", "location": 4}),
            json!({"kind": "block_layout", "name": "Camera", "layout": "std140"}),
            json!({"kind": "binding", "name": "Camera", "from": null, "to": {"set": 0, "binding": 1}}),
        ],
    );
    assert_recorded(
        &with_shaders(&["uniforms.frag"]),
        "--target vulkan uniforms.frag",
        &[
            json!({"kind": "extracted_handle", "name": "lights_maps_shadows", "from": "lights[2].maps.shadows[2]"}),
            json!({"kind": "retyped", "name": "sampler_", "from": "sampler2DRect", "to": "sampler2D"}),
        ],
    );
}

#[test]
fn spirv_for_opengl_keeps_loose_uniforms_and_locates_them() {
    let folder = with_shaders(&["uniforms.vert"]);
    folder.run("--emit spirv --auto-map-locations uniforms.vert -o a.spv").exits(0);

    let module = folder.shell("spirv-dis a.spv").output();
    assert_has(&module, &["%transform Location 0", "%waves Location 1", "%is_moving Location 5", "BuiltIn InstanceId"]);

    // Debian 12's spirv-val refuses a loose bool, which OpenGL allows, so it gets an int in that place.
    let as_int = "uniform int moving;\n#define is_moving (moving != 0)";
    folder.write("int.vert", folder.read("uniforms.vert").replace("uniform bool is_moving;", as_int));
    folder
        .shell("lunargoo --emit spirv --auto-map-locations int.vert -o b.spv && spirv-val --target-env opengl4.5 b.spv")
        .output();
}

#[test]
fn a_vulkan_program_links_in_every_opengl() {
    let folder = with_shaders(&["materials.vert", "materials.frag"]);
    for target in ["460", "330", "140", "310es-aep", "300es"] {
        let err = program(&folder, &format!("--target {target}"), "materials.vert materials.frag").err;
        assert_has(&err, &["becomes `UBO_frag`", "becomes `Push_colour_frag`", "`TAPS` open, so it is 2"]);
        let [vertex, fragment] = ["vert", "frag"].map(|stage| folder.read(&format!("out/materials.{stage}")));
        assert_has(&vertex, &[if target == "460" { "+ gl_BaseInstance" } else { "+ gla_BaseInstance" }]);
        assert_has(&fragment, &["#define GLA_CONSTANT_3 0.5"]);
        assert_line(
            &vertex,
            if matches!(target, "330" | "140" | "300es") { "flat out gla_Varying1" } else { "flat out location 1" },
        );
    }
}

#[test]
fn the_choices_for_opengl_are_recorded() {
    let slot = |set: u32, binding: u32| json!({"set": set, "binding": binding});
    assert_recorded(
        &with_shaders(&["materials.frag"]),
        "--target 330 materials.frag",
        &[
            json!({"kind": "combined_sampler", "name": "layers_linear", "texture": "layers", "sampler": "linear"}),
            json!({"kind": "combined_sampler", "name": "depths", "texture": "depths", "sampler": null}),
            json!({"kind": "binding", "name": "layers_linear", "from": slot(0, 2), "to": {"binding": 2}}),
            json!({"kind": "binding", "name": "below", "from": slot(0, 4), "to": {"binding": 4}}),
            json!({"kind": "push_constant", "name": "Push_colour_frag", "from": "Push.colour", "offset": 16}),
            json!({"kind": "subpass_input", "name": "below", "input_attachment_index": 1}),
            json!({"kind": "specialisation_constant", "name": "TAPS", "id": 4, "value": 2.0, "macro": null}),
            json!({"kind": "specialisation_constant", "name": "CUTOFF", "id": 3, "value": 0.5, "macro": "GLA_CONSTANT_3"}),
            json!({"kind": "variable", "name": "gla_Varying2", "from": "inUV"}),
        ],
    );
}

#[test]
fn push_constants_of_stages_compiled_apart_stay_apart() {
    let pairs = [
        ("vec4 tint", "layout(offset = 16) vec4 tint"),
        ("vec4 tint", "ivec4 tint"),
        ("vec4 tint_frag", "layout(offset = 16) vec4 tint"),
    ];
    for ((early, late), form) in pairs.into_iter().flat_map(|pair| ["loose", "block", "vec4-array"].map(|f| (pair, f)))
    {
        let stage = |member: &str, output: &str, target: &str| {
            let name = member.rsplit(' ').next().unwrap();
            format!(
                "#version 450\nlayout(push_constant) uniform Push {{ {member}; }} push; {output}
                void main() {{ {target} = vec4(push.{name}); }}"
            )
        };
        let fragment = stage(late, "layout(location = 0) out vec4 c;", "c");
        let folder = Folder::with(&[("a.vert", &stage(early, "", "gl_Position")), ("a.frag", &fragment)]);
        let [vertex, fragment] = ["a.vert", "a.frag"].map(|file| {
            let text = folder.run(&format!("--target 330 --uniforms {form} {file}")).output();
            text.lines().find(|line| line.contains("uniform ")).unwrap().to_owned()
        });
        let name = |line: &str| line.trim_end_matches([' ', '{']).rsplit(' ').next().unwrap().to_owned();
        assert_ne!(name(&vertex), name(&fragment), "{form}");
    }
}

#[test]
fn push_constants_keep_their_names_in_one_call_if_they_are_alike() {
    let stage = |order: &str, output: &str, target: &str| {
        format!(
            "#version 450\nlayout(push_constant, {order}) uniform Push {{ vec4 v; mat4 m; }} push; {output}
            void main() {{ {target} = push.m * push.v; }}"
        )
    };
    let fragment = stage("row_major", "layout(location = 0) out vec4 c;", "c");
    let folder = Folder::with(&[("a.vert", &stage("column_major", "", "gl_Position")), ("a.frag", &fragment)]);
    program(&folder, "--target 330", "a.vert a.frag");
    assert_has(&folder.read("out/a.frag"), &["Push_v;", "Push_m_frag;"]);
    assert_has(&folder.run("--target 330 a.vert").output(), &["Push_v;", "Push_m;"]);
    assert_has(&folder.run("--target 330 a.frag").exits(0).err, &["`Push_v` becomes `Push_v_frag`"]);
}

#[test]
fn sets_fold_into_bindings_that_do_not_overlap() {
    let declarations =
        "layout(set = 0, binding = 0) uniform sampler2D a[2]; layout(set = 0, binding = 1) uniform sampler2D b;
        layout(set = 0, binding = 2) uniform sampler2D c; layout(set = 1, binding = 1) uniform sampler2D d;";
    let [compute, fragment] = ["a.comp", "a.frag"].map(|name| {
        let size = if name == "a.comp" { "layout(local_size_x = 1) in;" } else { "" };
        alone("--target 450", name, &format!("#version 450\n{size}{declarations}\nvoid main() {{}}")).out
    });
    let kept = ["0) uniform sampler2D a[2]", "2) uniform sampler2D c", "3) uniform sampler2D b"];
    assert_has(&compute, &[&kept[..], &["4) uniform sampler2D d"]].concat());
    assert_has(&fragment, &[&kept[..], &["9) uniform sampler2D d"]].concat());
}

#[test]
fn members_keep_their_offsets() {
    let folder = with_shaders(&["particles.comp", "materials.frag"]);
    for (file, wanted) in [("particles.comp", "places: offset 48,"), ("materials.frag", "UBO.gamma: offset 100,")] {
        for target in ["310es", "430", "460"] {
            program(&folder, &format!("--target {target}"), file);
            assert_has(&folder.shell(&format!("glslangValidator -l -q out/{file}")).output(), &[wanted]);
        }
    }
}

#[test]
fn a_work_group_size_is_fixed_with_the_constant_of_its_id() {
    let folder = with_shaders(&["particles.comp"]);
    assert_has(&folder.run("--target 430 particles.comp").output(), &["local_size_x = 4)", "partial[4]"]);
    let streams = folder.run("--target 430 --set WIDTH=8 particles.comp").exits(0);
    assert_has(&streams.out, &["local_size_x = 8)", "partial[8]"]);
    assert_lacks(&streams.err, &["WIDTH"]);
}

#[test]
fn combined_samplers_read_the_right_texture() {
    let source = "#version 450\n#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform texture2D maps[2]; layout(binding = 1) uniform sampler how[2];
        layout(push_constant) uniform Push { int pick; };
        layout(location = 0) in vec2 p; layout(location = 0) out vec4 c;
        vec4 read(texture2D all[2], int which, sampler s) { return texture(sampler2D(all[which], s), p); }
        void main() {
            c = read(maps, pick & 1, how[1]) + 2.0 * read(maps, 1, how[pick >> 1 & 1]);
            c += 4.0 * texture(sampler2D(maps[nonuniformEXT(int(p.x > 0.5))], how[1]), p);
        }";
    let expected = "#version 450\nuniform sampler2D maps_how1[2], maps_how[4]; uniform int pick_frag;
#define pick pick_frag
        layout(location = 0) in vec2 p; layout(location = 0) out vec4 c;
        void main() {
            vec4 first = texture(maps_how1[0], p), second = texture(maps_how1[1], p);
            c = texture(maps_how1[pick & 1], p) + 2.0 * texture(maps_how[2 + (pick >> 1 & 1)], p);
            c += 4.0 * (p.x > 0.5 ? second : first);
        }";
    for level in ["-O0", "-O2"] {
        assert_same_output("frag", expected, &alone(&format!("{level} --target 450"), "a.frag", source).out);
    }
    assert_has(&alone("--target 330", "a.frag", source).out, &["maps_how0[1]", "maps_how1[0]"]);
}

#[test]
fn what_opengl_cannot_say_is_refused_with_its_line() {
    let cases = [
        (
            "buffer_reference",
            "layout(buffer_reference) buffer R { vec4 v; }; layout(binding = 0) uniform U { R r; };",
            "r.v",
            "a buffer reference needs the target vulkan",
        ),
        (
            "nonuniform_qualifier",
            "layout(binding = 0) uniform sampler2D s[];",
            "texture(s[i], vec2(0))",
            "with no length",
        ),
        (
            "nonuniform_qualifier",
            "layout(binding = 0) buffer B { vec4 v; } b[2];",
            "b[nonuniformEXT(i)].v",
            "`nonuniformEXT` index into `b`",
        ),
        (
            "scalar_block_layout",
            "layout(binding = 0, scalar) buffer B { vec3 v[]; };",
            "v[i].xyzz",
            "`v` lies in `B` in a way that `std430` cannot say",
        ),
        ("multiview", "", "vec4(gl_ViewIndex)", "`--extension GL_OVR_multiview2` would do"),
    ];
    for (extension, declarations, value, message) in cases {
        let source = format!(
            "#version 450\n#extension GL_EXT_{extension} : require\nlayout(location = 0) flat in int i; layout(location = 0) out vec4 c;
            {declarations} void main() {{ c = {value}; }}"
        );
        let err = Folder::with(&[("a.frag", &source)]).run("--vulkan --target 460 a.frag").fails(1);
        assert_has(&err, &[message, "a.frag:4:"]);
    }
}

#[test]
fn opengl_stages_that_match_by_location_link_without_it() {
    let vertex = "#version 450\nlayout(location = 0) out vec2 outUV; layout(location = 1) out float level;
        void main() { outUV = vec2(1); level = 2.0; }";
    let fragment =
        "#version 450\nlayout(location = 0) in vec2 inUV; layout(location = 1) in float height; out vec4 level;
        void main() { level = vec4(inUV, height, 1); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]);
    program(&folder, "--target 330", "a.vert a.frag");
    assert_has(&folder.read("out/a.vert"), &["out vec2 outUV", "out float gla_frag1"]);
    assert_has(&folder.read("out/a.frag"), &["in vec2 outUV", "in float gla_frag1", "out vec4 level"]);
}

#[test]
fn glsl_for_another_version_cannot_come_with_spirv() {
    let mut options = Options::default();
    (options.emit, options.target) = (vec![Emit::Glsl, Emit::Spirv], "300es".parse().ok());
    let error = Compiler::new(options).compile(&[Source::new("a.frag", Stage::Fragment, FRAGMENT)]).unwrap_err();
    assert_has(&error.to_string(), &["GLSL for the target 300es needs a run of its own"]);
}
