#version 450
// options: --target 310es-aep
layout(binding = 1) uniform samplerCubeArray skies;
uniform isampler2DMSArray counts;
layout(r32ui, binding = 0) uniform uimage2D hits;
sample in vec4 direction;
out vec4 colour;
out vec2 extra;
void main() {
    imageAtomicAdd(hits, ivec2(gl_FragCoord), 1);
    colour = texture(skies, direction) + texelFetch(counts, ivec3(gl_FragCoord.xy, 0), gl_SampleID);
    extra = interpolateAtCentroid(direction).xy;
}
