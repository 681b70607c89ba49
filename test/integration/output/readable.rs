//! Output that a person would keep: its names, its lines and its length.

use crate::support::{Folder, assert_has, assert_lacks};

fn source(version: &str, body: &str) -> Folder {
    let head = "precision highp float; precision highp int;
        struct Light { vec3 place; float radius; };
        uniform Light lights[4]; uniform sampler2D albedo; uniform int count;
        in vec4 a; flat in uvec2 u; out vec4 o;";
    Folder::with(&[("x.frag", &format!("#version {version}\n{head}\nvoid main() {{ {body} }}"))])
}

/// The driver must find it the same.
#[track_caller]
fn translated(version: &str, body: &str) -> String {
    let folder = source(version, body);
    assert_has(&folder.run("verify x.frag").output(), &["same"]);
    folder.run("x.frag").output()
}

#[test]
fn values_are_named_from_what_they_load_or_feed() {
    let body = "o = vec4(sin(lights[count & 3].radius), cos(lights[count & 3].radius), floor(a.xy) * floor(a.xy))
        + texture(albedo, a.xy) * texture(albedo, a.xy).w + tanh(a * a.x + a.y) * (a * a.x + a.y);";
    let output = translated("330", body);
    assert_has(&output, &["float radius = ", "vec4 albedoTexel = ", "Floor = floor(", "oPart"]);
    assert_lacks(&output, &["H_"]);
}

#[test]
fn a_value_drops_the_marks_of_the_interface() {
    let text = "#version 330\nuniform sampler2D u_NormalSampler; in vec2 v_uv; out vec4 o; void main() {
        o = texture(u_NormalSampler, fract(v_uv)) * texture(u_NormalSampler, fract(v_uv)).w + fract(v_uv).xyxy; }";
    assert_has(&Folder::with(&[("x.frag", text)]).run("x.frag").output(), &["vec4 normalTexel = ", "vec2 uvFract = "]);
}

#[test]
fn a_name_from_the_source_is_not_taken_by_another_value() {
    let body = "o.x = sin(lights[count & 3].radius) * lights[count & 3].radius; float radius = exp(a.x); o.yzw = vec3(radius, sin(radius), 0.0);";
    assert_has(&translated("330", body), &["float radius = exp("]);
}

#[test]
fn lines_break_at_120_columns_unless_the_text_is_to_be_short() {
    let table: Vec<String> = (0..90).map(|index| format!("{index}.125")).collect();
    let body = format!("const float table[90] = float[90]({}); o = a * table[count & 63];", table.join(", "));
    assert!(translated("330", &body).lines().all(|line| line.len() <= 120));
    assert!(source("330", &body).run("-Os x.frag").output().lines().any(|line| line.len() > 120));
}

#[test]
fn reversals_keep_their_few_shifts() {
    let swaps = "w = w << 16 | w >> 16; w = (w & 0x00ff00ffu) << 8 | (w & 0xff00ff00u) >> 8;";
    let bits =
        "w = (w & 0x0f0f0f0fu) << 4 | (w & 0xf0f0f0f0u) >> 4; w = (w & 0x33333333u) << 2 | (w & 0xccccccccu) >> 2;
        w = (w & 0x55555555u) << 1 | (w & 0xaaaaaaaau) >> 1;";
    for start in ["u.x * 2654435761u", "u.x * 2654435761u & 0xffffffu", "u.x & 255u"] {
        for (version, more, most) in [("300 es", "", 4), ("300 es", bits, 10), ("310 es", bits, 10)] {
            let body = format!(
                "uint w = {start}; {swaps} {more} o = vec4(w & 255u, w / 256u % 256u, w / 65536u % 256u, w / 16777216u);"
            );
            translated(version, &body);
            let output = translated(version, &format!("uint w = {start}; {swaps} {more} o = vec4(w);"));
            assert!(output.matches("<<").count() + output.matches(">>").count() <= most, "{output}");
        }
    }
}

#[test]
fn a_tree_of_ifs_sets_only_what_each_leaf_changes() {
    let body = "vec4 p = sin(a), q = vec4(0.25), r = a.wzyx;
        if (a.x < 0.5) { if (a.y < 0.5) p = textureLod(albedo, p.xy, 0.0); else q = textureLod(albedo, p.zw, 1.0); }
        else { if (a.z < 0.5) r = textureLod(albedo, p.yx, 2.0); else o = textureLod(albedo, r.xy, 3.0); }
        o = p * q + r;";
    let output = translated("330", body);
    assert!(output.matches(" = ").count() <= 8 && output.matches("0.25").count() == 1, "{output}");
}

#[test]
fn a_loop_whose_results_are_unused_goes() {
    let search = "vec4 p = a; int found = 0; for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) p = sin(p); if (p.x > 0.5) { found = 1; break; } }";
    assert_lacks(&source("330", &format!("{search} o = a;")).run("x.frag").output(), &["for (", "while"]);
    assert_has(&source("330", &format!("{search} o = a * float(found);")).run("x.frag").output(), &["break"]);
}
