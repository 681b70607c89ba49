#version 300 es
// Each operation runs at the precision of its operands, and inlining neither raises nor lowers it.
precision mediump float;
uniform lowp vec4 tint;
in highp vec2 world;
in float shade;
out vec4 colour;

highp float square(highp float x) { return x * x; }

void main()
{
    float stripe = fract(world.x * 3.0);
    colour = tint * (stripe * shade) + square(shade);
}
