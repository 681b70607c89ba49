#version 330
// Only a fetch or a gather reads integers in WGSL and HLSL. The nearest texel must still wrap as the sampler says.
uniform usampler2D ids;
in vec2 uv;
out uvec4 texel;
void main() {
    texel = textureLod(ids, gl_FragCoord.xy / 20.0 - 0.31, 0.0) + 4u * textureLodOffset(ids, uv, 0.0, ivec2(2, -1));
}
