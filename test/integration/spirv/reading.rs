//! Reading SPIR-V: modules of several producers compute the same afterwards, and damaged ones get an error.

use std::fs;

use lunargoo::{Compiler, ErrorKind, Options, Source, Stage};
use rayon::prelude::*;

use super::lavapipe;
use crate::support::{FRAGMENT, Folder, assert_has, assert_lacks, assert_line, repository};

const GLSLANG: &str = "glslangValidator --quiet --target-env vulkan1.1";

/// A folder with these files of the repository, each under its own name.
fn folder_with(paths: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    for path in paths {
        folder.write(path.rsplit('/').next().unwrap(), fs::read(repository().join(path)).unwrap());
    }
    folder
}

/// A folder in which `a.spv` is the module that glslang makes of `source`.
fn module_of(name: &str, source: &str, options: &str) -> Folder {
    let folder = Folder::with(&[(name, source)]);
    folder.shell(&format!("glslangValidator --quiet {options} {name} -o a.spv")).output();
    folder
}

/// What the buffer holds after a module has run on lavapipe.
fn run(folder: &Folder, module: &str, constants: &[(u32, u32)]) -> Vec<u32> {
    // Quarters from -8 to 8, so that sums and products are exact.
    let data = std::array::from_fn(|at| (((at * at + 37 * at) % 65) as f32 / 4.0 - 8.0).to_bits());
    let words = lavapipe::read_module(&folder.path(module));
    let after = lavapipe::dispatch(&words, &data, constants);
    assert!(after.iter().zip(data).filter(|(after, before)| *after != before).count() >= 8, "{module} shows little");
    after
}

/// Translates the compute shader `module`, and runs the GLSL that comes out.
fn run_translated(folder: &Folder, module: &str, options: &str, constants: &[(u32, u32)]) -> Vec<u32> {
    folder.shell(&format!("lunargoo {options} {module} -o out.comp && {GLSLANG} out.comp -o out.spv")).output();
    run(folder, "out.spv", constants)
}

#[track_caller]
fn assert_same(found: &[u32], expected: &[u32], what: &str) {
    // Vulkan does not keep the sign of zero.
    let first = (0..expected.len()).find(|&at| found[at] != expected[at] && (found[at] | expected[at]) << 1 != 0);
    assert_eq!(first.map(|at| (at, found[at], expected[at])), None, "{what}");
}

#[test]
fn glslangs_modules_compute_the_same_whether_optimised_or_not() {
    let specialised: &[_] = &[(0, 4), (1, 5), (2, 1), (3, 2.0_f32.to_bits())];
    ["control", "layouts", "arithmetic", "cooperation", "references", "specialised"].into_par_iter().for_each(|name| {
        let folder = folder_with(&[&format!("backends/spirv/test-shaders/{name}.comp")]);
        let optimise = "spirv-opt --scalar-block-layout -O --strip-debug a.spv -o optimised.spv";
        folder.shell(&format!("{GLSLANG} {name}.comp -o a.spv && {optimise}")).output();
        let constants = if name == "specialised" { specialised } else { &[] };
        let expected = run(&folder, "a.spv", constants);
        for (module, level) in [("a.spv", "-O0"), ("optimised.spv", "-O2")] {
            assert_same(&run_translated(&folder, module, level, constants), &expected, &format!("{name}, {module}"));
        }
    });
}

#[test]
fn what_glslang_never_writes_is_read_too() {
    let folder = folder_with(&["test/integration/spirv/inputs/unusual.spvasm"]);
    folder.shell("spirv-as --target-env spv1.4 unusual.spvasm -o a.spv && spirv-val a.spv").output();
    let float = f32::to_bits;
    let first = [15, 15, 14, -2_i32 as u32, -4_i32 as u32, float(-0.5), float(-8.0), 9, 0, 1, 2];
    let second = [15, 15, 14, -1_i32 as u32, -4_i32 as u32, float(-2.0), float(-7.0), 9, 5, 2, 1];
    for level in ["-O0", "-O2"] {
        let found = run_translated(&folder, "a.spv", level, &[]);
        assert_eq!((&found[..11], &found[16..27]), (&first[..], &second[..]), "at {level}");
    }
}

#[test]
fn hlsls_packing_is_kept_for_vulkan_and_for_opengl() {
    let folder = folder_with(&["test/integration/spirv/inputs/packing.hlsl"]);
    folder.shell(&format!("{GLSLANG} -D -e main -S comp packing.hlsl -o a.spv")).output();
    let expected = run(&folder, "a.spv", &[]);
    for options in ["-O0", "--target 310es"] {
        assert_same(&run_translated(&folder, "a.spv", options, &[]), &expected, options);
    }
    assert_lacks(&folder.read("out.comp"), &["scalar"]);
}

#[test]
fn a_layout_that_glsl_cannot_say_is_refused() {
    let source =
        "#version 450\nlayout(binding = 0) uniform B { mat3 turn; };\nvoid main() { gl_Position.xyz = turn[1]; }";
    let folder = module_of("a.vert", source, "-V");
    folder.shell("spirv-dis a.spv | sed 's/MatrixStride 16/MatrixStride 32/' | spirv-as - -o b.spv").output();
    assert_has(&folder.run("b.spv").fails(1), &["`turn`", "stride of 32", "OpVariable at word"]);
}

#[test]
fn hlsl_of_every_stage_comes_back_as_valid_glsl() {
    let cases = [
        ("material", "vertex", "vert", "gl_InstanceIndex"),
        ("material", "pixel", "frag", "textureGrad(sampler2DArrayShadow(cascades, nearer)"),
        ("particles", "main", "comp", "imageAtomicMax(hits"),
        ("patches", "hull", "tesc", "gl_out[gl_InvocationID].gl_Position"),
        ("patches", "geometry", "geom", "gl_PrimitiveIDIn"),
    ];
    cases.into_par_iter().for_each(|(file, entry, stage, expected)| {
        let folder = folder_with(&[&format!("test/integration/spirv/inputs/{file}.hlsl")]);
        let there = format!("{GLSLANG} -D -e {entry} -S {stage} {file}.hlsl -o a.spv");
        folder.shell(&format!("{there} && lunargoo a.spv -o a.{stage} && {GLSLANG} a.{stage} -o b.spv")).output();
        assert_has(&folder.read(&format!("a.{stage}")), &[expected]);
    });
}

#[test]
fn a_module_is_known_by_its_magic_number_in_either_byte_order() {
    let folder = module_of("a.frag", FRAGMENT, "-G --auto-map-locations");
    let bytes = fs::read(folder.path("a.spv")).unwrap();
    folder.write("swapped.vert", bytes.chunks(4).flat_map(|word| word.iter().rev().copied()).collect::<Vec<u8>>());
    let output = folder.run("a.spv").output();
    assert_has(&output, &["#version 450", "layout(location = 0) out vec4 colour;", "7.0"]);
    assert_eq!(folder.run("swapped.vert").output(), output);
}

#[test]
fn one_of_several_entry_points_is_chosen_by_name_or_stage() {
    let folder = folder_with(&["test/integration/spirv/inputs/material.hlsl"]);
    let compile = |entry: &str, stage: &str| format!("{GLSLANG} -D -e {entry} -S {stage} material.hlsl -o {stage}.spv");
    let link = "spirv-link --target-env vulkan1.1 vert.spv frag.spv -o both.spv";
    folder.shell(&format!("{} && {} && {link}", compile("vertex", "vert"), compile("pixel", "frag"))).output();
    assert_has(&folder.run("both.spv").fails(1), &["--entry", "`vertex` (vert), `pixel` (frag)"]);
    assert_has(&folder.run("both.spv --entry main").fails(1), &["no entry point `main`", "`pixel`"]);
    let vertex = folder.run("both.spv --entry vertex").output();
    assert_has(&vertex, &["gl_Position"]);
    assert_lacks(&vertex, &["albedo"]);
    assert_has(&folder.run("both.spv --stage frag").output(), &["albedo", "discard"]);
}

#[test]
fn relaxed_precision_is_mediump_and_no_contraction_is_precise() {
    let source = "\
#version 320 es
layout(location = 0) in mediump float coarse;
layout(location = 1) in highp float fine;
layout(location = 0) out highp vec3 result;
void main() {
    precise highp float sum = fine * fine + fine;
    result = vec3(sin(coarse), cos(coarse + fine), sum);
}";
    let output = module_of("a.frag", source, "-V").run("a.spv --target 320es").output();
    assert_has(&output, &["#version 320 es", "sin(coarse)", "cos(coarse + fine)"]);
    assert_line(&output, "precise float fine");
    let declared = |name: &str| {
        let line = output.lines().find(|line| line.ends_with(&format!(" {name};"))).unwrap();
        let default = output.lines().find(|line| line.starts_with("precision") && line.ends_with("float;")).unwrap();
        [line, default].into_iter().find_map(|line| ["mediump", "highp"].into_iter().find(|word| line.contains(word)))
    };
    assert_eq!([declared("coarse"), declared("fine")], [Some("mediump"), Some("highp")]);
}

#[test]
fn stages_with_no_names_still_agree() {
    let vertex = "#version 450\nlayout(location = 3) out float x;\nvoid main() { x = float(gl_VertexIndex); }";
    let fragment =
        "#version 450\nlayout(location = 3) in float y;\nlayout(location = 0) out float z;\nvoid main() { z = y; }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]);
    folder.shell(&format!("{GLSLANG} -g0 a.vert -o v.spv && {GLSLANG} -g0 a.frag -o f.spv")).output();
    assert_has(&folder.run("v.spv f.spv").output(), &["out float varying_3;", "in float varying_3;"]);
}

#[test]
fn a_sampler_loses_a_location_that_glslang_gave_twice() {
    let source = "#version 450\nlayout(location = 0) uniform vec2 at[2];\nuniform sampler2D taken;\n\
        layout(location = 5) uniform sampler2D own;\nout vec4 c;\nvoid main() { c = texture(taken, at[1]) + texture(own, at[0]); }";
    let output = module_of("a.frag", source, "-G --auto-map-locations --auto-map-bindings").run("a.spv").output();
    assert_has(&output, &["layout(location = 0) uniform vec2 at[2];", "\nlayout(binding = "]);
    assert!(output.lines().any(|line| line.ends_with(" taken;") && !line.contains("location")), "{output}");
    assert_line(&output, "location 5 own");
}

#[test]
fn an_error_has_a_line_if_the_module_has() {
    let source = "#version 450\nlayout(location = 0) out float x;\nvoid main() {\n    x = dFdxFine(gl_FragCoord.x);\n}";
    let messages = module_of("water.frag", source, "-V -g").run("a.spv --target 300es").fails(1);
    assert_has(&messages, &["`dFdxFine`", "water.frag:4"]);
}

#[test]
fn what_we_lack_is_named() {
    let footprint = "#version 450\n#extension GL_NV_shader_texture_footprint : require\n\
        layout(binding = 0) uniform sampler2D s;\n\
        void main() { gl_TextureFootprint2DNV f; textureFootprintNV(s, vec2(0), 1, true, f); }";
    let messages = module_of("a.frag", footprint, "-V").run("a.spv").fails(1);
    assert_has(&messages, &["capability ImageFootprintNV is not supported", "OpCapability at word 7"]);
    let mesh = "#version 460\n#extension GL_NV_mesh_shader : require\n\
        layout(points, max_vertices = 1, max_primitives = 1) out;\nvoid main() {}";
    let folder = module_of("a.mesh", mesh, "--target-env vulkan1.2");
    assert_has(&folder.run("a.spv").fails(1), &["the execution model MeshNV is not supported"]);
    assert_has(&folder.run("a.mesh").fails(1), &["a.mesh:1:", "GL_EXT_mesh_shader"]);
}

#[test]
fn a_damaged_module_is_never_a_fault() {
    let folder = folder_with(&["test/integration/spirv/inputs/unusual.spvasm"]);
    folder.shell("spirv-as --target-env spv1.4 unusual.spvasm -o a.spv").output();
    let (bytes, compiler) = (fs::read(folder.path("a.spv")).unwrap(), Compiler::new(Options::default()));
    let translate = |bytes: &[u8]| compiler.compile(&[Source::new("a.spv", Stage::Compute, bytes)]);
    assert!(translate(&bytes).is_ok());
    for length in (4..bytes.len()).step_by(22) {
        assert_eq!(translate(&bytes[..length]).map(drop).unwrap_err().kind(), ErrorKind::Source, "at {length} bytes");
    }
    let is_refused = |word: &usize| {
        let mut damaged = bytes.clone();
        damaged[4 * word] ^= 1 << (word % 5);
        translate(&damaged).inspect_err(|error| assert!(!error.is_fault(), "word {word}: {error}")).is_err()
    };
    let words = (5..bytes.len() / 4).step_by(3);
    assert!(words.clone().filter(is_refused).count() * 2 > words.len());
}

#[test]
fn through_spirv_keeps_the_version_and_the_interface() {
    let source = "\
precision mediump float;
uniform lowp sampler2D picture;
uniform lowp vec4 unused;
varying vec2 uv;
void main() { gl_FragColor = texture2D(picture, uv) * (uv.x > 0.5 ? 2.0 : 1.0); }";
    let folder = Folder::with(&[("a.frag", source)]);
    let output = folder.run("-V a.frag").output();
    assert_has(&output, &["uniform lowp vec4 unused;", "varying vec2 uv;", "gl_FragColor = texture2D(picture, uv)"]);
    assert_lacks(&output, &["#version", "layout"]);
    // Only SPIR-V's blocks are named like this.
    assert_has(&folder.run("-V a.frag --emit top").output(), &["\nblock:"]);
    assert_lacks(&folder.run("a.frag --emit top").output(), &["\nblock:"]);
}

#[test]
fn through_spirv_refuses_what_spirv_cannot_say() {
    let folder = Folder::with(&[("a.vert", "#version 110\nvoid main() {\n    gl_Position = ftransform();\n}")]);
    assert_has(&folder.run("-V a.vert").fails(1), &["`ftransform` cannot go through SPIR-V", "a.vert:3"]);
    let text = "#version 400\nint i; void f(out int x) { x = i++; } void main() {\n f(gl_Position[i]); }";
    assert_has(&Folder::with(&[("a.vert", text)]).run("-V a.vert").fails(1), &["run-time index", "a.vert:3"]);
}

#[test]
fn through_spirv_draws_the_same() {
    let paths =
        ["branches/discard.frag", "branches/early-return.vert", "aggregates/array-of-arrays.frag", "aep/aep.geom"];
    let folder = folder_with(&paths.map(|path| format!("test/{path}")).each_ref().map(String::as_str));
    folder.run(&format!("verify -V -t --trials 4 {}", folder.names("").join(" "))).exits(0);
}
