//! `--link` moves work from the fragment shader to the vertex shader.

use super::link::{link, pair};
use crate::support::{Folder, assert_has, assert_lacks, repository};

const MOVED: &str = "gla_Moved0";

/// Both stages have the `vec4`s `a` and `b`, with these qualifiers.
fn program(version: &str, [first, second]: [&str; 2], declarations: &str, colour: &str) -> Folder {
    let head = format!("#version {version}\nprecision highp float;");
    pair(
        &format!(
            "{head} in vec4 p, q; {first} out vec4 a; {second} out vec4 b;
            void main() {{ gl_Position = p; a = sin(q); b = p * q; }}"
        ),
        &format!(
            "{head} {first} in vec4 a; {second} in vec4 b; out vec4 colour; {declarations}
            void main() {{ colour = vec4({colour}); }}"
        ),
    )
}

fn plain(colour: &str) -> Folder {
    program("330", ["", ""], "uniform vec4 u; uniform sampler2D map;", colour)
}

/// Asserts that the program draws the same, and says whether anything moved.
#[track_caller]
fn moves(folder: &Folder, options: &str) -> bool {
    link(folder, &format!("{options} p.vert p.frag")).contains(MOVED)
}

#[test]
fn what_is_affine_moves_and_nothing_else() {
    for colour in ["a * 0.5 + 0.5", "a * u", "vec4(a.xy * u.x, 0.5, b.w * 2.0)", "u.x > 0.5 ? a : b", "a / 3.0 - 0.25"]
    {
        assert!(moves(&plain(colour), ""), "{colour}");
    }
    for colour in ["a * b", "u / a", "abs(a)", "a.x > 0.5 ? a : b", "mix(a, u, b)", "dot(a, b)", "a * gl_FragCoord"] {
        assert!(!moves(&plain(colour), "--enable move-up-fragile"), "{colour}");
    }
    for options in ["--disable move-up", "--float strict", "-Os", "-O1", "--keep a,b", "--tolerance 0.004"] {
        assert_lacks(&plain("a * 0.5 + 0.5").run(&format!("--link {options} p.vert p.frag")).output(), &[MOVED]);
    }
}

#[test]
fn what_is_fragile_moves_only_on_request() {
    for colour in ["texture(map, a.xy * u.xy + b.xy)", "exp(a * u + b)", "clamp(a / u.x, 0.0, 1.0)", "a * u - b"] {
        assert!(!moves(&plain(colour), ""), "{colour}");
        assert!(moves(&plain(colour), "--float fast"), "{colour}");
        assert_has(&plain(colour).run("--link --enable move-up-fragile p.vert p.frag").output(), &[MOVED]);
    }
    assert!(!moves(&plain("floor(a * u + b)"), "--float fast"));
    assert!(!moves(&program("330", ["", ""], "invariant colour;", "a * 0.5 + 0.5"), "--float fast"));
}

#[test]
fn what_costs_more_varyings_than_it_saves_stays() {
    assert!(!moves(&plain("a * (a + 0.5)"), "--float fast"));
    // The product is cheaper than three more lanes, but the sum before it goes.
    let output = link(&plain("(a.x + a.y + b.z) * vec4(0.1, 0.2, 0.3, 0.4)"), "--float fast p.vert p.frag");
    assert_has(&output, &["in float gla_Moved0;", "gla_Moved0 * vec4(0.1"]);
}

#[test]
fn only_what_is_interpolated_alike_is_joined() {
    for qualifier in ["flat", "noperspective", "centroid"] {
        let output = link(&program("400", [qualifier; 2], "", "a * 0.5 + 0.5"), "p.vert p.frag");
        assert_has(&output, &[&format!("{qualifier} in vec4 {MOVED}"), &format!("{qualifier} out vec4 {MOVED}")]);
        assert!(!moves(&program("400", [qualifier, ""], "", "a + b"), "--float fast"), "{qualifier}");
    }
    assert!(!moves(&program("400", ["sample"; 2], "", "a * 0.5 + 0.5"), ""));
    let output = link(
        &program("400", ["", ""], "", "(a + b) * interpolateAtOffset(a, vec2(0.25))"),
        "--float fast p.vert p.frag",
    );
    assert_has(&output, &["interpolateAtOffset(a,"]);
}

#[test]
fn work_on_flat_inputs_moves_unless_it_is_fragile() {
    let with = |colour: &str| program("300 es", ["flat", ""], "uniform vec4 u;", colour);
    let output = link(&with("normalize(a) / u * b"), "p.vert p.frag");
    let (vertex, fragment) = output.rsplit_once("#version").unwrap();
    assert_has(vertex, &["normalize(", "uniform vec4 u;"]);
    assert_lacks(fragment, &["normalize("]);
    for colour in ["floor(a * u * u + u) * b", "step(0.5, a * u * u + u) * b"] {
        assert!(!moves(&with(colour), ""), "{colour}");
    }
    assert!(!moves(&with("floor(a * u * u + u) * b"), "--enable move-up-fragile"));
}

/// One with no uniforms would be given a block with a binding, which this version lacks.
#[test]
fn a_vertex_shader_that_precomputes_gains_no_uniform() {
    let folder = program("330", ["", ""], "uniform mat4 m;", "dot(a, m * m[0])");
    let options = "--gpu amd --enable move-up-fragile";
    assert!(moves(&folder, options));
    assert!(!moves(&folder, &format!("{options} --precompute")));
}

#[test]
fn a_uniform_keeps_an_initialiser_that_only_the_fragment_shader_gives() {
    let folder = program("330", ["flat", ""], "uniform vec4 u = vec4(2.0);", "a * u * a * u * a * u");
    folder.write("p.vert", folder.read("p.vert").replace("void main()", "uniform vec4 u; void main()"));
    assert_has(&link(&folder, "-f p.vert p.frag"), &["u = vec4(2.0)"]);
}

#[test]
fn a_uniform_moves_only_where_the_application_need_not_know() {
    let with = |declaration: &str| program("430", ["", ""], declaration, "a * u");
    for declaration in ["uniform vec4 u = vec4(2.0);", "uniform B { vec4 u; };", "layout(location = 3) uniform vec4 u;"]
    {
        assert!(!moves(&with(declaration), ""), "{declaration}");
    }
    for options in ["--target vulkan", "--uniforms block"] {
        assert_lacks(&with("uniform vec4 u;").run(&format!("--link {options} p.vert p.frag")).output(), &[MOVED]);
    }
    let change =
        |folder: &Folder, from: &str, to: &str| folder.write("p.vert", folder.read("p.vert").replace(from, to));
    let full = with("uniform vec4 u;");
    change(
        &full,
        "void main() { gl_Position = p;",
        "uniform vec4 all[120]; void main() { gl_Position = all[int(p.x)];",
    );
    assert!(!moves(&full, ""));
    let named = with("uniform vec4 u;");
    change(&named, "q", "u");
    assert_lacks(&named.run("--link p.vert p.frag").output(), &[MOVED]);
    // The vertex shader already reads this block, so it is bound for both.
    let block = "layout(binding = 1) uniform B { vec4 u; };";
    let shared = with(block);
    change(&shared, "void main() { gl_Position = p;", &format!("{block} void main() {{ gl_Position = p * u;"));
    assert!(moves(&shared, "") && moves(&shared, "--target vulkan"));
}

#[test]
fn precisions_are_kept() {
    let folder = program("300 es", ["", ""], "uniform mediump vec4 u;", "a * u");
    assert_eq!(link(&folder, "p.vert p.frag").matches("uniform mediump vec4 u;").count(), 2);
    let halves = |colour: &str| {
        let folder = program("300 es", ["", ""], "uniform vec4 u;", colour);
        folder.write("p.frag", folder.read("p.frag").replace("highp", "mediump"));
        link(&folder, "p.vert p.frag")
    };
    assert_has(&halves("a * 0.5 + 0.5"), &["out mediump vec4 gla_Moved0;"]);
    // The product may overflow at a vertex, though at no pixel.
    assert_lacks(&halves("a * u"), &[MOVED]);
}

#[test]
fn the_targets_least_number_of_varyings_is_kept_to() {
    let program = |more: usize| {
        let head = format!("#version 100\nprecision highp float; varying vec4 a, b, more[{more}];");
        let each = |text: &str| String::from_iter((0..more).map(|index| text.replace('N', &index.to_string())));
        pair(
            &format!(
                "{head} attribute vec4 p; void main() {{ gl_Position = a = p; b = sin(p); {} }}",
                each("more[N] = p * N.5;")
            ),
            &format!(
                "{head} void main() {{ gl_FragColor = (a * 0.5 + 0.5) * clamp(b, 0.0, 1.0) {}; }}",
                each("* clamp(more[N], 0.0, 1.0)")
            ),
        )
    };
    assert!(moves(&program(5), "") && !moves(&program(6), ""));
}

#[test]
fn a_new_varying_gets_a_free_location_where_the_others_have_one() {
    let folder = program("450", ["layout(location = 0)", "layout(location = 2)"], "", "a * 0.5 + 0.5");
    assert_has(&link(&folder, "p.vert p.frag"), &["layout(location = 1) in vec4 gla_Moved0;"]);
}

#[test]
fn nothing_moves_past_another_stage_or_out_of_a_built_in() {
    let folder = plain("a * 0.5 + 0.5");
    folder.write("p.vert", "#version 330\nin vec4 p; out vec4 v; void main() { gl_Position = v = p; }");
    folder.write(
        "p.geom",
        "#version 330\nlayout(triangles) in; layout(triangle_strip, max_vertices = 3) out; in vec4 v[]; out vec4 a, b;
        void main() { for (int i = 0; i < 3; i++) { gl_Position = a = v[i]; b = sin(v[i]); EmitVertex(); } }",
    );
    assert!(!moves(&folder, "p.geom"));
    let clamped = pair(
        "void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Color; gl_FrontSecondaryColor = gl_Vertex; }",
        "void main() { gl_FragColor = gl_Color * 0.5 + gl_SecondaryColor; }",
    );
    assert!(!moves(&clamped, ""));
}

#[test]
fn short_results_share_a_varying() {
    let output = link(&plain("abs(a.x * u.x), abs(a.y * 0.5 + 0.5), abs(b.zw * u.zw)"), "p.vert p.frag");
    assert_has(&output, &["in vec4 gla_Moved0;"]);
    assert_lacks(&output, &["gla_Moved1"]);
}

/// It has a block, a matrix, an array and an integer among its varyings, and a vertex shader that may return early.
#[test]
fn a_program_matches_its_golden_file() {
    let varyings = "Surface { mat3 frame; vec4 tints[2]; flat int layer; vec2 uv; } surface;";
    let folder = pair(
        &format!(
            "#version 330\nin vec4 p, q; out {varyings}
            void main() {{
                gl_Position = p; surface.frame = mat3(p.xyz, q.xyz, p.zyx); surface.layer = int(q.w); surface.uv = q.xy;
                surface.tints[0] = p; surface.tints[1] = q;
                if (p.w < 0.5) return;
                surface.tints[1] = q * p;
            }}"
        ),
        &format!(
            "#version 330\nin {varyings} out vec4 colour; uniform vec3 light; uniform vec2 scale; uniform float fade;
            uniform sampler2D map;
            void main() {{
                float lit = max((light * surface.frame).z * 0.5 + 0.5, 0.0), depth = exp2(float(surface.layer & 3));
                colour = texture(map, surface.uv * scale + 0.5) * mix(surface.tints[0], surface.tints[1], fade) * lit * depth;
            }}"
        ),
    );
    let listing = ["", "--enable move-up-fragile"].map(|options| link(&folder, &format!("{options} p.vert p.frag")));
    let (golden, listing) = (repository().join("baseResults/programs/move-up.txt"), listing.join("\n"));
    if std::env::var_os("LUNARGOO_BLESS").is_some() {
        std::fs::write(&golden, &listing).unwrap();
    }
    assert_eq!(listing, std::fs::read_to_string(golden).unwrap());
}
