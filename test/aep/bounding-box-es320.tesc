#version 320 es
// In ES 3.20 the bounding box has no suffix. Nothing reads it, and both stores stay.
layout(vertices = 1) out;
patch out vec4 centre;

void main()
{
    centre = gl_in[0].gl_Position;
    gl_BoundingBox[0] = gl_in[0].gl_Position - 1.0;
    gl_BoundingBox[1] = gl_in[0].gl_Position + 1.0;
    gl_TessLevelOuter[0] = 1.0;
    gl_TessLevelOuter[1] = 2.0;
}
