#version 330
// Each of these has other strides or sizes in WGSL or HLSL.
layout(std140) uniform Small {
    float first; vec2 pairs[3]; float after; float singles[4]; vec3 triple; float tail;
    mat2 square; bool flag; bvec3 flags; int counts[2]; mat3x2 wide; mat2x3 tall; float last;
};
uniform int pick;
in vec2 uv;
layout(location = 0) out vec4 a;
layout(location = 1) out vec4 b;
layout(location = 2) out vec4 c;
void main() {
    int i = (pick + int(gl_FragCoord.x)) % 3;
    a = vec4(pairs[i], singles[i + 1] + first, after + tail + last);
    b = vec4(square * uv + square[i & 1], wide * triple + wide[i]);
    c = vec4(tall * uv + vec3(flags), flag ? counts[i & 1] : -counts[1] - 1);
}
