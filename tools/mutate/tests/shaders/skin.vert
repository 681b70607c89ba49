#version 100
attribute vec4 position;
attribute mediump vec2 weights;
uniform mat4 bones[2];
varying lowp float shade;

void main() {
    vec4 placed = vec4(0.0);
    for (int i = 0; i < 2; i++) placed += bones[i] * position * weights[i];
    shade = placed.z > 0.0 ? 1.0 : weights.x;
    gl_Position = placed;
}
