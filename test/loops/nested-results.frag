#version 100
// Shrunk from a generated shader. Both loops compute, before their tests, lanes that only later code uses.
precision highp float;
precision highp int;
struct Plain { int a; ivec2 b; bool c; };
int trace = 1;
mat4 first, second;
uniform vec4 given;
int mixed(int hash, int value) { hash = hash * 3 + value; return hash - hash / 1021 * 1021; }
void finish() { gl_FragColor = vec4(trace, 0, 0, 1); }
#define ME (ivec4(gl_FragCoord.xyyx) / 4 + ivec4(0, 0, given.xy))
bvec4 g1 = bvec4(false, true, false, true);
Plain g3 = Plain(6, ivec2(1, (-2)), true);
void main() {
    vec4 small = vec4(ME);
    first = mat4(small, small.yzwx - 1.0, 2.0 - small.wxzy, small.zxwy + small.ywxz);
    second = mat4(small.zwyx + 2.0, small.wzxy - small, -small.ywzx, small.xzyw - 3.0);
    Plain v5 = g3;
    float v6 = clamp((5.0), -99.0, 99.0);
    mat3 v8 = mat3(vec3((-2.0), (-3.0), (4.0)), vec3((0.0), (-2.0), (0.0)), vec3((-3.0)));
    for (float i16 = 0.5; i16 <= 1.5; i16 += 0.5) {
        for (float i18 = 0.5; i18 <= 0.5; i18 += 0.5) {
            g1.w = (floor(max(step((3.0), second[1].w) * min(abs(first[0].w), 2.0), float(1.25)) * 8.0) == ((((int(given.z) != int(i18 * 2.0)) ? (v6 != v8[1].x) : v5.c) ? v6 : v6)));
        }
    }
    trace = mixed(trace, int(g1.y));
    trace = mixed(trace, int(g1.w));
    finish(); return;
}
