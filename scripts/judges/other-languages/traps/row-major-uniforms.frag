#version 330
struct Pose { mat3x2 map; vec2 shift; };
layout(std140, row_major) uniform Rows {
    mat4 whole; mat2x3 tall; mat4x2 wide[2]; layout(column_major) mat3 columns; Pose pose; mat2 square;
};
in vec4 point;
layout(location = 0) out vec4 a;
layout(location = 1) out vec4 b;
layout(location = 2) out vec4 c;
void main() {
    int i = int(gl_FragCoord.x) & 1;
    Pose copy = pose;
    a = whole * point + whole[i + 1] + point * whole;
    b = vec4(tall * point.xy + columns * point.xyz, tall[i][2] + square[0][i]);
    c = vec4(wide[i] * point + wide[1][i + 2], copy.map * point.xyz + copy.shift);
}
