#version 330
// WGSL refuses at compile time what GLSL wraps, or takes for an infinity.
uniform int n;
uniform float zero;
in vec4 v;
layout(location = 0) out ivec4 whole;
layout(location = 1) out vec4 real;
layout(location = 2) out uvec4 natural;
void main() {
    const float infinity = uintBitsToFloat(0x7F800000u);
    int k = n + int(gl_FragCoord.x);
    whole = ivec4(2147483647 + k, k * 0x7FFFFFF1, (-2147483647 - 1) - k, k > 9 ? -2147483647 - 1 : -k);
    real = vec4(min(v.x, infinity), max(v.y, -infinity), v.z * 1e-30 * 1e30, min(v.w, 3.4028234e38));
    natural = uvec4(0xFFFFFFFFu * uint(k), -uint(k), ~uint(k) / 0x80000000u, uint(v.x < infinity));
}
