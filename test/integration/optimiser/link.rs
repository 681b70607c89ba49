//! `--link` and `--set`.

use crate::support::{Folder, assert_has, assert_lacks};

const VERTEX: &str = "#version 330
in vec4 position; uniform float scale;
out vec4 colour; out vec3 unread; out vec2 uv; out vec2 again; out float level; flat out vec2 level_uv;
void main() {
    gl_Position = position;
    colour = vec4(position.x, exp(position.y), 0.25, position.z * scale);
    unread = sin(position.xyz);
    uv = again = level_uv = position.xy * scale;
    level = 0.5;
}";
const FRAGMENT: &str = "#version 330
in vec4 colour; in vec3 unread; in vec2 uv; in vec2 again; in float level; flat in vec2 level_uv;
out vec4 result;
void main() {
    result = vec4(colour.xzw, 1.0) + vec4(uv, again) + vec4(level_uv, 0.0, 0.0);
    if (level > 1.0) result.xyz = unread;
}";

pub fn pair(vertex: &str, fragment: &str) -> Folder {
    Folder::with(&[("p.vert", vertex), ("p.frag", fragment)])
}

/// Links the files, and asserts that the program draws the same.
#[track_caller]
pub fn link(folder: &Folder, arguments: &str) -> String {
    assert_has(&folder.run(&format!("verify --link {arguments}")).output(), &["same"]);
    folder.run(&format!("--link {arguments}")).output()
}

#[test]
fn what_no_later_stage_reads_goes() {
    let folder = pair(VERTEX, FRAGMENT);
    let output = link(&folder, "p.vert p.frag");
    assert_has(&output, &["out vec2 colour;", "in vec2 colour;", "in vec2 uv;", "flat in vec2 level_uv;", "0.25"]);
    assert_lacks(&output, &["unread", "again", "float level", "sin(", "exp("]);
    assert_eq!(folder.run("--link --disable cross-stage p.vert p.frag").output(), folder.run("p.vert p.frag").output());
}

#[test]
fn what_transform_feedback_captures_stays() {
    let output = pair(VERTEX, FRAGMENT).run("--link --keep unread,colour p.vert p.frag").output();
    assert_has(&output, &["out vec4 colour;", "exp(", "unread = sin("]);
    let captured = VERTEX.replace("330", "440").replace("out vec3 unread", "layout(xfb_offset = 0) out vec3 unread");
    assert_has(
        &pair(&captured, &FRAGMENT.replace("330", "440")).run("--link p.vert p.frag").output(),
        &["unread = sin("],
    );
}

#[test]
fn an_input_that_turns_on_sample_shading_stays() {
    let [vertex, fragment] =
        [VERTEX, FRAGMENT].map(|text| text.replace("330", "400").replace("in float level", "sample in float level"));
    assert_has(
        &pair(&vertex, &fragment).run("--link p.vert p.frag").output(),
        &["sample in float level;", "level = 0.5"],
    );
}

#[test]
fn five_stages_are_trimmed_from_end_to_end() {
    let stages = [
        ("p.vert", "in vec4 position; out vec4 a; out vec4 waste; out float gain;
            void main() { gl_Position = position; a = vec4(position.xy, tan(position.zw)); waste = sin(position); gain = 2.0; }"),
        ("p.tesc", "layout(vertices = 3) out; in vec4 a[]; in vec4 waste[]; in float gain[];
            out vec4 b[]; out vec4 waste2[]; patch out float gain2; out float scratch[];
            void main() {
                gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                scratch[gl_InvocationID] = a[gl_InvocationID].x;
                barrier();
                b[gl_InvocationID] = a[gl_InvocationID] + scratch[(gl_InvocationID + 1) % 3];
                waste2[gl_InvocationID] = waste[gl_InvocationID];
                gain2 = gain[0];
                gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 2.0;
            }"),
        ("p.tese", "layout(triangles) in; in vec4 b[]; in vec4 waste2[]; patch in float gain2;
            out Data { vec4 c; vec4 waste3; } data;
            void main() {
                gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
                data.c = (b[0] * gl_TessCoord.x + b[1] * gl_TessCoord.y) * gain2;
                data.waste3 = waste2[0];
            }"),
        ("p.geom", "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
            in Data { vec4 c; vec4 waste3; } data[]; out vec4 d; out vec4 waste4; flat out int corner;
            void main() {
                for (int i = 0; i < 3; i++) {
                    gl_Position = gl_in[i].gl_Position; d = data[i].c; waste4 = data[i].waste3; corner = i;
                    EmitVertex();
                }
            }"),
        ("p.frag", "in vec4 d; flat in int corner; out vec4 result; void main() { result = vec4(d.xy, corner, 1.0); }"),
    ];
    let folder = Folder::with(&[]);
    stages.iter().for_each(|(name, text)| folder.write(name, format!("#version 410\n{text}")));
    let output = link(&folder, "p.vert p.tesc p.tese p.geom p.frag");
    assert_has(&output, &["out vec2 a;", "out vec2 b[];", "in vec2 d;", "scratch[", "in int corner;"]);
    assert_lacks(&output, &["sin(", "tan(", "gain", "waste2", "waste4", ".waste3"]);
}

#[test]
fn an_output_that_its_own_stage_reads_back_keeps_its_value() {
    let vertex = "attribute vec4 position; uniform int i; varying vec4 steps[3]; varying vec4 colour;
        void main() { gl_Position = steps[0] = position; steps[1] = steps[2] = -position; colour = steps[i]; }";
    let output =
        link(&pair(vertex, "varying highp vec4 colour; void main() { gl_FragColor = colour; }"), "p.vert p.frag");
    assert_lacks(&output, &["varying vec4 steps"]);
}

#[test]
fn mismatched_interfaces_are_refused() {
    for (from, to, message) in [
        ("in vec2 again", "in vec2 other", "`other` is read here, but is no output of the vertex shader"),
        ("in float level", "flat in float level", "`level` is `flat` in only one of"),
        ("in vec3 unread", "flat in ivec3 unread", "`unread` is a ivec3 here, but a vec3 in the vertex shader"),
        ("out vec4 result", "uniform int scale; out vec4 result", "`scale` is a int here, but a float"),
    ] {
        let fragment = FRAGMENT
            .replace(from, to)
            .replace("uv, again", if to.ends_with("other") { "uv, other" } else { "uv, again" });
        assert_has(&pair(VERTEX, &fragment).run("--link p.vert p.frag").fails(1), &[message, "p.frag:"]);
    }
}

const LIGHTS: &str = "#version 330
struct Light { int kind; vec3 colour; };
uniform Light lights[2]; uniform int count; uniform bool fog; uniform vec3 tint; uniform sampler2D image;
layout(std140) uniform Look { float gain; float lift; } look;
in vec3 normal; out vec4 result;
void main() {
    vec3 sum = vec3(look.lift);
    for (int i = 0; i < count; i++) sum += lights[i & 1].kind == 0 ? lights[i & 1].colour : sin(normal);
    if (fog) sum *= exp(normal);
    result = vec4(sum * tint * look.gain, 1.0);
}";

#[test]
fn a_uniform_that_is_set_takes_its_branches_with_it() {
    let folder = Folder::with(&[("x.frag", LIGHTS)]);
    let set = "--set fog=false --set tint=1,0.5,2 --set Look.gain=3 --set lights[0].kind=0";
    let output = folder.run(&format!("{set} --set count=1 x.frag")).output();
    assert_lacks(&output, &["fog", "tint", "count", "exp(", "sin(", "for (", "look.gain"]);
    assert_has(&output, &["float gain;", "lights[0].colour"]);
    // The loop stays, and must still see the element that was set.
    assert_has(&folder.run(&format!("verify {set} x.frag")).output(), &["same"]);
}

#[test]
fn a_bad_value_is_refused_and_an_unknown_name_is_reported() {
    let folder = Folder::with(&[("x.frag", LIGHTS)]);
    for (set, reason) in
        [("tint=1,2", "takes 3 numbers"), ("count=1.5", "`1.5` is no int"), ("image=0", "only numbers")]
    {
        assert_has(&folder.run(&format!("--set {set} x.frag")).fails(1), &[reason, "x.frag:3"]);
    }
    assert_has(&folder.run("--set tnit=1 x.frag").exits(0).err, &["no uniform or specialisation constant `tnit`"]);
}

#[test]
fn a_program_with_no_position_or_no_colour_keeps_its_outputs() {
    let no_colour = pair(VERTEX, "#version 330\nvoid main() {}");
    let no_position = pair(&VERTEX.replace("gl_Position = position;", ""), FRAGMENT);
    let one_position = pair(&VERTEX.replace("gl_Position = position;", "gl_Position = vec4(0.0);"), FRAGMENT);
    for folder in [no_colour, no_position, one_position] {
        assert_has(&folder.run("--link p.vert p.frag").output(), &["out vec4 colour;", "unread = sin("]);
    }
}

#[test]
fn a_misspelt_name_to_keep_is_refused() {
    assert_has(&pair(VERTEX, FRAGMENT).run("--link --keep unraed p.vert p.frag").fails(1), &["`unraed`", "no output"]);
}

#[test]
fn a_constant_that_is_not_always_written_is_still_sent() {
    let output =
        pair(&VERTEX.replace("level = 0.5", "if (scale > 0.0) level = 0.5"), FRAGMENT).run("--link p.vert p.frag");
    assert_has(&output.output(), &["in float level;", "level > 1.0"]);
}
