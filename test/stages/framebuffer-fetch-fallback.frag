// options: -U GL_EXT_shader_framebuffer_fetch
// The `inout` of a branch that is skipped must not reach the output.
#version 300 es
#extension GL_EXT_shader_framebuffer_fetch : enable
precision mediump float;
uniform vec4 tint;
layout(location = 0)
#ifdef GL_EXT_shader_framebuffer_fetch
inout
#else
out
#endif
vec4 colour;

void main()
{
    colour = tint;
}
