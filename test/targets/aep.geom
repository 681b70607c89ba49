#version 430
// options: --target 310es-aep
layout(triangles, invocations = 2) in;
layout(points, max_vertices = 3) out;
in Surface { vec2 uv; } corners[];
out vec2 uv;
void main() {
    for (int i = 0; i < gl_in.length(); i++) {
        uv = corners[i].uv * gl_InvocationID;
        gl_Position = gl_in[i].gl_Position;
        gl_PointSize = 1 + i;
        gl_Layer = gl_InvocationID;
        EmitVertex();
    }
}
