#version 310 es
// The pack implies the EXT spelling of the bounding box. Nothing reads it, and both stores stay.
#extension GL_ANDROID_extension_pack_es31a : require
layout(vertices = 1) out;
patch out vec4 centre;

void main()
{
    centre = gl_in[0].gl_Position;
    gl_BoundingBoxEXT[0] = gl_in[0].gl_Position - 1.0;
    gl_BoundingBoxEXT[1] = gl_in[0].gl_Position + 1.0;
    gl_TessLevelOuter[0] = 1.0;
    gl_TessLevelOuter[1] = 2.0;
}
