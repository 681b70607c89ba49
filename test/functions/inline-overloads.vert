#version 120
// Overloads are told apart, and a constant argument removes the branch that tests it.
attribute vec4 position;

float shape(float x, bool steep) { return steep ? x * x : sqrt(x); }
vec2 shape(vec2 v, bool steep) { return vec2(shape(v.x, steep), shape(v.y, steep)); }

void main()
{
    gl_Position = vec4(shape(position.xy, true), position.zw);
}
