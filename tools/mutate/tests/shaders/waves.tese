#version 400
layout(triangles) in;
in float own[];
out float lift;

void main() {
    vec4 placed = vec4(0.0);
    lift = 0.0;
    for (int i = 0; i < 3; i++) {
        placed += gl_in[i].gl_Position * gl_TessCoord[i];
        if (own[i] > 0.25) lift += own[i] * gl_TessCoord[i];
    }
    precise float raised = placed.y + lift * 0.5;
    gl_Position = vec4(placed.x, raised, placed.zw);
}
