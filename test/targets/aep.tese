#version 410
// options: --target 310es-aep
layout(triangles, equal_spacing, ccw) in;
layout(location = 0) in vec2 uv[];
layout(location = 0) out vec2 place;
void main() {
    place = mat3x2(uv[0], uv[1], uv[2]) * gl_TessCoord;
    gl_Position = gl_in[0].gl_Position * gl_TessCoord.x + gl_in[1].gl_Position * gl_TessCoord.y;
}
