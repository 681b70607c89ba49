#version 400
layout(vertices = 3) out;
in float height[];
out float own[];
patch out float highest;

float scaled(float x) { return x > 0.5 ? x * 2.0 : x; }

void main() {
    own[gl_InvocationID] = scaled(height[gl_InvocationID]) + 1.0;
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    barrier();
    if (gl_InvocationID == 0) {
        float found = 0.0;
        for (int i = 0; i < 3; i++) found = max(found, own[i]);
        highest = found;
        gl_TessLevelInner = float[2](2.0, 2.0);
    }
    gl_TessLevelOuter = float[4](2.0, 2.0, 2.0, 2.0);
}
