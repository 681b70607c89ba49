#version 330
#include "fog.glsl"
in float depth;
out vec4 colour;

void main() { colour = vec4(fogged(vec3(0.0, 0.25, 0.5), depth), 1.0); }
