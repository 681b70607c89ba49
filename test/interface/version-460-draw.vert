#version 460
// The draw parameters of GLSL 4.60.
uniform vec4 offsets[4];
in vec4 position;

void main()
{
    gl_Position = position + offsets[(gl_DrawID + gl_VertexID - gl_BaseVertex) & 3];
}
