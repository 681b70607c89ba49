#version 430
struct Inner { float weight; mat2 turn; bool on; };
struct Outer { vec2 place; Inner parts[2]; float grid[2][3]; Inner one; float tail; };
layout(std140) uniform Nested { Outer outers[2]; mat2 turns[3]; mat4x2 pairs[2]; float last; } nested;
in vec2 uv;
layout(location = 0) out vec4 a;
layout(location = 1) out vec4 b;
vec2 use(Inner inner) { return inner.on ? inner.turn * uv : vec2(inner.weight); }
void main() {
    int i = int(gl_FragCoord.x) & 1, j = int(gl_FragCoord.y) % 3;
    Outer copy = nested.outers[i];
    copy.grid[i][j] += 1.0;
    a = vec4(use(copy.parts[j & 1]) + use(nested.outers[1].one), copy.grid[1][j], copy.tail + nested.last);
    b = vec4(nested.turns[j][i] + nested.turns[j][1][i], nested.pairs[i] * vec4(uv, copy.place));
}
