//! `lunargoo verify` and `lunargoo campaign`, on Mesa's software drivers.

use std::time::Duration;

use lunargoo::{Compiler, Level, Options, Source, Stage};
use lunargoo_campaign::{Blame, Campaign, Subject};
use lunargoo_driver::Internals;
use lunargoo_verify::{Doubt, Driver, Request, Settings, Unit, Verdict, Verifier};

use crate::support::{Folder, Run, assert_has, assert_lacks};

pub const VERIFY: &str = "verify --driver llvmpipe -j1";

/// Each has one `+`, which the named output hangs on.
const STAGES: [(&str, &str, &str); 6] = [
    (
        "a.vert",
        "`Out.m`",
        "#version 330
        in vec4 p; in mat2 n; uniform Light { vec3 a; mat2 b[2]; } light; out Out { mat2 m; } o;
        void main() { o.m = n + light.b[1]; gl_Position = p * light.a.x; }",
    ),
    (
        "b.tesc",
        "`shared_value`",
        "#version 400
        layout(vertices = 3) out; in float v[]; out float w[]; patch out float shared_value;
        void main() {
            w[gl_InvocationID] = v[gl_InvocationID]; barrier(); shared_value = w[0] + w[2];
            gl_TessLevelOuter[0] = 2.0; gl_TessLevelOuter[1] = 2.0;
        }",
    ),
    (
        "c.tese",
        "`gl_Position`",
        "#version 320 es
        layout(quads) in; patch in vec4 centre;
        void main() { gl_Position = gl_in[1].gl_Position * gl_TessCoord.x + centre; }",
    ),
    (
        "d.geom",
        "`level`",
        "#version 150
        layout(lines) in; layout(points, max_vertices = 1) out; in Data { int n; } data[]; flat out int level;
        void main() { level = data[0].n + data[1].n; EmitVertex(); }",
    ),
    (
        "e.frag",
        "`gl_FragColor`",
        "precision mediump float; varying vec2 uv; uniform sampler2D map; uniform vec4 tint;
        void main() { gl_FragColor = texture2D(map, uv) + tint; }",
    ),
    (
        "f.comp",
        "`items.b`",
        "#version 310 es
        layout(local_size_x = 4) in; struct Item { float a; ivec2 b; };
        layout(std430, binding = 1) buffer Items { Item items[]; };
        layout(r32i, binding = 0) readonly uniform highp iimage2D image;
        void main() { uint i = gl_GlobalInvocationID.x; items[i].b = imageLoad(image, ivec2(i)).xx + 7; }",
    ),
];

pub fn fragment(declarations: &str, body: &str) -> String {
    format!("#version 330\nin vec4 v; out vec4 colour; {declarations}\nvoid main() {{ {body} }}\n")
}

/// What `verify` prints for each pair, with its notes.
pub fn against(pairs: &[(String, String)], status: i32) -> Vec<String> {
    let folder = Folder::with(&[]);
    for (index, (original, other)) in pairs.iter().enumerate() {
        let stage = if original.contains("gl_Position") { "vert" } else { "frag" };
        folder.write(&format!("old/{index:02}.{stage}"), original);
        folder.write(&format!("new/{index:02}.{stage}"), other);
    }
    let out = folder.run(&format!("{VERIFY} old --against new")).exits(status).out;
    out.split("old/").skip(1).map(|finding| finding.split_once(": ").unwrap().1.to_owned()).collect()
}

#[test]
fn each_stage_is_the_same_when_translated_and_different_when_broken() {
    let folder = Folder::with(&[]);
    for (name, _, text) in STAGES {
        folder.write(&format!("good/{name}"), text);
        folder.write(&format!("bad/{name}"), text.replace(" + ", " - "));
    }
    assert_has(&folder.run(&format!("{VERIFY} good")).output(), &["6 same, 0 different, 0 not judged"]);
    let out = folder.run(&format!("{VERIFY} good --against bad")).exits(1).out;
    for (name, output, _) in STAGES {
        assert_has(&out, &[&format!("{name}: different: {output} differs in")]);
    }
}

#[test]
fn the_seed_that_is_named_shows_the_difference_alone() {
    let [good, bad] = ["v", "v.x > 10.0 ? v * 2.0 : v"].map(|value| fragment("", &format!("colour = {value};")));
    let folder = Folder::with(&[("a.frag", &good), ("b", &bad)]);
    let run = |options: &str, status| folder.run(&format!("{VERIFY} a.frag --against b {options}")).exits(status).out;
    assert_has(&run("--trials 8", 1), &["with seed 7,"]);
    assert_has(&run("--seed 7 --trials 1", 1), &["with seed 7,"]);
    assert_has(&run("--trials 7", 1), &["and huge inputs,", "there, v = ("]);
    assert_eq!(run("--trials 7 --float fast", 0), "a.frag: same\n");
}

#[test]
fn what_shows_nothing_is_never_a_pass() {
    let texts = [
        fragment("", "colour = vec4(fract(v.x) > 100.0);"),
        fragment("", "if (v.x > 100.0) colour = v * 0.0 / 0.0;"),
        fragment("", "colour = v; while (gl_FragCoord.x < 100.0) colour += v;"),
        fragment("", "colour = missing;"),
    ];
    let findings = against(&texts.map(|text| (text.clone(), text)), 3);
    assert!(findings.iter().all(|finding| finding.starts_with("could not judge")), "{findings:?}");
    assert_has(&findings[0], &["the same for every input"]);
    assert_has(&findings[2], &["loops for ever"]);
}

#[test]
fn what_glsl_leaves_open_is_no_difference() {
    let pair = |declarations: &str, old: &str, new: &str| (fragment(declarations, old), fragment(declarations, new));
    let pairs = [
        pair(
            "",
            "float x; if (v.x > 0.5) x = v.y; colour = vec4(x, v.xyz);",
            "float x = v.x > 0.5 ? v.y : 3.0; colour = vec4(x, v.xyz);",
        ),
        pair("", "colour.x = v.x;", "colour = v;"),
        pair("", "colour = vec4(min(sqrt(v.x), 1.0), v.yzw);", "colour = vec4(min(sqrt(max(v.x, 0.0)), 1.0), v.yzw);"),
        pair("uniform vec4 t[2]; uniform int i;", "colour = t[i] + v;", "colour = (i < 2 ? t[i] : vec4(5)) + v;"),
        pair("", "colour = v * 0.1 * v.x / 3.0;", "colour = v * (v.x * (0.1 / 3.0));"),
    ];
    let findings = against(&pairs, 0);
    assert!(findings.iter().all(|finding| finding.starts_with("same")), "{findings:?}");
    assert_has(&findings[1], &["only 25% of the values were defined and steady for `colour`"]);
}

#[test]
fn a_broken_contract_is_a_difference() {
    let pair = |old: &str, new: &str| (fragment(old, "colour = v * u;"), fragment(new, "colour = v * u;"));
    let es = |precision: &str| {
        format!(
            "#version 300 es\nprecision highp float; in vec4 v; out vec4 c;
            void main() {{ {precision} vec4 w = v; c = w * w + w; }}"
        )
    };
    let pairs = [
        pair("uniform float u = 2.0;", "uniform float u;"),
        pair("uniform float u;", "uniform vec4 u;"),
        pair("uniform float u;", "uniform float u, extra;"),
        pair("layout(std140) uniform B { float a, u; };", "layout(std140) uniform B { float u, a; };"),
        pair("uniform float u;", "uniform float w;"),
        (es("highp"), es("mediump")),
    ];
    let parts =
        ["initialiser", "is a vec4", "`extra` is not in", "with strides", "refuses the other", "lost precision"];
    let findings = against(&pairs, 1);
    // Without F16C, llvmpipe computes mediump in 32 bits.
    let has_halves = std::fs::read_to_string("/proc/cpuinfo").is_ok_and(|info| info.contains("f16c"));
    for (finding, part) in findings.iter().zip(parts).take(if has_halves { 6 } else { 5 }) {
        assert_has(finding, &["different: ", part]);
    }
}

#[test]
fn macros_includes_and_fixed_uniforms_reach_the_original() {
    let text = "#version 330
        #extension GL_GOOGLE_include_directive : enable
        #include \"lib/a.h\"
        #include <b.h>
        #ifdef NEVER
        #include \"absent.h\"
        #endif
        in vec4 v; out vec4 colour; uniform vec2 tint; uniform bool on;
        void main() { colour = on ? scaled(v) * tint.y : v.wzyx; }";
    let header = "#pragma once\nvec4 scaled(vec4 x) { return x * SCALE; }";
    let folder = Folder::with(&[("a.frag", text), ("lib/a.h", "#include \"b.h\""), ("lib/b.h", header)]);
    folder.write("fixed.frag", fragment("", "colour = v * 1.5;"));
    let run = |options: &str| folder.run(&format!("{VERIFY} a.frag -I lib -D SCALE=3.0 {options}"));
    assert_eq!(run("").output(), "a.frag: same\n");
    assert_eq!(run("--against fixed.frag --set tint=1,0.5 --set on=true").output(), "a.frag: same\n");
    assert_has(&run("--against fixed.frag --set tint=0.5,1 --set on=true").exits(1).out, &["different"]);
}

#[test]
fn names_that_a_target_changes_are_matched() {
    let old = "#version 120
        uniform float sample; varying vec3 n;
        void main() {
            n = gl_NormalMatrix * gl_Normal * sample; gl_FrontColor = gl_LightSource[1].diffuse;
            gl_TexCoord[1] = gl_MultiTexCoord0; gl_Position = ftransform();
        }";
    let new = "#version 430
        uniform Light { vec3 a; } lights[2]; uniform float grid[2][3]; in Data { vec3 n; } data; out vec3 colour;
        void main() { colour = lights[1].a * data.n + grid[1][2] - lights[0].a * grid[0][1]; }";
    let folder = Folder::with(&[("old.vert", old), ("new.frag", new)]);
    assert_has(&folder.run(&format!("{VERIFY} old.vert --target 320es")).output(), &[": same"]);
    assert_has(&folder.run(&format!("{VERIFY} new.frag --target 100")).output(), &[": same"]);
}

#[test]
fn a_linked_program_is_judged_as_a_whole() {
    let vertex = |outputs: &str, body: &str| {
        format!("#version 330\nin vec4 p; uniform mat4 m; {outputs}\nvoid main() {{ gl_Position = m * p; {body} }}")
    };
    let folder = Folder::with(&[
        ("a.vert", &vertex("out vec4 v, unused;", "v = p * 2.0; unused = p;")),
        ("a.frag", &fragment("", "colour = v;")),
        ("moved/a.vert", &vertex("out vec4 v;", "v = p;")),
        ("moved/a.frag", &fragment("", "colour = v * 2.0;")),
        ("misplaced.vert", &vertex("out vec4 v;", "v = p * 2.0; gl_Position.z = 0.0;")),
    ]);
    let run = |options: &str, status| folder.run(&format!("{VERIFY} a.vert a.frag {options}")).exits(status).out;
    assert_eq!(run("--link --against moved", 0), "a.vert + a.frag: same\n");
    assert_has(&run("--against moved", 1), &["a.vert: different", "a.frag: different", "a.vert + a.frag: same"]);
    assert_has(&run("--link --against moved/a.vert --against a.frag", 1), &["different: `colour`"]);
    assert_has(&run("--link --against misplaced.vert --against a.frag", 1), &["different: `gl_Position`"]);
}

#[test]
fn pictures_show_where_the_sides_differ() {
    let bodies = ["colour = v;", "colour = gl_FragCoord.x < 8.0 ? v.wzyx : v;"];
    let folder = Folder::with(&[("a.frag", &fragment("", bodies[0])), ("b.frag", &fragment("", bodies[1]))]);
    folder.run(&format!("{VERIFY} a.frag --against b.frag --pictures out")).exits(1);
    folder.run(&format!("{VERIFY} b.frag --pictures out")).output();
    let read = |name: &str| std::fs::read(folder.path(&format!("out/{name}.png"))).unwrap();
    assert!(read("a.frag.original").starts_with(b"\x89PNG"));
    assert_ne!(read("a.frag.original"), read("a.frag.other"));
    assert_eq!(read("b.frag.original"), read("b.frag.other"));
    assert_ne!(read("a.frag.difference"), read("b.frag.difference"));
}

/// Unlike llvmpipe, softpipe lets a loop go on for ever.
#[test]
fn a_shader_that_hangs_costs_a_time_out() {
    let endless = fragment("", "colour = v; while (v.x < 100.0) colour += v;");
    let folder = Folder::with(&[("a.frag", &fragment("", "colour = v;")), ("b.frag", &endless)]);
    let streams = folder.run("verify --driver softpipe --timeout 1 a.frag --against b.frag").exits(3);
    assert_has(&(streams.out + &streams.err), &["could not judge: the driver gave no answer in 1 s"]);
}

#[test]
fn a_driver_that_dies_is_started_again() {
    let folder = Folder::with(&[]);
    let script = "if test -e \"$1\"; then exec \"$0\" verify --serve; fi; touch \"$1\"; kill -SEGV $$";
    let mark = folder.path("has-died").display().to_string();
    let arguments = ["-c", script, env!("CARGO_BIN_EXE_lunargoo"), &mark];
    let mut verifier = Verifier::new("sh", &arguments, Driver::Llvmpipe, Duration::from_secs(600));
    let units = vec![Unit::new(Stage::Fragment, fragment("", "colour = v;"))];
    let request = Request { original: units.clone(), other: units, settings: Settings::default() };
    assert!(
        matches!(verifier.compare(&request).verdict, Verdict::Unjudged(Doubt::NoDriver, why) if why.contains("died"))
    );
    assert_eq!(verifier.compare(&request).verdict, Verdict::Same);
}

#[test]
fn with_no_driver_it_says_what_to_install() {
    let folder = Folder::with(&[("a.frag", &fragment("", "colour = v;"))]);
    for arguments in ["verify a.frag", "campaign a.frag"] {
        let mut command = folder.command(arguments);
        command.env("__EGL_VENDOR_LIBRARY_FILENAMES", folder.path("absent.json"));
        assert_has(&Run::of(command, "").fails(3), &["could not judge", "apt install"]);
    }
}

#[test]
fn a_short_campaign_finds_nothing() {
    let folder = Folder::with(&STAGES.map(|(name, _, text)| (name, text)));
    let out = folder.run("campaign --driver llvmpipe . --mutants 2 --count 10 --generated 3").output();
    assert_has(&out, &["6 given shaders, 3 generated shaders and 12 mutants were judged", ": 0 faults"]);
    assert_lacks(&out, &["could not judge"]);
}

/// The fault takes `a < b` for `b < a`. The shader has no such comparison, but its mutants do.
#[test]
fn a_planted_fault_is_found_and_shrunk() {
    let mut options = Options::default();
    options.level = Level::None;
    let faulty = |source: &Source| {
        Compiler::default().compile_transformed(std::slice::from_ref(source), |shader| {
            let instructions = shader.functions().into_iter().flat_map(|function| function.instructions());
            for comparison in instructions.filter(|instruction| format!("{instruction:?}").contains("fcmp olt")) {
                let [left, right] = [0, 1].map(|index| comparison.operand(index));
                comparison.set_operand(0, right);
                comparison.set_operand(1, left);
            }
            Ok(())
        })
    };
    let settings = Settings { trials: 2, ..Settings::default() };
    let campaign = Campaign { plain: &Compiler::new(options), optimise: &faulty, settings, steps: 100 };
    // The fault can make a loop endless, which only llvmpipe gets out of.
    let mut verifiers = [Driver::Llvmpipe; 2].map(|driver| {
        Verifier::new(env!("CARGO_BIN_EXE_lunargoo"), &["verify", "--serve"], driver, Duration::from_secs(600))
    });
    let text = fragment("uniform int n;", "colour = v; for (int i = 0; i < n; i++) colour += v * colour.x;");
    let subject = Subject::given(Source::new("a.frag", Stage::Fragment, text));
    let mut findings = (0..5).flat_map(|seed| campaign.run(&subject, seed..seed + 1, &mut verifiers).findings);
    let finding = findings.next().expect("some mutant has a comparison");
    let (log, steps) = finding.log.expect("the fault is in a mutant");
    assert_eq!((finding.blame, steps), (Blame::Optimiser, 100));
    assert!((1..=5).contains(&log.steps.len()), "{}", log.to_json());
}

#[test]
fn a_stand_in_has_its_own_bindings_and_names() {
    let text = "#version 450\nlayout(binding = 0) uniform sampler2D map; layout(location = 1) in vec2 uv;
        layout(binding = B) uniform U { vec4 tint; };
        layout(location = 0) out vec4 c; void main() { c = texture(map, uv) * tint; }";
    // In OpenGL a sampler and a block may share a number, and one of them must then move.
    for options in ["-D B=0 --target vulkan", "-D B=1 --vulkan --target 300es"] {
        let out = Folder::with(&[("a.frag", text)]).run(&format!("{VERIFY} --trials 1 {options} a.frag")).output();
        assert_has(&out, &["a.frag: same", "stood in"]);
    }
}
