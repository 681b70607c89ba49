#version 450
#extension GL_ARB_sparse_texture2 : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 1) buffer Data { vec4 texels[]; };
layout(set = 0, binding = 0, rgba8) uniform image2D plain;
layout(set = 0, binding = 2, r32i) uniform iimage2DMSArray layered;

void main() {
    vec4 texel = vec4(0.0);
    ivec4 whole;
    for (int i = 0; i < texels.length(); i++) {
        if (sparseTexelsResidentARB(sparseImageLoadARB(plain, ivec2(i, 2), texel))) break;
    }
    imageStore(plain, ivec2(0, 2), texel * 0.5);
    sparseImageLoadARB(plain, ivec2(0, 2), texels[1]);
    texels[0] = texel + float(sparseImageLoadARB(layered, ivec3(1), 3, whole)) + vec4(whole);
}
