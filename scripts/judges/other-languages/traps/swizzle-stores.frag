#version 330
in vec4 v;
layout(location = 0) out vec4 a;
layout(location = 1) out vec4 b;
void main() {
    int i = int(gl_FragCoord.x) & 3;
    vec4 list[3] = vec4[](v, v.yzwx, -v);
    list[i % 3].wx = list[i % 3].xw * 2.0;
    list[1].zyx.xy += list[0].ww;
    list[2][i] = 9.0;
    a = list[int(gl_FragCoord.y) % 3];
    a.yx = a.xy;
    b = v;
    b.wzy[i % 3] = 5.0;
    b.xz *= mat2(v);
}
