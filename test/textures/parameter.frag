#version 100
// A sampler that is passed to a function is named directly after inlining.
#extension GL_OES_standard_derivatives : enable
precision highp float;
uniform sampler2D layers[2];
varying vec2 uv;

vec4 tap(sampler2D layer, float scale) { return texture2D(layer, uv * scale); }

void main()
{
    gl_FragColor = tap(layers[0], 1.0) + tap(layers[1], 2.0) * fwidth(uv.x);
}
