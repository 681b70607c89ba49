#version 330
const vec2 steps[4] = vec2[](vec2(1.0, 0.5), vec2(-0.25, 3.0), vec2(1e-3, -0.0), vec2(16777216.0, 0.1));
const mat2 turns[2] = mat2[](mat2(0.6, 0.8, -0.8, 0.6), mat2(2.0));
struct Rule { bool on; ivec2 range; float gains[2]; };
const Rule rules[2] = Rule[](Rule(true, ivec2(-1, 4), float[](0.5, 2.0)), Rule(false, ivec2(7), float[](3.0, 4.0)));
float counter = 2.0;
in vec2 uv;
out vec4 colour;
float next() { return counter *= 1.5; }
void main() {
    int i = int(gl_FragCoord.x) & 3, j = int(gl_FragCoord.y) & 1;
    colour.xy = turns[j] * (steps[i] + uv);
    colour.z = rules[j].on ? rules[j].gains[i & 1] : float(rules[j].range[i & 1]);
    colour.w = next();
    colour.w -= next() * uv.x - -uv.y;
}
