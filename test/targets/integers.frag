#version 300 es
// options: --target 100
precision highp float;
precision highp int;
in vec4 value;
layout(location = 0) out vec4 common_functions;
layout(location = 1) out vec4 operators;
void main() {
    ivec4 n = ivec4(floor(value * 100.0)) - 30;
    common_functions = vec4(min(n.x, n.y), max(n.z, 3), clamp(n.w, -5, 9), sign(n.x) * 7 + abs(n.y));
    common_functions += vec4(n.x | 3, n.y ^ 9, n.z & ~3, 0) * 1000.0;
    operators = vec4(abs(n.x) % 7, (n.y << 2) + (n.z >> 3), n.w & 13, ~n.x) + vec4(n >> ivec4(1, 2, 3, 4)) * 1000.0;
}
