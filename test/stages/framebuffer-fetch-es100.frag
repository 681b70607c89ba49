#version 100
// ES 1.00 reads the framebuffer through gl_LastFragData.
#extension GL_EXT_shader_framebuffer_fetch : require
precision mediump float;
varying vec4 paint;

void main()
{
    gl_FragColor = gl_LastFragData[0] * paint;
}
