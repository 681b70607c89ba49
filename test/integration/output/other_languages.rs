//! WGSL, HLSL and Metal: what the application is told, what is refused, and how the targets fit in a build.

use lunargoo::{Compiler, Emit, Options, Source, Stage};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::{Folder, assert_has, assert_lacks, golden_shaders, golden_source, is_bad, lunargoo};

const TARGETS: [&str; 3] = ["wgsl", "hlsl", "msl"];

const VERTEX: &str = "#version 330
uniform mat4 camera;
in vec4 place;
out vec2 uv; out float unread; out float fade;
void main() { uv = place.xy; unread = place.z; fade = place.w; gl_Position = camera * place; }";

const FRAGMENT: &str = "#version 330
uniform sampler2D map; uniform float gains[2];
in vec2 uv; flat in float fade;
out vec3 colour;
void main() { colour = texture(map, uv).rgb * gains[1] * fade; }";

fn options(target: &str) -> Options {
    let mut options = Options::default();
    (options.target, options.auto_map_locations) = (Some(target.parse().unwrap()), true);
    options.emit.push(Emit::Reflect);
    options
}

/// The text and the reflection of each stage.
fn written(target: &str, stages: &[(Stage, &str)]) -> Vec<(String, Value)> {
    let sources: Vec<Source> = stages.iter().map(|&(stage, text)| Source::new("shader", stage, text)).collect();
    let translation = Compiler::new(options(target)).compile(&sources).unwrap_or_else(|error| panic!("{error}"));
    let forms = |output: &lunargoo::Output| {
        (output.code().unwrap().to_owned(), serde_json::from_str(output.text(Emit::Reflect).unwrap()).unwrap())
    };
    translation.stages.iter().map(forms).collect()
}

fn program(target: &str) -> Vec<(String, Value)> {
    written(target, &[(Stage::Vertex, VERTEX), (Stage::Fragment, FRAGMENT)])
}

#[test]
fn each_language_matches_its_golden_files() {
    let command = "test --tests backends/naga/tests/shaders --results backends/naga/tests/results";
    if std::env::var_os("LUNARGOO_BLESS").is_some() {
        lunargoo(&format!("{command} --bless")).output();
    }
    assert_has(&lunargoo(command).output(), &["3 passed, 0 failed"]);
}

/// In a debug build, an error that only naga has found says so.
#[test]
fn each_test_shader_is_written_or_refused_by_a_check_of_our_own() {
    let has_stage = |name: &&String| [".vert", ".frag", ".comp"].iter().any(|suffix| name.ends_with(suffix));
    let names = golden_shaders();
    let names: Vec<&String> = names.iter().filter(has_stage).filter(|name| !is_bad(name)).collect();
    let is_written = |(index, name): (usize, &&String)| {
        let source = Source::new(*name, Stage::from_path(name).unwrap(), golden_source(name));
        let Err(error) = Compiler::new(options(TARGETS[index % 3])).compile(&[source]) else { return true };
        assert!(!error.is_fault(), "{error}");
        assert_lacks(&error.to_string(), &["has a form that cannot be written", "naga"]);
        false
    };
    let count = names.par_iter().enumerate().filter(|&pair| is_written(pair)).count();
    assert!(count * 4 > names.len() * 3, "only {count} of {}", names.len());
}

#[test]
fn reflection_says_where_the_text_has_each_resource() {
    let [(wgsl, for_wgsl), (hlsl, for_hlsl), (msl, for_msl)] = TARGETS.map(|target| program(target).remove(1));
    let of_each =
        |report: &Value, key: &str| ["uniform_blocks", "textures", "samplers"].map(|list| report[list][0][key].clone());

    assert_eq!(
        (of_each(&for_wgsl, "group"), of_each(&for_wgsl, "binding")),
        ([0, 0, 0].map(Value::from), [0, 1, 501].map(Value::from))
    );
    assert_has(
        &wgsl,
        &["@binding(0)\nvar<uniform>", "@binding(1)\nvar map:", "@binding(501)\nvar map_sampler:", "fn main("],
    );
    assert_eq!(of_each(&for_hlsl, "register"), ["b0", "t1", "s1"].map(Value::from));
    assert_has(&hlsl, &["register(b0)", "map : register(t1)", "SamplerState map_sampler : register(s1);"]);
    assert_lacks(&hlsl, &["naga"]);
    assert_eq!(of_each(&for_msl, "metal_index"), [0, 0, 0].map(Value::from));
    assert_has(&msl, &["uniforms [[buffer(0)]]", "map [[texture(0)]]", "map_sampler [[sampler(0)]]", " main_("]);
    assert_eq!([&for_wgsl, &for_hlsl, &for_msl].map(|report| &report["entry_point"]), ["main", "main", "main_"]);

    let split = json!({"kind": "split_sampler", "name": "map_sampler", "texture": "map"});
    assert!(for_wgsl["remaps"].as_array().unwrap().contains(&split));
    let gains = &for_wgsl["uniform_blocks"][0]["members"][1];
    assert_eq!(
        (&gains["type"], &gains["offset"], &gains["array"][0]["stride"]),
        (&json!("float"), &json!(64), &json!(16))
    );
}

#[test]
fn locations_and_bindings_are_those_for_vulkan() {
    let numbers = |report: &Value| {
        let lists = ["inputs", "outputs", "uniform_blocks"].map(|list| report[list].as_array().unwrap().clone());
        Vec::from_iter(
            lists.concat().iter().map(|item| ["name", "location", "set", "binding"].map(|key| item[key].clone())),
        )
    };
    for stages in [&[(Stage::Vertex, VERTEX), (Stage::Fragment, FRAGMENT)][..], &[(Stage::Fragment, FRAGMENT)]] {
        let of = |target| Vec::from_iter(written(target, stages).iter().map(|stage| numbers(&stage.1)));
        TARGETS.into_iter().for_each(|target| assert_eq!(of(target), of("vulkan"), "{target}"));
    }
}

#[test]
fn stages_in_one_call_interpolate_alike() {
    program("wgsl").iter().for_each(|(text, _)| assert_has(text, &["@location(0) @interpolate(flat) fade: f32"]));
}

#[test]
fn the_inputs_of_a_pixel_shader_start_as_the_outputs_before_it() {
    let signature = |text: &str, name: &str| -> Vec<String> {
        let members = text.split_once(name).unwrap().1.split_once("};").unwrap().0.lines().skip(1);
        let words = members.map(|line| line.split_whitespace().rev().collect::<Vec<_>>());
        words.map(|words| format!("{} {}", words[3], words[0])).collect()
    };
    let stages = program("hlsl");
    let expected = ["float4 SV_Position;", "float4 LOC0;", "float4 LOC1;", "float4 LOC2;"];
    assert_eq!(signature(&stages[0].0, "struct VertexOutput_main"), expected);
    assert_eq!(signature(&stages[1].0, "struct FragmentInput_main"), expected);
    assert_has(&stages[0].0, &["= { outputs.gl_Position, outputs.fade, outputs.unread, outputs.uv };"]);
}

#[test]
fn hlsl_stores_to_a_two_row_matrix_in_a_struct_directly() {
    let shader = "#version 330
        struct Frame { mat2 turn; float gain; };
        uniform Frame given; uniform int which;
        out vec4 colour;
        void main() {
            Frame frames[2] = Frame[2](given, given);
            frames[which].turn[which] += vec2(1.0);
            colour = vec4(frames[0].turn);
        }";
    let text = written("hlsl", &[(Stage::Fragment, shader)]).remove(0).0;
    assert_has(&text, &["float2 turn[2];"]);
    // naga's setters take the struct by value.
    assert_lacks(&text, &["SetMat", "__mat2x2"]);
}

#[test]
fn hlsl_keeps_precise_and_invariant() {
    let shader = "#version 450
        in vec4 p; out float error; invariant out vec2 fixedUv; out vec2 looseUv;
        void main() {
            precise float lost = p.y - ((p.x + p.y) - p.x);
            error = lost; fixedUv = p.xy * p.z + p.w; looseUv = p.zw * p.x + p.y;
            gl_Position = p;
        }";
    let text = written("hlsl", &[(Stage::Vertex, shader)]).remove(0).0;
    let marked: String = text.lines().filter(|line| line.trim_start().starts_with("precise ")).collect();
    assert_has(&marked, &["(p.y - ((p.x + p.y) - p.x))", "(p.xy * p.z)"]);
    assert_lacks(&marked, &["p.zw"]);
}

#[test]
fn a_precise_position_is_invariant() {
    for body in [
        "precise gl_Position; void main() { gl_Position = p * p.x + p.y; }",
        "void main() { precise vec4 q = p * p.x + p.y; gl_Position = q; }",
    ] {
        let shader = format!("#version 450\nin vec4 p; {body}");
        for (target, mark) in TARGETS.into_iter().zip(["@invariant", "precise float4 gl_Position", "invariant]]"]) {
            assert_has(&written(target, &[(Stage::Vertex, &shader)])[0].0, &[mark]);
        }
    }
}

#[test]
fn metal_compares_depths_at_the_level_that_the_source_states() {
    let shader = "#version 450
        uniform sampler2DShadow map; in vec3 at; out vec3 lit;
        void main() { lit = vec3(texture(map, at), textureLod(map, at, 0.0), textureLodOffset(map, at, 0.0, ivec2(1))); }";
    let text = written("msl", &[(Stage::Fragment, shader)]).remove(0).0;
    let ends = text.lines().filter(|line| line.contains("sample_compare")).map(|line| line.split_once("metal::level"));
    assert_eq!(
        Vec::from_iter(ends.map(|halves| Some(halves?.1))),
        [None, Some("(0));"), Some("(0), metal::int2(1));")]
    );
}

/// Slang takes the plainer forms, so only the text can show this.
#[test]
fn hlsl_avoids_what_dxc_gets_wrong() {
    let shader = "#version 450
        flat in ivec4 n; in vec4 v; out vec4 colour;
        void main() { mat2 m = mat2(v); colour = vec4(findMSB(n)) + (m * m)[n.x][n.y]; }";
    let text = written("hlsl", &[(Stage::Fragment, shader)]).remove(0).0;
    assert_has(&text, &["asint(firstbithigh(asuint((n ^ (n >> (31u).xxxx)))))", "lanes[n.y]"]);
}

#[test]
fn a_kernel_needs_only_its_buffers_and_their_sizes() {
    let kernel = "#version 450
        layout(local_size_x = 8, local_size_y = 2) in;
        layout(binding = 3) buffer Out { float sums[]; };
        layout(binding = 1) readonly buffer In { float values[]; };
        shared float tile[8];
        void main() {
            tile[gl_LocalInvocationID.x] = values[values.length() - 1];
            barrier();
            sums[gl_LocalInvocationID.x] = tile[7];
        }";
    let (text, report) = written("msl", &[(Stage::Compute, kernel)]).remove(0);
    assert_eq!(report["workgroup_size"], json!([8, 2, 1]));
    assert_eq!(report["buffer_sizes"], json!({"metal_index": 2, "blocks": ["Out", "In"]}));
    let (parameters, body) = text.split_once("kernel void").unwrap().1.split_once(") {\n").unwrap();
    assert_has(parameters, &["_buffer_sizes [[buffer(2)]]"]);
    assert_lacks(parameters, &["tile"]);
    assert!(body.starts_with("    threadgroup ") && body.lines().next().unwrap().ends_with(" tile;"), "{body}");
}

#[test]
fn what_a_language_lacks_is_refused_with_its_line() {
    let colour = "layout(location = 0) out vec4 colour;";
    for (target, declared, statement, line, reason) in [
        ("wgsl", "", "colour.xy = gl_PointCoord;", 4, "WGSL has no `gl_PointCoord`"),
        ("wgsl", "uniform samplerBuffer all;", "colour = texelFetch(all, 1);", 2, "WGSL has no buffer textures"),
        (
            "hlsl",
            "uniform sampler2D map;",
            "colour.xy = textureQueryLod(map, vec2(0.5));",
            4,
            "`textureQueryLod` cannot be",
        ),
        (
            "msl",
            "uniform sampler2DShadow map;",
            "colour.x = textureLod(map, vec3(0.5), 1.0);",
            4,
            "a level other than 0",
        ),
        ("msl", "uniform float x;", "colour.x = float(double(x) * 0.1lf);", 4, "the type `double`"),
        ("wgsl", "layout(early_fragment_tests) in;", "discard;", 2, "WGSL has no `early_fragment_tests`"),
        (
            "wgsl",
            "layout(binding = 1) uniform sampler2D a, b;",
            "colour.xy = textureSize(a, 0) + textureSize(b, 0);",
            2,
            "one binding",
        ),
    ] {
        let text = format!("#version 450\n{declared}\n{colour}\nvoid main() {{ {statement} }}");
        let error =
            Compiler::new(options(target)).compile(&[Source::new("a.frag", Stage::Fragment, text)]).unwrap_err();
        let last = error.diagnostics().last().unwrap();
        assert_has(&last.to_string(), &[reason]);
        assert_eq!(last.span().map(|span| span.line), Some(line), "{error}");
    }
}

#[test]
fn a_manifest_writes_each_language_beside_glsl() {
    let manifest =
        "version = 1\n[[program]]\nfiles = [\"a.vert\", \"a.frag\"]\ntargets = [\"430\", \"wgsl\", \"hlsl\", \"msl\"]";
    let folder = Folder::with(&[("a.vert", VERTEX), ("a.frag", FRAGMENT), ("shaders.toml", manifest)]);
    folder.run("batch --manifest shaders.toml --out-dir built").exits(0);
    let index = folder.json("built/index.json");
    for (variant, (form, file, mark)) in index["variants"].as_array().unwrap().iter().zip([
        ("glsl", "430/a.frag", "#version 430"),
        ("wgsl", "wgsl/a.frag.wgsl", "@fragment"),
        ("hlsl", "hlsl/a.frag.hlsl", "SV_Target0"),
        ("msl", "msl/a.frag.metal", "<metal_stdlib>"),
    ]) {
        assert_eq!((&variant["outputs"][1]["form"], &variant["outputs"][1]["file"]), (&json!(form), &json!(file)));
        assert_has(&folder.read(&format!("built/{file}")), &[mark]);
    }
}

#[test]
fn host_code_has_what_is_precomputed() {
    let text = "#version 330\nuniform mat4 a, b; in vec4 v; void main() { gl_Position = a * b * v; }";
    let folder = Folder::with(&[("a.vert", text)]);
    assert_has(&folder.run("a.vert --target wgsl --precompute").output(), &["uniforms.gla_vert0_ * v"]);
    assert_has(&folder.run("a.vert --target wgsl --precompute --emit host-c").output(), &["gla_vert0"]);
}

#[test]
fn a_kept_comment_stays_a_comment() {
    let text = "#version 330\n/* Licence: /* nested\nWhy??/\n*/\nvoid main() { gl_Position = vec4(1.0); }";
    let written = Folder::with(&[("a.vert", text)]).run("a.vert --target wgsl --keep-comments Licence").output();
    assert!(written.starts_with("// /* Licence: /* nested\n// Why??/ //\n// */\n"), "{written}");
}

#[test]
fn what_needs_glsl_or_spirv_says_so() {
    let folder = Folder::with(&[("a.frag", FRAGMENT)]);
    assert_has(&folder.run("verify a.frag --target wgsl").fails(2), &["no GLSL"]);
    assert_has(&folder.run("a.frag --target hlsl --emit spirv -o a.spv").fails(1), &["a run of its own"]);
    assert_has(&folder.run("a.frag --target msl --uniforms loose").fails(1), &["Metal has no uniforms outside blocks"]);
}
