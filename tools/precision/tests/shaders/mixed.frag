#version 310 es
precision mediump float;
struct Light { highp vec3 position; lowp vec3 colour; float range; };
uniform Light lights[3];
layout(std140) uniform Material { lowp vec4 base; highp mat3 frame; mediump uint flags; };
uniform highp sampler2D depths;
uniform lowp sampler2D albedo;
uniform mediump isampler2D ids;
uniform highp float unused;
in highp vec3 position;
in vec2 uv;
flat in lowp int layer;
layout(location = 0) out lowp vec4 colour;
layout(location = 1) out highp ivec4 bits;

const highp float falloff[3] = float[3](1.0, 100000.5, 0.3);

lowp vec3 shade(Light light, mediump vec3 normal, out highp float far) {
    far = distance(light.position, position);
    mediump float near = far / light.range;
    return light.colour * max(dot(normal, normal.zxy), 0.0) / (1.0 + near * near);
}

void main() {
    highp vec4 texel = texture(albedo, uv);
    lowp float depth = texture(depths, uv).x;
    lowp vec3 sum = base.rgb * depth;
    for (int i = 0; i < 3; i++) {
        mediump float far;
        sum += shade(lights[i], frame * texel.xyz, far) * fract(far * falloff[layer]);
    }
    mediump float whole;
    highp int exponent;
    sum.r *= modf(uv.x, whole) + frexp(uv.y, exponent) + dFdx(whole);
    colour = vec4(sum, texel.a * texel.a);
    highp int id = texture(ids, uv).x;
    bits = ivec4(id * 70000, bitfieldExtract(layer, exponent, 2), bitCount(flags) + 1, layer << id);
    bits.xy += textureSize(albedo, 0) + ivec2(unpackHalf2x16(flags) * 3.0);
}
