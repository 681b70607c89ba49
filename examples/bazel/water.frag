#version 330
#include <waves.glsl>
#ifdef FOG
#include <fog.glsl>
#endif
in vec3 place;
out vec4 colour;
void main() {
    colour = vec4(0.0, 0.25, 0.5 + 0.125 * height(place.xy), 1.0);
#ifdef FOG
    colour.rgb = fogged(colour.rgb, place.z);
#endif
}
