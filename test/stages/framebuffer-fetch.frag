#version 300 es
// An inout output starts with the framebuffer's colour, so reading it first is defined.
#extension GL_EXT_shader_framebuffer_fetch : require
precision mediump float;
in vec4 paint;
layout(location = 0) inout vec4 colour;

void main()
{
    colour.rgb = mix(colour.rgb, paint.rgb, paint.a);
}
