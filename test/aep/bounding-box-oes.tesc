#version 310 es
// The pack implies only the EXT spelling, so this gets a warning and the output names the OES extension.
#extension GL_ANDROID_extension_pack_es31a : require
layout(vertices = 1) out;

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
    gl_BoundingBoxOES[0] = gl_in[0].gl_Position - 1.0;
    gl_BoundingBoxOES[1] = gl_in[0].gl_Position + 1.0;
}
