#version 330
uniform uint zero;
layout(location = 0) out ivec4 kinds;
layout(location = 1) out ivec4 converted;
void main() {
    uint[4] patterns = uint[](0x7FC00000u, 0xFF800000u, 0x80000000u, 0x3F800000u);
    float x = uintBitsToFloat(patterns[int(gl_FragCoord.x) & 3] + (zero >> 8));
    kinds = ivec4(isnan(x), isinf(x), ivec2(isnan(vec2(1.0, x))).y, floatBitsToInt(x) >> 23);
    float big = gl_FragCoord.y * 1.3e8;
    converted = ivec4(uint(big) >> 8, int(-big * 0.5) >> 8, bool(gl_FragCoord.x - 0.5), float(~zero) > 4e9);
}
