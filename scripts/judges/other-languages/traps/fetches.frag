#version 430
uniform sampler2D plain;
uniform isampler2DArray whole;
uniform usampler3D natural;
layout(location = 0) out vec4 real;
layout(location = 1) out ivec4 fetched;
layout(location = 2) out ivec4 sizes;
void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec2 uv = gl_FragCoord.xy / 32.0 + 0.003;
    real = texelFetch(plain, at & 3, at.x & 1) + 2.0 * texelFetchOffset(plain, at & 3, 0, ivec2(5, 2));
    real += 4.0 * textureGather(plain, uv, 2) + 8.0 * textureGatherOffset(plain, uv, ivec2(-1, 3));
    fetched = texelFetch(whole, ivec3(at & 3, at.y % 3), 0) + 8 * ivec4(texelFetch(natural, at.xyx & 1, 1));
    sizes = ivec4(textureSize(whole, 1) + 16 * textureSize(natural, 0), textureQueryLevels(plain));
    sizes.xy += 256 * textureSize(plain, 2);
}
