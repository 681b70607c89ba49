#version 300 es
precision mediump float;
uniform sampler2D picture;
in vec2 uv;
out vec4 colour;

vec4 premultiplied(vec4 texel) { return vec4(texel.rgb * texel.a, texel.a); }

void main() { colour = premultiplied(texture(picture, uv)); }
