#version 420
// options: --target 330
in vec4 value;
layout(location = 0) out uvec4 words;
layout(location = 1) out uint halves;
layout(location = 2) out vec4 bytes;
layout(location = 3) out vec4 shorts;
void main() {
    vec4 x = value * 3.0 - 1.5;
    words = uvec4(packUnorm4x8(x), packSnorm4x8(x), packUnorm2x16(x.xy), packSnorm2x16(x.zw));
    // Drivers round to a half in either direction, so these need no rounding. The second is subnormal.
    halves = packHalf2x16(floor(x.xy * 64.0) * vec2(0.25, exp2(-24.0)));
    uint word = uint(abs(value.x) * 4096.0) * 2654435761u;
    bytes = unpackUnorm4x8(word) + unpackSnorm4x8(word);
    shorts = vec4(unpackUnorm2x16(word) + unpackSnorm2x16(word), unpackHalf2x16(word & 0xBFFFBFFFu));
}
