//! Writing SPIR-V: the modules are valid, say what the source said, and compute what glslang's do.

use std::fs;
use std::path::PathBuf;

use lunargoo_gl::generate::{self, Dialect};
use rayon::prelude::*;

use super::lavapipe;
use crate::support::{
    Folder, assert_has, assert_lacks, assert_line, golden_shaders, golden_source, is_bad, repository,
};

const VALIDATE: &str = "spirv-val --scalar-block-layout --target-env";

fn own(name: &str) -> PathBuf {
    repository().join("backends/spirv/test-shaders").join(name)
}

/// The disassembly of a valid module for Vulkan. `name` gives the stage.
fn listing(name: &str, source: &str, options: &str) -> String {
    let folder = Folder::with(&[(name, source)]);
    let compile = format!("lunargoo --target vulkan --emit spirv {options} {name} -o a.spv");
    folder.shell(&format!("{compile} && {VALIDATE} vulkan1.1 a.spv && spirv-dis --no-indent a.spv")).output()
}

/// Each id with this decoration: by its name if it is declared, and by its opcode if it is computed.
fn decorated(listing: &str, decoration: &str) -> Vec<String> {
    let lines: Vec<Vec<&str>> = listing.lines().map(|line| line.split(' ').collect()).collect();
    let describe = |line: &Vec<&str>| match line[..] {
        ["OpMemberDecorate", whole, member, own] if own == decoration => Some(format!("{whole}.{member}")),
        ["OpDecorate", id, own] if own == decoration => {
            let opcode = lines.iter().find(|line| line[0] == id)?[2];
            Some(
                if opcode == "OpVariable" || opcode.starts_with("OpFunction") && opcode != "OpFunctionCall" {
                    id
                } else {
                    opcode
                }
                .to_owned(),
            )
        }
        _ => None,
    };
    let mut found: Vec<String> = lines.iter().filter_map(describe).collect();
    found.sort();
    found
}

#[test]
fn our_shaders_are_valid_or_refused() {
    let shaders = golden_shaders().into_iter().filter(|name| !is_bad(name));
    // The results are to lie in one folder.
    let mut wanted: Vec<_> = shaders.map(|name| (name.replace('/', "-"), golden_source(&name))).collect();
    // That extension is newer than Debian 12's spirv-val.
    wanted.retain(|(_, text)| !text.contains("maximal_reconvergence"));
    [("--target vulkan", "vulkan1.1"), ("-O0", "spv1.3")].par_iter().for_each(|(options, environment)| {
        let folder = Folder::with(&[]);
        // OpenGL allows a loose bool, and Debian 12's spirv-val does not.
        let declared = |text: &str| {
            if *environment == "spv1.3" {
                text.replace("uniform bool is_moving;", "uniform int moving;\n#define is_moving (moving != 0)")
            } else {
                text.to_owned()
            }
        };
        wanted.iter().for_each(|(name, text)| folder.write(&format!("in/{name}"), declared(text)));
        // A few need what SPIR-V lacks, such as framebuffer fetch. A fault would give another status.
        let messages =
            folder.run(&format!("batch in --out-dir out --emit spirv --auto-map-locations {options}")).exits(1).err;
        let written = fs::read_dir(folder.path("out")).unwrap().count();
        assert!(written * 10 > wanted.len() * 9, "{written} of {}:\n{messages}", wanted.len());
        folder
            .shell(&format!("for m in out/*; do {VALIDATE} {environment} $m || {{ echo $m; exit 1; }}; done"))
            .output();
    });
}

/// Runs glslang's module and ours, and gives how many words they change.
fn compare(name: &str, source: &str, data: &[u32; lavapipe::WORDS], constants: &[(u32, u32)]) -> usize {
    let folder = Folder::with(&[("a.comp", source)]);
    let run = |compiler: &str| {
        let check = format!("{compiler} a.comp -o a.spv && {VALIDATE} vulkan1.1 a.spv || {{ echo {name}; exit 1; }}");
        folder.shell(&check).output();
        let module = lavapipe::read_module(&folder.path("a.spv"));
        lavapipe::dispatch(&module, data, constants)
    };
    let expected = run("glslangValidator --target-env vulkan1.1");
    for level in ["-O0", "-O2"] {
        let found = run(&format!("lunargoo --vulkan --emit spirv --float strict {level}"));
        let first = (0..lavapipe::WORDS).find(|&at| found[at] != expected[at]);
        assert_eq!(first.map(|at| (at, found[at], expected[at])), None, "{name} at {level}:\n{source}");
    }
    expected.iter().zip(data).filter(|(after, before)| after != before).count()
}

#[test]
fn compute_shaders_give_what_glslangs_modules_give() {
    // Quarters from -8 to 8, so that sums and products are exact. Zero is there for the bools.
    let data = std::array::from_fn(|at| (((at * at + 37 * at) % 65) as f32 / 4.0 - 8.0).to_bits());
    let specialised: &[_] = &[(0, 4), (1, 5), (2, 1), (3, 2.0_f32.to_bits())];
    let names = ["control", "layouts", "arithmetic", "cooperation", "references", "specialised"];
    let cases: Vec<_> = names.into_iter().map(|name| (name, &[][..])).chain([("specialised", specialised)]).collect();
    cases.into_par_iter().for_each(|(name, constants)| {
        let source = fs::read_to_string(own(&format!("{name}.comp"))).unwrap();
        assert!(compare(name, &source, &data, constants) >= 8, "{name} shows little");
    });
}

/// `LUNARGOO_SEEDS` says how many.
#[test]
fn random_shaders_give_what_glslangs_modules_give() {
    let count = std::env::var("LUNARGOO_SEEDS").map_or(4, |count| count.parse().expect("it is a count"));
    (0..count).into_par_iter().for_each(|seed: u64| {
        let dialect = if seed.is_multiple_of(2) { Dialect::Es310 } else { Dialect::Desktop430 };
        let source = generate::shader(dialect, seed)
            .replace("binding = 0) buffer Results", "binding = 1) buffer Results")
            .replace(
                "std430, binding = 1) readonly buffer Inputs { ivec4 inputs[]",
                "binding = 0) uniform Inputs { ivec4 inputs[2]",
            );
        let data = std::array::from_fn(|at| (seed as u32 + at as u32 + 1).wrapping_mul(0x9E37_79B9) >> (at % 4 * 7));
        assert!(compare(&format!("seed {seed}"), &source, &data, &[]) >= 32, "seed {seed} wrote nothing");
    });
}

#[test]
fn vulkans_resources_get_their_decorations_and_capabilities() {
    let source = fs::read_to_string(own("resources.frag")).unwrap();
    for level in ["-O0", "-O2"] {
        let text = listing("a.frag", &source, level);
        assert_has(&text, &["%textures DescriptorSet 1", "%samples InputAttachmentIndex 1", "%STEP SpecId 0"]);
        assert_has(&text, &["%which Flat", "%unformatted NonReadable", "OpString \"at %f\"", "ConstOffset"]);
        for kind in ["SampledImage", "StorageImage", "StorageBuffer"] {
            assert_has(&text, &[&format!("OpCapability {kind}ArrayNonUniformIndexing")]);
        }
        assert_has(&text, &["StorageImageWriteWithoutFormat"]);
        assert_lacks(&text, &["StorageImageReadWithoutFormat"]);
        let non_uniform = decorated(&text, "NonUniform").join(" ");
        assert_line(&non_uniform, "OpAccessChain OpLoad OpSampledImage OpImageTexelPointer");
    }
}

#[test]
fn lookups_draw_the_same_after_spirv_cross() {
    let folder = Folder::with(&[("a.frag", &fs::read_to_string(own("lookups.frag")).unwrap())]);
    let judge = repository().join("scripts/judges/same-output/same-output");
    let there = format!("lunargoo --target 460 --emit spirv a.frag -o a.spv && {VALIDATE} opengl4.5 a.spv");
    let back = format!("spirv-cross --version 450 a.spv --output b.frag && '{}' --pair a.frag b.frag", judge.display());
    folder.shell(&format!("{there} && {back}")).output();
}

const MIXED: &str = "\
#version 310 es
precision highp float;
layout(binding = 0) uniform Given { mediump vec4 tint; highp vec4 place; highp int bits; lowp float fade; };
layout(binding = 1) uniform mediump sampler2D coarse;
layout(binding = 2) uniform highp sampler2D fine;
layout(location = 0) out mediump vec4 colour;
layout(location = 1) out highp vec4 exact;
layout(location = 2) out lowp int count;
mediump vec4 faded(mediump vec4 value, highp float amount) { exact.x = amount; return -value; }
void main() {
    colour = faded(tint * texture(coarse, place.xy), fade);
    exact = textureLod(fine, place.zw, 0.0) + tint;
    count = bitCount(bits);
}
";

#[test]
fn relaxed_precision_is_on_exactly_what_is_mediump_or_lowp() {
    let relaxed = decorated(&listing("a.frag", MIXED, "-O0"), "RelaxedPrecision");
    let (loads, others): (Vec<_>, Vec<_>) = relaxed.iter().map(String::as_str).partition(|what| *what == "OpLoad");
    // Not the sum or the explicit lookup, which are highp, nor `bitCount`, which needs all of its operand.
    let declared = ["%Given.0", "%Given.3", "%coarse", "%colour", "%count", "%faded", "%value"];
    let computed = ["OpFMul", "OpFNegate", "OpFunctionCall", "OpImageSampleImplicitLod"];
    assert_eq!(others, [&declared[..], &computed].concat());
    assert_eq!(loads.len(), 3, "`tint`, `coarse` and `fade`");

    let desktop = MIXED.replace("310 es", "450");
    assert_lacks(&listing("a.frag", &desktop, ""), &["RelaxedPrecision"]);
    assert_has(&listing("a.frag", &desktop, "--vulkan"), &["%colour RelaxedPrecision"]);
}

#[test]
fn no_contraction_is_on_exactly_what_precise_reaches() {
    let source = "\
#version 450
layout(location = 0) in vec4 a;
layout(location = 0) precise out float kept;
layout(location = 1) out float loose;
float helper(float x) { return x * a.y; }
void main() {
    float sum = helper(a.x);
    if (a.z > 0.0) sum += a.w;
    kept = sum;
    loose = a.x / a.z - a.y;
}
";
    for level in ["-O0", "-O2"] {
        assert_eq!(decorated(&listing("a.frag", source, level), "NoContraction"), ["OpFAdd", "OpFMul"]);
    }
    assert_lacks(&listing("a.frag", &source.replace("precise ", ""), ""), &["NoContraction"]);
}

#[test]
fn names_stay_unless_obfuscated() {
    assert_has(&listing("a.frag", MIXED, "-O0"), &["\"coarse\"", "%Given 1 \"place\"", "\"faded\"", "\"amount\""]);
    assert_lacks(&listing("a.frag", MIXED, "--obfuscate"), &["OpName", "OpMemberName"]);
}

#[test]
fn plain_locals_need_no_memory() {
    let text = listing("a.comp", &fs::read_to_string(own("control.comp")).unwrap(), "");
    let variables: Vec<&str> =
        text.lines().filter(|line| line.contains("OpVariable") && line.ends_with("Function")).collect();
    assert!(variables.iter().any(|line| line.starts_with("%table ")), "{text}");
    assert_lacks(&variables.join("\n"), &["%sum", "%a ", "%trips"]);
    assert_has(&text, &["OpPhi"]);
}

#[test]
fn transform_feedback_gets_the_stride_that_glsl_implies() {
    let source = "\
#version 450
layout(xfb_buffer = 1) out gl_PerVertex { layout(xfb_offset = 8) vec4 gl_Position; };
layout(location = 0, xfb_buffer = 1, xfb_offset = 24) out vec3 last;
void main() { gl_Position = vec4(1.0); last = vec3(2.0); }
";
    let text = listing("a.vert", source, "");
    assert_has(&text, &["%main Xfb", "%gl_Position Offset 8", "%gl_Position XfbBuffer 1", "%last XfbStride 36"]);
}

#[test]
fn narrow_storage_needs_no_narrow_arithmetic() {
    let source = "\
#version 450
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(set = 0, binding = 0) buffer Data { uint8_t bytes[4]; f16vec4 halves; vec4 floats; };
void main() { bytes[1] = uint8_t(3); halves.y = float16_t(floats.x + float(uint(bytes[2]))); floats = vec4(halves); }
";
    let text = listing("a.comp", source, "");
    assert_has(&text, &["Capability StorageBuffer8BitAccess", "Capability StorageBuffer16BitAccess"]);
    assert_lacks(&text, &["Capability Int8", "Capability Float16"]);
}

#[test]
fn what_spirv_cannot_say_is_an_error_at_its_line() {
    let source = "\
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(set = 0, binding = 0) buffer Data { int64_t wide; int64_t found; };
void main() { found = findMSB(wide); }
";
    let folder = Folder::with(&[("a.comp", source), ("a.spv", "as it was")]);
    assert_has(&folder.run("--emit spirv a.comp -o a.spv").fails(1), &["no form for `findMSB(int64_t)`", "a.comp:4"]);
    assert_eq!(folder.read("a.spv"), "as it was");
}
