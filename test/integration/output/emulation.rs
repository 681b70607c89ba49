//! What the desktop has and ES lacks, run on llvmpipe beside its stand-in for the Android Extension Pack.

use std::process::Command;

use crate::support::{Folder, Run, assert_has, repository};

/// Its file's name, and its text.
type Shader = (&'static str, &'static str);

const TARGET: &str =
    "-w --target 310es-aep --extension EXT_clip_cull_distance,EXT_texture_query_lod,EXT_texture_shadow_lod";

const LINE: Shader = (
    "line.frag",
    "#version 430
    uniform sampler1D line;
    uniform isampler1D whole;
    uniform sampler1DArray lines;
    in vec4 p;
    flat in ivec2 at;
    layout(location = 0) out vec4 o[7];
    void main() {
        o[0] = texture(line, p.x) + texture(line, p.y, p.z) + textureLod(line, p.z, p.w) + textureGrad(line, p.x, p.y, p.z);
        o[1] = textureProj(line, p.xy) + textureProj(line, p) + textureProjLod(line, p.zw, p.x) + textureProjGrad(line, p, p.x, p.y);
        o[2] = textureOffset(line, p.x, 1, p.y) + textureLodOffset(line, p.y, p.x, -2) + textureProjOffset(line, p, 3)
            + textureGradOffset(line, p.z, p.x, p.y, 2) + textureProjGradOffset(line, p.xw, p.y, p.z, -1) + textureProjLodOffset(line, p.yw, 1.0, 1);
        o[3] = texelFetch(line, at.x, 1) + texelFetchOffset(line, at.y, 0, 2) + vec4(texelFetch(whole, at.x, 0));
        o[4] = texture(lines, p.xy) + textureLodOffset(lines, p.zw, p.x, 1) + textureGrad(lines, p.yz, p.x, p.w) + textureOffset(lines, p.wx, -1);
        o[5] = texelFetch(lines, ivec2(at.x, at.y % 3), 0) + texelFetchOffset(lines, at & 1, 1, 1);
        o[6] = vec4(textureSize(line, at.x), textureSize(lines, at.y), textureSize(whole, 0));
    }",
);

const LINE_SHADOW: Shader = (
    "line_shadow.frag",
    "#version 330
    uniform sampler1DShadow line;
    uniform sampler1DArrayShadow lines;
    in vec4 p;
    layout(location = 0) out vec4 o[3];
    void main() {
        o[0] = vec4(texture(line, p.xyz), texture(line, p.yzw, p.x), textureProj(line, p), textureLod(line, p.zyx, p.w));
        o[1] = vec4(textureOffset(line, p.xyz, 1), textureGrad(line, p.xyz, p.w, p.y), textureProjLodOffset(line, p, p.y, 2), textureSize(line, 1));
        o[2] = vec4(texture(lines, p.xyz), textureGrad(lines, p.xyz, p.w, p.x), textureGradOffset(lines, p.zyx, p.w, p.x, 1), textureSize(lines, 0).y);
    }",
);

const SHADOW_LEVELS: Shader = (
    "line_shadow_lod.frag",
    "#version 330
    uniform sampler1DArrayShadow lines;
    in vec4 p;
    out vec4 o;
    void main() {
        o = vec4(texture(lines, p.xyz, p.w), textureLod(lines, p.xyz, p.w), textureOffset(lines, p.zyx, 1), textureLodOffset(lines, p.xyz, p.w, 2));
    }",
);

const QUERY: Shader = (
    "query.frag",
    "#version 400
    uniform sampler1D line; uniform sampler1DArray lines; uniform sampler2D flat_;
    in vec4 p;
    layout(location = 0) out vec4 o[2];
    void main() { o[0] = vec4(textureQueryLod(line, p.x), textureQueryLod(lines, p.y)); o[1] = textureQueryLod(flat_, p.xy).xyxy; }",
);

const OLD: Shader = (
    "old.frag",
    "#version 120
    #extension GL_ARB_texture_rectangle : enable
    uniform sampler1D line;
    uniform sampler1DShadow depths;
    uniform sampler2DRect area;
    uniform sampler2DRectShadow shade;
    void main() {
        vec4 p = gl_TexCoord[1];
        gl_FragData[0] = texture1D(line, p.x) + texture1DProj(line, p.xy) + texture1DProj(line, p, 1.0) + gl_Color;
        gl_FragData[1] = shadow1D(depths, p.xyz) + shadow1DProj(depths, p);
        gl_FragData[2] = texture2DRect(area, p.xy * 7.0) + texture2DRectProj(area, p.xyz) + texture2DRectProj(area, p);
        gl_FragData[3] = shadow2DRect(shade, p.xyz) + shadow2DRectProj(shade, p);
    }",
);

const RECTANGLE: Shader = (
    "rect.frag",
    "#version 400
    uniform sampler2DRect area;
    uniform usampler2DRect whole;
    uniform sampler2DRectShadow shade;
    in vec4 p;
    flat in ivec2 at;
    layout(location = 0) out vec4 o[6];
    void main() {
        vec2 q = p.xy * 6.0;
        o[0] = texture(area, q) + textureOffset(area, q, ivec2(1, -2)) + textureGrad(area, q, p.zw, p.wz) + textureProj(area, vec3(q, p.w));
        o[1] = textureProjOffset(area, p, ivec2(2)) + textureProjGradOffset(area, p.xyz, p.zw, p.xy, ivec2(1, 0)) + textureGradOffset(area, q, q, q, ivec2(3));
        o[2] = texelFetch(area, at) + texelFetchOffset(area, at, ivec2(2, 1)) + vec4(texture(whole, q)) + vec4(textureSize(area), textureSize(shade));
        const ivec2 four[4] = ivec2[](ivec2(0, 1), ivec2(2, 0), ivec2(-1, 1), ivec2(3, 3));
        o[3] = textureGather(area, q, 2) + textureGatherOffset(area, q, at) + textureGatherOffsets(area, q, four, 1);
        o[4] = textureGather(shade, q, p.z) + textureGatherOffset(shade, q, p.w, ivec2(1));
        o[5] = vec4(texture(shade, vec3(q, p.z)), textureProj(shade, p), textureOffset(shade, vec3(q, p.w), ivec2(1)), textureGrad(shade, p.xyz, q, q));
    }",
);

const HANDLES: Shader = (
    "handles.frag",
    "#version 400
    struct Ramp { sampler1D line; float gain; sampler2DRect areas[2]; };
    struct Outer { Ramp ramps[2]; };
    uniform Outer outer;
    uniform sampler1DArray lines[2];
    uniform int which;
    in vec4 p;
    out vec4 o;
    float count = 0.0;
    vec2 next() { count += 0.25; return p.xy + count; }
    int turn() { count += 0.125; return which & 1; }
    vec4 look(sampler1D line, sampler2DRect area) { return texture(line, p.x) + texture(area, p.zw * 5.0); }
    vec4 look(Ramp ramp) { return look(ramp.line, ramp.areas[1]) * ramp.gain; }
    vec4 both(sampler1DArray all[2]) { return texture(all[0], next()) + texture(all[turn()], p.zw); }
    void main() {
        o = look(outer.ramps[1]) + both(lines) + textureProj(outer.ramps[0].line, next());
        o += texture(outer.ramps[0].areas[turn()], next()) + count;
    }",
);

const IMAGES: Shader = (
    "images.comp",
    "#version 430
    layout(local_size_x = 4) in;
    layout(binding = 0, rgba32f) uniform image1D line;
    layout(binding = 1, r32i) uniform iimage1D counts;
    layout(binding = 2, rgba32f) uniform image2DRect area;
    layout(binding = 3, r32f) readonly uniform image1DArray lines;
    void main() {
        int x = int(gl_GlobalInvocationID.x);
        if (gl_GlobalInvocationID.y > 0u) return;
        imageAtomicAdd(counts, x / 2, imageSize(line) + imageSize(lines).y);
        imageStore(area, ivec2(x, 3), imageLoad(line, 7 - x) + imageLoad(lines, ivec2(x, x % 3)) + vec2(imageSize(area)).xyxy);
    }",
);

const COLOUR: Shader = (
    "colour.frag",
    "#version 120
    varying vec4 p;
    void paint(out vec4 to) { to = p.wzyx; }
    void early() { if (p.w > 0.8) { gl_FragColor = p * 2.0; return; } paint(gl_FragColor); }
    void main() {
        gl_FragColor = vec4(0.25);
        if (p.x < 0.2) discard;
        for (int i = 0; i < 4; i++) { if (p[i] > 0.9) return; gl_FragColor.x += p[i]; }
        if (p.y > 0.5) { early(); return; }
        gl_FragColor.zw *= p.xy;
    }",
);

const COLOURS: Shader = (
    "colours.vert",
    "#version 120
    void main() {
        gl_Position = ftransform();
        gl_FrontColor = gl_Color * 3.0 - gl_LightSource[1].diffuse;
        gl_TexCoord[2] = gl_TextureMatrix[1] * gl_FrontColor + gl_MultiTexCoord3;
        gl_BackColor = gl_SecondaryColor - 0.5;
        gl_FogFragCoord = gl_FogCoord * gl_Fog.scale;
        if (gl_Vertex.x > 0.5) return;
        gl_BackColor.xyz += gl_NormalMatrix * gl_Normal;
    }",
);

const CLIP_VERTEX: Shader = (
    "clip_vertex.vert",
    "#version 120
    void main() {
        gl_Position = ftransform();
        gl_ClipVertex = gl_ModelViewMatrix * gl_Vertex;
        if (gl_Vertex.x > 0.5) return;
        gl_ClipVertex.w += gl_ClipPlane[1].x;
    }",
);

const CLIP_BLOCK: Shader = (
    "clip_block.vert",
    "#version 410
    in vec4 p; uniform int n;
    out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; };
    void main() { gl_Position = p; for (int i = 0; i < 3; i++) gl_ClipDistance[(i + n) % 3] = p[i]; }",
);

const CLIP_GEOMETRY: Shader = (
    "clip.geom",
    "#version 410
    layout(points) in; layout(points, max_vertices = 2) out;
    in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
    out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; };
    uniform int n;
    void main() { gl_Position = gl_in[0].gl_Position; gl_ClipDistance = gl_in[0].gl_ClipDistance; gl_ClipDistance[n & 1] += gl_in[0].gl_ClipDistance[1 - (n & 1)]; EmitVertex(); }",
);

const ARRAYS: Shader = (
    "arrays.vert",
    "#version 430
    layout(location = 2) in vec4 weights[3];
    in mat2 turns[2];
    layout(location = 8) in ivec2 grid[2][2];
    uniform int n;
    vec4 sum(vec4 all[3]) { return all[0] + all[1] * all[2]; }
    void main() { gl_Position = weights[n % 3] + sum(weights) + vec4(turns[1][0], turns[n & 1][1]) + vec4(grid[1][0], grid[0][1]); }",
);

fn translated(level: &str, (name, source): Shader) -> String {
    Folder::with(&[(name, source)]).run(&format!("{level} {TARGET} {name}")).output()
}

/// Runs one of the judges on these files.
fn judge(script: &str, arguments: &[&str], files: &[(&str, &str)]) -> Run {
    let (folder, mut command) = (Folder::with(files), Command::new(repository().join("scripts/judges").join(script)));
    command.args(arguments).args(files.iter().map(|file| folder.path(file.0)));
    Run::of(command, "")
}

fn compare(shader: Shader, output: &str) -> Run {
    judge("same-output/same-output", &["--follow", "--pair"], &[shader, ("output", output)])
}

#[test]
fn textures_and_images_give_the_same_texels() {
    for shader in [LINE, LINE_SHADOW, SHADOW_LEVELS, QUERY, OLD, RECTANGLE, IMAGES] {
        compare(shader, &translated("-O2", shader)).exits(0);
    }
}

#[test]
fn the_interface_is_kept_with_and_without_optimisation() {
    for shader in [HANDLES, COLOUR, COLOURS, CLIP_VERTEX, CLIP_BLOCK, ARRAYS] {
        ["-O0", "-O2"].into_iter().for_each(|level| _ = compare(shader, &translated(level, shader)).exits(0));
    }
}

#[test]
fn clip_distances_pass_between_stages_with_no_block_to_size_them() {
    let [vertex, geometry] = [CLIP_BLOCK, CLIP_GEOMETRY].map(|shader| translated("-O2", shader));
    let fragment = "#version 310 es\nvoid main() {}";
    judge("compile-on", &["mesa"], &[("a.vert", &vertex), ("a.geom", &geometry), ("a.frag", fragment)]).exits(0);
}

#[test]
fn the_judge_sees_a_fault_in_each_stand_in() {
    for (shader, right, wrong) in [
        (LINE, "vec3(p.x, 0.5, p.y)", "vec3(p.x, p.y, 0.5)"),
        (RECTANGLE, "vec2(textureSize(area, 0))", "vec2(textureSize(area, 0).yx)"),
        (IMAGES, "imageSize(line).x", "imageSize(line).y"),
        (OLD, "gla_TexCoord[1]", "gla_TexCoord[0]"),
        (COLOUR, "gla_FragColorCopies[2] = gla_FragColor", "gla_FragColorCopies[2] = p"),
        (COLOURS, "0.0, 1.0)", "0.0, 9.0)"),
        (COLOURS, "gla_LightSource[1]", "gla_LightSource[2]"),
        (COLOURS, "gla_NormalMatrix * gla_Normal", "gla_Normal * gla_NormalMatrix"),
        (COLOURS, "+ gla_MultiTexCoord3", "+ gla_Color"),
        (CLIP_VERTEX, "gla_ClipPlane[7]", "gla_ClipPlane[6]"),
        (CLIP_BLOCK, "= p.y", "= p.w"),
        (ARRAYS, "= weights_1;", "= weights_2;"),
    ] {
        let output = translated("-O2", shader);
        assert_has(&output, &[right]);
        assert_has(&compare(shader, &output.replace(right, wrong)).exits(1).out, &["same-output: wrong"]);
    }
}

#[test]
fn verify_feeds_the_stand_ins_or_says_that_it_cannot() {
    let verify =
        |shader: Shader| Folder::with(&[shader]).run(&format!("verify --driver llvmpipe -j1 {TARGET} {}", shader.0));
    [LINE, LINE_SHADOW, OLD, RECTANGLE, IMAGES, ARRAYS].into_iter().for_each(|shader| _ = verify(shader).exits(0));
    assert_has(&verify(CLIP_VERTEX).exits(3).out, &["could not judge", "clip planes"]);
}
