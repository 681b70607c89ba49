#version 430
layout(location = 0) out uvec4 words;
layout(location = 1) out vec4 unpacked;
layout(location = 2) out vec4 parts;
layout(location = 3) out ivec4 exponents;
uniform uint seed;
void main() {
    vec4 v = (floor(gl_FragCoord.xyyx) - vec4(16, 13, 7, 9)) / 8.0 + 1.0 / 64.0;
    words = uvec4(packUnorm4x8(v), packSnorm4x8(v), packHalf2x16(v.xy), packSnorm2x16(v.zw) ^ packUnorm2x16(v.xy));
    uint noise = (uint(gl_FragCoord.x) + 32u * uint(gl_FragCoord.y) + seed) * 2654435761u;
    unpacked = unpackSnorm4x8(noise) + 3.0 * unpackUnorm4x8(noise)
        + vec4(unpackHalf2x16(noise & 0xBFFFBFFFu), unpackSnorm2x16(noise) - unpackUnorm2x16(noise));
    parts.xy = frexp(v.xy, exponents.xy);
    parts.z = modf(v.z, parts.w);
    exponents.zw = floatBitsToInt(ldexp(v.zw, ivec2(gl_FragCoord.xy) - 16)) >> 12;
}
