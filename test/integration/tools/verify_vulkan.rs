//! `lunargoo verify` on the system's lavapipe.

use rayon::prelude::*;

use super::verify::VERIFY;
use crate::support::{Folder, Run, assert_has, assert_lacks};

const FRAGMENT: &str = "#version 450\nlayout(location = 0) in vec4 v; layout(location = 0) out vec4 c;\n";
const GLSLANG: &str = "glslangValidator --quiet --target-env vulkan1.1";

/// Each has one `+`, which the named output hangs on.
const STAGES: [(&str, &str, &str); 6] = [
    (
        "a.vert",
        "`o.m[1]`",
        "layout(location = 0) in vec4 p; layout(location = 2) in vec2 n; layout(location = 2, component = 2) in float w;
        layout(set = 1, binding = 3, row_major) uniform Light { vec3 a; mat2 b[2]; } light;
        layout(location = 1) out Out { int k; mat2 m; } o;
        void main() {
            o.m = mat2(n, light.b[1][0] + w); o.k = gl_InstanceIndex;
            gl_Position = p * light.a.x; gl_ClipDistance[1] = w; gl_PointSize = n.y;
        }",
    ),
    (
        "b.tesc",
        "`common_value`",
        "layout(vertices = 3) out; layout(location = 0) in float v[];
        layout(location = 0) out float w[]; layout(location = 1) patch out float common_value;
        void main() {
            w[gl_InvocationID] = v[gl_InvocationID]; barrier(); common_value = w[0] + w[2];
            gl_TessLevelOuter[0] = 2.0; gl_TessLevelOuter[1] = 2.0;
        }",
    ),
    (
        "c.tese",
        "`gl_Position`",
        "layout(quads) in; layout(location = 3) patch in vec4 centre;
        void main() { gl_Position = gl_in[1].gl_Position * gl_TessCoord.x + centre; }",
    ),
    (
        "d.geom",
        "`level`",
        "layout(lines) in; layout(points, max_vertices = 1) out; layout(location = 0) in Data { int n; } data[];
        layout(location = 0) flat out int level;
        void main() { level = data[0].n + data[1].n; EmitVertex(); }",
    ),
    (
        "e.frag",
        "`id`",
        "layout(location = 0) in vec2 uv; layout(location = 1) flat in uint n; layout(binding = 0) uniform sampler2D map;
        layout(location = 0) out vec4 c; layout(location = 2) out uint id;
        void main() { if (uv.x > 0.7) discard; c = texture(map, uv); id = n + 3u; gl_FragDepth = uv.y; }",
    ),
    (
        "f.comp",
        "`items.b`",
        "layout(local_size_x = 4) in; struct Item { float a; ivec2 b; };
        layout(std430, binding = 1) buffer Items { Item items[]; };
        layout(r32i, binding = 0) readonly uniform iimage2D image;
        void main() { uint i = gl_GlobalInvocationID.x; items[i].b = imageLoad(image, ivec2(i)).xx + 7; }",
    ),
];

/// What it prints, having run on Vulkan.
#[track_caller]
fn verify(folder: &Folder, arguments: &str, status: i32) -> String {
    let out = folder.run(&format!("{VERIFY} --vulkan --trials 4 {arguments}")).exits(status).out;
    assert_lacks(&out, &["stood in"]);
    out
}

/// Of a fragment shader in which `«was|is»` has the original's words and the other's.
#[track_caller]
fn compare(text: &str, status: i32) -> String {
    let side = |at: usize| {
        let parts = text.split(['«', '»']).enumerate();
        let own: String = parts.map(|(index, part)| part.split('|').nth(at * (index % 2)).unwrap()).collect();
        format!("{FRAGMENT}{own}")
    };
    verify(&Folder::with(&[("a.frag", &side(0)), ("b.frag", &side(1))]), "a.frag --against b.frag", status)
}

#[test]
fn each_stage_is_the_same_as_its_translation_and_not_as_a_wrong_module() {
    STAGES.par_iter().for_each(|&(name, output, text)| {
        let folder = Folder::with(&[(name, &format!("#version 450\n{text}"))]);
        assert_eq!(verify(&folder, name, 0), format!("{name}: same\n"));
        let spoil =
            "spirv-dis ours.spv | sed -E 's/Op([FI])Add/Op\\1Sub/' | spirv-as --target-env vulkan1.1 -o bad.spv -";
        let ours = "lunargoo own.spv --emit spirv -o ours.spv";
        folder.shell(&format!("{GLSLANG} {name} -o own.spv && {ours} && {spoil}")).output();
        assert_eq!(verify(&folder, "own.spv --against ours.spv", 0), "own.spv: same\n");
        assert_has(&verify(&folder, "own.spv --against bad.spv", 1), &[&format!("different: {output} differs")]);
    });
}

#[test]
fn a_program_is_judged_by_its_pixels() {
    let vertex = "#version 450\nlayout(location = 0) in vec3 p; layout(push_constant) uniform P { mat4 m; };
        layout(location = 0) out vec4 v; layout(location = 1) out vec4 unread;
        void main() { gl_Position = m * vec4(p, 1.0); v = p.xyzz * 2.0; unread = v; }";
    let fragment = format!(
        "{FRAGMENT}layout(push_constant) uniform P {{ layout(offset = 64) vec4 t; }}; void main() {{ c = v * t; }}"
    );
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", &fragment), ("b.vert", &vertex.replace("2.0", "2.1"))]);
    assert_eq!(verify(&folder, "--link a.vert a.frag", 0), "a.vert + a.frag: same\n");
    let out = verify(&folder, "--link a.vert a.frag --against b.vert --against a.frag --pictures out", 1);
    assert_has(&out, &["a.vert + a.frag: different: `c` differs"]);
    assert!(folder.path("out/a.frag.program.difference.png").exists());
}

#[test]
fn each_kind_of_descriptor_is_fed() {
    let rows = [
        ("uniform sampler1DArray t", "texture(t, v.xy)"),
        ("uniform sampler3D t", "textureLod(t, v.xyz, 1.0)"),
        ("uniform samplerCubeArray t", "texture(t, v)"),
        ("uniform usampler2DArray t", "vec4(texture(t, v.xyz))"),
        ("uniform sampler2DShadow t", "vec4(texture(t, v.xyz))"),
        ("uniform sampler2DMS t", "texelFetch(t, ivec2(1), 2)"),
        ("uniform texture2D t[2]; layout(set = 2, binding = 0) uniform sampler s", "texture(sampler2D(t[1], s), v.xy)"),
        ("uniform samplerBuffer t", "texelFetch(t, int(gl_FragCoord.x))"),
        ("layout(rgba8) readonly uniform imageBuffer t", "imageLoad(t, int(gl_FragCoord.x))"),
        ("layout(rg16f) readonly uniform image3D t", "imageLoad(t, ivec3(1)).yxxy"),
        ("layout(input_attachment_index = 1) uniform subpassInput t", "subpassLoad(t)"),
        ("uniform U { float a; dvec2 b; } t[2]", "vec4(t[1].b.y)"),
        ("readonly buffer B { mat3 m[]; }", "m[2][1].xyzz"),
    ];
    rows.par_iter().for_each(|(declaration, value)| {
        let text = |then| format!("layout(binding = 1) {declaration}; void main() {{ c = {value} * «1.0|{then}»; }}");
        assert_has(&compare(&text("1.01"), 1), &["`c` differs"]);
        assert_eq!(compare(&text("1.0"), 0), "a.frag: same\n", "{declaration}");
    });
}

#[test]
fn what_is_written_to_memory_is_compared() {
    let head = "#version 450\n#extension GL_EXT_buffer_reference : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require\n";
    let rows = [
        ("layout(binding = 0, rgba8) uniform image2D t;", "imageStore(t, ivec2(1), imageLoad(t, ivec2(2)).X)", "`t`"),
        ("layout(binding = 0, rgba16ui) uniform uimageBuffer t;", "imageStore(t, 1, imageLoad(t, 2).X)", "`t`"),
        ("layout(binding = 0) buffer B { i16vec4 a, b; };", "a = b.X", "`a`"),
        ("layout(binding = 0) buffer B { u64vec4 a, b; };", "a = b.X", "`a`"),
        (
            "layout(buffer_reference) buffer R { vec4 a[]; }; layout(push_constant) uniform P { R from, to; };",
            "to.a[1] = from.a[2].X",
            "`to.a`",
        ),
    ];
    rows.par_iter().for_each(|(declarations, statement, output)| {
        let text = |lanes| format!("{head}{declarations} void main() {{ {}; }}", statement.replace('X', lanes));
        let folder = Folder::with(&[("a.comp", &text("wzyx")), ("b.comp", &text("wzxy"))]);
        assert_eq!(verify(&folder, "a.comp", 0), "a.comp: same\n");
        assert_has(&verify(&folder, "a.comp --against b.comp", 1), &[&format!("{output} differs")]);
    });
}

#[test]
fn specialisation_constants_get_other_values_than_their_defaults() {
    for (ty, default) in [("int", "3"), ("float", "0.5"), ("bool", "true")] {
        let text = format!("«layout(constant_id = 4)|» const {ty} K = {default}; void main() {{ c = v * float(K); }}");
        assert_has(&compare(&text, 1), &["`c` differs", "that seed specialises K = "]);
    }
}

#[test]
fn the_contract_with_the_application_is_compared() {
    let rows = [
        ("layout(binding = «0|1») uniform U { vec4 a; }; void main() { c = a; }", "binding 1, is not in the original"),
        ("layout(binding = 0) «uniform|buffer» U { vec4 a; }; void main() { c = a; }", "is a STORAGE_BUFFER"),
        ("layout(binding = 0) uniform U { layout(offset = «0|16») vec4 a; }; void main() { c = a; }", "`c` differs"),
        ("layout(binding = 0, «row|column»_major) uniform U { mat4 m; }; void main() { c = m * v; }", "`c` differs"),
        ("layout(location = «1|2») in vec4 w; void main() { c = w; }", "at location 2, is not in the original"),
        ("layout(location = 1) «centroid|» in vec4 w; void main() { c = w; }", "`w` has lost `Centroid`"),
        ("«layout(early_fragment_tests) in;|» void main() { c = v; }", "`EarlyFragmentTests` is lost"),
        ("layout(constant_id = 1) const int K = «2|3»; void main() { c = v * K; }", "`K` is 3 by default, and was 2"),
    ];
    rows.par_iter().for_each(|(text, message)| assert_has(&compare(text, 1), &[message]));
}

#[test]
fn special_inputs_find_a_moved_threshold() {
    assert_has(&compare("void main() { c = v.x «>=|>» 0.375 ? v : -v; }", 1), &["`c` differs", "inputs at a constant"]);
}

#[test]
fn what_the_original_leaves_undefined_is_excused() {
    let rows = [
        "void main() { float a«| = 5.0»; if (v.x > 0.5) a = v.y; c = vec4(a, v.yzw); }",
        "void main() { c = vec4(max(pow(«v.x - 0.5|abs(v.x - 0.5)», 1.5), 0.0), v.yzw); }",
        "void main() { float a[3] = float[](v.x, v.y, v.z); int i = int(v.w * 5.0); c = vec4(«a[i]|uint(i) < 3 ? a[i] : 9.0», v.yzw); }",
        "layout(push_constant) uniform P { int n; };
        void main() { c = v; for (int i = n; i != 0«| && i > -99»; i -= 2) c.x += 1.0; }",
    ];
    rows.par_iter().for_each(|text| assert_has(&compare(text, 0), &["a.frag: same"]));
}

#[test]
fn set_gives_uniforms_and_constants_their_values() {
    let text = "layout(binding = 0) uniform U { vec2 a[2]; float b; } u; layout(constant_id = 0) const int N = 2;
        void main() { c = v * u.a[1].x * N + u.b; }";
    let folder = Folder::with(&[("a.frag", &format!("{FRAGMENT}{text}"))]);
    folder.write("b.frag", format!("{FRAGMENT}{}", text.replace("u.a[1].x * N", "15.0")));
    verify(&folder, "a.frag --set u.a=1,2,3,4 --set N=5", 0);
    verify(&folder, "a.frag --set u.a=1,2,3,4 --set N=5 --against b.frag", 0);
    verify(&folder, "a.frag --set u.a=1,2,4,3 --set N=5 --against b.frag", 1);
}

#[test]
fn modules_under_a_folder_are_found_and_need_no_names() {
    let folder = Folder::with(&[(
        "a.frag",
        &format!("{FRAGMENT}layout(binding = 0) uniform U {{ vec4 a; }}; void main() {{ c = v * a; }}"),
    )]);
    folder.shell(&format!("mkdir all && {GLSLANG} -g0 a.frag -o all/a.spv")).output();
    assert_eq!(verify(&folder, "all --emit spirv", 0), "all/a.spv: same\n");
}

#[test]
fn each_entry_point_of_a_module_is_judged() {
    let fragment = |factor| format!("{FRAGMENT}void main() {{ c = v * {factor}; }}");
    let vertex = "#version 450\nlayout(location = 0) in vec4 p; void main() { gl_Position = p.wzyx; }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", &fragment("2.0")), ("b.frag", &fragment("3.0"))]);
    let compile = |name: &str| format!("{GLSLANG} {name} -e {} --source-entrypoint main -o {name}.spv", &name[2..]);
    let link = |name| format!("spirv-link --target-env vulkan1.1 a.vert.spv {name}.frag.spv -o {name}.spv");
    folder
        .shell(&[compile("a.vert"), compile("a.frag"), compile("b.frag"), link("a"), link("b")].join(" && "))
        .output();
    assert_has(&verify(&folder, "a.spv", 0), &["a.spv, entry point `vert`: same", "a.spv, entry point `frag`: same"]);
    assert_has(&verify(&folder, "a.spv --against b.spv", 1), &["`vert`: same", "`frag`: different"]);
    assert_has(&verify(&folder, "a.spv --entry frag --against b.spv", 1), &["a.spv: different: `c`"]);
}

#[test]
fn distances_are_as_long_as_they_are_indexed() {
    let text = "#version 450\nlayout(points) in; layout(points, max_vertices = 1) out;
        void main() { gl_CullDistance[1] = gl_in[0].gl_ClipDistance[2]; gl_CullDistance[0] = 1.0; EmitVertex(); }";
    assert_has(&verify(&Folder::with(&[("a.geom", text)]), "a.geom", 0), &["a.geom: same"]);
}

#[test]
fn stand_ins_serve_where_there_is_no_vulkan_driver() {
    let folder = Folder::with(&[("a.frag", &format!("{FRAGMENT}void main() {{ c = v * 2.0; }}"))]);
    let without = |options: &str| {
        let mut command = folder.command(&format!("{VERIFY} --vulkan --trials 1 {options} a.frag"));
        command.env("VK_DRIVER_FILES", folder.path("none.json"));
        Run::of(command, "")
    };
    assert_has(&without("").output(), &["a.frag: same", "not run on Vulkan: there is no Vulkan driver", "stood in"]);
    assert_has(&without("--emit spirv").exits(3).out, &["could not judge: there is no Vulkan driver"]);
}

#[test]
fn a_driver_that_hangs_takes_down_nothing_else() {
    let text = |body: &str| {
        format!(
            "#version 450\nlayout(local_size_x = 1024) in; layout(binding = 0) buffer B {{ float a[]; }};\nvoid main() {{ {body} }}"
        )
    };
    let (plain, slow) =
        ("a[1] = a[0];", "for (int i = 0; i < 60000; i++) for (int j = 0; j < 99; j++) a[j] = sin(a[j + i % 7]);");
    let folder = Folder::with(&[("all/a.comp", &text(plain)), ("all/b.comp", &text(plain))]);
    folder.write("other/a.comp", text(&slow.repeat(8)));
    folder.write("other/b.comp", text(plain));
    let out = folder.run(&format!("{VERIFY} --vulkan --timeout 5 all --against other")).exits(3).out;
    assert_has(&out, &["a.comp: could not judge: the driver gave no answer in 5 s on the other", "b.comp: same"]);
}
