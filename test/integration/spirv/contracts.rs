//! What an application relies on in a module: its API, its version, its entry point, its patches and its offsets.

use std::fs;

use crate::support::{Folder, assert_has, assert_lacks, repository};

/// The disassembly of a module that must be valid in `environment`.
#[track_caller]
pub fn listing(folder: &Folder, module: &str, environment: &str) -> String {
    folder.shell(&format!("spirv-val --target-env {environment} {module} && spirv-dis --no-indent {module}")).output()
}

const FOR_BOTH: &str = "\
#version 450
layout(binding = 1) uniform sampler2D scene;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() { colour = sqrt(texture(scene, uv)); }
";

#[test]
fn a_source_for_both_apis_gives_a_vulkan_module_unless_opengl_is_named() {
    let folder = Folder::with(&[("a.frag", FOR_BOTH), ("gl.frag", &FOR_BOTH.replace("layout(binding = 1)", ""))]);
    folder.run("--emit spirv a.frag -o a.spv").exits(0);
    assert_has(&listing(&folder, "a.spv", "vulkan1.1"), &["OriginUpperLeft", "%scene DescriptorSet 0"]);
    for arguments in ["--target 460 a.frag", "gl.frag"] {
        folder.run(&format!("--emit spirv {arguments} -o a.spv")).exits(0);
        assert_has(&listing(&folder, "a.spv", "opengl4.5"), &["OriginLowerLeft"]);
    }
}

#[test]
fn a_module_keeps_its_version_and_the_name_of_its_entry_point() {
    let source = "#version 450
        #extension GL_ARB_shader_group_vote : require
        #extension GL_ARB_shader_ballot : require
        layout(local_size_x = 8) in;
        layout(push_constant) uniform Push { uint scale; };
        layout(binding = 0) buffer Data { uint total; uint data[]; };
        shared uint seen[8];
        void main() {
            seen[gl_LocalInvocationIndex] = data[gl_SubGroupInvocationARB] * scale;
            barrier();
            if (anyInvocationARB(seen[3] > 2u)) atomicAdd(total, uint(data.length()));
        }";
    let folder = Folder::with(&[("a.comp", source)]);
    for (environment, version) in [("1.0", "1.0"), ("1.1", "1.3"), ("1.2", "1.5"), ("1.3", "1.6")] {
        let there = format!("glslangValidator --target-env vulkan{environment} -e Sum --source-entrypoint main a.comp");
        folder.shell(&format!("{there} -o a.spv && lunargoo --emit spirv --obfuscate a.spv -o b.spv")).output();
        let text = listing(&folder, "b.spv", &format!("vulkan{environment}"));
        assert_has(&text, &[&format!("Version: {version}"), "\"Sum\""]);
    }
}

#[test]
fn storage_buffers_in_an_old_module_keep_their_extension() {
    let source = "#version 450\n#pragma use_storage_buffer
        layout(binding = 0) buffer Data { uint total; };
        void main() { total++; }";
    let folder = Folder::with(&[("a.comp", source)]);
    folder.shell("glslangValidator -V a.comp -o a.spv && lunargoo --emit spirv a.spv -o b.spv").output();
    assert_has(&listing(&folder, "b.spv", "vulkan1.0"), &["SPV_KHR_storage_buffer_storage_class"]);
}

#[test]
fn a_module_asks_for_the_features_that_its_source_did() {
    let layer = "#extension GL_ARB_shader_viewport_layer_array : require
        void main() { gl_Layer = 1; gl_ViewportIndex = 2; }";
    let buffers = "#extension GL_EXT_nonuniform_qualifier : require
        #extension GL_EXT_shader_8bit_storage : require
        layout(binding = 0) buffer Data { uint8_t byte; uint word; } data[2];
        void main() { data[0].word = uint(data[nonuniformEXT(gl_LocalInvocationIndex)].byte); }";
    let votes = "#extension GL_ARB_shader_group_vote : require
        #extension GL_ARB_shader_ballot : require
        layout(binding = 0) buffer Data { uint word; };
        void main() { word = uint(anyInvocationARB(word > gl_SubGroupInvocationARB)); }";
    let ends = "#extension GL_EXT_terminate_invocation : require
        layout(location = 0) out float c;
        void main() { if (gl_FragCoord.x > 9.0) terminateInvocation; c = float(gl_HelperInvocation); }";
    for (name, source, environment, wanted, unwanted) in [
        ("a.vert", layer, "1.2", &["ShaderLayer", "ShaderViewportIndex"][..], "LayerEXT"),
        (
            "a.comp",
            buffers,
            "1.0",
            &["StorageBufferArrayNonUniform", "UniformAndStorageBuffer8Bit"],
            "UniformBufferArray",
        ),
        ("a.comp", votes, "1.1", &["SubgroupVoteKHR", "SubgroupBallotKHR"], "GroupNonUniform"),
        ("a.frag", ends, "1.1", &["OpTerminateInvocation"], "OpKill"),
        ("a.frag", ends, "1.3", &["%gl_HelperInvocation Volatile"], "OpKill"),
    ] {
        let folder = Folder::with(&[(name, &format!("#version 450\n{source}"))]);
        let there = format!("glslangValidator --target-env vulkan{environment} {name} -o a.spv");
        folder.shell(&format!("{there} && lunargoo --emit spirv a.spv -o b.spv")).output();
        let text = listing(&folder, "b.spv", &format!("vulkan{environment}"));
        assert_has(&text, wanted);
        assert_lacks(&text, &[unwanted]);
    }
}

/// The hull shader asks for fractional odd spacing and clockwise triangles, and the domain shader says neither.
fn hull_and_domain() -> Folder {
    let hlsl = fs::read_to_string(repository().join("test/integration/spirv/inputs/patches.hlsl")).unwrap();
    let folder = Folder::with(&[("a.hlsl", &hlsl)]);
    for (entry, stage) in [("hull", "tesc"), ("domain", "tese")] {
        folder.shell(&format!("glslangValidator -V -D -e {entry} -S {stage} a.hlsl -o {entry}.spv")).output();
    }
    folder
}

#[test]
fn a_patch_is_described_in_the_module_that_described_it() {
    let folder = hull_and_domain();
    folder.shell("lunargoo --emit spirv hull.spv -o a.spv && lunargoo --emit spirv domain.spv -o b.spv").output();
    assert_has(&listing(&folder, "a.spv", "vulkan1.0"), &["SpacingFractionalOdd", "VertexOrderCw", "Triangles"]);
    assert_lacks(&listing(&folder, "b.spv", "vulkan1.0"), &["Spacing", "VertexOrder"]);
}

#[test]
fn for_glsl_the_description_of_a_patch_moves_to_the_evaluation_stage() {
    let folder = hull_and_domain();
    assert_has(&folder.run("domain.spv").fails(1), &["spacing", "give both stages in one call"]);
    folder.run("hull.spv domain.spv --out-dir out").exits(0);
    let text = folder.read("out/domain.spv");
    assert_has(&text, &["fractional_odd_spacing", " cw", "triangles", "gl_TessLevelInner[0]"]);
    folder.write("a.tese", text);
    folder.shell("glslangValidator -V a.tese").output();
}

#[test]
fn a_specialisation_constant_may_guard_a_division_by_another() {
    let source = "#version 450
        layout(constant_id = 0) const uint WAVE = 32u;
        const uint WAVES = WAVE == 0u ? 1u : 64u / WAVE;
        const bool IS_EVEN = WAVE != 0u && 64u % WAVE == 0u;
        shared float leaders[WAVES], others[IS_EVEN ? 2 : 3];
        layout(set = 0, binding = 0) buffer Data { float data[]; };
        void main() { data[0] = leaders[gl_LocalInvocationIndex] + others[gl_LocalInvocationIndex]; }";
    let folder = Folder::with(&[("a.comp", source)]);
    folder.run("--emit spirv a.comp -o a.spv").exits(0);
    let text = listing(&folder, "a.spv", "vulkan1.1");
    assert_has(&text, &["%uint UDiv", "%uint Select", "%bool LogicalAnd"]);
}

fn sums(members: &str) -> Folder {
    let source = format!(
        "#version 450
        layout(local_size_x = 8, local_size_x_id = 0) in;
        layout(constant_id = 1) const int N = 3;
        struct Row {{ float cells[N + 2]; }};
        layout(binding = 0, std430) buffer Sums {{ {members} }};
        void main() {{ total++; }}"
    );
    Folder::with(&[("a.comp", &source)])
}

#[test]
fn members_lie_past_the_default_length_of_a_specialised_array() {
    for (members, offsets) in [
        ("uint partial[gl_WorkGroupSize.x]; uint total;", &[0, 32][..]),
        ("vec2 a[N * 2]; float b[N]; vec4 c; uint total;", &[0, 48, 64, 80]),
        ("Row rows[2]; uint total;", &[0, 40]),
        ("uint a[N * 2]; layout(offset = 100) uint b; uint total;", &[0, 100, 104]),
    ] {
        let folder = sums(members);
        // The second goes through GLSL, which has to state the offsets.
        for compile in ["lunargoo --emit spirv a.comp", "lunargoo a.comp -o b.comp && glslangValidator -V b.comp"] {
            folder.shell(&format!("{compile} -o a.spv")).output();
            let text = folder.shell("spirv-dis a.spv").output();
            for (member, offset) in offsets.iter().enumerate() {
                assert_has(&text, &[&format!("%Sums {member} Offset {offset}\n")]);
            }
        }
    }
}

#[test]
fn a_specialised_array_that_runs_into_its_neighbour_is_refused() {
    let stated = sums("uint a[N * 2]; layout(offset = 8) uint total;");
    assert_has(&stated.run("a.comp").fails(1), &["`a` end at byte 24", "`total` starts at byte 8", "a.comp:5"]);
    let folder = sums("uint a[N]; uint total;");
    assert_has(&folder.run("--set N=2 a.comp").output(), &["offset = 12"]);
    assert_has(&folder.run("--set N=4 a.comp").fails(1), &["`a` end at byte 16"]);
}

#[test]
fn the_version_of_vulkan_can_be_named() {
    let source = "#version 450\nlayout(binding = 0) buffer Data { uint total; };\nvoid main() { total++; }";
    let folder = Folder::with(&[("a.comp", source)]);
    folder.shell("glslangValidator --target-env vulkan1.3 a.comp -o a.spv").output();
    for (vulkan, spirv) in [("1.0", "1.0"), ("1.1", "1.3"), ("1.2", "1.5"), ("1.3", "1.6"), ("1.4", "1.6")] {
        for input in ["a.comp", "a.spv"] {
            folder.run(&format!("--target vulkan{vulkan} --emit spirv {input} -o b.spv")).exits(0);
            let text = listing(&folder, "b.spv", &format!("vulkan{}", vulkan.min("1.3")));
            assert_has(&text, &[&format!("Version: {spirv}")]);
            assert_lacks(&text, &["OpExtension"]);
        }
    }
}

#[test]
fn what_vulkan_1_0_lacks_is_refused() {
    let votes = "#version 450\n#extension GL_KHR_shader_subgroup_vote : require
        layout(binding = 0) buffer Data { uint total; };\nvoid main() { if (subgroupAny(total > 1u)) total++; }";
    let rays = "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}";
    let folder = Folder::with(&[("a.comp", votes), ("a.rmiss", rays)]);
    for (input, what) in [("a.comp", "subgroup operations"), ("a.rmiss", "meshes and rays")] {
        let error = folder.run(&format!("--target vulkan1.0 --emit spirv {input} -o b.spv")).fails(1);
        assert_has(&error, &[what, "vulkan1.1 or later", input]);
        folder.run(&format!("--target vulkan1.1 --emit spirv {input} -o b.spv")).exits(0);
    }
}

#[test]
fn what_a_compiler_of_hlsl_tells_the_application_stays() {
    let source = "AppendStructuredBuffer<float4> found : register(u1);
        float4 main(float4 place : SV_Position, float2 uv : TEXCOORD3) : SV_Target0 { found.Append(place); return uv.xyxy; }";
    let folder = Folder::with(&[("a.frag", source)]);
    let there = "glslangValidator --quiet -D -V -e main -fhlsl_functionality1 --auto-map-bindings a.frag -o a.spv";
    let add_type = r#"spirv-dis a.spv | sed 's/OpDecorateId \(%[^ ]*\).*/&\nOpDecorateString \1 UserTypeGOOGLE "appendstructuredbuffer"/
        s/OpExtension.*/&\nOpExtension "SPV_GOOGLE_user_type"/' | spirv-as --target-env vulkan1.0 -o a.spv -"#;
    folder.shell(&format!("{there} && {add_type}")).output();
    for (target, environment) in [("vulkan", "vulkan1.0"), ("vulkan1.2", "vulkan1.2")] {
        folder.run(&format!("--target {target} --emit spirv a.spv -o b.spv")).exits(0);
        let expected = [
            "%uv UserSemantic \"TEXCOORD3\"",
            "%gl_FragCoord UserSemantic \"SV_POSITION\"",
            "UserSemantic \"SV_TARGET0\"",
            "%found UserTypeGOOGLE \"appendstructuredbuffer\"",
            "OpDecorateId %found CounterBuffer %found_count",
        ];
        let text = listing(&folder, "b.spv", environment);
        assert_has(&text, &expected);
        // Only a new `spirv-val` checks this order.
        assert_has(text.split_once("%found_count = OpVariable").unwrap().1, &["%found = OpVariable"]);
    }
}

#[test]
fn a_buffer_has_no_sampler_from_spirv_1_6_on() {
    let source = "#version 450
        layout(binding = 0) uniform samplerBuffer rows[2];
        layout(binding = 1) uniform textureBuffer bare;
        layout(binding = 2) uniform sampler how;
        vec4 first(samplerBuffer row) { return texelFetch(row, textureSize(row) - 1); }
        void main() { gl_Position = first(rows[1]) + texelFetch(samplerBuffer(bare, how), gl_VertexIndex); }";
    let folder = Folder::with(&[("a.vert", source)]);
    folder.shell("glslangValidator -V a.vert -o a.spv").output();
    for (input, vulkan) in [("a.vert", "1.3"), ("-O0 a.vert", "1.3"), ("a.spv", "1.3"), ("a.vert", "1.2")] {
        folder.run(&format!("--target vulkan{vulkan} --emit spirv {input} -o b.spv")).exits(0);
        let text = listing(&folder, "b.spv", &format!("vulkan{vulkan}"));
        assert_eq!(text.contains("OpTypeSampledImage"), vulkan == "1.2", "{text}");
    }
}

#[test]
fn vulkan_1_0_orders_memory_for_more_than_a_subgroup() {
    let source = "#version 450
        #extension GL_KHR_shader_subgroup_basic : require
        #extension GL_KHR_memory_scope_semantics : require
        layout(binding = 0) coherent buffer Data { uint total; uint flag; };
        void main() { total++; STEP; }";
    let compile = "--target vulkan1.0 --emit spirv a.comp -o a.spv";
    let folder = Folder::with(&[("a.comp", source)]);
    folder.run(&format!("{compile} -DSTEP=subgroupMemoryBarrier(),atomicAdd(flag,1u,gl_ScopeSubgroup,0,0)")).exits(0);
    assert_has(&listing(&folder, "a.spv", "vulkan1.0"), &["OpMemoryBarrier %uint_1 ", "OpAtomicIAdd"]);
    let waits = format!("{compile} -DSTEP=controlBarrier(gl_ScopeSubgroup,gl_ScopeDevice,0,0)");
    assert_has(&folder.run(&waits).fails(1), &["subgroup operations", "vulkan1.1 or later"]);
}

#[test]
fn shared_blocks_of_narrow_numbers_get_the_version_that_they_need() {
    let source = "#version 450
        #extension GL_EXT_shared_memory_block : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Data { uint total; };
        shared Halves { uint16_t halves[2]; };
        void main() { halves[total] = uint16_t(total); barrier(); total = uint(halves[1]); }";
    let folder = Folder::with(&[("a.comp", source)]);
    folder.run("--emit spirv a.comp -o a.spv").exits(0);
    folder.run("--target vulkan1.1 --emit spirv a.spv -o b.spv").exits(0);
    assert_has(&listing(&folder, "b.spv", "vulkan1.1spv1.4"), &["Version: 1.4"]);
}

#[test]
fn a_decoration_whose_meaning_would_be_lost_is_refused() {
    let folder = Folder::with(&[("a.frag", FOR_BOTH)]);
    folder.shell("glslangValidator -V a.frag -o a.spv").output();
    let decorate = |decoration: &str| {
        let edit = format!("s/OpDecorate %uv .*/&\\nOpDecorate %uv {decoration}/");
        folder.shell(&format!("spirv-dis a.spv | sed '{edit}' | spirv-as --target-env vulkan1.0 -o b.spv -")).output();
        folder.run("b.spv")
    };
    for decoration in ["PassthroughNV", "PerViewNV", "SaturatedConversion"] {
        assert_has(&decorate(decoration).fails(1), &[&format!("the decoration {decoration} is not supported")]);
    }
    decorate("Uniform").exits(0);
}
