//! What `--tolerance` lowers, what it must leave, and what it says of both.

use serde_json::{Value, json};

use crate::support::{Folder, assert_has, assert_lacks};

const BYTE: &str = "--gpu adreno --tolerance 0.004";
const UNIT: &str = "--target 320es --gpu adreno --tolerance 0.004 --range '*=0..1'";

/// Two products that any test below would lower, if they reached only a colour.
const SHADE: &str = "vec4 shade = a * b * tint;";

fn shader(declarations: &str, body: &str) -> Folder {
    let text = format!(
        "#version 450
layout(location = 0) in vec4 a; layout(location = 1) in vec4 b; layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Scene {{ vec4 tint; float gain; int count; vec4 lights[4]; }};
layout(binding = 1) uniform sampler2D image; {declarations}
void main() {{ {body} }}"
    );
    Folder::with(&[("x.frag", &text)])
}

fn section(folder: &Folder, options: &str) -> Value {
    let stats: Value = serde_json::from_str(&folder.run(&format!("{options} --emit stats x.frag")).output()).unwrap();
    stats["tolerance"].clone()
}

#[track_caller]
fn lowers(options: &str, declarations: &str, body: &str, evidence: &str) {
    let folder = shader(declarations, body);
    let section = section(&folder, options);
    assert!(section["lowered"].as_u64() > Some(1) && section["evidence"] == evidence, "{section:#}");
    assert_has(&folder.run(&format!("verify --trials 2 {options} x.frag")).output(), &["same", "the largest error"]);
}

/// `reason` is that of the operation that gives `shade`, if there is one, and else that of any.
#[track_caller]
fn keeps(options: &str, declarations: &str, body: &str, reason: &str) {
    let folder = shader(declarations, body);
    let section = section(&folder, options);
    let kept = section["kept"].as_array().unwrap();
    let has_it = |kept: &Value| kept["reason"] == reason;
    let is_so = kept.iter().find(|kept| kept["name"] == "shade").map_or(kept.iter().any(has_it), has_it);
    assert!(section["lowered"] == 0 && is_so, "{body}: {section}");
    assert_lacks(&folder.run(&format!("{options} x.frag")).output(), &["mediump"]);
}

#[test]
fn arithmetic_is_lowered_and_the_interface_is_not() {
    let body = format!("{SHADE} colour = shade * texture(image, a.xy);");
    lowers(UNIT, "", &body, "proved");
    let text = shader("", &body).run(&format!("{UNIT} x.frag")).output();
    let (head, main) = text.split_once("void main()").unwrap();
    assert_has(head, &["precision highp float;", "highp sampler2D"]);
    assert_lacks(head, &["mediump"]);
    assert_has(main, &["mediump vec4", "texture(image, a.xy)"]);
}

#[test]
fn a_search_settles_what_intervals_cannot() {
    let body = "colour = mix(mix(a, b, a.w) * 0.5, tint * 0.5, b.w) * (1.0 - b.w) + a * b.w * 0.5;";
    lowers(UNIT, "", body, "sampled");
}

#[test]
fn the_tolerance_limits_the_error_and_the_ranges_scale_it() {
    let body = format!("{SHADE} colour = shade;");
    keeps(&format!("{UNIT} --tolerance 0.0005"), "", &body, "error");
    keeps(&format!("{UNIT} --range tint=0..8"), "", &body, "error");
    keeps(&format!("{UNIT} --range tint=0..1e5"), "", &body, "singular");
}

#[test]
fn the_report_names_the_ranges_that_are_wanted() {
    let folder = shader("", &format!("{SHADE}\ncolour = shade * texture(image, a.xy);"));
    let options = format!("--target 320es {BYTE} --range a=0..1 --range Scene.tint=0..1");
    let section = section(&folder, &options);
    assert_eq!((&section["lowered"], &section["wants"]), (&json!(0), &json!(["b", "image"])));
    let shade = json!({ "operation": "multiply", "name": "shade", "line": 5, "reason": "no-range", "wants": ["b"] });
    assert_eq!(section["kept"][1], shade);
    folder.run(&format!("batch x.frag --out-dir out --report page.html {options}")).exits(0);
    assert_has(&folder.read("page.html"), &["Ranges wanted: b, image", "line 5: multiply `shade`: no range for b"]);
}

#[test]
fn what_reaches_more_than_a_colour_stays() {
    for (declarations, more, reason) in [
        ("", "if (shade.w < 0.5) discard;", "fragile"),
        ("", "colour += texture(image, shade.xy);", "fragile"),
        ("", "colour.x = floor(shade.x * 4.0);", "fragile"),
        ("", "colour.x = dFdx(shade.x);", "fragile"),
        ("", "gl_FragDepth = shade.x;", "precise"),
        ("layout(location = 1) out uint bits;", "bits = floatBitsToUint(shade.x);", "fragile"),
        ("layout(binding = 2) buffer Log { vec4 last; };", "last = shade;", "fragile"),
        ("", "colour.x = atan(shade.x);", "not-followed"),
    ] {
        keeps(UNIT, declarations, &format!("{SHADE} colour = shade; {more}"), reason);
    }
    keeps(UNIT, "", &format!("precise {SHADE} colour = shade;"), "precise");
}

#[test]
fn what_has_a_singularity_in_range_stays() {
    for last in ["normalize(shade)", "pow(shade, vec4(0.45))", "0.01 / shade", "shade * -log2(gain)"] {
        let body = format!("{SHADE} colour = {last};");
        keeps(UNIT, "", &body, "singular");
    }
    lowers(&format!("{UNIT} --range '*=0.9..1'"), "", &format!("{SHADE} colour = pow(shade, vec4(0.45));"), "proved");
}

#[test]
fn no_rare_input_hides_an_error() {
    for last in [
        "count == 123456 ? shade * 100.0 : shade",
        "shade * (1.0 + 100.0 * max(1.0 - abs(gain - 0.3217) * 1e4, 0.0))",
        "shade * (1.0 + 100.0 * exp(-1e7 * dot(lights[0].xy - 0.37, lights[0].xy - 0.37)))",
        "shade * (1.0 + 100.0 * pow(max(dot(normalize(lights[0].xyz), vec3(0.6, 0.0, 0.8)), 0.0), 200.0))",
    ] {
        keeps(UNIT, "", &format!("{SHADE} colour = {last};"), "error");
    }
}

#[test]
fn a_star_is_only_for_the_applications_floats() {
    keeps(UNIT, "", &format!("{SHADE} colour = shade * gl_FragCoord.x;"), "error");
    keeps(UNIT, "", &format!("{SHADE} colour = shade * float(count);"), "singular");
    let depth = format!("{SHADE} colour = shade * gl_FragCoord.z;");
    keeps(UNIT, "", &depth, "no-range");
    assert_ne!(section(&shader("", &depth), &format!("{UNIT} --range gl_FragCoord=0..1"))["lowered"], 0);
}

#[test]
fn a_precomputed_uniform_has_no_range_until_it_is_named() {
    let folder = shader("", "colour = a * b * (tint * 100.0 * gain + lights[0] * lights[1]);");
    let options = "--target 320es --gpu mali --tolerance 0.004 --precompute --range '*=0..1'";
    let section = section(&folder, options);
    assert_eq!((&section["lowered"], &section["wants"][0]), (&json!(0), &json!("gla_frag0")));
}

#[test]
fn a_range_that_matches_nothing_gets_a_warning() {
    let ranges =
        "--range 'lights[1]=0..1' --range 'Scene.t*=0..1' --range count=0..1 --range tnit=0..1 --range gla_frag0=0..1";
    let warnings = shader("", "colour = a;").run(&format!("{UNIT} {ranges} x.frag")).exits(0).err;
    assert_has(&warnings, &["`count` to give a range", "`tnit` to give a range"]);
    assert_lacks(&warnings, &["`lights", "`Scene", "`*`", "`gla_"]);
}

#[test]
fn an_unknown_index_may_pick_any_element() {
    let body = "colour = a * b * lights[count];";
    lowers(UNIT, "", body, "proved");
    keeps(&format!("{UNIT} --range 'lights[2]=0..50'"), "", body, "error");
}

#[test]
fn errors_add_up_over_trips_and_calls() {
    let rolled = format!("{UNIT} --disable unroll --disable inline");
    let fade = |trips: &str| format!("colour = a; for (int i = 0; i < {trips}; i++) colour = colour * b * tint;");
    lowers(&format!("{rolled} --tolerance 0.008"), "", &fade("2"), "proved");
    keeps(&rolled, "", &fade("30"), "error");
    keeps(&rolled, "", &fade("count"), "not-followed");
    let function = "vec4 shade(vec4 x) { return x * b * tint; }";
    lowers(&rolled, function, "colour = shade(a);", "proved");
    keeps(&rolled, function, "colour = shade(a) + texture(image, shade(b).xy);", "fragile");
}

#[test]
fn vulkan_gets_qualifiers_and_spirv_gets_decorations() {
    let folder = shader("", &format!("{SHADE} colour = shade * texture(image, gl_FragCoord.xy * tint.zw);"));
    let options = format!("--vulkan {BYTE} --range '*=0..1'");
    assert_has(&folder.run(&format!("{options} x.frag")).output(), &["mediump vec4"]);
    let from_opengl = options.replace("--vulkan", "--target vulkan");
    assert_has(&folder.run(&format!("{from_opengl} x.frag")).output(), &["mediump vec4"]);
    let line = format!("lunargoo {options} --emit spirv x.frag -o x.spv && spirv-val x.spv && spirv-dis x.spv");
    let listing = folder.shell(&line).output();
    let relaxed = |instruction: &str| -> Vec<bool> {
        let results =
            listing.lines().filter(|line| line.contains(instruction)).filter_map(|line| line.split_once(" = "));
        results.map(|(id, _)| listing.contains(&format!("OpDecorate {} RelaxedPrecision", id.trim()))).collect()
    };
    assert_eq!((relaxed("OpFMul %v4float"), relaxed("OpFMul %v2float")), (vec![true; 3], vec![false]), "{listing}");
    assert!(!relaxed("OpVariable").contains(&true), "{listing}");
}

#[test]
fn a_target_with_no_precision_and_a_gpu_with_no_gain_are_left_alone() {
    let folder = shader("", &format!("{SHADE} colour = shade;"));
    for options in ["--target 450 --gpu adreno", "--target 320es --gpu amd", "--target 320es --gpu adreno -O0"] {
        let with_tolerance = folder.run(&format!("{options} --tolerance 0.004 --range '*=0..1' x.frag")).output();
        assert_eq!(with_tolerance, folder.run(&format!("{options} x.frag")).output(), "{options}");
    }
}
