#version 300 es
// The number of views survives.
#extension GL_OVR_multiview2 : require
layout(num_views = 2) in;
uniform mat4 eyes[2];
in vec4 position;

void main()
{
    gl_Position = eyes[gl_ViewID_OVR] * position;
}
