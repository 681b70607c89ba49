#version 330
#include <engine/fog.glsl>
uniform vec3 tint;
in float depth;
out vec4 colour;
void main() { colour = vec4(fogged(tint, depth), 1.0); }
