//! What `--precompute` moves and what it must leave.

use lunargoo::{Compiler, Options, Precomputation, Source, Stage, Uniform, Values};
use serde_json::json;

use crate::support::{Folder, assert_has, assert_lacks, golden_source};

const HEAD: &str = "#version 430
uniform mat4 P, V, M; uniform vec4 a, b; uniform float s, t; uniform int n; uniform vec3 list[4];
in vec4 v; out vec4 o;
";

fn work(name: &str, text: &str) -> Precomputation {
    let mut options = Options::default();
    options.precompute = true;
    let source = Source::new(name, Stage::from_path(name).unwrap(), text);
    Compiler::new(options).compile(&[source]).unwrap().stages[0].precomputation().unwrap().clone()
}

fn translated(name: &str, text: &str, options: &str) -> String {
    Folder::with(&[(name, text)]).run(&format!("--precompute {options} {name}")).output()
}

/// The code after the declarations. The driver must find it the same as its source.
#[track_caller]
fn checked(name: &str, code: &str) -> String {
    let folder = Folder::with(&[(name, &format!("{HEAD}{code}"))]);
    assert_has(&folder.run(&format!("verify -j1 --precompute {name}")).output(), &["same"]);
    folder
        .run(&format!("--precompute {name}"))
        .output()
        .split_once("\n\nvoid main")
        .map(|parts| parts.1.to_owned())
        .unwrap()
}

fn body(body: &str) -> String {
    let output = translated("x.frag", &format!("{HEAD}void main() {{ {body} }}"), "");
    output.split_once("void main").unwrap().1.to_owned()
}

fn new_uniforms(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.starts_with("uniform") && line.contains("gla_")).collect()
}

#[test]
fn a_chain_of_matrices_is_one_uniform_that_is_computed_in_the_order_written() {
    let text = format!("{HEAD}void main() {{ gl_Position = P * V * M * v; }}");
    assert_has(&translated("x.vert", &text, ""), &["uniform mat4 gla_vert0;", "gl_Position = gla_vert0 * v;"]);
    let (work, mut dice) = (work("x.vert", &text), fastrand::Rng::with_seed(2));
    let given: [Vec<f32>; 3] = std::array::from_fn(|_| (0..16).map(|_| dice.f32() * 2e3 - 1e3).collect());
    let product = |x: &[f32], y: &[f32]| -> Vec<f32> {
        (0..16).map(|at| (0..4).map(|k| x[k * 4 + at % 4] * y[at / 4 * 4 + k]).sum()).collect()
    };
    let value_of = |input: &Uniform| Some(Values::Float(given["PVM".find(&input.name)?].clone()));
    assert_eq!(work.evaluate(value_of).unwrap(), [Values::Float(product(&product(&given[0], &given[1]), &given[2]))]);

    for wrong in [None, Some(Values::Float(vec![0.0; 9])), Some(Values::Int(vec![0; 16]))] {
        let error = work.evaluate(|_| wrong.clone()).unwrap_err();
        assert_eq!(error.to_string(), "the uniform `P` needs the values of a `mat4`");
    }
}

#[test]
fn the_host_computes_what_the_driver_does() {
    let folder = Folder::with(&[("all.frag", super::host_code::EVERYTHING)]);
    for name in ["chain.vert", "hash.frag", "block.vert"] {
        folder.write(name, golden_source(&format!("precompute/{name}")));
    }
    let report = folder.run("verify -j1 --precompute -t all.frag chain.vert hash.frag block.vert").output();
    assert_has(&report, &["4 same"]);
    let geometry = "o = v * (vec4(cross(a.xyz, b.xyz), determinant(M)) + reflect(a, b) + refract(a, b, s) + faceforward(a, b, a)
        + mix(a, b, s) + sign(a) * step(a, b) + ceil(a) + trunc(b) + fract(a) + (a * outerProduct(a, b)) + radians(b) + inversesqrt(abs(a)));";
    assert_has(&checked("x.frag", &format!("void main() {{ {geometry} }}")), &["o = v * gla_frag0;"]);
}

#[test]
fn inputs_go_by_the_names_that_opengl_gives_them() {
    let text = "#version 430
        struct Light { float reach[2]; }; uniform Light lights[3];
        uniform Named { layout(row_major) mat2x3 m; } named[2]; uniform Nameless { bvec2 flags; uint count; };
        in float v; out float o;
        void main() { o = v * exp(lights[2].reach[1] + named[1].m[1].z + float(flags.y) + float(count)); }";
    let work = work("x.frag", text);
    let inputs: Vec<String> =
        work.inputs().iter().map(|input| format!("{} {}", input.type_name(), input.name)).collect();
    assert_eq!(inputs, ["float[2] lights[2].reach", "mat2x3 Named[1].m", "bvec2 flags", "uint count"]);
    let mut given = [
        Values::Float(vec![9.0, -8.0]),
        Values::Float(vec![9.0, 9.0, 9.0, 9.0, 9.0, 4.0]),
        Values::Bool(vec![false, true]),
        Values::Uint(vec![3]),
    ]
    .into_iter();
    assert_eq!(work.evaluate(|_| given.next()).unwrap(), [Values::Float(vec![1.0])]);
}

#[test]
fn work_moves_out_of_loops_branches_and_functions() {
    let code = "void main() {
        float k; switch (n) { case 1: k = exp(s); break; case 2: k = log(abs(t) + 1.0); break; default: k = s < t ? atan(t) : 2.0; }
        o = vec4(0.0);
        for (int i = 0; i < int(v.x * 4.0) % 8; i++) if (v.y > 0.0) o = o * v + normalize(a) * k;
    }";
    assert_lacks(&checked("x.frag", code), &["exp(", "log(", "atan(", "normalize(", "switch"]);
    // Which side a pixel takes is its own affair.
    let mixed =
        checked("x.frag", "void main() { float k; if (v.x > 0.5) k = exp(s); else k = atan(t); o = v * exp2(k); }");
    assert_has(&mixed, &["v.x", "exp2("]);
    assert_lacks(&mixed, &["exp(", "atan("]);

    let long = "x = sin(x) * x.yzwx + cos(x);".repeat(20);
    let code = format!(
        "{HEAD}vec4 f(vec4 x, float k, float j) {{ {long} return x * exp(k) * tan(j) * sqrt(s); }}
        void main() {{ o = f(v, t, s) + f(v.wzyx, t, t); }}"
    );
    let output = translated("x.frag", &code, "");
    assert_has(&output, &["vec4 f(", "tan("]);
    assert_lacks(&output, &["exp(", "sqrt("]);
}

#[test]
fn a_division_becomes_a_product_unless_its_last_bit_can_show() {
    assert_lacks(&checked("x.frag", "void main() { o = v / s + smoothstep(a, b, v); }"), &["/", "(a, b"]);
    assert_lacks(&checked("x.vert", "void main() { gl_Position = v / s; o = v.wzyx / s; }"), &["gla_"]);
    assert_has(&body("o = floor(v / s);"), &["v / s"]);
    assert_has(&body("o = vec4(v.x / s >= 1.0);"), &["v.x / s"]);
}

#[test]
fn what_a_step_can_magnify_stays_on_the_gpu() {
    for (code, kept) in [
        ("o = v * fract(sin(t) * 43758.5);", "sin(t)"),
        ("o = v * fract(sin(dot(mat2(cos(t), s, -s, 1.0) * v.xy, vec2(12.9, 78.2))) * 43758.5);", "cos(t)"),
        ("o = fract(sin(v + t * s) * 43758.5);", "t * s"),
        ("o = vec4(ivec4(v * exp(t)));", "exp(t)"),
        ("o = v; if (s / t > 0.5) o = sin(v);", "s / t"),
        ("o = v; for (float x = 0.0; x < 1.0; x += 1.0 / s) o *= v;", "1.0 / s"),
        ("float c = dot(normalize(a), b); o = v * sqrt(1.0 - c * c);", "normalize(a)"),
        ("o = v * mod(s, t);", "mod(s, t)"),
        ("o = v * round(s);", "round(s)"),
    ] {
        assert_has(&body(code), &[kept]);
    }
    // These have one result wherever they are computed.
    assert_lacks(&body("o = v * exp(floor(s * t) + 1.0);"), &["floor", "exp"]);
    let strict =
        translated("x.frag", &format!("{HEAD}void main() {{ o = v * sin(t) * floor(s - t); }}"), "--float strict");
    assert_has(&strict, &["sin(t)", "gla_frag0"]);
}

#[test]
fn a_flat_output_keeps_the_gpu_s_bits() {
    let text = format!("{HEAD}flat out float seed; void main() {{ gl_Position = v; seed = sin(t); o = v * cos(t); }}");
    let output = translated("x.vert", &text, "");
    assert_has(&output, &["sin(t)"]);
    assert_lacks(&output, &["cos(t)"]);
}

#[test]
fn a_hash_keeps_the_gpu_s_bits_of_what_a_position_takes_from_the_host() {
    let long = "x = x * x + v.y;".repeat(40);
    for hashed in [
        "fract(dot(vec2(sway, v.x), vec2(12.9, 78.2)))",
        "fract((v.x > 0.0 ? sway : v.y) * 43758.5)",
        "hash(sway) + hash(v.x) + hash(v.z)",
    ] {
        let text = format!(
            "{HEAD}float hash(float x) {{ {long} return fract(x); }}
            void main() {{ float sway = sin(t); gl_Position = v * vec4(sway, v.xyz); o = vec4({hashed}); }}"
        );
        assert_has(&translated("x.vert", &text, ""), &["sin(t)", "vec4(gla_vert0, v.xyz)"]);
    }
}

#[test]
fn the_host_takes_a_denormal_for_zero_as_a_gpu_does() {
    let text = format!("{HEAD}void main() {{ o = v * (s != 0.0 ? exp(t) : floor(-s) + sign(s)); }}");
    let value_of = |input: &Uniform| Some(Values::Float(vec![if input.name == "s" { 1e-42 } else { 0.0 }]));
    assert_eq!(work("x.frag", &text).evaluate(value_of).unwrap(), [Values::Float(vec![0.0])]);
}

#[test]
fn a_test_at_16_bits_stays_with_what_it_guards() {
    let shader = |precision: &str, code: &str| {
        let head = format!("#version 300 es\nprecision {precision} float; uniform float s, t; in vec4 v; out vec4 o;");
        translated("x.frag", &format!("{head} void main() {{ {code} }}"), "")
    };
    for (code, kept) in [
        ("o = v; if (s < 1.0 && t > 0.0 && s != t) o = floor(v / (1.0 - s));", "s < 1.0"),
        ("o = v * exp(fract(s * 7.0));", "fract("),
    ] {
        assert_has(&shader("mediump", code), &[kept]);
        assert_lacks(&shader("highp", code), &[kept]);
    }
}

#[test]
fn a_constant_divisor_gives_the_bits_of_its_reciprocal() {
    let work = work("x.frag", &format!("{HEAD}void main() {{ o = sin(v * (s / 3.0)); o.x *= exp(s / 3.0); }}"));
    let values = work.evaluate(|_| Some(Values::Float(vec![5.0]))).unwrap();
    assert_ne!(5.0 * 3_f32.recip(), 5.0 / 3.0);
    assert!(matches!(&values[0], Values::Float(lanes) if lanes.contains(&(5.0 * 3_f32.recip()))), "{values:?}");
}

#[test]
fn a_position_s_work_moves_out_of_a_function_that_takes_a_sampler() {
    let shader = |precision: &str| {
        let long = "x = x * x.yzwx + textureLod(map, x.xy, 0.0);".repeat(30);
        format!(
            "#version 300 es\nuniform mat4 P, V; uniform lowp sampler2D heights; in vec4 v; out vec4 o;
            vec4 place({precision} sampler2D map, mat4 m, vec4 x) {{ {long} return m * V * x; }}
            void main() {{ gl_Position = place(heights, P, v); o = place(heights, V, v.wzyx); }}"
        )
    };
    assert_has(&translated("x.vert", &shader("lowp"), ""), &["gl_Position = gla_vert0"]);
    let run = Folder::with(&[("x.vert", &shader("highp"))]).run("--precompute x.vert").exits(0);
    assert_has(&run.err, &["cannot be inlined"]);
}

#[test]
fn a_step_in_a_linked_stage_counts_too() {
    let vertex = "#version 330\nuniform float t; in vec4 p; out float seed, shade;
        void main() { gl_Position = p; seed = sin(t); shade = cos(t); }";
    let fragment =
        "#version 330\nin float seed, shade; out vec4 o; void main() { o = vec4(fract(seed * 43758.5) * shade); }";
    let output =
        Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]).run("--precompute --link a.vert a.frag").output();
    assert_has(&output, &["sin(t)"]);
    assert_lacks(&output, &["cos(t)"]);
}

#[test]
fn a_step_counts_through_a_stage_in_the_middle() {
    let vertex = "#version 330\nuniform float t; in vec4 p; out float a; void main() { gl_Position = p; a = p.x / t; }";
    let geometry = "#version 330\nlayout(points) in; layout(points, max_vertices = 1) out; in float a[]; out float b;
        void main() { gl_Position = gl_in[0].gl_Position; b = a[0]; EmitVertex(); }";
    let fragment = "#version 330\nin float b; out vec4 o; void main() { o = vec4(floor(b)); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.geom", geometry), ("a.frag", fragment)]);
    assert_has(&folder.run("--precompute --link a.vert a.geom a.frag").output(), &["p.x / t"]);
}

#[test]
fn the_linker_does_not_take_a_precomputed_value_to_another_stage() {
    let vertex = "#version 430\nin vec4 p; out vec4 v; void main() { gl_Position = p; v = p; }";
    let fragment = "#version 430\nuniform mat4 A, B; in vec4 v; out vec4 o;
        void main() { mat4 m = A * B; gl_FragDepth = m[0].x * gl_FragCoord.z; o = mat4(m[1], m[0], m[3], m[2]) * v; }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]);
    assert_lacks(&folder.run("--precompute --link a.vert a.frag").output(), &["StandIn"]);
    assert_has(&folder.run("verify -j1 --precompute --link a.vert a.frag").output(), &["same"]);
}

#[test]
fn what_only_a_gpu_has_a_value_for_stays_there() {
    for kept in
        ["pow(s, t)", "pow(s, 7.0)", "acos(s)", "atan(s, t)", "atan(s, -1.0)", "uint(s)", "n / int(t)", "list[n].x"]
    {
        assert_has(&body(&format!("o = v * exp(float({kept}));")), &["exp("]);
    }
    assert_lacks(&body("o = v * pow(s, 2.2) + v.x * pow(max(t, 0.5), s);"), &["pow("]);
    // A GPU's `max` passes over NaN.
    let work = work("x.frag", &format!("{HEAD}void main() {{ o = v * max(sqrt(s), 0.25); }}"));
    assert_eq!(work.evaluate(|_| Some(Values::Float(vec![-1.0]))).unwrap(), [Values::Float(vec![0.25])]);
}

#[test]
fn what_the_application_does_not_know_is_no_input() {
    for (declaration, value) in [
        ("#version 120\nuniform float s = 2.0;", "s"),
        ("#version 120", "gl_ModelViewMatrix[0].x"),
        ("#version 120\nuniform float s;", "s * float(gl_MaxLights)"),
        (
            "#version 450\nlayout(constant_id = 0) const float K = 2.0; layout(push_constant) uniform B { float s; };",
            "s * K",
        ),
    ] {
        let text = format!("{declaration}\nvoid main() {{ gl_Position = vec4(exp({value})); }}");
        assert_eq!(work("x.vert", &text), Precomputation::default(), "{text}");
    }
}

#[test]
fn each_use_keeps_its_precision() {
    let text =
        "#version 300 es\nprecision mediump float; uniform float s; uniform highp float t; in vec2 v; out vec2 o;
        void main() { highp float wide = exp(s); o = vec2(v.x * exp(s), v.y * (sin(t) + wide)); }";
    let output = translated("x.frag", text, "");
    assert_eq!(new_uniforms(&output).len(), 2);
    assert_has(&output, &["uniform float gla_frag", "uniform highp float gla_frag"]);
    assert_lacks(
        &translated(
            "x.frag",
            "precision mediump float; uniform float s; void main() { gl_FragColor = gl_FragCoord * exp(s); }",
            "",
        ),
        &["highp", "exp("],
    );
}

/// A depth pass, and a colour pass whose other work would sway each choice that the optimiser makes.
#[test]
fn two_shaders_agree_on_a_position() {
    let turn = format!("mat4 turn(mat4 m, float x) {{ {} return m; }}", "m = m * V + sin(x) * M;".repeat(12));
    let shader = |in_loop: &str, after: &str| {
        format!(
            "{HEAD}{turn} void main() {{
                float sway = sin(t); vec4 p = v; o = v;
                for (int i = 0; i < 2; i++) {{ p.y += list[i].x * list[i].y * v.x; {in_loop} }}
                gl_Position = P * turn(M, s) * (p * sway); {after}
            }}"
        )
    };
    let depth = shader("", "");
    let colour = shader(&"o = sin(o) * o.yzwx + cos(o);".repeat(20), "o += turn(P, v.x) * v * fract(sway * 43758.5);");
    let results = [&depth, &colour].map(|text| {
        let output = translated("x.vert", text, "");
        assert_has(&output, &["gl_Position = gla_vert0 * (", "list["]);
        let numbers =
            |input: &Uniform| Some(Values::Float((0..input.count()).map(|at| 0.1 * at as f32 - 0.7).collect()));
        work("x.vert", text).evaluate(numbers).unwrap().swap_remove(0)
    });
    assert_eq!(results[0], results[1]);
    assert_lacks(&translated("x.vert", &depth, ""), &["sin("]);
    assert_has(&translated("x.vert", &colour, ""), &["sin(t)"]);
    assert_has(&translated("x.vert", &depth, "--gpu adreno"), &["gla_vert0 * ("]);
}

#[test]
fn a_position_s_work_moves_through_a_global_that_other_functions_read() {
    let long = "x = x * x.yzwx + v;".repeat(30);
    let code = format!("mat4 view; vec4 shade(vec4 x) {{ {long} return view * x; }}
        void main() {{ view = V * M; o = shade(v * 0.01) + shade(v.wzyx * 0.01); precise vec4 p = P * view * v; gl_Position = p; }}");
    assert_has(&checked("x.vert", &code), &["= gla_vert0 * v;"]);
}

#[test]
fn a_column_of_a_position_s_matrix_can_be_chosen_at_run_time() {
    assert_lacks(&checked("x.vert", "void main() { gl_Position = (P * V)[gl_VertexID & 3] * v; o = v; }"), &["P * V"]);
}

#[test]
fn a_position_with_no_room_gets_a_warning() {
    let text = "uniform mat4 P, V; uniform vec4 bones[118]; attribute vec4 v; void main() { gl_Position = P * V * bones[int(v.x)]; }";
    let run = Folder::with(&[("x.vert", text)]).run("--precompute x.vert").exits(0);
    assert_has(&run.err, &["x.vert:1", "no room"]);
    assert_lacks(&run.out, &["gla_"]);
    assert_has(&translated("x.vert", &text.replace("118", "116"), ""), &["mat4 gla_vert0"]);
}

#[test]
fn the_best_savings_get_the_room_that_the_target_has() {
    let shader = |filler: u32| {
        format!(
            "precision mediump float; uniform vec4 a, b, filler[{filler}]; varying vec4 v;
            void main() {{ gl_FragColor = v * max(a, b) * filler[0] + v.yzwx * exp(sin(a)); }}"
        )
    };
    assert_eq!(new_uniforms(&translated("x.frag", &shader(12), "")).len(), 2);
    let tight = translated("x.frag", &shader(13), "");
    assert_has(&tight, &["max("]);
    assert_lacks(&tight, &["exp("]);
    assert_lacks(&translated("x.frag", &shader(14), ""), &["gla_"]);
    assert_lacks(&translated("x.frag", &shader(14), "--target 300es"), &["exp(", "max("]);
    assert_has(&translated("x.frag", &shader(13), "--uniforms vec4-array"), &["gla_FragmentUniforms[16]"]);

    let blocks = |count: u32| {
        format!("#version 450\nlayout(set = 0, binding = 22) uniform B {{ float s; }} b[{count}]; layout(location = 0) out float o;
            void main() {{ o = exp(b[0].s); }}")
    };
    let run = Folder::with(&[("x.frag", &blocks(11))]).run("--precompute x.frag").exits(0);
    assert_has(&run.out, &["binding = 16) uniform gla_fragPrecomputed"]);
    assert_has(&run.err, &["binding 22 is taken"]);
    assert_lacks(&translated("x.frag", &blocks(12), ""), &["gla_"]);
}

#[test]
fn a_short_loop_is_unrolled_so_that_its_work_on_an_array_can_move() {
    let code = "void main() { o = v; for (int i = 0; i < 4; i++) {
        float lit = max(dot(normalize(list[i] - a.xyz), v.xyz), 0.0);
        o += sin(lit * v) * cos(o.yzwx) + v.wzyx * lit * lit + tanh(o * v) / (lit + 2.0) + exp2(v * lit - o.zwxy) * 0.01;
    } }";
    assert_lacks(&checked("x.frag", code), &["for (", "normalize("]);
    let folder = Folder::with(&[("x.frag", &format!("{HEAD}{code}"))]);
    for options in ["", "--precompute -Os"] {
        assert_has(&folder.run(&format!("{options} x.frag")).output(), &["normalize(list[i]"]);
    }
}

#[test]
fn a_branch_that_only_chooses_needs_no_uniform_for_its_test() {
    let code = "void main() { o = v * (s * t > 1.0 && t < s ? exp(t) : floor(-s) + sign(s)); }";
    assert_eq!(new_uniforms(&translated("x.frag", &format!("{HEAD}{code}"), "")), ["uniform float gla_frag0;"]);
}

#[test]
fn scalars_share_a_vector() {
    let output = translated(
        "x.frag",
        &format!("{HEAD}void main() {{ o = vec4(v.x * sin(s), v.y * exp(t), v.zw * tan(a.xy)); }}"),
        "",
    );
    assert_eq!(new_uniforms(&output), ["uniform vec4 gla_frag0;"]);
}

#[test]
fn little_is_worth_moving_for_a_driver_with_a_preamble() {
    let text = format!("{HEAD}void main() {{ o = v * max(a, b) + P * V * v; }}");
    assert_lacks(&translated("x.frag", &text, "--gpu amd"), &["max(", "P * V"]);
    assert_has(&translated("x.frag", &text, "--gpu apple"), &["max(", "mat4 gla_frag0"]);
    assert_lacks(&translated("x.frag", &text, "-O0"), &["gla_"]);
}

#[test]
fn names_are_free_and_survive_the_other_options() {
    let text = "#version 300 es\nprecision highp float; uniform float gla_frag0, shared, k; in float v; out float o;
        void main() { o = v * exp(gla_frag0 + shared * k); }";
    let folder = Folder::with(&[("x.frag", text)]);
    let options = "--precompute --obfuscate -Os --target 450 --set k=2 -f";
    folder.run(&format!("x.frag {options} -o out.frag --reflect out.json")).exits(0);
    assert_has(&folder.read("out.frag"), &["gla_fragx0"]);
    assert_eq!(
        folder.json("out.json")["precomputed"],
        json!([{"name": "gla_fragx0", "type": "float", "from": ["gla_frag0", "shared"]}])
    );
}

#[test]
fn reflection_says_what_is_no_longer_read() {
    let folder = Folder::with(&[("x.vert", &golden_source("precompute/block.vert"))]);
    folder.run("x.vert --precompute --emit spirv -o x.spv --reflect x.json").exits(0);
    folder.shell("spirv-val --target-env vulkan1.1 x.spv").exits(0);
    let report = folder.json("x.json");
    assert_eq!(report["uniform_blocks"][0]["used"], false);
    assert_eq!(report["uniform_blocks"][1]["binding"], 18);
    let members = report["push_constants"][0]["members"].as_array().unwrap();
    assert_eq!(members.iter().map(|member| member["used"] == true).collect::<Vec<_>>(), [false, true]);
    assert_eq!(report["precomputed"][0]["from"], json!(["Camera.projection", "Camera.view", "model"]));
}

#[test]
fn one_function_serves_every_setting_of_the_macros() {
    let text = "#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n#else\nprecision mediump float;\n#endif
        uniform vec4 a; varying vec4 v;
        void main() {\n#ifdef FOG\ngl_FragColor = v * exp(a);\n#else\ngl_FragColor = v * sin(a);\n#endif\n}";
    let folder = Folder::with(&[("x.frag", text)]);
    let glsl = folder.run("--precompute --keep-macro FOG x.frag").output();
    assert_has(&glsl, &["v * gla_frag0", "v * gla_frag1", "GL_FRAGMENT_PRECISION_HIGH"]);
    assert_lacks(&glsl, &["gla_frag2"]);
    let host = folder.run("--precompute --keep-macro FOG --emit host-js x.frag").output();
    assert_has(&host, &["gla_frag0", "gla_frag1", "Math.exp", "Math.sin"]);
    assert_lacks(&host, &["gla_frag2"]);

    // In a block, each has a place of its own.
    let host =
        folder.run("--precompute --keep-macro FOG --target 300es --uniforms block --emit host-js x.frag").output();
    assert_has(&host, &["\"gla_frag0\", offset: 16", "\"gla_frag1\", offset: 32"]);
    folder.write("y.frag", "#version 330\nlayout(std140) uniform B {\n#ifdef FOG\nvec4 fog;\n#endif\nvec4 a; };\nout vec4 o; void main() { o = a; }");
    assert_has(&folder.run("--keep-macro FOG --emit host-c y.frag").fails(1), &["y.frag:3", "layout of `B`"]);
}

#[test]
fn a_module_warns_if_host_code_must_come_from_its_own_run() {
    let shader = |filler: u32| {
        format!(
            "#version 100\nprecision mediump float; uniform vec4 a, filler[{filler}];
            void main() {{ gl_FragColor = gl_FragCoord * exp(a) * filler[0]; }}"
        )
    };
    let folder = Folder::with(&[("roomy.frag", &shader(1)), ("full.frag", &shader(15))]);
    assert_lacks(&folder.run("--precompute --emit spirv roomy.frag -o x.spv").exits(0).err, &["--host"]);
    assert_has(&folder.run("--precompute --emit spirv full.frag -o x.spv").exits(0).err, &["--host"]);
    assert_lacks(&folder.run("--precompute --emit spirv full.frag -o x.spv --host x.h").exits(0).err, &["--host"]);
    assert_has(&folder.read("x.h"), &["gla_frag0"]);
}
