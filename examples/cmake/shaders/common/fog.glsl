#include "colours.glsl"

vec3 fogged(vec3 colour, float depth) { return mix(HAZE, colour, exp(-0.125 * depth)); }
