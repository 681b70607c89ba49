#version 100
// A sampler's precision is that of its texels.
precision mediump float;
uniform highp sampler2D depths;
uniform sampler2D colours;
varying vec2 uv;

void main()
{
    gl_FragColor = texture2D(colours, uv) * (texture2D(depths, uv).x * 0.5);
}
