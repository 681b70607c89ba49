#version 320 es
// options: --target 310es-aep
layout(vertices = 3) out;
in Surface { vec2 uv; } corners[];
out vec2 uv[];
patch out float detail;
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    uv[gl_InvocationID] = corners[gl_InvocationID].uv;
    detail = corners[0].uv.x;
    gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 2.0;
    gl_BoundingBox[0] = vec4(-1.0);
    gl_BoundingBox[1] = vec4(1.0);
}
