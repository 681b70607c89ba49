#version 330
in vec3 v;
layout(location = 0) out vec3 three;
layout(location = 1) out float one;
layout(location = 2) out ivec2 pairs[2];
void main() {
    three = v.zxy;
    one = three.x + v.y;
    pairs[0] = ivec2(gl_FragCoord.xy);
    pairs[1] = -pairs[0].yx;
}
