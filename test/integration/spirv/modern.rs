//! Meshes, rays, integer dot products and sparse look-ups. The modules are validated, and what the optimiser must
//! leave is looked for. `tools/verify_modern.rs` runs them.

use std::fs;

use rayon::prelude::*;

use crate::support::{Folder, assert_has, assert_lacks, repository};

const GLSLANG: &str = "glslangValidator --quiet --target-env vulkan1.2";
const VALIDATE: &str = "spirv-val --target-env vulkan1.2";

fn shaders() -> Folder {
    let folder = Folder::with(&[]);
    for entry in fs::read_dir(repository().join("backends/spirv/test-shaders/modern")).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

/// The disassembly of a valid module.
fn listing(folder: &Folder, input: &str) -> String {
    let compile = format!("lunargoo --target vulkan --emit spirv {input} -o a.spv");
    folder.shell(&format!("{compile} && {VALIDATE} a.spv && spirv-dis --no-indent a.spv")).output()
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in its place:\n{text}")).1
    });
}

#[test]
fn each_goes_from_either_language_to_either() {
    let folder = shaders();
    // That extension is newer than Debian 12's glslang.
    let names = Vec::from_iter(folder.names("").into_iter().filter(|name| name != "integer-dots.comp"));
    assert!(names.len() >= 12, "{names:?}");
    names.par_iter().for_each(|name| {
        let steps = |input: &str| {
            let compile = format!("lunargoo --target vulkan {input}");
            format!(
                "{compile} --emit spirv -o out-{name}.spv && {VALIDATE} out-{name}.spv && \
                 {compile} -o out-{name} && {GLSLANG} out-{name} -o out-{name}.spv"
            )
        };
        let all = [name.clone(), format!("-O0 {name}"), format!("{name}.spv")].map(|input| steps(&input)).join(" && ");
        folder.shell(&format!("{GLSLANG} {name} -o {name}.spv && {all}")).output();
    });
}

#[test]
fn a_payload_is_stored_before_a_call_and_read_again_after_it() {
    let folder = shaders();
    let calls = [
        "scaled = 3.0;",
        "executeCallableEXT(0u, 0);",
        "= scaled;",
        "scaled = 5.0;",
        "executeCallableEXT(0u, 0);",
        "scaled)",
    ];
    assert_in_order(
        &folder.run("rays.rgen").output(),
        &[&["first = ", "traceRayEXT", "first.steps", "9.0, 1);"], &calls[..]].concat(),
    );
    let reports = ["= gl_RayTmaxEXT;", "where = ", "reportIntersectionEXT", "- gl_RayTmaxEXT", "reportIntersectionEXT"];
    assert_in_order(&folder.run("rays.rint").output(), &reports);
    assert_has(&listing(&folder, "rays.rint"), &["OpDecorate %gl_RayTmaxEXT Volatile"]);
    let ends = [
        "payload.steps += 100;",
        "ignoreIntersectionEXT;",
        "payload.colour.x =",
        "terminateRayEXT;",
        "payload.colour.x =",
    ];
    assert_in_order(&folder.run("rays.rahit").output(), &ends);
}

#[test]
fn a_ray_query_is_asked_again_after_each_step() {
    let steps = [
        "OpRayQueryInitializeKHR",
        "OpRayQueryGetIntersectionTypeKHR",
        "OpRayQueryProceedKHR",
        "OpRayQueryGetIntersectionTypeKHR",
    ];
    let text = listing(&shaders(), "ray-query.comp");
    assert_in_order(&text, &[&["; Version: 1.4", "OpRayQueryConfirmIntersectionKHR"], &steps[..], &steps[..]].concat());
}

#[test]
fn a_parameter_stands_for_one_ray_query() {
    let text = "#version 460\n#extension GL_EXT_ray_query : require\nvoid stop(rayQueryEXT q) { rayQueryTerminateEXT(q); }\n\
                void main() {\nrayQueryEXT a, b;\nstop(a);\nstop(b);\n}";
    assert_has(&Folder::with(&[("a.comp", text)]).run("a.comp").fails(1), &["a.comp:7:", "the same whole variable"]);
}

#[test]
fn a_mesh_shader_never_reads_its_outputs() {
    let text = listing(&shaders(), "quads.mesh");
    assert_has(&text, &["OutputVertices 4", "OpDecorate %shade PerPrimitive", "BuiltIn PrimitiveId"]);
    assert_lacks(&text, &["BuiltIn PrimitiveShadingRateKHR", "OpCapability Geometry"]);
    let pointers = text
        .lines()
        .filter(|line| line.contains("OpAccessChain %_ptr_Output"))
        .filter_map(|line| line.split(' ').next());
    let pointers = Vec::from_iter(pointers);
    assert!(pointers.len() > 5, "{text}");
    assert!(
        !text.lines().any(|line| line.contains("OpLoad") && pointers.iter().any(|id| line.ends_with(id))),
        "{text}"
    );
}

#[test]
fn a_payload_needs_no_location_in_a_module() {
    let folder = shaders();
    let strip = "spirv-dis a.spv | grep -v ' Location ' | spirv-as --target-env vulkan1.2 -o bare.spv -";
    folder.shell(&format!("{GLSLANG} rays.rgen -o a.spv && {strip}")).output();
    let text = listing(&folder, "bare.spv");
    let traced = Vec::from_iter(
        text.lines().filter(|line| line.contains("OpTraceRayKHR")).filter_map(|line| line.rsplit(' ').next()),
    );
    assert!(traced.ends_with(&["%first", "%second"]), "{text}");
}

#[test]
fn integer_dot_products_keep_their_signs() {
    let folder = shaders();
    let count = |text: &str| {
        ["SDot", "UDot", "SUDot", "UDotAccSat", "SUDotAccSat"].map(|op| text.matches(&format!("Op{op} ")).count())
    };
    assert_eq!(count(&listing(&folder, "integer-dots.comp")), [2, 2, 2, 1, 2]);
    folder.shell("lunargoo a.spv -o again.comp").output();
    assert_eq!(count(&listing(&folder, "again.comp")), [2, 2, 2, 1, 2]);
}

#[test]
fn a_look_up_with_no_row_keeps_its_name_for_a_target() {
    let text = "#version 450\n#extension GL_AMD_texture_gather_bias_lod : require\nuniform sampler2D s;\nout vec4 c;\n\
                void main() { c = textureGatherLodAMD(s, vec2(0.5), 1.0); }";
    assert_has(&Folder::with(&[("a.frag", text)]).run("--target 460 a.frag").output(), &["textureGatherLodAMD(s,"]);
}

#[test]
fn reflection_lists_what_rays_need() {
    let folder = shaders();
    folder.run("--emit reflect rays.rgen -o a.json").output();
    let report = folder.json("a.json");
    assert_eq!(report["acceleration_structures"][0]["binding"], 0);
    assert_eq!(report["shader_records"][0]["members"][1]["offset"], 4);
    assert_eq!(report["payloads"][2]["qualifiers"][0], "callableDataEXT");
    assert_eq!(report["storage_blocks"].as_array().unwrap().len(), 1);
}

#[test]
fn what_cannot_be_done_with_these_stages_is_refused() {
    let folder = shaders();
    for (arguments, message) in [
        ("--target 460 quads.mesh", "a `mesh` shader needs the target vulkan"),
        ("--target 310es rays.rmiss", "a `rmiss` shader needs the target vulkan"),
        ("--target 460 ray-query.comp", "needs the target vulkan"),
        ("--link quads.mesh per-primitive.frag --out-dir out", "cannot be linked"),
        ("--flip-y quads.mesh", "cannot convert the positions of a mesh shader"),
    ] {
        assert_has(&folder.run(arguments).fails(1), &[message]);
    }
}

#[test]
fn only_stages_that_can_have_a_binding_of_their_own_precompute() {
    let with = |extension: &str, rest: &str| {
        format!(
            "#version 460\n#extension GL_EXT_{extension} : require\nlayout(set = 0, binding = 0) uniform U {{ mat4 m, n; }};\n{rest}"
        )
    };
    let mesh = "layout(points, max_vertices = 1, max_primitives = 1) out;\n\
                void main() { gl_MeshVerticesEXT[0].gl_Position = m * n * vec4(gl_WorkGroupID, 1.0); }";
    let rays = "layout(set = 0, binding = 1) uniform accelerationStructureEXT s;\nlayout(location = 0) rayPayloadEXT vec4 p;\n\
                void main() { traceRayEXT(s, 0u, 1u, 0u, 0u, 0u, (m * n[0]).xyz, 0.0, vec3(gl_LaunchIDEXT), 9.0, 0); }";
    let folder = Folder::with(&[("a.rmiss", &with("ray_tracing", rays)), ("a.mesh", &with("mesh_shader", mesh))]);
    assert_has(&folder.run("--precompute a.mesh").output(), &["binding = 18) uniform gla_meshPrecomputed"]);
    assert_lacks(&folder.run("--precompute a.rmiss").output(), &["Precomputed"]);
}

#[test]
fn the_end_of_a_ray_is_read_again_in_the_shortest_text() {
    let text = "#version 460\n#extension GL_EXT_ray_tracing : require
        void main() { for (uint kind = 0u; kind < 2u; kind++) reportIntersectionEXT(gl_RayTmaxEXT * 0.5, kind);
            reportIntersectionEXT(gl_RayTmaxEXT * 0.25, 2u); reportIntersectionEXT(gl_RayTmaxEXT * 0.75, 3u); }";
    let output = Folder::with(&[("a.rint", text)]).run("-Os --obfuscate a.rint").output();
    assert_eq!(output.matches("reportIntersectionEXT(gl_RayTmaxEXT").count(), 3, "{output}");
}

const MESH: &str = "#extension GL_EXT_mesh_shader : require
    layout(local_size_x = 1) in; layout(triangles, max_vertices = 7, max_primitives = 2) out;";

#[test]
fn a_block_with_any_member_for_each_vertex_is_as_long_as_the_vertices() {
    let text = format!(
        "#version 460\n{MESH} layout(location = 0) out Both {{ vec4 a; perprimitiveEXT vec4 b; }} both[];
        void main() {{ SetMeshOutputsEXT(7, 2); both[6].a = vec4(1); both[0].b = vec4(2); }}"
    );
    assert_has(&listing(&Folder::with(&[("a.mesh", &text)]), "a.mesh"), &["OpTypeArray %Both %int_7"]);
}

#[test]
fn a_mesh_shader_for_es_is_refused_at_its_version() {
    let folder = Folder::with(&[("a.mesh", &format!("#version 320 es\n{MESH} void main() {{}}"))]);
    assert_has(&folder.run("a.mesh").exits(1).err, &["a.mesh:1:", "need version 450"]);
}

#[test]
fn a_whole_array_of_indices_is_stored_by_its_elements() {
    let module = r#"OpCapability MeshShadingEXT
        OpExtension "SPV_EXT_mesh_shader"
        OpMemoryModel Logical GLSL450
        OpEntryPoint MeshEXT %main "main" %indices
        OpExecutionMode %main LocalSize 1 1 1
        OpExecutionMode %main OutputLinesEXT
        OpExecutionMode %main OutputVertices 2
        OpExecutionMode %main OutputPrimitivesEXT 2
        OpDecorate %indices BuiltIn PrimitiveLineIndicesEXT
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %pair = OpTypeVector %uint 2
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %two = OpConstant %uint 2
        %pairs = OpTypeArray %pair %two
        %forth = OpConstantComposite %pair %zero %one
        %back = OpConstantComposite %pair %one %zero
        %both = OpConstantComposite %pairs %forth %back
        %pointer = OpTypePointer Output %pairs
        %indices = OpVariable %pointer Output
        %main = OpFunction %void None %signature
        %entry = OpLabel
        OpSetMeshOutputsEXT %two %two
        OpStore %indices %both
        OpReturn
        OpFunctionEnd"#;
    let steps = format!(
        "spirv-as --target-env spv1.4 a.txt -o a.spv && lunargoo a.spv -o a.mesh && {GLSLANG} a.mesh && cat a.mesh"
    );
    let output = Folder::with(&[("a.txt", module)]).shell(&steps).output();
    assert_has(&output, &["gl_PrimitiveLineIndicesEXT[1] = uvec2(1u, 0u);"]);
}
