#version 330
#include "colours.glsl"
in float height;
out vec4 colour;

void main() { colour = vec4(HAZE * (1.0 - height), 1.0); }
