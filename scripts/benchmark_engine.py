"""The shaders of a made-up engine, for scripts/benchmark: a library of effects, and entry points that use a few.

All are GLSL ES 3.00. Each effect has a function `vec4 NAME(vec4 colour, vec2 uv)`, with the structs, macros and
helpers that it needs. `@` stands for its name, and `$` for a number of its own.
"""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

VERSION = "#version 300 es\n"

COMMON = """
precision highp float;
precision highp int;
#define PI 3.14159265
#define SATURATE(x) clamp(x, 0.0, 1.0)
#define TEXEL_OF(address) ivec2((address) % 1024, (address) / 1024)
uniform highp sampler2D instance_data;
uniform mediump sampler2D atlas;
uniform vec4 params[4];
uniform int instance;

// The weights of Rec. 709.
float luminance(vec3 colour) {
    return dot(colour, vec3(0.2126, 0.7152, 0.0722));
}
"""

EFFECTS = {
    "clip": """
struct @_Rect {
    vec2 low;
    vec2 high;
    vec4 radii;
};

// Each takes two texels of the instance's data.
@_Rect @_fetch(int address) {
    ivec2 texel = TEXEL_OF(address);
    vec4 corners = texelFetch(instance_data, texel, 0);
    return @_Rect(corners.xy, corners.zw, texelFetch(instance_data, texel + ivec2(1, 0), 0));
}

float @_distance(@_Rect rect, vec2 point) {
    vec2 centre = 0.5 * (rect.low + rect.high);
    vec2 side = point.x < centre.x ? rect.radii.xy : rect.radii.zw;
    float radius = point.y < centre.y ? side.x : side.y;
    vec2 outside = abs(point - centre) - (rect.high - centre) + radius;
    return length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0) - radius;
}

vec4 @(vec4 colour, vec2 uv) {
    return colour * SATURATE($ - @_distance(@_fetch(instance), uv));
}
""",
    "light": """
#define @_AMBIENT $

struct @_Surface {
    vec3 normal;
    vec3 albedo;
    float roughness;
};

float @_distribution(float cosine, float roughness) {
    float square = roughness * roughness;
    float base = cosine * cosine * (square - 1.0) + 1.0;
    return square / max(PI * base * base, 0.0001);
}

// The viewer is taken to be far away, along z.
vec3 @_shade(@_Surface surface, vec3 direction) {
    vec3 between = normalize(direction + vec3(0.0, 0.0, 1.0));
    float fresnel = 0.04 + 0.96 * pow(1.0 - SATURATE(between.z), 5.0);
    float highlight = fresnel * @_distribution(dot(surface.normal, between), surface.roughness);
    return (surface.albedo + highlight) * max(dot(surface.normal, direction), @_AMBIENT);
}

vec4 @(vec4 colour, vec2 uv) {
    vec4 texel = texture(atlas, uv * $);
    @_Surface surface = @_Surface(normalize(texel.xyz * 2.0 - 1.0), colour.rgb, texel.w);
    return vec4(@_shade(surface, params[1].xyz), colour.a);
}
""",
    "blend": """
const int @_MULTIPLY = 0;
const int @_SCREEN = 1;

vec3 @_overlay(vec3 below, vec3 above) {
    vec3 light = 1.0 - 2.0 * (1.0 - below) * (1.0 - above);
    return mix(2.0 * below * above, light, step($, below));
}

/* Both colours have straight alpha. */
vec4 @(vec4 colour, vec2 uv) {
    vec4 above = texture(atlas, uv + params[2].xy);
    int mode = int(params[2].z);
    vec3 result;
    if (mode == @_MULTIPLY) {
        result = colour.rgb * above.rgb;
    } else if (mode == @_SCREEN) {
        result = colour.rgb + above.rgb - colour.rgb * above.rgb;
    } else {
        result = @_overlay(colour.rgb, above.rgb);
    }
    return vec4(mix(colour.rgb, result, above.a * $), colour.a);
}
""",
    "grain": """
float @_hash(vec2 cell) {
    vec3 mixed = fract(cell.xyx * vec3($, $, $));
    mixed += dot(mixed, mixed.yzx + 19.0);
    return fract((mixed.x + mixed.y) * mixed.z);
}

// Smooth along x only, like the lines of a film.
float @_noise(vec2 point) {
    vec2 cell = floor(point);
    float within = smoothstep(0.0, 1.0, point.x - cell.x);
    return mix(@_hash(cell), @_hash(cell + vec2(1.0, 0.0)), within);
}

vec4 @(vec4 colour, vec2 uv) {
    float amount = params[3].x * (1.0 - luminance(colour.rgb));
    return vec4(colour.rgb + amount * (@_noise(uv * params[3].yz) - 0.5), colour.a);
}
""",
    "blur": """
#ifndef @_MOST_TAPS
#define @_MOST_TAPS 32
#endif

float @_weight(float offset, float sigma) {
    return exp(-0.5 * offset * offset / (sigma * sigma));
}

vec4 @(vec4 colour, vec2 uv) {
    int taps = min(int(params[0].z), @_MOST_TAPS);
    float total = 1.0;
    for (int tap = 1; tap <= taps; tap++) {
        float weight = @_weight(float(tap), params[0].w + $);
        vec2 offset = params[0].xy * float(tap);
        colour += weight * (textureLod(atlas, uv - offset, 0.0) + textureLod(atlas, uv + offset, 0.0));
        total += 2.0 * weight;
    }
    return colour / total;
}
""",
    "grade": """
const mat3 @_MATRIX = mat3($, $, $, $, $, $, $, $, $);

vec3 @_to_linear(vec3 colour) {
    return mix(colour / 12.92, pow((colour + 0.055) / 1.055, vec3(2.4)), step(0.04045, colour));
}

vec3 @_curve(vec3 colour) {
#ifdef HIGH_RANGE
    return log2(1.0 + colour * $);
#else
    return SATURATE(colour * ($ * colour + 0.03) / (colour * ($ * colour + 0.6) + 0.14));
#endif
}

vec4 @(vec4 colour, vec2 uv) {
    vec3 graded = @_curve(@_MATRIX * @_to_linear(colour.rgb));
    float vignette = 1.0 - $ * dot(uv - 0.5, uv - 0.5);
    return vec4(mix(vec3(luminance(graded)), graded, params[1].w) * vignette, colour.a);
}
""",
}

MAINS = {
    "vert": """
in vec4 position;
in vec4 tint;
uniform mat4 transform;
out vec4 shade;
out vec2 place;
void main() {
    vec2 uv = position.xy * params[0].xy;
    vec4 colour = tint;
BODY
    shade = colour;
    place = uv;
    gl_Position = transform * position;
}
""",
    "frag": """
in vec4 shade;
in vec2 place;
out vec4 result;
void main() {
    vec2 uv = place;
    vec4 colour = shade;
BODY
    result = colour;
}
""",
}

# Each adds a line to `main`.
SWITCHES = {
    "TEXTURED": "colour *= texture(atlas, uv);",
    "FOG": "colour.rgb = mix(colour.rgb, params[3].rgb, SATURATE(uv.y * params[3].w));",
    "GREY": "colour.rgb = vec3(luminance(colour.rgb));",
    "PREMULTIPLIED": "colour.rgb *= colour.a;",
}
LEVELS = 5
VARIANTS_OF_EACH = LEVELS * 2 ** len(SWITCHES)


def library(count: int, dice: random.Random) -> dict[str, str]:
    """The text of each effect, by its name."""
    kinds = list(EFFECTS.items())
    effects = {f"{kinds[i % len(kinds)][0]}{i}": kinds[i % len(kinds)][1] for i in range(count)}
    return {
        name: re.sub(r"\$", lambda _: f"{dice.uniform(0.1, 0.9):.4f}", text).replace("@", name)
        for name, text in effects.items()
    }


def main_of(stage: str, effects: Sequence[str], dice: random.Random) -> str:
    calls = [f"    colour = {name}(colour, uv);" for name in effects]
    switched = [f"#ifdef {name}\n    {line}\n#endif" for name, line in SWITCHES.items()]
    level = f"    colour += {dice.uniform(0.01, 0.02):.7f} * float(LEVEL + 1);"
    return MAINS[stage].replace("BODY", "\n".join([*calls, *switched, level]))


def large_shaders(count: int) -> Iterator[tuple[str, str]]:
    """Suffixes and texts. Each has all of a library of 1,250 lines, and calls 3 of its 54 effects."""
    dice = random.Random(1)
    effects = library(54, dice)
    for number in range(count):
        stage = list(MAINS)[number % 2]
        defines = [f"#define {name}\n" for name in [*dice.sample(list(SWITCHES), 2), f"LEVEL {number % LEVELS}"]]
        main = main_of(stage, dice.sample(list(effects), 3), dice)
        yield f".{stage}", "".join([VERSION, *defines, COMMON, *effects.values(), main])


def write_project(folder: Path, variants: int) -> Path:
    """Gives its manifest. Each shader includes three files, and has about 80 lines. No two variants are alike."""
    dice = random.Random(2)
    effects = library(24, dice)
    (folder / "library").mkdir(parents=True)
    for name, text in {"common": COMMON, **effects}.items():
        (folder / f"library/{name}.glsl").write_text(text)
    axes = ", ".join([*(f"{name} = [false, true]" for name in SWITCHES), f"LEVEL = {list(range(LEVELS))}"])
    lines = ["version = 1", "[all]", 'include = ["library"]', f"axes = {{ {axes} }}"]
    for number in range(variants // VARIANTS_OF_EACH):
        stage, used = list(MAINS)[number % 2], dice.sample(list(effects), 2)
        includes = [f'#include "{name}.glsl"\n' for name in ["common", *used]]
        (folder / f"pass{number}.{stage}").write_text("".join([VERSION, *includes, main_of(stage, used, dice)]))
        lines += ["[[shader]]", f'file = "pass{number}.{stage}"']
    manifest = folder / "shaders.toml"
    manifest.write_text("\n".join([*lines, ""]))
    return manifest
