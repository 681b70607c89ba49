//! Real WebGL, in headless Chromium, compiles and links what `--target 100` and `--target 300es` give.

use serde_json::json;

use crate::support::{Folder, assert_has, assert_lacks, lunargoo};

const SKINNING: &str = "\
#version 430
uniform mat4 bones[20];
uniform Camera { mat4 view; };
in vec4 position, weights, joints;
out Surface { vec3 normal; vec2 uv; } surface;
void main() {
    mat4 skin = mat4(0.0);
    for (int i = 0; i < 4; i++) skin += bones[int(joints[i])] * weights[i];
    surface.normal = transpose(inverse(mat3(skin))) * position.xyz;
    surface.uv = round(position.xy);
    gl_Position = view * skin * position;
}
";

const LIGHTS: &str = "\
#version 430
uniform vec4 lights[120];
uniform int count;
uniform float webgl_gain, fog__depth;
in Surface { vec3 normal; vec2 uv; } surface;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec2 slope;
vec4 gather(vec3 normal) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 60; i++) {
        if (i >= count) return sum;
        int first = 2 * i;
        if (lights[first].w < 0.0) continue;
        sum += lights[first + 1] * pow(max(dot(lights[first].xyz, normal), 0.0), lights[first].w);
    }
    return sum * 0.5;
}
void main() {
    colour = gather(normalize(surface.normal));
    vec2 _webgl_step = fwidth(surface.uv) * webgl_gain;
    slope = _webgl_step * _webgl_step + fog__depth;
}
";

const QUAD: &str = "\
#version 330
in vec4 position;
out vec2 uv;
out vec4 value;
out vec3 direction;
void main() { uv = position.xy; value = position * 2.0; direction = position.zyx; gl_Position = position; }
";

const BLUR: &str = "\
precision mediump float;
uniform sampler2D texture, layers[3];
varying vec2 uv;
void main() {
    vec4 sample = vec4(0.0);
    for (float x = -1.0; x <= 1.0; x += 0.03125)
        for (int y = 40; y > -40; y -= 2) sample += texture2D(texture, uv + vec2(x, y));
    for (int i = 0; i < 3; i++) sample *= texture2D(layers[i], uv);
    gl_FragColor = sample;
}
";

/// The long index must stay in its brackets, and the last product must not come before the loop's test.
const CHOICES: &str = "\
precision highp float;
uniform vec4 table[60];
uniform mat4 P, V;
varying vec4 value;
void main() {
    vec4 sum = value;
    mat4 chosen = P;
    for (int i = 0; i < 50; i++) {
        sum += table[i < 25 ? i / 2 + i / 3 - i / 5 + i / 7 + i / 11 + i / 13 + i / 17 : i / 4 + i / 6 + i / 9];
        if (sum.x > 4.0) { chosen = V * V; break; }
    }
    gl_FragColor = chosen * vec4(value.xyz, 1.0);
}
";

/// The step and the index each equal a lane of a vector that is not made of counters.
const LANES: &str = "\
precision highp float;
uniform vec4 table[60];
varying vec4 value;
void main() {
    vec4 sum = value;
    for (float f = 0.0; f < 50.0; f += 1.0) {
        vec2 next = vec2(f, sum.y) + 1.0, middle = vec2(f, sum.z) * 0.5;
        sum = sin(vec4(next, middle)) + table[int(f * 0.5)] + sum * dot(next, middle);
    }
    gl_FragColor = sum;
}
";

const UNBOUNDED: &str = "\
#version 330
uniform int count;
out vec4 colour;
void main() {
    vec4 sum = gl_FragCoord;
    for (int i = 0; i < count; i++) sum = sin(sum);
    colour = sum;
}
";

/// Leaves the results in the page, as JSON.
const SCRIPT: &str = "
const gl = document.createElement('canvas').getContext(context);
for (const name of gl.getSupportedExtensions()) gl.getExtension(name);
document.body.textContent = JSON.stringify(programs.map(sources => {
    const program = gl.createProgram();
    const logs = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((stage, index) => {
        const shader = gl.createShader(stage);
        gl.shaderSource(shader, sources[index]);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
        return gl.getShaderInfoLog(shader);
    });
    gl.linkProgram(program);
    return gl.getProgramParameter(program, gl.LINK_STATUS) ? 'linked' : logs.join('') + gl.getProgramInfoLog(program);
}));
";

/// For each pair of a vertex and a fragment shader: `linked`, or else the browser's complaints.
fn link(context: &str, programs: &[[String; 2]]) -> Vec<String> {
    let data = format!("const context = {}, programs = {};", json!(context), json!(programs));
    let page = "<body><script src=link.js></script>";
    let folder = Folder::with(&[("link.html", page), ("link.js", &(data + SCRIPT))]);
    let streams = folder.browse("link.html");
    let body = streams.out.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let results: Option<Vec<String>> = body.and_then(|(text, _)| serde_json::from_str(text).ok());
    let results = results.unwrap_or_else(|| panic!("no {context}:\n{}{}", streams.out, streams.err));
    assert_eq!(results.len(), programs.len());
    results
}

fn translate(options: &str, stage: &str, source: &str) -> String {
    let streams = Folder::with(&[]).pipe(&format!("{options} --stage {stage} -"), source).exits(0);
    assert_lacks(&streams.err, &["WebGL 1 will refuse"]);
    streams.out
}

fn assert_all_link(context: &str, target: &str) {
    let mut programs = Vec::new();
    for level in ["-O0", "-O2"] {
        let options = format!("{level} --target {target}");
        let quad = translate(&options, "vert", QUAD);
        programs.push([translate(&options, "vert", SKINNING), translate(&options, "frag", LIGHTS)]);
        programs.extend([BLUR, CHOICES, LANES].map(|source| [quad.clone(), translate(&options, "frag", source)]));
        for name in ["appendix-a", "arrays", "indices", "integers", "new-spellings", "rounding", "switch"] {
            programs.push([quad.clone(), lunargoo(&format!("{options} test/targets/{name}.frag")).output()]);
        }
    }
    for ([vertex, fragment], result) in programs.iter().zip(link(context, &programs)) {
        assert_eq!(result, "linked", "\n{vertex}\n{fragment}");
    }
}

#[test]
fn webgl_1_links_the_output_for_100() {
    assert_all_link("webgl", "100");
}

#[test]
fn webgl_2_links_the_output_for_300es() {
    assert_all_link("webgl2", "300es");
}

/// The stages share no name of a varying, and use one name for two blocks.
#[test]
fn webgl_2_links_a_vulkan_program() {
    let folder = Folder::with(&[]);
    let out = folder.path("out");
    let out = shlex::try_quote(out.to_str().unwrap()).unwrap();
    lunargoo(&format!("--target 300es test/apis/materials.vert test/apis/materials.frag --out-dir {out}")).exits(0);
    let program = ["vert", "frag"].map(|stage| folder.read(&format!("out/materials.{stage}")));
    assert_eq!(link("webgl2", &[program]), ["linked"]);
}

/// So the browser does enforce Appendix A, and the warning is true.
#[test]
fn webgl_1_refuses_the_loop_that_we_warn_of() {
    let streams = Folder::with(&[("loop.frag", UNBOUNDED)]).run("--target 100 loop.frag").exits(0);
    assert_has(&streams.err, &["WebGL 1 will refuse this loop", "loop.frag:6:"]);
    let results = link("webgl", &[[translate("--target 100", "vert", QUAD), streams.out]]);
    assert_has(&results[0], &["Loop index cannot be compared with non-constant expression"]);
}
