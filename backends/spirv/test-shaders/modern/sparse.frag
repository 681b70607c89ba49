#version 450
// The texel stands before a bias or a component, and after a level, an offset and a least level.
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
layout(set = 0, binding = 0) uniform sampler2D terrain;
layout(set = 0, binding = 1) uniform samplerCubeArrayShadow shadows;
layout(set = 0, binding = 2) uniform isampler2D kinds;
layout(location = 0) in vec4 place;
layout(location = 0) out vec4 colour;

void main() {
    vec4 texel, gathered;
    int code = sparseTextureARB(terrain, place.xy, texel, place.w);
    for (float least = 1.0; !sparseTexelsResidentARB(code); least += 1.0) {
        code = sparseTextureGradOffsetClampARB(terrain, place.xy, place.zz, place.ww, ivec2(1, 2), least, texel);
    }
    float lit;
    ivec4 kind;
    if (place.z > 0.0) {
        code = sparseTextureGatherARB(terrain, place.xy, gathered, 2);
    } else {
        code = sparseTextureLodARB(terrain, place.xy, 2.0, gathered);
    }
    sparseTextureClampARB(shadows, place, 0.5, 1.0, lit);
    sparseTexelFetchOffsetARB(kinds, ivec2(place), 1, ivec2(3, 4), kind);
    colour = texel * lit + vec4(kind) + textureOffsetClampARB(terrain, place.xy, ivec2(1), place.z, place.w);
    if (sparseTexelsResidentARB(code)) colour += gathered;
}
